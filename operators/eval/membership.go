package eval

import (
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/operators/vector"
)

// A membership is IN as a value, or with more than literals in its list.
type membership struct {
	subject   node
	literals  *set
	items     []node
	equal     *functions.Call
	operands  [2]*vector.Vector
	picked    []int32
	flat, out vector.Buffer
	outcome   vector.Buffer
}

func (c compiler) membership(e *expr.Expr) node {
	subject := e.Args[0]
	values, rest := literalMembers(e)
	m := &membership{subject: c.value(subject), literals: newSet(subject.Type, values, true), equal: c.bind(expr.Test(expr.Equal, subject, subject))}
	for _, item := range rest {
		m.items = append(m.items, c.value(item))
	}
	return m
}

func (m *membership) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := m.subject.eval(b, rows)
	if err != nil {
		return nil, err
	}
	v = m.flat.Flat(v, nil)
	out, found := vector.Alloc[int8](&m.out, types.Boolean, v.Len)
	nulls := m.out.AllocNulls()
	clear(found)
	clear(nulls)
	copy(nulls, v.Nulls)
	m.picked = vector.Resized(m.picked, v.Len)
	fill(found, 1, m.literals.pick(m.picked, v, nil))

	m.operands[0] = v
	for _, item := range m.items {
		if m.operands[1], err = item.eval(b, rows); err != nil {
			return nil, err
		}
		equal, err := m.equal.Run(m.operands[:], v.Len)
		if err != nil {
			return nil, err
		}
		equal = m.outcome.Flat(equal, nil)
		for i, x := range vector.Values[int8](equal) {
			null := equal.Nulls != nil && equal.Nulls[i]
			if !null {
				found[i] |= x
			}
			nulls[i] = found[i] == 0 && (nulls[i] || null)
		}
	}
	return out, nil
}
