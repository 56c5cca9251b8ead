package coordinator

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"shoal/catalog/sqlerr"
	"shoal/connectors/connector"
	"shoal/node/exchange"
	"shoal/node/link"
	"shoal/node/schedule"
	"shoal/node/worker"
	"shoal/planner/plan"
)

// An Execution is one run of a query. Next and Close must not overlap; the other methods may be called at any time.
type Execution struct {
	coordinator *Coordinator
	assignment  *link.Assignment
	local       *worker.Share
	tally

	ctx      context.Context // ends when the query fails, is canceled or is released
	cancel   context.CancelCauseFunc
	making   context.Context // ends with ctx, or once all of the result has been made
	made     context.CancelFunc
	helpers  sync.WaitGroup // they end with making
	events   *link.Outbox[func()]
	result   *exchange.Reader // nil while the result is held back
	released bool
	outcome  error // once released

	mu       sync.Mutex // held while events are handled
	schedule *schedule.Schedule
	remotes  map[link.Peer]*remote
	standbys []link.Peer
	output   *exchange.Output // that is the result as things stand
	launched chan struct{}    // closed once there is one
}

// execute starts an execution on this peer and others. One that adopts another has its listings.
func (c *Coordinator) execute(ctx context.Context, a *link.Assignment, others []link.Peer, listings map[int][]connector.Split) (_ *Execution, err error) {
	e := &Execution{coordinator: c, assignment: a, events: link.NewOutbox[func()](), remotes: map[link.Peer]*remote{}, launched: make(chan struct{})}
	// A random start keeps the attempts apart from those of the executions that this one follows.
	if e.schedule, err = schedule.New(a, append([]link.Peer{c.self}, others...), link.AttemptID(rand.Uint64()>>1)); err != nil {
		return nil, err
	}
	if e.local, err = c.worker.Start(ctx, e.assignmentFor(c.self, a.Adopts), func(r link.Report) { e.hear(c.self, r) }); err != nil {
		return nil, err
	}
	e.ctx, e.cancel = context.WithCancelCause(ctx)
	e.making, e.made = context.WithCancel(e.ctx)
	for _, peer := range others {
		e.enlist(peer, a.Adopts)
	}
	if a.Query.Plan.IsSpread() {
		if a.Query.Options.Failover {
			e.standbys = c.Standbys(a.Query.ID)
		}
		e.spawn(e.watch)
	}
	for node, scan := range a.Query.Plan.Scans() {
		if splits, listed := listings[node]; listed {
			e.deal(node, splits)
		} else {
			e.spawn(func() error { return e.list(node, scan) })
		}
	}
	e.events.Post(func() {})
	e.spawn(e.run)
	return e, nil
}

func (e *Execution) assignmentFor(peer link.Peer, adopts *link.ExecutionID) *link.Assignment {
	a := *e.assignment
	a.To, a.Adopts = peer, adopts
	return &a
}

// spawn runs work on a goroutine of the execution. A failure is the query's, unless the result is beyond harm.
func (e *Execution) spawn(work func() error) {
	e.helpers.Go(func() {
		var err error
		defer func() {
			if err != nil && e.making.Err() == nil {
				e.cancel(err)
			}
		}()
		defer sqlerr.Recover(&err)
		err = work()
	})
}

// run handles events until the result has been made, and then dismisses all peers.
func (e *Execution) run() error {
	defer e.local.Obey(link.Order{Stop: true})
	defer func() {
		for _, r := range e.remotes {
			r.dismiss()
		}
	}()
	for e.making.Err() == nil {
		events, _, err := e.events.Take(e.making)
		if err == nil {
			err = e.step(events)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *Execution) step(events []func()) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, handle := range events {
		handle()
	}
	orders, err := e.schedule.Orders(time.Now())
	if err != nil {
		return err
	}
	for _, order := range orders {
		if order.To == e.coordinator.self {
			e.local.Obey(order.Order)
		} else {
			e.remotes[order.To].orders.Post(order.Order)
		}
	}
	for peer, r := range e.remotes {
		if !e.schedule.Has(peer) {
			r.dismiss()
		}
	}
	if id := e.schedule.Result(); id != 0 {
		if e.output == nil {
			close(e.launched)
		}
		e.output = e.local.Output(id)
	}
	if e.schedule.Done() {
		e.made()
	}
	return nil
}

// hear passes on a report of a peer, this one included.
func (e *Execution) hear(peer link.Peer, report link.Report) {
	if report.Ended != nil {
		e.addEnded(peer.Name, report.Ended)
	}
	e.events.Post(func() { e.schedule.Hear(peer, report) })
}

// list asks a table for its splits.
func (e *Execution) list(node int, scan *plan.Scan) error {
	splits, err := scan.Table.Splits(e.making, &scan.Request)
	if err == nil {
		e.events.Post(func() { e.deal(node, splits) })
	}
	return err
}

func (e *Execution) deal(node int, splits []connector.Split) {
	e.schedule.List(node, splits)
	for _, peer := range e.standbys {
		if r := e.remotes[peer]; r != nil {
			r.orders.Post(link.Order{Listing: &link.Listing{Scan: node, Splits: splits}})
		}
	}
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

// release ends an execution that is complete or canceled. Other peers
// free their memory in their own time, unless their last reports are wanted.
func (e *Execution) release() {
	e.released = true
	if e.ctx.Err() != nil {
		e.outcome = sqlerr.From(context.Cause(e.ctx))
	}
	e.cancel(nil)
	e.helpers.Wait()
	if e.result != nil {
		e.result.Close() // it gives back its pages, which must come before their account closes
	}
	e.local.Close()
	if e.outcome == nil && e.assignment.Query.Options.Analyze {
		for _, r := range e.remotes {
			<-r.gone
		}
	}
}

// Adopted reports whether the execution goes on from that of a lost coordinator, with the splits that it listed.
func (e *Execution) Adopted() bool { return e.assignment.Adopts != nil }

// PeakMemory returns the most that the query has held on any one peer.
func (e *Execution) PeakMemory() int64 { return max(e.peakMemory(), e.local.PeakMemory()) }
