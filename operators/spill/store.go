// Package spill keeps on disk the rows that do not fit in memory.
//
// A peer has one [Store], each query a [Space] in it, and whatever spills a [File]
// of checksummed batches. On those stand what operators share: [Rows], which
// collects until memory is short, and [Partitions], which parts rows by their keys.
//
// A file has no name where the system allows that, so not even a crash leaves it behind.
package spill

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/memory"
)

const filePrefix = "shoal-spill-"

// A Store is a peer's folder for spill files, with a cap on their total size.
// A nil Store refuses to spill.
type Store struct {
	dir   string
	limit int64
	used  atomic.Int64
}

// NewStore removes the spill files that a crash left in dir. The folder is made
// when it is first needed, and may be shared with other processes.
func NewStore(dir string, limit int64) *Store {
	entries, _ := os.ReadDir(dir) // a folder that cannot be used fails only the queries that need it
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), filePrefix) {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // fails or does no harm if it is in use
		}
	}
	return &Store{dir: dir, limit: limit}
}

// Used returns the bytes in all files.
func (s *Store) Used() int64 { return s.used.Load() }

func (s *Store) reserve(bytes int64) error {
	if s.used.Add(bytes) <= s.limit {
		return nil
	}
	s.used.Add(-bytes)
	return sqlerr.New(sqlerr.DiskFull, "out of spill space: the peer's limit of %s is used up", humanize.IBytes(uint64(s.limit))).
		WithHint("raise --spill-limit or --memory, or add peers")
}

func (s *Store) create() (*os.File, error) {
	if s == nil {
		return nil, memory.ErrNoDisk
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, s.errWriting(err)
	}
	file, err := os.CreateTemp(s.dir, filePrefix)
	if err != nil {
		return nil, s.errWriting(err)
	}
	_ = os.Remove(file.Name()) // Windows refuses until it is closed
	return file, nil
}

func (s *Store) errWriting(cause error) error {
	return sqlerr.New(sqlerr.DiskFull, "cannot spill to %s: %v", s.dir, cause).
		WithHint("make room there, or choose another folder with --spill-dir")
}

// A Space is one query's files on one peer, or a part of those. It is safe for concurrent use.
type Space struct {
	store   *Store
	parent  *Space
	written atomic.Int64

	mu    sync.Mutex
	files map[*File]bool // those of its parts too
}

// Open returns an empty space.
func (s *Store) Open() *Space { return &Space{store: s, files: map[*File]bool{}} }

// Part returns a space whose files count in s too, and close with s at the latest.
func (s *Space) Part() *Space { return &Space{store: s.store, parent: s, files: map[*File]bool{}} }

// NewFile returns an empty file for batches of the given types. It costs nothing until it is written.
func (s *Space) NewFile(columns []types.Type) *File { return &File{space: s, columns: columns} }

// Written returns the bytes ever written.
func (s *Space) Written() int64 { return s.written.Load() }

func (s *Space) list(f *File, open bool) {
	for ; s != nil; s = s.parent {
		s.mu.Lock()
		if s.files[f] = true; !open {
			delete(s.files, f)
		}
		s.mu.Unlock()
	}
}

// Close removes all files, once nothing uses them.
func (s *Space) Close() {
	s.mu.Lock()
	files := slices.Collect(maps.Keys(s.files))
	s.mu.Unlock()
	for _, f := range files {
		f.Close()
	}
}
