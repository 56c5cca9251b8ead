package spill

import (
	"hash/crc32"
	"math"
	"os"
	"runtime"
	"sync"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/vector"
	"shoal/operators/wire"
)

// A File holds batches, which can be read in any order and any number of times.
// It is safe for concurrent use. Its room is given back only when it closes.
type File struct {
	space   *Space
	columns []types.Type

	mu   sync.Mutex
	disk *os.File // nil before the first write and after Close
	size int64
}

// A Block is where a batch lies in its file. The checksum stays in memory, so
// stale or misplaced bytes are caught as well as damaged ones.
type Block struct {
	offset         int64
	size, checksum uint32
	rows           int32
}

// Rows returns the number of rows in the batch.
func (b Block) Rows() int { return int(b.rows) }

// A codec is the scratch memory of one read or write.
type codec struct {
	encoder wire.Encoder
	decoder wire.Decoder
	bytes   []byte
}

var codecs = sync.Pool{New: func() any { return new(codec) }}

func checksum(bytes []byte) uint32 { return crc32.Checksum(bytes, crc32.MakeTable(crc32.Castagnoli)) }

// Write adds the selected rows of b, of which there are from 1 to [vector.BatchRows].
// Here b may be of any length and its selection in any order. No dictionary is kept.
func (f *File) Write(b *vector.Batch) (Block, error) {
	c := codecs.Get().(*codec)
	defer codecs.Put(c)
	if c.bytes = c.encoder.Append(c.bytes[:0], b); len(c.bytes) > math.MaxInt32 {
		return Block{}, sqlerr.New(sqlerr.LimitExceeded, "a batch of more than 2 GiB cannot be spilled")
	}
	disk, offset, err := f.extend(int64(len(c.bytes)))
	if err != nil {
		return Block{}, err
	}
	if _, err := disk.WriteAt(c.bytes, offset); err != nil {
		return Block{}, f.space.store.errWriting(err)
	}
	return Block{offset, uint32(len(c.bytes)), checksum(c.bytes), int32(b.Rows())}, nil
}

func (f *File) extend(bytes int64) (_ *os.File, offset int64, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.disk == nil {
		if f.disk, err = f.space.store.create(); err != nil {
			return nil, 0, err
		}
		f.space.list(f, true)
	}
	if err := f.space.store.reserve(bytes); err != nil {
		return nil, 0, err
	}
	for s := f.space; s != nil; s = s.parent {
		s.written.Add(bytes)
	}
	f.size += bytes
	return f.disk, f.size - bytes, nil
}

// Read returns the batch at a block, in new heap memory.
func (f *File) Read(at Block) (*vector.Batch, error) {
	return f.ReadInto(at, make([]vector.Buffer, len(f.columns)))
}

// ReadInto is like Read, but reuses a buffer for each column.
func (f *File) ReadInto(at Block, buffers []vector.Buffer) (*vector.Batch, error) {
	c := codecs.Get().(*codec)
	defer codecs.Put(c)
	f.mu.Lock()
	disk := f.disk
	f.mu.Unlock()
	c.bytes = vector.Resized(c.bytes, int(at.size))
	if _, err := disk.ReadAt(c.bytes, at.offset); err != nil {
		return nil, sqlerr.New(sqlerr.CorruptData, "cannot read spilled rows in %s: %v", f.space.store.dir, err)
	}
	if checksum(c.bytes) != at.checksum {
		return nil, sqlerr.New(sqlerr.CorruptData, "spilled rows in %s are damaged: their checksum is wrong", f.space.store.dir)
	}
	c.decoder.Columns = f.columns
	return c.decoder.DecodeInto(c.bytes, func(column int) *vector.Buffer { return &buffers[column] })
}

// Close removes the file, once nothing uses it. It may be called again.
func (f *File) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.disk == nil {
		return
	}
	_ = f.disk.Close()             // nothing in it is wanted any more
	if runtime.GOOS == "windows" { // elsewhere the name went at once, and may be another file's by now
		_ = os.Remove(f.disk.Name())
	}
	f.space.store.used.Add(-f.size)
	f.disk, f.size = nil, 0
	f.space.list(f, false)
}
