package eval

import (
	"slices"

	"shoal/catalog/sqlerr"
	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/operators/vector"
)

// mostShared bounds the search for a repeated subexpression.
const mostShared = 256

// A scope holds the nodes that are evaluated on the same rows, and so can share their results.
type scope struct {
	round    int // counts the batches
	shared   []*shared
	gatherer vector.Gatherer
}

func (s *scope) begin() {
	s.round++
	s.gatherer.Reset()
}

// A shared node is evaluated at most once in each round of its scope.
type shared struct {
	node
	expr   *expr.Expr
	scope  *scope
	round  int
	result *vector.Vector
}

func (s *shared) eval(b *vector.Batch) (_ *vector.Vector, err error) {
	if s.round != s.scope.round {
		if s.result, err = s.node.eval(b); err != nil {
			return nil, err
		}
		s.round = s.scope.round
	}
	return s.result, nil
}

// A branch is a node that is evaluated on rows of its own.
type branch struct {
	node
	scope *scope
}

func (br branch) eval(b *vector.Batch) (*vector.Vector, error) {
	br.scope.begin()
	return br.node.eval(b)
}

type compiler struct {
	input []expr.Column
	scope *scope
	// perEntry is set within an expression that is already computed for each entry of a dictionary.
	perEntry bool
	err      *error // the first one
}

func newCompiler(input []expr.Column) compiler {
	return compiler{input: input, scope: new(scope), err: new(error)}
}

func (c compiler) check(err error) {
	if *c.err == nil {
		*c.err = err
	}
}

func (c compiler) position(id expr.ColumnID) int {
	position := slices.IndexFunc(c.input, func(column expr.Column) bool { return column.ID == id })
	if position < 0 {
		c.check(sqlerr.New(sqlerr.Internal, "an expression reads column %d, which its input lacks", id))
	}
	return position
}

func (c compiler) branch(e *expr.Expr) node {
	c.scope = new(scope)
	return branch{c.node(e), c.scope}
}

func (c compiler) nodes(exprs []*expr.Expr) []node {
	nodes := make([]node, len(exprs))
	for i, e := range exprs {
		nodes[i] = c.node(e)
	}
	return nodes
}

func (c compiler) node(e *expr.Expr) node {
	if e.Op == expr.OpLiteral {
		return literal{vector.Repeat(e.Type, e.Value, 0)}
	}
	if i := slices.IndexFunc(c.scope.shared, func(s *shared) bool { return expr.Same(s.expr, e) }); i >= 0 {
		return c.scope.shared[i]
	}
	if !functions.Deterministic(e) {
		return c.form(e)
	}
	s := &shared{expr: e, scope: c.scope}
	if only := onlyColumn(e); only != nil && only != e && !c.perEntry {
		s.node = c.byEntry(e, only)
	} else {
		s.node = c.form(e)
	}
	if len(c.scope.shared) < mostShared {
		c.scope.shared = append(c.scope.shared, s)
	}
	return s
}

// onlyColumn returns a reference to the column that e reads, if it reads exactly one.
func onlyColumn(e *expr.Expr) (only *expr.Expr) {
	for e := range e.All() {
		switch {
		case e.Op != expr.OpColumn:
		case only == nil:
			only = e
		case only.Column != e.Column:
			return nil
		}
	}
	return only
}

func (c compiler) form(e *expr.Expr) node {
	switch e.Op {
	case expr.OpColumn:
		return column{c.position(e.Column), &c.scope.gatherer}
	case expr.OpAnd, expr.OpOr:
		return c.connective(e)
	case expr.OpCase:
		return c.choice(e)
	case expr.OpCoalesce:
		return c.coalesce(e)
	case expr.OpIn:
		return c.in(e)
	}
	bound, err := functions.Bind(e)
	c.check(err)
	return &call{Call: bound, args: c.nodes(e.Args), values: make([]*vector.Vector, len(e.Args))}
}
