package session

import (
	"context"
	"fmt"

	"shoal/catalog/calendar"
	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/node/catalogs"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
	"shoal/planner/binder"
	"shoal/planner/syntax"
)

// A job is one statement on its way from text to outcome.
type job struct {
	*Engine
	request  Request
	sql      string // what errors point into: the request's text, or that which it executes
	turned   bool   // to that other text
	settings settings
	names    *catalogs.Namespace
	env      binder.Env

	outcome          Outcome
	rows, peakMemory int64
	whole, adopted   bool
}

func (e *Engine) newJob(r Request) *job {
	settings := r.State.settings()
	j := &job{
		Engine: e, request: r, sql: r.SQL, settings: settings, outcome: Outcome{Written: -1},
		env: binder.Env{
			DefaultCatalog: r.State.Catalog, DefaultSchema: r.State.Schema,
			Version: Version(), User: r.State.User, Now: calendar.Moment{Instant: r.Now, Zone: settings.timeZone}, Parameters: r.Parameters,
		},
	}
	j.env.MaxRecursionDepth = j.settings.maxDepth
	j.refresh()
	return j
}

func (j *job) plan(ctx context.Context, tree syntax.Statement) (*Statement, error) {
	switch s := tree.(type) {
	case *syntax.Query, *syntax.Insert, *syntax.CreateTable:
		return j.planFlow(ctx, s)
	case *syntax.Explain:
		return j.explain(ctx, s)
	case *syntax.Prepare:
		return j.changing(j.prepare(s))
	case *syntax.Deallocate:
		return j.changing(j.deallocate(s))
	case *syntax.Execute:
		subject, err := j.enter(ctx, s)
		if err != nil {
			return nil, err
		}
		return j.plan(ctx, subject)
	case *syntax.DescribePrepared:
		return j.describePrepared(ctx, s)
	case *syntax.Analyze:
		return j.analyze(ctx, s)
	case *syntax.CreateCatalog:
		return write(j, j.createCatalog, s)
	case *syntax.AlterCatalog:
		return write(j, j.alterCatalog, s)
	case *syntax.CreateSchema:
		return write(j, j.createSchema, s)
	case *syntax.CreateView:
		return write(j, j.createView, s)
	case *syntax.Drop:
		return write(j, j.drop, s)
	case *syntax.Show:
		return j.show(ctx, s)
	case *syntax.ShowCreate:
		return j.showCreate(ctx, s)
	case *syntax.Use:
		return j.changing(j.use(ctx, s))
	case *syntax.SetSession:
		return j.changing(j.set(ctx, s))
	case *syntax.SetTimeZone:
		return j.changing(j.setTimeZone(ctx, s))
	case *syntax.ResetSession:
		return j.changing(reset(s))
	case *syntax.KillQuery:
		return &Statement{run: func(ctx context.Context, _ pipeline.Sink) error { return j.kill(ctx, s.ID) }}, nil
	}
	panic(fmt.Sprintf("no way to run a %T", tree))
}

// write returns a statement that does all its work, checks included, when it runs.
func write[S syntax.Statement](j *job, do func(context.Context, S) error, s S) (*Statement, error) {
	return &Statement{Writes: true, run: func(ctx context.Context, _ pipeline.Sink) error {
		j.refresh()
		return do(ctx, s)
	}}, nil
}

// refresh takes a new snapshot of the catalog. A write does so when it runs, which may be long after it was planned.
func (j *job) refresh() {
	j.names = j.Catalogs.Namespace()
	j.env.Catalog = j.names
}

// listing returns a statement whose result is known.
func (j *job) listing(schema types.Schema, rows [][]types.Value) *Statement {
	return &Statement{Schema: schema, run: func(_ context.Context, out pipeline.Sink) error { return j.push(schema, rows, out) }}
}

func (j *job) push(schema types.Schema, rows [][]types.Value, out pipeline.Sink) error {
	j.rows = int64(len(rows))
	return pipeline.PushRows(vector.FromRows(schema, rows), 0, len(rows), out)
}

func (j *job) kill(ctx context.Context, id string) error {
	if !j.History.Kill(ctx, id, fmt.Sprintf("the query was killed by %s", j.request.State.User)) {
		return sqlerr.New(sqlerr.UndefinedObject, "query %q is not running", id).WithHint("system.runtime.queries lists the queries")
	}
	return nil
}

func (j *job) limitTime(ctx context.Context) (context.Context, context.CancelFunc) {
	if j.settings.maxRunTime == 0 {
		return ctx, func() {}
	}
	late := sqlerr.New(sqlerr.LimitExceeded, "the query ran for longer than %s", j.settings.maxRunTime).WithHint("raise the setting query_max_run_time")
	return context.WithTimeoutCause(ctx, j.settings.maxRunTime, late)
}

// report logs the stack of a panic, and returns err as users see it.
func (j *job) report(err error) error {
	e := *sqlerr.From(sqlerr.Locate(err, masked(j.sql)))
	if e.Stack != "" {
		j.Logger.Error("a query panicked", "query", j.request.ID, "error", e.Msg, "stack", e.Stack)
	}
	e.Stack = ""
	return &e
}

// at points err at a part of the statement, unless it already points somewhere.
func at(part syntax.Node, err error) error {
	if err == nil || sqlerr.From(err).Span != (sqlerr.Span{}) {
		return err
	}
	placed := *sqlerr.From(err)
	placed.Span = part.Span()
	return &placed
}

// unless returns nil for an error with one of the codes if the statement said IF [NOT] EXISTS.
func unless(tolerated bool, err error, codes ...sqlerr.Code) error {
	for _, code := range codes {
		if tolerated && sqlerr.Is(err, code) {
			return nil
		}
	}
	return err
}
