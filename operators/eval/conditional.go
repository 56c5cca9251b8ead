package eval

import (
	"slices"

	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/kernels"
	"shoal/operators/vector"
)

// A choice is CASE. Each condition sees the rows that no earlier one took, and each result its own rows.
type choice struct {
	result    types.Type
	arms      []arm
	otherwise node
	// backdrop is set if the ELSE is cheaper to lay under all rows than to find its own.
	backdrop bool
	taken    marks
	merger
}

type arm struct {
	when filter
	then node
}

func (c compiler) choice(e *expr.Expr) node {
	if n := c.labels(e); n != nil {
		return n
	}
	otherwise := e.Args[len(e.Args)-1]
	n := &choice{result: e.Type, otherwise: c.value(otherwise), backdrop: isView(otherwise) && !e.Type.IsBytes()}
	for pair := range slices.Chunk(e.Args[:len(e.Args)-1], 2) {
		n.arms = append(n.arms, arm{c.filter(pair[0], true), c.value(pair[1])})
	}
	return n
}

func (c *choice) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	c.reset()
	c.taken.reset(b.Len)
	if c.backdrop {
		if _, err := c.compute(c.otherwise, b, rows); err != nil {
			return nil, err
		}
	}
	open := listed(b.Len, rows)
	for i, arm := range c.arms {
		picked, err := arm.when.keep(b, simplest(b, open))
		if err == nil && len(picked) > 0 {
			_, err = c.compute(arm.then, b, picked)
		}
		if err != nil {
			return nil, err
		}
		if len(picked) == len(open) || c.backdrop && i == len(c.arms)-1 {
			return c.merge(c.result, b.Len, rows), nil
		}
		open = c.taken.without(simplest(b, open), picked)
	}
	if _, err := c.compute(c.otherwise, b, open); err != nil {
		return nil, err
	}
	return c.merge(c.result, b.Len, rows), nil
}

// labels is a CASE whose results are all literal strings. It picks their codes in one dictionary.
type labels struct {
	code   node
	dict   *vector.Vector
	buffer vector.Buffer
	view   vector.Vector
}

func (c compiler) labels(e *expr.Expr) node {
	if !e.Type.IsBytes() {
		return nil
	}
	codes := &expr.Expr{Op: expr.OpCase, Type: types.Integer, Args: slices.Clone(e.Args)}
	var texts []types.Value
	for i, arg := range e.Args {
		switch {
		case i%2 == 0 && i < len(e.Args)-1:
		case arg.Op != expr.OpLiteral:
			return nil
		default:
			codes.Args[i] = expr.Literal(types.Integer, types.IntValue(int64(len(texts))))
			texts = append(texts, arg.Value)
		}
	}
	return &labels{code: c.choice(codes), dict: vector.FromValues(e.Type, texts...)}
}

func (l *labels) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	codes, err := l.code.eval(b, rows)
	if err != nil {
		return nil, err
	}
	l.view = vector.Encoded(l.dict, vector.Values[int32](l.buffer.Widen(codes, nil, vector.Int32)))
	return &l.view, nil
}

// A coalesce gives each argument the rows that are still NULL.
type coalesce struct {
	result types.Type
	args   []node
	nulls  []nullFinder // one for each argument, as the merger keeps their rows
	merger
}

func (c compiler) coalesce(e *expr.Expr) node {
	n := &coalesce{result: e.Type, nulls: make([]nullFinder, len(e.Args))}
	for _, arg := range e.Args {
		n.args, c = append(n.args, c.value(arg)), c.conditional()
	}
	return n
}

func (c *coalesce) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	c.reset()
	open := rows
	for i, arg := range c.args {
		v, err := c.compute(arg, b, open)
		if err != nil {
			return nil, err
		}
		if open = restore(c.nulls[i].find(v, nil, true), open); len(open) == 0 {
			break
		}
	}
	return c.merge(c.result, b.Len, rows), nil
}

// A connective is AND or OR as a value. Each term sees the rows that are still undecided.
type connective struct {
	decisive        bool // the value that settles a row
	terms           []node
	open            []int32
	flat, all, some vector.Buffer
}

func (c compiler) connective(e *expr.Expr) node {
	n := &connective{decisive: e.Op == expr.OpOr}
	terms, _ := harmlessFirst(e.Args)
	for _, term := range terms {
		n.terms = append(n.terms, c.conditional().value(term))
	}
	return n
}

func (c *connective) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	all, results := vector.Alloc[int8](&c.all, types.Boolean, b.Len)
	nulls, decisive := c.all.AllocNulls(), int8(kernels.Bit(c.decisive))
	clear(nulls)
	c.open = append(c.open[:0], listed(b.Len, rows)...)
	for _, term := range c.terms {
		v, err := term.eval(b, simplest(b, c.open))
		if err != nil {
			return nil, err
		}
		v = c.flat.Flat(v, nil)
		n := 0
		for i, x := range vector.Values[int8](v) {
			row, null := c.open[i], kernels.Bit(v.Nulls != nil && v.Nulls[i])
			undecided := null | kernels.Bit(x != decisive)
			results[row], nulls[row] = decisive^int8(undecided), undecided&(null|kernels.Bit(nulls[row])) != 0
			c.open[n] = row
			n += undecided
		}
		if c.open = c.open[:n]; n == 0 {
			break
		}
	}
	return c.some.Take(all, rows), nil
}
