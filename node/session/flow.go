package session

import (
	"context"
	"slices"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/connectors/connector"
	"shoal/node/coordinator"
	"shoal/node/system"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
	"shoal/planner"
	"shoal/planner/explain"
	"shoal/planner/plan"
	"shoal/planner/stages"
	"shoal/planner/syntax"
)

// A flow is a statement that moves rows: a query, INSERT or CREATE TABLE.
type flow struct {
	bound *plan.Query
	plan  *stages.Plan // nil, like bound, for a table that starts empty
	// begin, unless nil, starts the write that takes the rows. A nil write means that there is nothing to do.
	begin func(context.Context) (connector.Write, error)
}

type measurements = map[int][]explain.Measurement

func (j *job) planFlow(ctx context.Context, s syntax.Statement) (*Statement, error) {
	f, err := j.newFlow(ctx, s)
	if err != nil {
		return nil, err
	}
	statement := &Statement{Writes: f.begin != nil, plan: f.plan, run: func(ctx context.Context, out pipeline.Sink) error {
		_, err := j.runFlow(ctx, f, false, out)
		return err
	}}
	if !statement.Writes {
		statement.Schema = f.plan.Schema
		statement.recipe, err = j.recipeOf(f.bound)
	}
	return statement, err
}

func explainSchema(s *syntax.Explain) types.Schema {
	if s.Validate {
		return system.Columns("Valid boolean")
	}
	return system.Columns("plan")
}

func (j *job) explain(ctx context.Context, s *syntax.Explain) (_ *Statement, err error) {
	subject, schema := s.Statement, explainSchema(s)
	if execute, ok := subject.(*syntax.Execute); ok {
		if subject, err = j.enter(ctx, execute); err != nil {
			return nil, err
		}
		if err := syntax.Explainable(subject); err != nil {
			return nil, err
		}
	}
	f, err := j.newFlow(ctx, subject)
	if err != nil {
		return nil, err
	}
	if s.Validate {
		return j.listing(schema, []row{{types.BoolValue(true)}}), nil
	}
	if f.plan == nil {
		return nil, sqlerr.At(subject.Span(), sqlerr.NotSupported, "a table that is not made from a query has no plan")
	}
	run := func(ctx context.Context, out pipeline.Sink) (err error) {
		var measured measurements
		if s.Analyze {
			if measured, err = j.runFlow(ctx, f, true, Discard()); err != nil {
				return err
			}
		}
		var rows [][]types.Value
		for _, line := range explain.Text(f.plan, measured) {
			rows = append(rows, []types.Value{types.StringValue(line)})
		}
		return j.push(schema, rows, out)
	}
	if !s.Analyze {
		return &Statement{Schema: schema, run: run}, nil
	}
	return &Statement{Schema: schema, Writes: f.begin != nil, plan: f.plan, run: run}, nil
}

// Discard returns a sink for a result that nobody wants.
func Discard() pipeline.Sink { return pipeline.SinkFunc(func(*vector.Batch) error { return nil }) }

func (j *job) newFlow(ctx context.Context, tree syntax.Statement) (f flow, err error) {
	switch s := tree.(type) {
	case *syntax.Query:
		f.bound, err = j.env.Query(ctx, s)
	case *syntax.Insert:
		f.bound, f.begin, err = j.insert(ctx, s)
	case *syntax.CreateTable:
		f.bound, f.begin, err = j.createTable(ctx, s)
	}
	if err != nil || f.bound == nil {
		return f, err
	}
	f.plan, err = planner.Plan(ctx, f.bound, planner.Options{
		Peers: len(j.Coordinator.Peers()), Distribute: j.settings.distribute, BroadcastLimit: j.settings.broadcastLimit,
		Optimize: j.settings.optimize, Statistics: j.names.Statistics, Scatter: j.Scatter,
	})
	if err == nil && scansAny(f.plan, hasLocalRows) {
		err = j.refuseAwayFromHome()
	}
	return f, err
}

func (j *job) runFlow(ctx context.Context, f flow, analyze bool, out pipeline.Sink) (measured measurements, err error) {
	if f.begin == nil {
		return j.execute(ctx, f.plan, analyze, out)
	}
	w, err := f.begin(ctx)
	if err != nil || w == nil {
		return nil, err
	}
	defer w.Abort()
	if f.plan != nil {
		if measured, err = j.execute(ctx, f.plan, analyze, w); err != nil {
			return nil, err
		}
		j.outcome.Written = j.rows
	}
	return measured, w.Commit(ctx)
}

func (j *job) execute(ctx context.Context, p *stages.Plan, analyze bool, out pipeline.Sink) (measurements, error) {
	query := coordinator.Query{
		ID: j.request.ID, Plan: p,
		Options: coordinator.Options{Cache: j.settings.columnCache, Analyze: analyze, MemoryLimit: j.settings.maxMemory},
	}
	for _, catalog := range scannedCatalogs(p) {
		definition, err := j.names.Definition(catalog)
		if err != nil {
			return nil, err
		}
		definition.Name = catalog // as the scans spell it
		query.Catalogs = append(query.Catalogs, definition)
	}
	if err := j.protect(&query); err != nil {
		return nil, err
	}
	execution, err := j.Coordinator.Start(ctx, query)
	if err != nil {
		return nil, err
	}
	defer func() {
		execution.Close()
		j.peakMemory, j.adopted = execution.PeakMemory(), execution.Adopted()
	}()
	for {
		batch, err := execution.Next(ctx)
		if err != nil {
			return nil, err
		}
		if batch == nil {
			return execution.Measurements(), nil
		}
		j.rows, j.whole = j.rows+int64(batch.Rows()), execution.Whole()
		if err := out.Push(batch); err != nil {
			return nil, err
		}
	}
}

func scannedCatalogs(p *stages.Plan) (catalogs []string) {
	for _, scan := range p.Scans() {
		if !slices.Contains(catalogs, scan.Catalog) {
			catalogs = append(catalogs, scan.Catalog)
		}
	}
	return catalogs
}
