package history

import (
	"context"
	"time"

	"shoal/catalog/sqlerr"
)

// An Entry is a statement's place in a history, whose lock guards it.
type Entry struct {
	history   *History
	query     Query
	secretive bool
	forgotten bool
	killed    error
	cancel    context.CancelCauseFunc // nil unless planning or running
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

// Measure records the rows that the statement returned or wrote, and the most memory that it held.
func (e *Entry) Measure(rows, peakMemory int64) {
	e.history.mu.Lock()
	defer e.history.mu.Unlock()
	e.query.Rows, e.query.PeakMemory = rows, peakMemory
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
	if e.cancel, e.query.State = nil, after; err != nil || after == Finished {
		e.end(err)
	}
	return err
}

func (e *Entry) begin(before, during State, cancel context.CancelCauseFunc) error {
	h := e.history
	h.mu.Lock()
	defer h.mu.Unlock()
	if e.killed != nil {
		return e.killed
	}
	if e.query.State != before {
		return sqlerr.New(sqlerr.InvalidArgument, "query %s has already run", e.query.ID)
	}
	if e.forgotten {
		e.forgotten, h.entries = false, append(h.entries, e)
	}
	if e.query.State, e.cancel = during, cancel; during == Running {
		e.query.Started = time.Now().UnixMicro()
	}
	return nil
}

func (e *Entry) kill(reason error) {
	if e.killed = reason; e.cancel != nil {
		e.cancel(reason)
	} else {
		e.end(reason)
	}
}

func (e *Entry) end(err error) {
	e.query.Ended = time.Now().UnixMicro()
	if err != nil {
		cause := sqlerr.From(err)
		if e.query.State, e.query.ErrorCode = Failed, string(cause.Code); cause.Code == sqlerr.QueryCanceled {
			e.query.State = Canceled
		}
		if !e.secretive {
			e.query.Error = clip(cause.Msg)
		}
	}
	e.history.ended[e.query.State]++
}
