package session

import (
	"context"
	"time"

	"shoal/connectors/connector"
	"shoal/node/admission"
	"shoal/node/system"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
	"shoal/planner/stages"
)

// pauseAfter is how long a query waits for its client before it lends its slot to another.
const pauseAfter = time.Second

// Admission is what a peer's queries wait for.
type Admission struct {
	// Small takes the queries that the planner expects to need only milliseconds, and Large the others.
	Small, Large *admission.Queue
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
	for _, scan := range p.Scans() {
		if matches(scan.Table) {
			return true
		}
	}
	return false
}

// Load returns the [admission.Queue.Load] that a large statement would meet on this peer, and 0 for any other.
func (s *Statement) Load() int {
	if large := s.job.Admission.Large; s.queue() == large {
		return large.Load()
	}
	return 0
}

// admitted runs the statement in its turn.
func (s *Statement) admitted(ctx context.Context, out pipeline.Sink) error {
	if queue := s.queue(); queue != nil {
		slot := queue.Enter(s.job.request.State.User)
		defer slot.Release()
		if err := s.awaitTurn(ctx, slot); err != nil {
			return err
		}
		out = pausing(slot, out)
	}
	defer s.watch(ctx)()
	return explainEnd(ctx, s.run(ctx, out))
}

func (s *Statement) awaitTurn(ctx context.Context, slot *admission.Slot) error {
	if !slot.Waiting() {
		return slot.Wait(ctx)
	}
	return s.entry.Queue(func() error { return slot.Wait(ctx) })
}

// Stopped is closed when the running statement is killed or runs out of time.
// A sink that can block must then return an error, since the statement holds its memory until it does.
func (s *Statement) Stopped() <-chan struct{} { return s.stopped }

// watch has the end of ctx close [Statement.Stopped], until stop is called.
func (s *Statement) watch(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() { close(s.stopped) })
}

// pausing returns a sink that lends the slot while out blocks.
func pausing(slot *admission.Slot, out pipeline.Sink) pipeline.Sink {
	paused := make(chan struct{}, 1)
	pause := func() { slot.Pause(); paused <- struct{}{} }
	return pipeline.SinkFunc(func(b *vector.Batch) error {
		timer := time.AfterFunc(pauseAfter, pause)
		err := out.Push(b)
		if !timer.Stop() {
			<-paused
			slot.Resume()
		}
		return err
	})
}
