// Package coordinator runs a planned query on the mesh and returns its result.
//
// The peer that starts a query coordinates it: it gives each peer a share, and carries
// orders and reports between them and the query's [schedule.Schedule], which makes all
// decisions. The reader gets exactly the right rows or an error. A peer in no mesh runs
// the same code. Start at [Coordinator.Start].
package coordinator

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"shoal/node/link"
	"shoal/node/worker"
)

// What callers hand over and get back.
type (
	// Config is what a peer gives its queries. Its Mesh is [link.Gossip], or [link.Alone] when embedded.
	Config = worker.Config
	// A Query is a planned query. The scans of its plan must have their Table.
	Query = link.Query
	// A Catalog is the definition of a catalog that a query scans.
	Catalog = link.Catalog
	// Options are a query's settings.
	Options = link.Options
	// A Task describes a task of this peer.
	Task = worker.Task
)

// A Coordinator starts queries, and runs this peer's tasks of all queries. It is safe for concurrent use.
type Coordinator struct {
	mesh    link.Mesh
	self    link.Peer
	worker  *worker.Worker
	started atomic.Uint64
	// supervising has the control streams, which may outlast their execution by a little.
	supervising sync.WaitGroup
}

// New returns a peer's coordinator, which takes tasks from other peers until it is closed.
func New(config Config) *Coordinator {
	return &Coordinator{mesh: config.Mesh, self: config.Mesh.Self(), worker: worker.New(config)}
}

// Close ends the tasks of other peers' queries and waits for them. Executions are their readers' to close.
func (c *Coordinator) Close() {
	c.worker.Close()
	c.supervising.Wait()
}

// AwaitIdle waits until this peer has no part in any query, its own or another's, or until ctx ends.
// What is left at [Coordinator.Close] is done again by other peers, for queries with failover.
func (c *Coordinator) AwaitIdle(ctx context.Context) error { return c.worker.AwaitIdle(ctx) }

// Peers returns the peers that a query would now be spread over: this one, then all that are not draining.
func (c *Coordinator) Peers() []link.Peer {
	alive, _ := c.mesh.Alive()
	peers := []link.Peer{c.self}
	for _, peer := range alive {
		if peer.Name != c.self.Name && !c.mesh.Draining(peer.Name) {
			peers = append(peers, peer)
		}
	}
	return peers
}

// Standbys returns the peers, two at most, that can adopt the work of a query that this peer starts.
func (c *Coordinator) Standbys(query string) []link.Peer {
	others := c.Peers()[1:]
	score := func(p link.Peer) uint64 { return xxh3.HashString(query + p.Name) }
	slices.SortFunc(others, func(a, b link.Peer) int { return cmp.Compare(score(a), score(b)) })
	return others[:min(len(others), 2)]
}

// Tasks returns this peer's running and recent tasks, whichever peer coordinates them.
func (c *Coordinator) Tasks() []Task { return c.worker.Tasks() }

// Start starts a query without waiting for any source. If this peer is a standby for an execution
// of it whose coordinator is lost, it adopts that. The query is canceled when ctx ends. The
// execution must be closed.
func (c *Coordinator) Start(ctx context.Context, query Query) (*Execution, error) {
	a := &link.Assignment{Query: query, Execution: link.ExecutionID{Coordinator: c.self, Serial: c.started.Add(1)}, Slots: 1}
	if query.Options.Failover && query.Basis != "" {
		orphan, listings := c.worker.Orphan(ctx, &query)
		if orphan != nil && len(listings) == len(orphan.Query.Plan.Scans()) {
			a.Query, a.Slots, a.Adopts = orphan.Query, orphan.Slots, &orphan.Execution
			alive, _ := c.mesh.Alive()
			others := slices.DeleteFunc(slices.Clone(alive), func(p link.Peer) bool { return p == c.self || p == a.Adopts.Coordinator })
			return c.execute(ctx, a, others, listings)
		}
	}
	if !query.Plan.IsSpread() {
		return c.execute(ctx, a, nil, nil)
	}
	others := c.Peers()[1:]
	a.Slots += len(others)
	return c.execute(ctx, a, others, nil)
}
