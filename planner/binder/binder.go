package binder

import (
	"context"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/planner/plan"
	"shoal/planner/syntax"
)

// Limits on a statement once its views, CTEs and aliases are expanded,
// by which a short text could otherwise grow exponentially.
const (
	maxDepth        = 2 * syntax.MaxDepth
	maxNodes        = 100_000
	maxTerms        = 5_000_000 // columns and parts of expressions
	maxColumns      = 10_000    // in one select list
	maxSubqueries   = 1000      // in one clause
	maxGroupingSets = 4096
	maxTypeLength   = 1 << 20 // bytes
)

// A binder is the state of one statement. It gives up at the first error, by [sqlerr.Abort].
type binder struct {
	ctx context.Context
	env Env
	ids *plan.IDs
	lookups

	relations map[Name]Relation // so that all references see one version of a table
	views     []Name            // being expanded, outermost first

	// spans places the column references and string literals, which may
	// prove wrong only when their context is known.
	spans map[*expr.Expr]syntax.Node

	// While a statement is only described, each parameter is a placeholder
	// that notes in inferred the type to which it is converted.
	placeholders map[*expr.Expr]int
	inferred     []types.Type
	origins      map[expr.ColumnID]Name // the tables and views that columns come from, also only then

	// lets are the values that the expressions being bound read under a name, so as to compute them once.
	lets []let

	momentary bool // see [plan.Query]

	at                  syntax.Node // the innermost node being bound
	depth, nodes, terms int
}

func bind[T any](ctx context.Context, env Env, f func(*binder, scope) T) (result T, err error) {
	b := &binder{ctx: ctx, env: env, ids: &plan.IDs{}, relations: map[Name]Relation{}, spans: map[*expr.Expr]syntax.Node{}}
	b.lookups = lookups{map[fieldList]map[string][]field{}, map[*plan.Project]*expr.Index{}}
	if failed := sqlerr.Attempt(func() { result = f(b, scope{catalog: env.DefaultCatalog, schema: env.DefaultSchema}) }); failed != nil {
		return result, failed
	}
	return result, nil
}

func (b *binder) result(r relation) *plan.Query {
	return &plan.Query{Root: r.node, Schema: r.schema(), IDs: b.ids, Momentary: b.momentary}
}

// enter goes down into n. Its result is for the matching leave.
func (b *binder) enter(n syntax.Node) (parent syntax.Node) {
	parent, b.at = b.at, n
	if b.depth++; b.depth > maxDepth {
		fail(n, sqlerr.LimitExceeded, "with its views and CTEs, the query is nested more than %d levels deep", maxDepth)
	}
	b.charge(1)
	return parent
}

func (b *binder) leave(parent syntax.Node) {
	b.depth--
	if parent != nil {
		b.at = parent
	}
}

// charge counts terms towards the size of the plan.
func (b *binder) charge(terms int) {
	if b.terms += terms; b.terms > maxTerms || b.nodes > maxNodes {
		fail(b.at, sqlerr.LimitExceeded, "the query expands to more than %d operators or %d terms", maxNodes, maxTerms)
	}
}

func (b *binder) node(op plan.Op, inputs ...*plan.Node) *plan.Node {
	check(b.at, b.ctx.Err())
	b.nodes++
	b.charge(0)
	return plan.New(op, inputs...)
}

func (b *binder) newColumn(name string, t types.Type) expr.Column {
	b.charge(1)
	return b.ids.Column(name, t)
}

// spanOf returns where e was written if that is known, or else where the binder is.
func (b *binder) spanOf(e *expr.Expr) syntax.Node {
	if at, ok := b.spans[e]; ok {
		return at
	}
	return b.at
}

func fail(at syntax.Node, code sqlerr.Code, format string, args ...any) {
	sqlerr.Abort(sqlerr.At(at.Span(), code, format, args...))
}

// check gives up with err, unless it is nil, as an error about the given node.
func check(at syntax.Node, err error) {
	if err != nil {
		sqlerr.Abort(place(at, err))
	}
}

// place returns a copy of err that points at the given node.
func place(at syntax.Node, err error) *sqlerr.Error {
	placed := *sqlerr.From(err)
	placed.Span = at.Span()
	return &placed
}
