package coordinator

import (
	"context"

	"shoal/node/exchange"
	"shoal/operators/vector"
)

// Whole reports whether all of the result has been made, so that nothing that befalls another peer can harm it.
func (e *Execution) Whole() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.schedule.Done()
}

// Next returns the next batch of the result, or nil after the last. A batch has
// rows and no selection, and is valid until the next call or Close. If ctx ends
// first, Next returns its error and the query goes on. Any other error is a
// [*sqlerr.Error] and, like the end of the result, comes with this peer's memory freed.
func (e *Execution) Next(ctx context.Context) (*vector.Batch, error) {
	if e.released {
		return nil, e.outcome
	}
	b, err := e.nextPage(ctx)
	switch {
	case b != nil:
		return b, nil
	case err == nil:
		<-e.making.Done() // the last task has sealed its output, and is about to say so
	case ctx.Err() != nil && e.ctx.Err() == nil:
		return nil, err
	default:
		e.cancel(err)
	}
	e.release()
	return nil, e.outcome
}

func (e *Execution) nextPage(ctx context.Context) (*vector.Batch, error) {
	for e.result == nil && e.ctx.Err() == nil {
		if err := e.holdBack(ctx); err != nil {
			return nil, err
		}
	}
	if err := e.ctx.Err(); err != nil {
		return nil, err
	}
	return e.result.Next(ctx)
}

// holdBack waits until the result is whole or too large to hold, and opens it;
// or until there is something new to wait for. Till then any of it can be made again.
func (e *Execution) holdBack(ctx context.Context) (err error) {
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(e.making, stop)()
	var filled *exchange.Output
	select {
	case <-e.launched:
		e.mu.Lock()
		output := e.output
		e.mu.Unlock()
		if full, _ := output.Await(waiting, e.local.HoldBack()); full {
			filled = output
		}
	case <-waiting.Done():
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.schedule.Done() && (filled == nil || filled != e.output) {
		return context.Cause(ctx)
	}
	e.schedule.Commit()
	if e.result, err = e.output.Partition(0).Read(0); err == nil {
		context.AfterFunc(e.ctx, e.result.Close)
	}
	return err
}
