package session

import (
	"context"
	"crypto/sha256"
	"slices"

	"shoal/connectors/connector"
	"shoal/node/resultcache"
	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
	"shoal/planner/plan"
)

// A recipe is all that the result of a query depends on.
type recipe struct {
	// meaning is a hash of all but the rows of the tables.
	meaning [sha256.Size]byte
	tables  []connector.Versioned
}

// recipeOf returns nil unless the session wants the result cache, and q would give the same result again.
//
// It takes the plan as it was bound. Views, parameters, the date and the session's values are
// then spelled out in it, and the optimizer has yet to drop any table or fold any call.
func (j *job) recipeOf(q *plan.Query) (_ *recipe, err error) {
	if !j.settings.resultCache || q.Momentary {
		return nil, nil
	}
	r := new(recipe)
	for n := range q.Root.All() {
		if slices.ContainsFunc(n.Exprs(), func(e *expr.Expr) bool { return !functions.Deterministic(e) }) {
			return nil, nil
		}
		switch op := n.Op.(type) {
		case *plan.Sample:
			return nil, nil
		case *plan.Scan:
			table, ok := op.Table.(connector.Versioned)
			if !ok {
				return nil, nil
			}
			if !slices.Contains(r.tables, table) {
				r.tables = append(r.tables, table)
			}
		}
	}
	// The catalog's digest covers the user's groups, and whatever they are allowed.
	r.meaning, err = digest(q.Root, j.request.State.User, j.request.State.Settings, j.names.Snapshot.Digest())
	return r, err
}

// key names the result that the tables would give now, unless one cannot prove its version.
func (r *recipe) key(ctx context.Context) (key resultcache.Key, ok bool) {
	versions := make([][]byte, len(r.tables))
	for i, table := range r.tables {
		if versions[i], ok = table.Version(ctx); !ok {
			return key, false
		}
	}
	key, err := digest(r.meaning, versions)
	return key, err == nil
}

// reusing answers from the result cache if it can. Otherwise it runs the statement, and keeps the result if it may.
func (s *Statement) reusing(ctx context.Context, out pipeline.Sink) error {
	if s.recipe == nil {
		return s.admitted(ctx, out)
	}
	key, ok := s.recipe.key(ctx)
	if !ok {
		return s.admitted(ctx, out)
	}
	if batches, release, found := s.job.Results.Find(key); found {
		defer release()
		return s.replay(ctx, batches, out)
	}

	recording := s.job.Results.Record(key)
	defer recording.Close()
	err := s.admitted(ctx, pipeline.SinkFunc(func(b *vector.Batch) error {
		recording.Add(b)
		return out.Push(b)
	}))
	// Adopted work has read the tables as another peer found them.
	if err == nil && !s.job.adopted {
		if after, ok := s.recipe.key(ctx); ok && after == key {
			recording.Keep()
		}
	}
	return err
}

// replay needs no core and no memory, and so does not wait for a turn.
func (s *Statement) replay(ctx context.Context, batches []vector.Batch, out pipeline.Sink) error {
	defer s.watch(ctx)()
	s.entry.MarkCached()
	s.job.whole = true
	for _, b := range batches {
		if ctx.Err() != nil {
			break
		}
		s.job.rows += int64(b.Len)
		if err := pipeline.PushRows(b.Columns, 0, b.Len, out); err != nil {
			return explainEnd(ctx, err)
		}
	}
	return context.Cause(ctx)
}
