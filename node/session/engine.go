// Package session runs statements. Every front door, and the embedded shell, goes through it.
//
// A session is a [State]: a plain value that its front door keeps. [Engine.Plan] turns
// text into a [Statement] and changes nothing; [Statement.Run] does the work, once.
// Every error is a [sqlerr.Error] located in the text, and a panic fails only its statement.
package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"shoal/catalog/sqlerr"
	"shoal/catalog/store"
	"shoal/catalog/types"
	"shoal/node/catalogs"
	"shoal/node/coordinator"
	"shoal/node/history"
	"shoal/node/resultcache"
	"shoal/operators/expr"
	"shoal/operators/pipeline"
	"shoal/planner/stages"
	"shoal/planner/syntax"
)

// An Engine is one peer's means of running statements. It is safe for concurrent use.
type Engine struct {
	Store       *store.Store
	Catalogs    *catalogs.Registry
	Coordinator *coordinator.Coordinator
	History     *history.History
	Admission   Admission
	Results     *resultcache.Cache
	Logger      *slog.Logger
	Scatter     bool // for tests: see [planner.Options]
}

// Version returns the release that this program is.
var Version = sync.OnceValue(func() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
})

// A Request is all that a statement's meaning depends on besides the catalog, so any peer can plan it.
type Request struct {
	ID    string
	Now   int64 // in Unix microseconds
	State State
	SQL   string
	// Parameters are literals. A varchar takes the type that its context needs.
	Parameters []*expr.Expr
}

// NewRequest returns a request with a new query id.
func NewRequest(state State, sql string, parameters ...*expr.Expr) Request {
	now := time.Now().UTC()
	id := now.Format("20060102_150405_") + strings.ToLower(rand.Text()[:10])
	return Request{ID: id, Now: now.UnixMicro(), State: state, SQL: sql, Parameters: parameters}
}

// A Statement is planned and has not run.
type Statement struct {
	// Schema is that of the result, and is empty if there is none.
	Schema types.Schema
	// Writes is set if the statement changes a table or the catalog, and so must not be planned and run again.
	Writes bool

	job     *job
	entry   *history.Entry
	plan    *stages.Plan // nil unless it runs one
	recipe  *recipe      // nil unless its result may be cached
	stopped chan struct{}
	run     func(context.Context, pipeline.Sink) error
}

// An Outcome is what a statement did, besides its result.
type Outcome struct {
	// Written counts the rows that were added to a table, and is -1 for a statement that adds none.
	Written int64
	// Change is for the front door to apply to the session, with [State.With].
	Change Change
	// Warning, if not empty, is for the user.
	Warning string
}

// Plan checks a statement and decides how to run it.
func (e *Engine) Plan(ctx context.Context, r Request) (*Statement, error) {
	tree, parameters, parseErr := parse(r.SQL)
	shown, secretive := redact(r.SQL, tree)
	j, entry := e.newJob(r), e.History.Add(r.ID, r.State.User, shown, secretive)

	var s *Statement
	err := entry.Plan(ctx, func(ctx context.Context) (err error) {
		defer sqlerr.Recover(&err)
		if parseErr != nil {
			return parseErr
		}
		if err := matchParameters(parameters, len(r.Parameters)); err != nil {
			return err
		}
		ctx, cancel := j.limitTime(ctx)
		defer cancel()
		s, err = j.plan(ctx, tree)
		return explainEnd(ctx, err)
	})
	if err != nil {
		return nil, j.report(err)
	}
	s.job, s.entry, s.stopped = j, entry, make(chan struct{})
	return s, nil
}

func matchParameters(parameters, values int) error {
	if parameters != values {
		return sqlerr.New(sqlerr.InvalidArgument, "the number of parameters is %d, and that of their values is %d", parameters, values)
	}
	return nil
}

func parse(sql string) (tree syntax.Statement, parameters int, err error) {
	defer sqlerr.Recover(&err)
	if tree, parameters, err = syntax.Parse(sql); err != nil {
		return nil, 0, err
	}
	return tree, parameters, nil
}

// Run waits for the statement's turn, runs it and pushes its result to out, on the caller's goroutine. A second call fails.
func (s *Statement) Run(ctx context.Context, out pipeline.Sink) (Outcome, error) {
	j := s.job
	err := s.entry.Run(ctx, func(ctx context.Context) (err error) {
		defer sqlerr.Recover(&err)
		defer func() { s.entry.Measure(j.rows, j.peakMemory) }()
		ctx, cancel := j.limitTime(ctx)
		defer cancel()
		return s.reusing(ctx, out)
	})
	if err != nil {
		return Outcome{}, j.report(err)
	}
	return j.outcome, nil
}

// Forget takes a statement that has not run out of the history, since its client has gone elsewhere or away.
func (s *Statement) Forget() { s.entry.Forget() }

// explainEnd replaces the error of canceled work with the reason for the cancellation.
func explainEnd(ctx context.Context, err error) error {
	if sqlerr.Is(err, sqlerr.QueryCanceled) {
		return cmp.Or(context.Cause(ctx), err)
	}
	return err
}
