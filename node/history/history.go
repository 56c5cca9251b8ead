// Package history tracks the statements that a peer coordinates, and lets any peer list or kill them.
//
// Each run of a peer has one bounded log. A statement changes it in memory alone; in the background,
// batches of changes go to the peer's disk and to two other peers, so the log outlives its writer.
// Start at [Open].
package history

import (
	"context"
	"log/slog"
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
	// Capacity is how many ended statements a log holds, and how many a peer lists as [Planned].
	Capacity      = 1000
	maxTextBytes  = 16 << 10
	maxErrorBytes = 2 << 10
	maxKills      = 256
)

// A State is how far a statement has come.
type State string

// The states.
const (
	Planning State = "PLANNING"
	Planned  State = "PLANNED" // and its client has not asked for the result
	Queued   State = "QUEUED"
	Running  State = "RUNNING"
	Finished State = "FINISHED"
	Failed   State = "FAILED"
	Canceled State = "CANCELED"
	Lost     State = "LOST" // its peer died or stopped first
)

// A Query is what is known of one statement on one peer.
type Query struct {
	ID, User, Peer, Text string
	State                State
	// Created, Started and Ended are in Unix microseconds, and 0 until they happen.
	Created, Started, Ended int64
	Rows, PeakMemory        int64
	ErrorCode, Error        string
	// Unclaimed is set if it was canceled while [Planned].
	Unclaimed bool `cbor:",omitempty"`
	// Cached is set if its result came from the result cache.
	Cached bool `cbor:",omitempty"`

	// Attempt counts, from 1, the times that the ID has run, and ContinuedOn is the peer of
	// the next. [History.All] works them out.
	Attempt     int64  `cbor:"-"`
	ContinuedOn string `cbor:"-"`
}

// Config describes a history.
type Config struct {
	Mesh   link.Mesh
	Dir    string // empty keeps nothing on disk
	Logger *slog.Logger
}

// A History is safe for concurrent use.
type History struct {
	Config
	self  link.Peer
	heads *ask.Service[struct{}, []head]
	read  *ask.Service[link.Peer, log]
	keep  *ask.Service[log, int64]
	kill  *ask.Service[killing, bool]

	file           *file // nil without a Dir
	toDisk, toMesh signal
	stop           context.CancelFunc
	following      sync.WaitGroup

	mu      sync.Mutex
	open    []*Entry // oldest first
	logs    shelf
	own     *log // is among logs; its Open is made from open when it is read
	counts  map[State]int64
	kills   []killing // the latest, of queries that may yet come here
	stopped error
}

type killing struct{ ID, Reason string }

func (k killing) err() error { return sqlerr.New(sqlerr.QueryCanceled, "%s", k.Reason) }

// Open returns the history of a peer, with what its folder holds. It answers the other peers, and must be closed.
func Open(config Config) (_ *History, err error) {
	h := &History{Config: config, self: config.Mesh.Self(), logs: shelf{}, counts: map[State]int64{}, toDisk: newSignal(), toMesh: newSignal()}
	if config.Dir != "" {
		if h.file, h.logs, err = openFile(config.Dir, config.Logger); err != nil {
			return nil, err
		}
	}
	h.own = &log{Head: head{Origin: h.self}}
	h.logs[h.self] = h.own
	h.heads = ask.Serve(h.Mesh, "history-heads/1", h.headsHere)
	h.read = ask.Serve(h.Mesh, "history-read/1", h.readHere)
	h.keep = ask.Serve(h.Mesh, "history-keep/1", h.keepHere)
	h.kill = ask.Serve(h.Mesh, "kill/1", h.killHere)

	ctx, stop := context.WithCancel(context.Background())
	h.stop = stop
	h.following.Go(func() { h.copyToPeers(ctx) })
	if h.file != nil {
		h.following.Go(func() { h.copyToDisk(ctx) })
	}
	return h, nil
}

// Close saves and sends the last changes.
func (h *History) Close() error {
	h.stop()
	h.following.Wait()
	if h.file == nil {
		return nil
	}
	return h.file.close()
}

// Add records a new statement. A secretive one has only the code of its error kept, since a message may quote it.
func (h *History) Add(id, user, text string, secretive bool) *Entry {
	e := &Entry{history: h, secretive: secretive, query: Query{
		ID: id, User: user, Peer: h.self.Name, Text: clip(text, maxTextBytes), State: Planning, Created: time.Now().UnixMicro(),
	}}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.counts[Planned] >= Capacity {
		h.open[slices.IndexFunc(h.open, func(e *Entry) bool { return e.query.State == Planned })].unlist()
	}
	e.list()
	return e
}

// Kill stops a statement on whichever peer has it, and reports whether it had yet to end.
// All peers remember it, so that it does not come back with a client that turns to another.
func (h *History) Kill(ctx context.Context, id, reason string) bool {
	k := killing{clip(id, maxErrorBytes), clip(reason, maxErrorBytes)}
	return slices.Contains(slices.Collect(maps.Values(h.kill.All(ctx, k))), true)
}

func (h *History) killHere(k killing) (found bool, _ error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.kills = append(h.kills[max(0, len(h.kills)+1-maxKills):], k)
	for _, e := range slices.Clone(h.open) {
		if e.query.ID == k.ID {
			found = true
			e.kill(k.err())
		}
	}
	return found, nil
}

// Abandon stops all statements, now and later, because the peer is stopping. They end as [Lost].
func (h *History) Abandon() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stopped = errLost(h.self.Name, "stopped")
	for _, e := range h.open {
		if e.cancel != nil {
			e.kill(h.stopped)
		}
	}
}

func errLost(peer, fate string) *sqlerr.Error {
	return sqlerr.New(sqlerr.PeerLost, "peer %s %s before the query ended", peer, fate).WithHint("run the query again")
}

// Counts returns how many of this peer's statements are in each state. Those that have ended count for ever.
func (h *History) Counts() map[State]int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return maps.Clone(h.counts)
}

// clip makes text fit to keep and to send.
func clip(text string, bytes int) string {
	if len(text) > bytes {
		text = text[:bytes] + "…"
	}
	return strings.Clone(strings.ToValidUTF8(text, "\uFFFD"))
}
