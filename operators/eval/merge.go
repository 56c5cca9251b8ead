package eval

import (
	"shoal/catalog/types"
	"shoal/operators/vector"
)

// A merger puts the results of a conditional's arms together. A later part overrides an earlier one.
type merger struct {
	t     types.Type
	parts []part

	sources             []source // by row, for strings
	flat, wide, ordered vector.Buffer
}

// A part is the values of some rows.
type part struct {
	rows   []int32
	values *vector.Vector
}

type source struct{ part, index int32 }

// add evaluates an arm on some rows of b, which must stay as they are until the merge.
func (m *merger) add(arm node, b *vector.Batch, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	values, err := arm.eval(narrowed(b, rows))
	m.parts = append(m.parts, part{rows, values})
	return err
}

// merge returns the values of b's selected rows, each of which is in some part.
func (m *merger) merge(b *vector.Batch) *vector.Vector {
	if last := m.parts[len(m.parts)-1]; len(last.rows) == b.Rows() {
		return last.values
	}
	layout, nullable := vector.Int8, false
	for _, p := range m.parts {
		layout, nullable = max(layout, p.values.Layout), nullable || p.values.MayHaveNulls()
	}
	if layout == vector.Bytes {
		return m.mergeStrings(b, nullable)
	}
	// The values go where their rows lie, and are then gathered.
	out := m.wide.Alloc(m.t, layout, b.Len)
	if nullable {
		clear(m.wide.AllocNulls())
	}
	for i, p := range m.parts {
		values, rows := p.values, p.rows
		if i == 0 && values.Encoding == vector.Constant {
			one := values.Slice(0, 1)
			m.fill(out, m.flat.Widen(&one, nil, layout))
			continue
		}
		values = m.flat.Widen(values, nil, layout)
		scatterValues(out, values, rows)
		if values.Nulls != nil {
			scatter(out.Nulls, values.Nulls, rows)
		} else if nullable {
			scatter(out.Nulls, noNulls[:], rows)
		}
	}
	return m.ordered.Take(out, b.Sel)
}

var noNulls [vector.BatchRows]bool

func (m *merger) fill(out, one *vector.Vector) {
	repeat(out.Data, one.Data)
	if one.Nulls != nil {
		repeat(out.Nulls, one.Nulls)
	}
}

func repeat[T any](to, pattern []T) {
	for n := copy(to, pattern); n < len(to); n *= 2 {
		copy(to[n:], to[:n])
	}
}

func scatterValues(out, v *vector.Vector, rows []int32) {
	switch v.Layout {
	case vector.Int8:
		scatter(out.Data, v.Data, rows)
	case vector.Int16:
		scatter(vector.Values[int16](out), vector.Values[int16](v), rows)
	case vector.Int32:
		scatter(vector.Values[int32](out), vector.Values[int32](v), rows)
	case vector.Int64:
		scatter(vector.Values[int64](out), vector.Values[int64](v), rows)
	case vector.Int128:
		scatter(vector.Values[types.Int128](out), vector.Values[types.Int128](v), rows)
	default:
		scatter(vector.Values[float64](out), vector.Values[float64](v), rows)
	}
}

func scatter[T any](to, from []T, rows []int32) {
	from = from[:len(rows)]
	for i, row := range rows {
		to[row] = from[i]
	}
}

func (m *merger) mergeStrings(b *vector.Batch, nullable bool) *vector.Vector {
	m.sources = vector.Resized(m.sources, b.Len)
	for p, part := range m.parts {
		for i, row := range part.rows {
			m.sources[row] = source{int32(p), int32(i)}
		}
	}
	valueOf := func(row int32) (*vector.Vector, int) {
		return m.parts[m.sources[row].part].values.Resolve(int(m.sources[row].index))
	}
	out := m.ordered.AllocBytes(m.t, 0, 0)
	for _, row := range b.Selection() {
		v, i := valueOf(row)
		m.ordered.AppendBytes(v.Bytes(i))
	}
	if nullable {
		nulls := m.ordered.AllocNulls()
		for rank, row := range b.Selection() {
			v, i := valueOf(row)
			nulls[rank] = v.Nulls != nil && v.Nulls[i]
		}
	}
	return out
}
