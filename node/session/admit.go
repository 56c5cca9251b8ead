package session

import (
	"context"
	"sync"
	"time"

	"shoal/catalog/sqlerr"
	"shoal/connectors/connector"
	"shoal/node/admission"
	"shoal/node/system"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
	"shoal/planner/plan"
	"shoal/planner/stages"
)

// pauseAfter is how long a query waits for its client before it lends its slot to another.
const pauseAfter = time.Second

// Admission is what a peer's queries wait for.
type Admission struct {
	// Small takes the queries that the planner expects to need only milliseconds, and Large the others.
	Small, Large *admission.Queue
	// ClientTimeout is how long a client may leave a batch unread; 0 is for ever.
	ClientTimeout time.Duration
}

// queue returns where the statement waits for its turn, or nil if it never waits.
func (s *Statement) queue() *admission.Queue {
	switch {
	case s.plan == nil:
		return nil
	case !s.plan.Small:
		return s.job.Admission.Large
	case scansAny(s.plan, func(t connector.Table) bool { return !system.IsTable(t) }):
		return s.job.Admission.Small
	}
	return nil
}

func scansAny(p *stages.Plan, matches func(connector.Table) bool) bool {
	for _, stage := range p.Stages {
		for n := range stage.Root.All() {
			if scan, ok := n.Op.(*plan.Scan); ok && matches(scan.Table) {
				return true
			}
		}
	}
	return false
}

// admitted runs the statement in its turn, for as long as its client reads.
func (s *Statement) admitted(ctx context.Context, out pipeline.Sink) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watched := &watchedSink{out: out, timeout: s.job.Admission.ClientTimeout, cancel: cancel}
	if queue := s.queue(); queue != nil {
		watched.slot = queue.Enter(s.job.request.State.User)
		defer watched.slot.Release()
		if err := s.awaitTurn(ctx, watched.slot); err != nil {
			return err
		}
	}
	defer context.AfterFunc(ctx, func() { close(s.stopped) })()
	return explainEnd(ctx, s.run(ctx, watched))
}

func (s *Statement) awaitTurn(ctx context.Context, slot *admission.Slot) error {
	if !slot.Waiting() {
		return slot.Wait(ctx)
	}
	return s.entry.Queue(func() error { return slot.Wait(ctx) })
}

// Stopped is closed when the running statement is killed, runs out of time or gives up on its client.
// A sink that can block must then return an error, since the statement holds its memory until it does.
func (s *Statement) Stopped() <-chan struct{} { return s.stopped }

// A watchedSink acts on a client that does not read.
type watchedSink struct {
	out     pipeline.Sink
	slot    *admission.Slot // nil for a statement that needs none
	timeout time.Duration
	cancel  context.CancelCauseFunc
}

func (w *watchedSink) Push(b *vector.Batch) error {
	if w.timeout > 0 {
		defer time.AfterFunc(w.timeout, w.giveUp).Stop()
	}
	if w.slot != nil {
		var pausing sync.WaitGroup
		pausing.Add(1)
		timer := time.AfterFunc(pauseAfter, func() { w.slot.Pause(); pausing.Done() })
		defer func() {
			if !timer.Stop() {
				pausing.Wait()
				w.slot.Resume()
			}
		}()
	}
	return w.out.Push(b)
}

func (w *watchedSink) giveUp() {
	w.cancel(sqlerr.New(sqlerr.QueryCanceled, "the client read none of the result for %s", w.timeout).
		WithHint("read it sooner, or raise the peer's --client-timeout"))
}
