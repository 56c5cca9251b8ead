// Package history tracks the statements that a peer coordinates, and lets any peer list or kill them.
//
// It keeps all that are under way and a bounded number of the others, in memory. Start at [New].
package history

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"shoal/catalog/sqlerr"
	"shoal/node/ask"
	"shoal/node/link"
)

const (
	// Capacity is how many statements a peer remembers, unless more are under way.
	Capacity     = 1000
	maxTextBytes = 16 << 10
)

// A State is how far a statement has come.
type State string

// The states.
const (
	Planning State = "PLANNING"
	Planned  State = "PLANNED" // and its client has not asked for the result
	Running  State = "RUNNING"
	Finished State = "FINISHED"
	Failed   State = "FAILED"
	Canceled State = "CANCELED"
)

// A Query is what is known of one statement.
type Query struct {
	ID, User, Peer, Text string
	State                State
	// Created, Started and Ended are in Unix microseconds, and 0 until they happen.
	Created, Started, Ended int64
	Rows, PeakMemory        int64
	ErrorCode, Error        string
}

// A History is safe for concurrent use.
type History struct {
	peer string
	list *ask.Service[struct{}, []Query]
	kill *ask.Service[killing, bool]

	mu      sync.Mutex
	entries []*Entry // oldest first
	ended   map[State]int64
}

type killing struct{ ID, Reason string }

// New returns an empty history that answers the other peers of mesh.
func New(mesh link.Mesh) *History {
	h := &History{peer: mesh.Self().Name, ended: map[State]int64{}}
	h.list = ask.Serve(mesh, "queries/1", h.listHere)
	h.kill = ask.Serve(mesh, "kill/1", h.killHere)
	return h
}

// All returns the statements of every peer that answers, oldest first.
func (h *History) All(ctx context.Context) []Query {
	queries := slices.Concat(slices.Collect(maps.Values(h.list.All(ctx, struct{}{})))...)
	slices.SortStableFunc(queries, func(a, b Query) int { return cmp.Compare(a.Created, b.Created) })
	return queries
}

func (h *History) listHere(struct{}) ([]Query, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	queries := make([]Query, len(h.entries))
	for i, e := range h.entries {
		queries[i] = e.query
	}
	return queries, nil
}

// Kill stops a statement on whichever peer has it, and reports whether it had yet to end.
func (h *History) Kill(ctx context.Context, id, reason string) bool {
	return slices.Contains(slices.Collect(maps.Values(h.kill.All(ctx, killing{clip(id), clip(reason)}))), true)
}

func (h *History) killHere(k killing) (found bool, _ error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, e := range h.entries {
		if e.query.ID == k.ID && e.query.Ended == 0 {
			found = true
			e.kill(sqlerr.New(sqlerr.QueryCanceled, "%s", k.Reason))
		}
	}
	return found, nil
}

// Counts returns how many of this peer's statements are in each state. Those that have ended count for ever.
func (h *History) Counts() map[State]int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	counts := maps.Clone(h.ended)
	for _, e := range h.entries {
		if e.query.Ended == 0 {
			counts[e.query.State]++
		}
	}
	return counts
}

// Add records a new statement. A secretive one has only the code of its error kept, since a message may quote it.
func (h *History) Add(id, user, text string, secretive bool) *Entry {
	e := &Entry{history: h, secretive: secretive, query: Query{
		ID: id, User: user, Peer: h.peer, Text: clip(text), State: Planning, Created: time.Now().UnixMicro(),
	}}
	h.mu.Lock()
	defer h.mu.Unlock()
	for len(h.entries) >= Capacity {
		oldest := slices.IndexFunc(h.entries, func(e *Entry) bool { return e.query.State != Planning && e.query.State != Running })
		if oldest < 0 {
			break
		}
		h.entries[oldest].forgotten = true
		h.entries = slices.Delete(h.entries, oldest, oldest+1)
	}
	h.entries = append(h.entries, e)
	return e
}

// clip makes text fit to keep and to send.
func clip(text string) string {
	if len(text) > maxTextBytes {
		text = text[:maxTextBytes] + "…"
	}
	return strings.Clone(strings.ToValidUTF8(text, "\uFFFD"))
}
