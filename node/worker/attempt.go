package worker

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"shoal/catalog/sqlerr"
	"shoal/connectors/connector"
	"shoal/node/exchange"
	"shoal/node/link"
	"shoal/node/task"
	"shoal/operators/pipeline"
	"shoal/planner/plan"
	"shoal/planner/stages"
)

// An attempt is one run of a task, and its [task.Host].
type attempt struct {
	share   *Share
	id      link.TaskID
	stage   *stages.Stage
	output  *exchange.Output
	inputs  map[int]*exchange.Reader // by node
	started time.Time
	splits  atomic.Int64

	mu        sync.Mutex
	published map[plan.FilterID]bool
	state     State
	ended     time.Time
}

func (s *Share) newAttempt(stage *stages.Stage) *attempt {
	t := &attempt{
		share: s, id: link.TaskID{Stage: stage.ID}, stage: stage, output: s.exchanges[stage.ID].Output(),
		inputs: map[int]*exchange.Reader{}, published: map[plan.FilterID]bool{}, started: time.Now(), state: Running,
	}
	for n := range stage.Root.All() {
		switch op := n.Op.(type) {
		case *plan.Receive:
			t.inputs[n.ID] = s.exchanges[op.Stage].Receive()
		case *plan.Scan:
			s.scans[n.ID] = newSplitQueue(n.ID, s.report)
		}
	}
	return t
}

func (t *attempt) run() error {
	s, options := t.share, t.share.assignment.Query.Options
	ctx := s.exchanges[t.stage.ID].Producing()
	stats, err := (&task.Task{
		Stage: t.stage, Host: t, Output: t.output, Cores: s.worker.config.Cores, Account: s.account, Spill: s.spill,
		Cache: options.Cache, Analyze: options.Analyze,
	}).Run(ctx)

	if err != nil && ctx.Err() == nil {
		t.end(Failed)
		s.fail(err)
	} else {
		if err == nil {
			t.end(Finished)
		} else {
			t.end(Canceled)
		}
		t.letGo()
	}
	s.report(link.Report{Ended: &link.Ended{Task: t.id, PeakMemory: s.PeakMemory(), Measurements: measurementsOf(stats)}})
	return nil
}

func (t *attempt) end(state State) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.state, t.ended = state, time.Now()
}

// letGo leaves nobody waiting for the task: its producers are canceled if it was
// their last reader, and filters that it was canceled before making pass everything.
func (t *attempt) letGo() {
	for _, input := range t.inputs {
		input.Close()
	}
	for _, filter := range t.stage.Filters {
		t.Publish(filter.ID, nil)
	}
}

func measurementsOf(stats map[int]*pipeline.Stats) map[int]link.Measurement {
	if stats == nil {
		return nil
	}
	measurements := make(map[int]link.Measurement, len(stats))
	for node, s := range stats {
		measurements[node] = link.Measurement{Rows: s.Rows.Load(), Bytes: s.Bytes.Load(), Time: time.Duration(s.Nanos.Load())}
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

func (t *attempt) NextSplit(ctx context.Context, scan int) (*connector.Split, error) {
	split, err := t.share.scans[scan].next(ctx)
	if split != nil {
		t.splits.Add(1)
	}
	return split, err
}

func (t *attempt) Receive(n *plan.Node) (pipeline.Source, error) {
	return t.inputs[n.ID].Source(n.Op.(*plan.Receive).From), nil
}
