// Package results keeps what became of a query for a client that turns to another peer.
//
// A whole result that its client is slow to take is copied to a standby, where the client can go on
// reading. A failure is made known to the standbys, so that they do not run the query again.
// Both only save work: a peer that has neither runs the query. Start at [New].
package results

import (
	"context"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"shoal/catalog/sqlerr"
	"shoal/node/ask"
	"shoal/node/link"
	"shoal/operators/memory"
)

const (
	// MaxBytes bounds a result that is kept.
	MaxBytes = 64 << 20
	// poolShare is the part of a peer's memory that all results together may take.
	poolShare = 8

	maxFailures = 1024
	// failurePatience is the longest that a silent standby delays an error.
	failurePatience = time.Second
)

// A Store holds this peer's results and its copies of others'. It is safe for concurrent use.
type Store struct {
	mesh     link.Mesh
	memory   *memory.Account
	failing  *ask.Service[failure, bool]
	failures *lru.Cache[string, *sqlerr.Error] // by query id

	mu     sync.Mutex
	copies map[ID]*Result
}

type failure struct {
	Query string
	Error *sqlerr.Error
}

// New returns a store that charges pool, and takes copies from the other peers of mesh.
func New(mesh link.Mesh, pool *memory.Pool) *Store {
	// A spare part takes half of its account, and makes no query spill.
	s := &Store{mesh: mesh, memory: pool.Open(2 * pool.Limit() / poolShare).Spare(), copies: map[ID]*Result{}}
	s.failures, _ = lru.New[string, *sqlerr.Error](maxFailures) // only a size below one fails
	s.failing = ask.Serve(mesh, "failure/1", func(f failure) (bool, error) {
		s.failures.Add(f.Query, f.Error)
		return true, nil
	})
	mesh.Handle(copyProtocol, s.receive)
	return s
}

// Fail tells peers, which may include this one, how a query has failed.
func (s *Store) Fail(ctx context.Context, peers []string, query string, err *sqlerr.Error) {
	ctx, cancel := context.WithTimeout(ctx, failurePatience)
	defer cancel()
	s.failing.Each(ctx, peers, failure{query, err})
}

// Failure returns the error that this peer was told of for a query, or nil.
func (s *Store) Failure(query string) error {
	if err, ok := s.failures.Get(query); ok {
		return err
	}
	return nil
}

// An ID names the result of one execution of a query. Two executions may differ in their rows.
type ID struct{ Query, Execution string }

// A Message is a part of a result as it goes to the client.
type Message struct{ Header, Body []byte }

// A Result is a sequence of messages, charged to memory until all who hold it have released it.
type Result struct {
	ID       ID
	Messages []Message

	store   *Store
	bytes   int64
	holders int // guarded by the store
}

// Begin returns an empty result, held by the caller.
func (s *Store) Begin(id ID) *Result { return &Result{ID: id, store: s, holders: 1} }

// Add appends a message and takes it over, unless the result would be too large or memory is short.
func (r *Result) Add(m Message) bool {
	size := int64(len(m.Header) + len(m.Body))
	if r.bytes+size > MaxBytes || r.store.memory.Reserve(size) != nil {
		return false
	}
	r.Messages, r.bytes = append(r.Messages, m), r.bytes+size
	return true
}

// Release ends the caller's hold.
func (r *Result) Release() {
	r.store.mu.Lock()
	defer r.store.mu.Unlock()
	if r.holders--; r.holders == 0 {
		r.store.memory.Release(r.bytes)
	}
}
