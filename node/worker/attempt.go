package worker

import (
	"context"
	"errors"
	"sync"
	"time"

	"shoal/catalog/sqlerr"
	"shoal/connectors/connector"
	"shoal/node/exchange"
	"shoal/node/link"
	"shoal/node/task"
	"shoal/operators/keyfilter"
	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/planner/plan"
	"shoal/planner/stages"
)

// An attempt is one run of a task, and its [task.Host].
type attempt struct {
	link.Launch
	share   *Share
	stage   *stages.Stage
	account *memory.Account
	output  *exchange.Output
	inputs  map[int]*input      // by node
	scans   map[int]*splitQueue // by node
	filters filters

	ctx      context.Context
	cancel   context.CancelCauseFunc // with a [*sqlerr.Error] to fail the attempt
	fetching sync.WaitGroup

	// These are guarded by share.mu.
	parts          map[plan.FilterID]*keyfilter.Filter
	splits         int64
	state          State
	discarded      bool
	started, ended time.Time
}

func (s *Share) newAttempt(launch link.Launch) *attempt {
	all := s.query.Plan.Stages
	t := &attempt{
		Launch: launch, share: s, stage: all[launch.Stage], account: s.account.Part(), filters: s.filters,
		inputs: map[int]*input{}, scans: map[int]*splitQueue{}, parts: map[plan.FilterID]*keyfilter.Filter{},
		started: time.Now(), state: Running,
	}
	t.ctx, t.cancel = context.WithCancelCause(s.ctx)
	route := exchange.Route{Columns: columnsOf(t.stage), Keys: t.stage.Output.Keys, Readers: launch.Readers}
	if launch.Stage == len(all)-1 {
		route.Keeping, route.Lead = exchange.Passing, s.HoldBack()
	} else if launch.Rival || t.stage.Output.Routing == stages.Broadcast { // their readers are not known yet
		route.Keeping = exchange.Kept
	}
	t.output = s.pages.NewOutput(t.ctx, t.account, route)
	for n := range t.stage.Root.All() {
		switch op := n.Op.(type) {
		case *plan.Receive:
			t.inputs[n.ID] = &input{attempt: t, node: n.ID, stage: all[op.Stage], reader: s.pages.NewReader()}
		case *plan.Scan:
			t.scans[n.ID] = &splitQueue{attempt: t, scan: n.ID}
		}
	}
	return t
}

// isLive reports whether the attempt is running and has not been told to stop.
func (t *attempt) isLive() bool { return t.state == Running && t.ctx.Err() == nil }

func (t *attempt) discard() {
	t.cancel(nil)
	t.output.Discard()
	t.discarded = true
}

func (t *attempt) run() {
	s := t.share
	stats, err := (&task.Task{
		Stage: t.stage, Host: t, Output: t.output, Cores: s.worker.config.Cores,
		Account: t.account, Lasting: s.account, Spill: s.spill, Cache: s.query.Options.Cache, Analyze: s.query.Options.Analyze,
	}).Run(t.ctx)
	t.end(err, stats)

	t.cancel(nil)
	t.fetching.Wait()
	for _, in := range t.inputs {
		in.close()
	}
	if !t.output.Lends() {
		t.account.Close()
	}
}

func (t *attempt) end(err error, stats map[int]*pipeline.Stats) {
	s := t.share
	s.mu.Lock()
	defer s.mu.Unlock()
	ended := &link.Ended{Attempt: t.ID, PeakMemory: s.PeakMemory(), Measurements: measurementsOf(stats)}
	cause := context.Cause(t.ctx)
	if failure, ok := errors.AsType[*sqlerr.Error](cause); ok && err != nil {
		err, cause = failure, nil
	}
	switch {
	case err == nil:
		t.state, ended.Outcome = Finished, link.Finished
	case errors.Is(cause, exchange.ErrDropped):
		t.state, ended.Outcome = Canceled, link.Starved
	case cause != nil:
		t.state, ended.Outcome = Canceled, link.Canceled
	default:
		t.state, ended.Outcome, ended.Failure = Failed, link.Failed, s.describe(err)
	}
	t.ended = time.Now()
	s.report(link.Report{Ended: ended})
}

func measurementsOf(stats map[int]*pipeline.Stats) map[int]link.Measurement {
	if stats == nil {
		return nil
	}
	measurements := make(map[int]link.Measurement, len(stats))
	for node, s := range stats {
		measurements[node] = link.Measurement{Rows: s.Rows.Load(), Bytes: s.Bytes.Load(), Spilled: s.Spilled.Load(), Time: time.Duration(s.Nanos.Load())}
	}
	return measurements
}

func (t *attempt) Connector(catalog string) (connector.Connector, error) {
	open := t.share.connectors[catalog]
	if open == nil {
		return nil, sqlerr.New(sqlerr.Internal, "the query came without a definition of catalog %q", catalog)
	}
	return open()
}

func (t *attempt) NextSplit(ctx context.Context, scan int) (*task.Split, error) {
	return t.scans[scan].next(ctx)
}

func (t *attempt) Receive(n *plan.Node) (pipeline.Source, error) {
	return t.inputs[n.ID].source(n.Op.(*plan.Receive).From), nil
}
