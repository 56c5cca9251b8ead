package eval

import (
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/operators/vector"
)

func narrowed(b *vector.Batch, rows []int32) *vector.Batch {
	if len(rows) == b.Len {
		rows = nil
	}
	return &vector.Batch{Columns: b.Columns, Len: b.Len, Sel: rows}
}

// A choice is CASE.
type choice struct {
	conditions []selector
	results    []node // one more than conditions
	// fixedElse says that the last result is a literal, which is cheaper to put everywhere than to find rows for.
	fixedElse bool
	open      []remainder // after each condition
	merger
}

func (c compiler) choice(e *expr.Expr) node {
	otherwise := e.Args[len(e.Args)-1]
	ch := &choice{merger: merger{t: e.Type}, fixedElse: otherwise.Op == expr.OpLiteral}
	for arms := e.Args; len(arms) > 1; arms = arms[2:] {
		ch.conditions, ch.results = append(ch.conditions, c.selector(arms[0])), append(ch.results, c.branch(arms[1]))
	}
	ch.results, ch.open = append(ch.results, c.branch(otherwise)), make([]remainder, len(ch.conditions))
	return ch
}

func (ch *choice) eval(b *vector.Batch) (*vector.Vector, error) {
	ch.parts = ch.parts[:0]
	open, last := b.Selection(), len(ch.conditions)
	if ch.fixedElse {
		if err := ch.add(ch.results[last], b, open); err != nil {
			return nil, err
		}
	}
	for i := 0; i < last && len(open) > 0; i++ {
		rows, err := ch.conditions[i].pick(narrowed(b, open))
		if err == nil {
			err = ch.add(ch.results[i], b, rows)
		}
		if err != nil {
			return nil, err
		}
		if i < last-1 || !ch.fixedElse {
			open = ch.open[i].without(open, rows, b.Len)
		}
	}
	if !ch.fixedElse {
		if err := ch.add(ch.results[last], b, open); err != nil {
			return nil, err
		}
	}
	return ch.merge(b), nil
}

type coalesce struct {
	args    []node
	nulls   []bool
	open    [][]int32 // the rows that are still NULL after each argument
	scratch vector.Buffer
	merger
}

func (c compiler) coalesce(e *expr.Expr) node {
	co := &coalesce{merger: merger{t: e.Type}, args: []node{c.node(e.Args[0])}, open: make([][]int32, len(e.Args))}
	for _, arg := range e.Args[1:] {
		co.args = append(co.args, c.branch(arg))
	}
	return co
}

func (co *coalesce) eval(b *vector.Batch) (*vector.Vector, error) {
	co.parts = co.parts[:0]
	for i, open := 0, b.Selection(); i < len(co.args) && len(open) > 0; i++ {
		if err := co.add(co.args[i], b, open); err != nil {
			return nil, err
		}
		v := co.parts[i].values
		if !v.MayHaveNulls() {
			break
		}
		co.nulls = vector.Resized(co.nulls, len(open))
		co.scratch.NullsOf(co.nulls, v, nil)
		co.open[i] = selectMarked(co.open[i], vector.NullBytes(co.nulls), open)
		open = co.open[i]
	}
	return co.merge(b), nil
}

// A connective is AND or OR as a value. A term that can fail sees only the rows that those before it left undecided.
type connective struct {
	terms    []node
	fallible []bool
	// decisive is the value, 0 or 1, that settles a row.
	decisive uint8

	ranks, rows  []int32
	out, scratch vector.Buffer
}

func (c compiler) connective(e *expr.Expr) node {
	cn := new(connective)
	if e.Op == expr.OpOr {
		cn.decisive = 1
	}
	for _, term := range e.Args {
		compile, fallible := c.node, functions.CanFail(term)
		if fallible {
			compile = c.branch
		}
		cn.terms, cn.fallible = append(cn.terms, compile(term)), append(cn.fallible, fallible)
	}
	return cn
}

func (cn *connective) eval(b *vector.Batch) (*vector.Vector, error) {
	out := cn.out.Alloc(types.Boolean, vector.Int8, b.Rows())
	open, unknown := out.Data, vector.NullBytes(cn.out.AllocNulls())
	for i := range open {
		open[i], unknown[i] = 1, 0
	}
	nullable := false
	for i, term := range cn.terms {
		rows, ranks := b, vector.All(len(open))
		if cn.fallible[i] {
			cn.ranks, cn.rows = selectMarked(cn.ranks, open, ranks), selectMarked(cn.rows, open, b.Selection())
			if rows, ranks = narrowed(b, cn.rows), cn.ranks; len(ranks) == 0 {
				break
			}
		}
		v, err := term.eval(rows)
		if err != nil {
			return nil, err
		}
		v = cn.scratch.Flat(v, nil)
		nullable = nullable || v.Nulls != nil
		cn.fold(open, unknown, ranks, v)
	}
	for i, undecided := range open {
		unknown[i] &= undecided
		open[i] ^= cn.decisive
	}
	if !nullable {
		out.Nulls = nil
	}
	return out, nil
}

func (cn *connective) fold(open, unknown []uint8, ranks []int32, v *vector.Vector) {
	if v.Nulls == nil {
		for i, rank := range ranks {
			open[rank] &= v.Data[i] ^ cn.decisive
		}
		return
	}
	for i, null := range vector.NullBytes(v.Nulls) {
		open[ranks[i]] &= v.Data[i] ^ cn.decisive | null
		unknown[ranks[i]] |= null
	}
}
