package history

import (
	"cmp"
	"context"
	"slices"
	"time"

	"shoal/catalog/sqlerr"
)

// An Entry is a statement's place in a history, whose lock guards it.
type Entry struct {
	history   *History
	query     Query
	secretive bool
	listed    bool // among the history's open entries
	killed    error
	cancel    context.CancelCauseFunc // nil unless planning, queued or running
}

// Plan calls plan with a context that [History.Kill] cancels. The statement ends if plan fails.
func (e *Entry) Plan(ctx context.Context, plan func(context.Context) error) error {
	return e.step(ctx, Planning, Planning, Planned, plan)
}

// Run calls run with a context that [History.Kill] cancels, and ends the statement.
// It refuses a statement that has run before.
func (e *Entry) Run(ctx context.Context, run func(context.Context) error) error {
	return e.step(ctx, Planned, Running, Finished, run)
}

// Queue shows the statement, from within [Entry.Run], as [Queued] while wait runs. It starts if wait succeeds.
func (e *Entry) Queue(wait func() error) error {
	e.edit(func() { e.move(Queued) })
	err := wait()
	if err == nil {
		e.edit(func() { e.move(Running) })
	}
	return err
}

// Forget drops a statement that is only planned, until it runs after all.
func (e *Entry) Forget() {
	e.edit(func() {
		if e.listed && e.query.State == Planned {
			e.unlist()
		}
	})
}

// Measure records the rows that the statement returned or wrote, and the most memory that it held.
func (e *Entry) Measure(rows, peakMemory int64) {
	e.edit(func() { e.query.Rows, e.query.PeakMemory = rows, peakMemory })
}

// MarkCached records that the statement is answered from the result cache.
func (e *Entry) MarkCached() { e.edit(func() { e.query.Cached = true }) }

func (e *Entry) edit(change func()) {
	e.history.mu.Lock()
	defer e.history.mu.Unlock()
	change()
}

func (e *Entry) step(ctx context.Context, before, during, after State, work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if err := e.begin(before, during, cancel); err != nil {
		return err
	}
	err := work(ctx)
	if err != nil && ctx.Err() != nil && sqlerr.From(err).Stack == "" {
		err = sqlerr.From(context.Cause(ctx))
	}

	e.history.mu.Lock()
	defer e.history.mu.Unlock()
	if err == nil && after != Finished {
		err = e.killed // a kill that came too late to stop the planning
	}
	if e.cancel = nil; err != nil || after == Finished {
		e.end(err)
	} else {
		e.move(after)
	}
	return err
}

func (e *Entry) begin(before, during State, cancel context.CancelCauseFunc) error {
	h := e.history
	h.mu.Lock()
	defer h.mu.Unlock()
	if e.query.State != before {
		return cmp.Or[error](e.killed, sqlerr.New(sqlerr.InvalidArgument, "query %s has already run", e.query.ID))
	}
	if !e.listed {
		e.list()
	}
	if i := slices.IndexFunc(h.kills, func(k killing) bool { return k.ID == e.query.ID }); i >= 0 {
		e.killed = h.kills[i].err()
	}
	if e.killed = cmp.Or(e.killed, h.stopped); e.killed != nil {
		e.end(e.killed)
		return e.killed
	}
	e.cancel = cancel
	e.move(during)
	return nil
}

func (e *Entry) list() {
	h := e.history
	e.listed, h.open = true, append(h.open, e)
	h.counts[e.query.State]++
}

func (e *Entry) unlist() {
	h := e.history
	at := slices.Index(h.open, e)
	e.listed, h.open = false, slices.Delete(h.open, at, at+1)
	h.counts[e.query.State]--
}

func (e *Entry) move(to State) {
	h := e.history
	h.counts[e.query.State]--
	h.counts[to]++
	now := time.Now().UnixMicro()
	switch e.query.State = to; to {
	case Running:
		e.query.Started = now
	case Queued:
		e.query.Started = 0
	}
	h.own.Head.Version++
	h.own.Head.Changed = now
	h.toDisk.raise()
	h.toMesh.raise()
}

func (e *Entry) kill(reason error) {
	switch e.killed = reason; {
	case e.cancel != nil:
		e.cancel(reason)
	case e.query.State == Planned:
		e.query.Unclaimed = true
		e.end(reason)
	}
}

func (e *Entry) end(err error) {
	h, state := e.history, Finished
	if err != nil {
		cause := sqlerr.From(err)
		switch {
		case h.stopped != nil && cause.Code == sqlerr.PeerLost:
			state = Lost
		case cause.Code == sqlerr.QueryCanceled:
			state = Canceled
		default:
			state = Failed
		}
		if e.query.ErrorCode = string(cause.Code); !e.secretive {
			e.query.Error = clip(cause.Msg, maxErrorBytes)
		}
	}
	e.move(state)
	e.unlist()
	h.counts[state]++ // for ever
	e.query.Ended = h.own.Head.Changed
	h.own.Head.Count++
	h.own.Ended = newest(append(h.own.Ended, e.query))
}
