// Package store keeps one peer's copy of the catalog: catalogs, views, users
// and the mesh's keys.
//
// Each operation is one atomic change, synced to disk before it is visible.
// Readers take a [Snapshot], which never changes and needs no lock. Errors
// that a statement can cause are [sqlerr.Error] values.
//
// Embedded mode calls [Open] and [Store.Found], and is done. A peer passes
// Found to the gossip package, which calls it on the founder alone, and then
// starts the replication package.
package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fxamacker/cbor/v2"

	"shoal/catalog/merge"
	"shoal/catalog/sqlerr"
)

// MaxChangeSize is the most bytes that one statement may store.
const MaxChangeSize = 4 << 20

// Config describes a [Store].
type Config struct {
	// Dir is the data folder, which one process may use at a time. Empty keeps
	// the catalog in memory.
	Dir string
	// Secret is the cluster secret, which wraps the keyring. Only a catalog in
	// memory may go without.
	Secret string
	// Builtin are catalogs that exist without being created, such as system
	// and memory. They hold views like any other, and cannot be altered or dropped.
	Builtin []Catalog
}

// A Result is the outcome of an operation that succeeded.
type Result struct {
	Changed bool   // false if IF [NOT] EXISTS made it do nothing
	Warning string // for the user, if not empty: fewer than a majority of peers have the change
}

// A Mesh is what a store needs of the other peers.
type Mesh interface {
	// Publish brings them up to date and returns a [Result.Warning].
	Publish() (warning string)
	// Now is the time that they agree on.
	Now() time.Time
	// Fenced returns an error if this peer may have missed a change for too long.
	Fenced() error
}

// alone is the mesh of a store that is not replicated.
type alone struct{}

func (alone) Publish() string { return "" }
func (alone) Now() time.Time  { return time.Now() }
func (alone) Fenced() error   { return nil }

// A Store is safe for concurrent use.
type Store struct {
	current atomic.Pointer[Snapshot]
	mesh    atomic.Pointer[Mesh]
	hashing chan struct{} // bounds the memory that password checks take

	mu     sync.Mutex
	file   *file // nil in memory
	log    changeLog
	origin merge.Origin
}

// Open returns the catalog in config.Dir, which is empty at first.
func Open(config Config) (*Store, error) {
	if config.Dir != "" && config.Secret == "" {
		return nil, errors.New("a catalog on disk needs a cluster secret to seal its passwords")
	}
	s := &Store{origin: newOrigin(), hashing: make(chan struct{}, maxConcurrentHashes)}
	s.current.Store(emptySnapshot(config))
	s.mesh.Store(new(Mesh(alone{})))
	if config.Dir == "" {
		return s, nil
	}
	f, changes, err := openFile(config.Dir, s.origin)
	if err != nil {
		return nil, err
	}
	if err := s.apply(changes); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open %s: %w", f.db.Path(), err), f.db.Close())
	}
	s.file, s.origin = f, cmp.Or(f.origin, s.origin)
	return s, nil
}

// Close releases the data folder. Snapshots stay usable.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		return nil
	}
	return s.file.db.Close()
}

// Snapshot returns the catalog as it is now.
func (s *Store) Snapshot() *Snapshot { return s.current.Load() }

// Replicate makes every operation wait until it is published to mesh.
//
// From here on, each use of the data folder has an origin of its own: were the
// folder restored from a backup, an old one would reuse sequence numbers that
// other peers already hold.
func (s *Store) Replicate(mesh Mesh) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mesh.Store(&mesh)
	s.origin = newOrigin()
	if s.file == nil {
		return nil
	}
	return s.file.retireOrigin()
}

func (s *Store) peers() Mesh { return *s.mesh.Load() }

// Missing returns the next encoded changes that a peer which has seen have
// lacks, in an order that it can apply: at least one, and about budget bytes.
func (s *Store) Missing(have merge.Vector, budget int) [][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.missing(have, budget)
}

// Receive applies changes from another peer's [Store.Missing]: all or none.
func (s *Store) Receive(changes [][]byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.apply(changes)
}

// apply checks the changes on a copy, syncs those that are new, and only then shows them.
func (s *Store) apply(changes [][]byte) error {
	if len(changes) == 0 {
		return nil
	}
	old := s.Snapshot()
	next := old.successor()
	var fresh []logEntry
	for _, encoded := range changes {
		var c merge.Change
		if err := cbor.Unmarshal(encoded, &c); err != nil {
			return errDamaged(err)
		}
		isNew, err := next.apply(c)
		if err != nil {
			return err
		}
		if isNew {
			fresh = append(fresh, logEntry{c.Stamp, encoded})
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	if s.file != nil {
		if err := s.file.append(fresh); err != nil {
			s.origin = newOrigin() // the disk may hold the change all the same, so its number is spent
			return sqlerr.New(sqlerr.SourceFailed, "cannot write the catalog: %v", err)
		}
	}
	s.log.append(fresh)
	s.current.Store(next)
	close(old.changed)
	return nil
}

// A plan decides what an operation writes, given the catalog that it will be applied to.
type plan func(now *Snapshot) ([]merge.Write, error)

// commit publishes even when the plan writes nothing, since what made it
// needless may itself be on its way to the other peers.
func (s *Store) commit(ctx context.Context, plans ...plan) (result Result, err error) {
	if err := ctx.Err(); err != nil {
		return result, sqlerr.From(err)
	}
	if result.Changed, err = s.commitHere(plans...); err == nil {
		result.Warning = s.peers().Publish() // even if ctx has ended: the next statement must see the change
	}
	return result, err
}

// commitHere makes one change of each plan, which sees those before it, and stores all or none.
func (s *Store) commitHere(plans ...plan) (changed bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	draft, now := s.Snapshot().successor(), s.peers().Now().UnixNano()
	var changes [][]byte
	for _, p := range plans {
		writes, err := p(draft)
		if err != nil {
			return false, err
		}
		if len(writes) == 0 {
			continue
		}
		change := draft.state.Next(s.origin, now, writes...)
		encoded, err := cbor.Marshal(change)
		if err != nil {
			return false, err
		}
		if len(encoded) > MaxChangeSize {
			return false, sqlerr.New(sqlerr.LimitExceeded, "the definition takes %d bytes, over the limit of %d", len(encoded), MaxChangeSize)
		}
		if _, err := draft.apply(change); err != nil {
			return false, err
		}
		changes = append(changes, encoded)
	}
	err = s.apply(changes)
	return err == nil && len(changes) > 0, err
}

func newOrigin() merge.Origin { return merge.Origin(rand.Text()) }

func newID() merge.ID { return merge.ID(rand.Text()) }

func errDamaged(cause error) error {
	return sqlerr.New(sqlerr.CorruptData, "a change to the catalog is damaged: %v", cause)
}
