package coordinator

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"shoal/catalog/sqlerr"
	"shoal/connectors/connector"
	"shoal/node/exchange"
	"shoal/node/link"
	"shoal/node/worker"
	"shoal/operators/vector"
	"shoal/planner/explain"
	"shoal/planner/plan"
)

// windDownPatience is how long a complete query waits for other peers' last reports.
const windDownPatience = time.Second

// An Execution is one run of a query. Next and Close must not overlap; the other methods may be called at any time.
type Execution struct {
	assignment *link.Assignment
	local      *worker.Share
	result     *exchange.Reader
	orders     []func(link.Order) // by peer

	ctx      context.Context // ends when the query fails, is canceled or is released
	cancel   context.CancelCauseFunc
	helpers  sync.WaitGroup // they end with ctx
	remotes  sync.WaitGroup // they end with ctx too, or when their peer has wound down
	complete chan struct{}  // closed once the last stage has put out all its rows
	released bool
	outcome  error // once released

	mu           sync.Mutex
	scans        map[int]*scan // by node
	filters      map[plan.FilterID]*filterUnion
	peaks        []int64 // by peer
	measurements map[int][]explain.Measurement
}

func (c *Coordinator) execute(ctx context.Context, a *link.Assignment) (_ *Execution, err error) {
	e := &Execution{
		assignment: a, complete: make(chan struct{}),
		scans: scansOf(a), filters: unionsOf(a), peaks: make([]int64, len(a.Peers)),
	}
	e.ctx, e.cancel = context.WithCancelCause(ctx)
	if e.local, err = c.worker.Start(e.ctx, a, func(r link.Report) { e.hear(0, r) }); err != nil {
		e.cancel(err)
		return nil, err
	}
	e.result, e.orders = e.local.Result(), []func(link.Order){e.local.Obey}

	e.mu.Lock() // no report is heard before every peer can be given orders
	for peer := 1; peer < len(a.Peers); peer++ {
		orders := link.NewOutbox[link.Order]()
		e.orders = append(e.orders, orders.Post)
		e.spawn(&e.remotes, func() error { return e.supervise(c.mesh, peer, orders) })
	}
	e.mu.Unlock()
	if len(a.Peers) > 1 {
		e.spawn(&e.helpers, func() error { return link.Watch(e.ctx, c.mesh, a.Peers[1:]...) })
	}
	for _, s := range e.scans {
		e.spawn(&e.helpers, func() error { return e.list(s) })
	}
	e.local.Run()
	return e, nil
}

// spawn runs work on a goroutine that owner waits for, and fails the query if it fails.
func (e *Execution) spawn(owner *sync.WaitGroup, work func() error) {
	owner.Go(func() {
		var err error
		defer func() { e.fail(err) }()
		defer sqlerr.Recover(&err)
		err = work()
	})
}

// fail ends the query with err, unless that is nil or the result is complete and so beyond harm.
func (e *Execution) fail(err error) {
	if err != nil && !e.isComplete() {
		e.cancel(err)
	}
}

func (e *Execution) isComplete() bool {
	select {
	case <-e.complete:
		return true
	default:
		return false
	}
}

// Whole reports whether all of the result has been made, so that nothing that befalls another peer can harm it.
func (e *Execution) Whole() bool { return e.isComplete() }

// Next returns the next batch of the result, or nil after the last. A batch has
// rows and no selection, and is valid until the next call or Close. If ctx ends
// first, Next returns its error and the query goes on. Any other error is a
// [*sqlerr.Error] and, like the end of the result, comes with all memory freed.
func (e *Execution) Next(ctx context.Context) (*vector.Batch, error) {
	if e.released {
		return nil, e.outcome
	}
	if e.ctx.Err() == nil {
		if b, err := e.nextPage(ctx); b != nil {
			return b, nil
		} else if err != nil && e.ctx.Err() == nil {
			return nil, err
		}
	}
	e.release()
	return nil, e.outcome
}

func (e *Execution) nextPage(ctx context.Context) (*vector.Batch, error) {
	if b, err := e.result.Next(ctx); b != nil || err != nil {
		return b, err
	}
	select { // the last task has sealed its output, and is about to say so
	case <-e.complete:
	case <-e.ctx.Done():
	}
	return nil, nil
}

// Cancel stops the query on all peers. Next then fails with cause, or with sqlerr.QueryCanceled if that is nil.
func (e *Execution) Cancel(cause error) { e.cancel(cause) }

// Close cancels the query if it is running, waits for this peer's tasks and frees its memory. It may be called again.
func (e *Execution) Close() {
	if !e.released {
		e.cancel(nil)
		e.release()
	}
}

// release ends an execution that is complete or canceled.
func (e *Execution) release() {
	e.released = true
	if e.ctx.Err() != nil {
		e.outcome = sqlerr.From(context.Cause(e.ctx))
	} else if len(e.assignment.Peers) > 1 {
		patience := time.AfterFunc(windDownPatience, func() { e.cancel(nil) })
		e.remotes.Wait()
		patience.Stop()
	}
	e.cancel(nil)
	e.remotes.Wait()
	e.local.Close()
	e.helpers.Wait() // last, since a report may start one
}

// PeakMemory returns the most that the query has held on any one peer.
func (e *Execution) PeakMemory() int64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	return max(slices.Max(e.peaks), e.local.PeakMemory())
}

// Peers returns the query's peers, the coordinator first.
func (e *Execution) Peers() []link.Peer { return slices.Clone(e.assignment.Peers) }

// Splits returns the splits of a scan, by its node, that have been granted to the peer at a position in Peers.
func (e *Execution) Splits(scan, peer int) []connector.Split {
	e.mu.Lock()
	defer e.mu.Unlock()
	if s := e.scans[scan]; s != nil && peer < len(s.hands) {
		return slices.Clone(s.hands[peer].granted)
	}
	return nil
}

// Measurements returns what each node did on each peer, by node, if the query
// is being analyzed. They are complete once Next has come to the end.
func (e *Execution) Measurements() map[int][]explain.Measurement {
	e.mu.Lock()
	defer e.mu.Unlock()
	measurements := maps.Clone(e.measurements)
	for node, peers := range measurements {
		measurements[node] = slices.SortedFunc(slices.Values(peers), func(a, b explain.Measurement) int { return strings.Compare(a.Peer, b.Peer) })
	}
	return measurements
}
