package eval

import (
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/kernels"
	"shoal/operators/vector"
)

// A filter narrows a selection.
type filter interface {
	// keep returns those of the given rows of b that pass, and never nil. As for
	// a node, nil is all rows, there is at least one, and the next call ends the result's life.
	keep(b *vector.Batch, rows []int32) ([]int32, error)
}

// filter compiles the search for the rows in which e is want, and so not NULL.
func (c compiler) filter(e *expr.Expr, want bool) filter {
	if sole, ok := soleColumn(e); ok && !c.byRow {
		c.byRow = true
		return &entryFilter{position: c.position(sole.Ref()), byRow: c.filter(e, want), e: e, want: want, column: sole}
	}
	switch {
	case e.IsCall(expr.Not):
		return c.filter(e.Args[0], !want)
	case e.Op == expr.OpAnd && want, e.Op == expr.OpOr && !want:
		return &conjunction{c.terms(e.Args, want, true)}
	case e.Op == expr.OpAnd, e.Op == expr.OpOr:
		return &disjunction{terms: c.terms(e.Args, want, false)}
	case e.IsCall(expr.IsNull):
		return &nullCheck{subject: c.subject(e.Args[0]), want: want}
	}
	if subject, within, ok := asRange(e, want); ok {
		return &check{subject: c.subject(subject), test: within}
	}
	if subject, members, ok := asSet(e, want); ok {
		return &check{subject: c.subject(subject), test: members}
	}
	if pair := c.pair(e, want); pair != nil {
		return pair
	}
	is := types.BoolValue(want).Int
	return &check{subject: c.subject(e), test: &valueRange{least: is, most: is, inside: true}}
}

// A subject is what a filter looks at. A column is looked at where it lies.
type subject struct{ node }

func (c compiler) subject(e *expr.Expr) subject { return subject{c.value(unlabeled(e))} }

// locate returns a vector, and which of its rows have the values for the given rows of b.
func (s subject) locate(b *vector.Batch, rows []int32) (*vector.Vector, []int32, error) {
	if column, ok := s.node.(*column); ok {
		return b.Columns[column.position], rows, nil
	}
	v, err := s.eval(b, rows)
	return v, nil, err
}

// restore turns picked, which counts within rows, into rows of the batch, in place.
func restore(picked, rows []int32) []int32 {
	if rows != nil {
		vector.Gather(picked, rows, picked)
	}
	return picked
}

// A test picks values that are not NULL, like a selection of package kernels.
type test interface {
	pick(out []int32, flat *vector.Vector, rows []int32) []int32
}

// A check applies a test to a subject.
type check struct {
	subject
	test test
	flat vector.Buffer
	out  []int32
}

func (c *check) keep(b *vector.Batch, rows []int32) ([]int32, error) {
	v, at, err := c.locate(b, rows)
	if err != nil {
		return nil, err
	}
	c.out = vector.Resized(c.out, vector.Count(b.Len, rows))
	switch {
	case v.Encoding == vector.Constant:
		if len(c.test.pick(c.out, c.flat.Flat(v, vector.All(1)), nil)) == 0 {
			return c.out[:0], nil
		}
		return listed(b.Len, rows), nil
	case v.Encoding == vector.Flat && at != nil:
		return c.test.pick(c.out, v, at), nil
	}
	return restore(c.test.pick(c.out, c.flat.Flat(v, at), nil), rows), nil
}

// A nullCheck is IS NULL. It reads no values.
type nullCheck struct {
	subject
	want bool
	nullFinder
}

func (c *nullCheck) keep(b *vector.Batch, rows []int32) ([]int32, error) {
	v, at, err := c.locate(b, rows)
	switch {
	case err != nil:
		return nil, err
	case !v.MayHaveNulls() && !c.want:
		return listed(b.Len, rows), nil
	}
	return restore(c.find(v, at, c.want), rows), nil
}

type nullFinder struct {
	buffer vector.Buffer
	nulls  []bool
	out    []int32
}

// find returns the positions, within the given rows of v, at which being NULL is as wanted.
func (f *nullFinder) find(v *vector.Vector, rows []int32, want bool) []int32 {
	n := vector.Count(v.Len, rows)
	f.out, f.nulls = vector.Resized(f.out, n), vector.Resized(f.nulls, n)
	f.buffer.NullsOf(f.nulls, v, rows)
	return kernels.SelectMask(f.out, f.nulls, nil, want)
}

// marks are a set of a batch's rows.
type marks struct {
	marked []bool
	out    []int32
}

func (m *marks) reset(n int) {
	m.marked, m.out = vector.Resized(m.marked, n), vector.Resized(m.out, n)
	clear(m.marked)
}

// without marks picked, and returns those of rows, which may be its last result, that have no mark.
func (m *marks) without(rows, picked []int32) []int32 {
	fill(m.marked, true, picked)
	return kernels.SelectMask(m.out, m.marked, rows, false)
}
