package eval

import (
	"shoal/catalog/types"
	"shoal/operators/vector"
)

// A merger puts together a vector from parts, each computed for some rows of a
// batch. Where parts overlap, the later one wins.
type merger struct {
	parts          []part
	sources        []source
	wide, all, out vector.Buffer
	single         vector.Vector // a constant's one value
}

type part struct {
	values *vector.Vector
	rows   []int32 // nil for all
}

// A source says where a row's string lies.
type source struct{ part, index int32 }

func (m *merger) reset() { m.parts = m.parts[:0] }

// compute adds the part that n gives for rows.
func (m *merger) compute(n node, b *vector.Batch, rows []int32) (*vector.Vector, error) {
	rows = simplest(b, rows)
	v, err := n.eval(b, rows)
	m.parts = append(m.parts, part{v, rows})
	return v, err
}

// merge returns the given rows, which the parts cover, of a batch of n.
func (m *merger) merge(t types.Type, n int, rows []int32) *vector.Vector {
	if last := m.parts[len(m.parts)-1].values; last.Len == vector.Count(n, rows) {
		return last
	}
	layout, nullable := vector.Int8, false
	for _, p := range m.parts {
		layout, nullable = max(layout, p.values.Layout), nullable || p.values.MayHaveNulls()
	}
	if layout == vector.Bytes {
		return m.mergeBytes(t, n, rows, nullable)
	}
	all := m.all.Alloc(t, layout, n)
	if nullable {
		m.all.AllocNulls()
	}
	for _, p := range m.parts {
		v := p.values
		if v.Encoding == vector.Constant {
			m.single, v = v.Slice(0, 1), &m.single
		}
		scatterVector(all, m.wide.Widen(v, nil, layout), p.rows)
	}
	return m.out.Take(all, rows)
}

func scatterVector(to, from *vector.Vector, rows []int32) {
	switch to.Layout {
	case vector.Int8:
		scatter(vector.Values[int8](to), vector.Values[int8](from), rows)
	case vector.Int16:
		scatter(vector.Values[int16](to), vector.Values[int16](from), rows)
	case vector.Int32:
		scatter(vector.Values[int32](to), vector.Values[int32](from), rows)
	case vector.Int64:
		scatter(vector.Values[int64](to), vector.Values[int64](from), rows)
	case vector.Int128:
		scatter(vector.Values[types.Int128](to), vector.Values[types.Int128](from), rows)
	default:
		scatter(vector.Values[float64](to), vector.Values[float64](from), rows)
	}
	if from.Nulls != nil {
		scatter(to.Nulls, from.Nulls, rows)
	} else if to.Nulls != nil {
		fill(to.Nulls, false, rows)
	}
}

// scatter sets the given rows of to, or all if rows is nil, to from's values or to its only one.
func scatter[T any](to, from []T, rows []int32) {
	switch {
	case len(from) == 1:
		fill(to, from[0], rows)
	case rows == nil:
		copy(to, from)
	default:
		for i, x := range from[:len(rows)] {
			to[rows[i]] = x
		}
	}
}

func fill[T any](to []T, value T, rows []int32) {
	for _, row := range rows {
		to[row] = value
	}
	if rows == nil {
		vector.Fill(to, value)
	}
}

func (m *merger) mergeBytes(t types.Type, n int, rows []int32, nullable bool) *vector.Vector {
	m.sources = vector.Resized(m.sources, n)
	for i, p := range m.parts {
		for index, row := range listed(n, p.rows) {
			m.sources[row] = source{int32(i), int32(index)}
		}
	}
	locate := func(row int32) (*vector.Vector, int) {
		return m.parts[m.sources[row].part].values.Resolve(int(m.sources[row].index))
	}
	out, rows := m.out.AllocBytes(t, 0, 0), listed(n, rows)
	for _, row := range rows {
		v, i := locate(row)
		m.out.AppendBytes(v.Bytes(i))
	}
	if nullable {
		nulls := m.out.AllocNulls()
		for at, row := range rows {
			v, i := locate(row)
			nulls[at] = v.Nulls != nil && v.Nulls[i]
		}
	}
	return out
}
