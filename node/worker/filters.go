package worker

import (
	"context"
	"slices"
	"sync"

	"shoal/node/link"
	"shoal/operators/keyfilter"
	"shoal/planner/plan"
	"shoal/planner/stages"
)

// maxSentFilterBytes is the size past which a filter costs more to send than it is likely to save.
// It is divided among the tasks that make a part.
const maxSentFilterBytes = 64 << 20

// filters are the runtime filters of one generation of a query.
type filters map[plan.FilterID]*awaitedFilter

func newFilters(p *stages.Plan) filters {
	all := filters{}
	for _, stage := range p.Stages {
		for _, filter := range stage.Filters {
			all[filter.ID] = &awaitedFilter{ready: make(chan struct{})}
		}
	}
	return all
}

// An awaitedFilter is a runtime filter that may not be complete yet.
type awaitedFilter struct {
	once  sync.Once
	ready chan struct{}
	keys  *keyfilter.Filter
}

func (f *awaitedFilter) resolve(keys *keyfilter.Filter) {
	f.once.Do(func() {
		f.keys = keys
		close(f.ready)
	})
}

func filterBytes(keys *keyfilter.Filter) (size int64) {
	if keys != nil {
		for _, part := range keys.Parts {
			size += 8 * int64(len(part.Words))
		}
	}
	return size
}

func (t *attempt) Publish(id plan.FilterID, part *keyfilter.Filter) {
	t.share.mu.Lock()
	defer t.share.mu.Unlock()
	t.parts[id] = part
	t.reportPart(id)
}

// reportPart gives the coordinator a part that it needs. A whole filter is
// used where it is made, and only the coordinator's own is sent to others.
func (t *attempt) reportPart(id plan.FilterID) {
	s, part := t.share, t.parts[id]
	i := slices.IndexFunc(t.stage.Filters, func(f stages.RuntimeFilter) bool { return f.ID == id })
	if i < 0 {
		return
	}
	if s.assignment.MakesWhole(t.stage, t.stage.Filters[i]) {
		if t.filters[id].resolve(part); s.assignment.Execution.Coordinator != s.worker.self {
			return
		}
	}
	if filterBytes(part)*int64(s.assignment.SlotsOf(t.stage)) > maxSentFilterBytes {
		part = nil
	}
	s.report(link.Report{Filter: &link.Filter{ID: id, Attempt: t.ID, Keys: part}})
}

func (t *attempt) Await(ctx context.Context, id plan.FilterID) (*keyfilter.Filter, error) {
	f := t.filters[id]
	if f == nil {
		return nil, nil // no join makes it
	}
	select {
	case <-f.ready:
		return f.keys, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
