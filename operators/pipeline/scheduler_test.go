package pipeline_test

import (
	"context"
	"errors"
	"testing"

	"shoal/catalog/sqlerr"
	"shoal/operators/pipeline"
	"shoal/operators/pipeline/pipelinetest"
	"shoal/operators/vector"
)

func sourceOf(morsel pipeline.Morsel) pipeline.Source {
	source := new(pipeline.Morsels)
	source.Add(morsel)
	return source
}

func TestAPanicIsAnErrorAndFreesItsCore(t *testing.T) {
	cores := pipeline.NewScheduler(1)
	panics := sourceOf(func(int, pipeline.Sink) error { panic("boom") })
	if err := cores.Run(t.Context(), &pipeline.Pipeline{Source: panics, Collector: new(pipelinetest.Result)}); !sqlerr.Is(err, sqlerr.Internal) {
		t.Errorf("got %v", err)
	}
	if err := cores.Each(t.Context(), 3, func(int) error { return nil }); err != nil {
		t.Error(err)
	}
}

func TestCancelEndsAnEndlessMorsel(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cause := errors.New("killed")
	endless := sourceOf(func(_ int, out pipeline.Sink) (err error) {
		for cancel(cause); err == nil; {
			err = out.Push(&vector.Batch{})
		}
		return err
	})
	if err := pipeline.NewScheduler(2).Run(ctx, &pipeline.Pipeline{Source: endless, Collector: new(pipelinetest.Result)}); !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
}

type sourceFunc func(ctx context.Context) (pipeline.Morsel, error)

func (f sourceFunc) Next(ctx context.Context) (pipeline.Morsel, error) { return f(ctx) }

func TestEnoughDoesNotFailAnotherWorkersRead(t *testing.T) {
	reading := make(chan struct{})
	source := sourceFunc(func(ctx context.Context) (pipeline.Morsel, error) {
		return func(worker int, _ pipeline.Sink) error {
			if worker == 0 {
				<-reading
				return pipeline.ErrEnough
			}
			close(reading)
			<-ctx.Done()
			return ctx.Err()
		}, nil
	})
	if err := pipeline.NewScheduler(2).Run(t.Context(), &pipeline.Pipeline{Source: source, Collector: new(pipelinetest.Result)}); err != nil {
		t.Error(err)
	}
}

func TestAWaitingSinkLendsItsCore(t *testing.T) {
	cores := pipeline.NewScheduler(1)
	waits := sourceOf(func(_ int, out pipeline.Sink) error {
		return cores.Wait(func() error {
			return cores.Each(t.Context(), 1, func(int) error { return out.Push(&vector.Batch{Len: 5}) })
		})
	})
	var source, collector pipeline.Stats
	err := cores.Run(t.Context(), &pipeline.Pipeline{Source: waits, Collector: new(pipelinetest.Result), Stats: []pipeline.Meter{{Stats: &source}, {Stats: &collector}}})
	if err != nil || source.Rows.Load() != 5 || collector.Rows.Load() != 0 {
		t.Errorf("got %v after %d rows", err, source.Rows.Load())
	}
}
