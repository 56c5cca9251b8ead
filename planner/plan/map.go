package plan

import (
	"slices"

	"shoal/operators/expr"
)

// Exprs returns the expressions that n itself evaluates, a scan's filters included.
func (n *Node) Exprs() (exprs []*expr.Expr) {
	mapper{onExpr: func(e *expr.Expr) *expr.Expr {
		exprs = append(exprs, e)
		return e
	}}.op(n.Op)
	return exprs
}

// MapExprs returns n with each of its [Node.Exprs] replaced by what f returns, and n itself if none changes.
func (n *Node) MapExprs(f func(*expr.Expr) *expr.Expr) *Node {
	changed := false
	op := mapper{onExpr: func(e *expr.Expr) *expr.Expr {
		mapped := f(e)
		changed = changed || mapped != e
		return mapped
	}}.op(n.Op)
	if !changed {
		return n
	}
	return n.WithOp(op)
}

// MapColumns returns n with every column that it names, whether to read or to define it, replaced by what f returns.
// It leaves the inputs alone. Where n holds only an id, f gets a column with no name or type.
func (n *Node) MapColumns(f func(expr.Column) expr.Column) *Node {
	rename := func(e *expr.Expr) *expr.Expr {
		if c, ok := e.AsColumn(); ok {
			if mapped := f(c); mapped != c {
				return mapped.Ref()
			}
		}
		return e
	}
	return n.WithOp(mapper{onColumn: f, onExpr: func(e *expr.Expr) *expr.Expr { return e.Rewrite(rename) }}.op(n.Op))
}

// WithOp returns a copy of n with another operator.
func (n *Node) WithOp(op Op) *Node {
	clone := *n
	clone.Op = op
	return &clone
}

// A mapper copies operators. It is the one place that knows where they keep expressions and columns.
type mapper struct {
	onExpr   func(*expr.Expr) *expr.Expr
	onColumn func(expr.Column) expr.Column // nil keeps them
}

func (m mapper) op(op Op) Op {
	switch op := op.(type) {
	case *Scan:
		s := *op
		s.Request.Columns, s.Request.Hidden = m.columns(s.Request.Columns), m.columns(s.Request.Hidden)
		s.Request.Filters, s.RuntimeFilters = m.exprs(s.Request.Filters), each(s.RuntimeFilters, m.target)
		return &s
	case *Sequence:
		s := *op
		s.Column = m.column(s.Column)
		return &s
	case *Values:
		return &Values{Columns: m.columns(op.Columns), Rows: op.Rows}
	case *Shared:
		return &Shared{ID: op.ID, Columns: m.columns(op.Columns), From: each(op.From, m.id), RuntimeFilters: each(op.RuntimeFilters, m.target)}
	case *Receive:
		r := *op
		r.Columns, r.RuntimeFilters = m.columns(r.Columns), each(r.RuntimeFilters, m.target)
		return &r
	case *Filter:
		return &Filter{Condition: m.expr(op.Condition)}
	case *Project:
		return &Project{Columns: m.columns(op.Columns), Exprs: m.exprs(op.Exprs)}
	case *Union:
		return &Union{Columns: m.columns(op.Columns), From: each(op.From, m.columns)}
	case *Recursive:
		r := *op
		r.Columns, r.From = m.columns(r.Columns), each(r.From, m.columns)
		return &r
	case *Previous:
		return &Previous{Columns: m.columns(op.Columns)}
	case *Expand:
		return &Expand{Columns: m.columns(op.Columns), Projections: each(op.Projections, m.exprs)}
	case *Unnest:
		return m.unnest(*op)
	case *Sort:
		return &Sort{Keys: each(op.Keys, m.sortKey), Limit: op.Limit}
	case *Aggregate:
		return &Aggregate{Keys: m.columns(op.Keys), Measures: each(op.Measures, m.measure), Step: op.Step}
	case *Window:
		return &Window{PartitionBy: m.columns(op.PartitionBy), OrderBy: each(op.OrderBy, m.sortKey), Functions: each(op.Functions, m.function), Top: op.Top}
	case *Join:
		j := *op
		j.Keys, j.Condition, j.Test = each(j.Keys, m.joinKey), m.expr(j.Condition), m.expr(j.Test)
		j.Mark = m.column(j.Mark)
		return &j
	}
	return op
}

func (m mapper) expr(e *expr.Expr) *expr.Expr {
	if e == nil {
		return nil
	}
	return m.onExpr(e)
}

func (m mapper) exprs(exprs []*expr.Expr) []*expr.Expr { return each(exprs, m.expr) }

func (m mapper) column(c expr.Column) expr.Column {
	if m.onColumn == nil || c.ID == 0 {
		return c
	}
	return m.onColumn(c)
}

func (m mapper) columns(columns []expr.Column) []expr.Column {
	if m.onColumn == nil {
		return columns
	}
	return each(columns, m.column)
}

func (m mapper) id(id expr.ColumnID) expr.ColumnID { return m.column(expr.Column{ID: id}).ID }

func (m mapper) target(t FilterTarget) FilterTarget {
	t.Column = m.id(t.Column)
	return t
}

func (m mapper) sortKey(k SortKey) SortKey {
	k.Column = m.column(k.Column)
	return k
}

func (m mapper) joinKey(k JoinKey) JoinKey {
	k.Left, k.Right = m.expr(k.Left), m.expr(k.Right)
	return k
}

func (m mapper) measure(a Measure) Measure {
	a.Args, a.Filter, a.Outputs = m.exprs(a.Args), m.expr(a.Filter), m.columns(a.Outputs)
	return a
}

func (m mapper) function(f WindowFunction) WindowFunction {
	f.Args, f.Start, f.End, f.Output = m.exprs(f.Args), m.expr(f.Start), m.expr(f.End), m.column(f.Output)
	return f
}

func each[T any](items []T, f func(T) T) []T {
	mapped := slices.Clone(items)
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}
