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
	t.mu.Lock()
	repeated := t.published[id]
	t.published[id] = true
	t.mu.Unlock()
	i := slices.IndexFunc(t.stage.Filters, func(f stages.RuntimeFilter) bool { return f.ID == id })
	if repeated || i < 0 {
		return
	}
	s := t.share
	if s.assignment.MakesWhole(t.stage, t.stage.Filters[i]) {
		s.filters[id].resolve(part)
		if len(s.assignment.PeersOf(t.stage)) == len(s.assignment.Peers) {
			return // every peer makes its own
		}
	}
	if filterBytes(part)*int64(len(s.assignment.PeersOf(t.stage))) > maxSentFilterBytes {
		part = nil
	}
	s.report(link.Report{Filter: &link.Filter{ID: id, Keys: part}})
}

func (t *attempt) Await(ctx context.Context, id plan.FilterID) (*keyfilter.Filter, error) {
	f := t.share.filters[id]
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
