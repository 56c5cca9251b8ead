package eval

import (
	"shoal/operators/expr"
	"shoal/operators/kernels"
	"shoal/operators/vector"
)

// A pair compares two integers of up to 64 bits: a < b, or a = b, is as wanted.
type pair struct {
	a, b         subject
	less, want   bool
	wideA, wideB vector.Buffer
	out          []int32
}

// pair returns nil unless e is such a comparison.
func (c compiler) pair(e *expr.Expr, want bool) filter {
	if _, ok := expr.Mirror(e.Name); !ok || e.Op != expr.OpCall || e.Name == expr.NotDistinct {
		return nil
	}
	a, b := unlabeled(e.Args[0]), unlabeled(e.Args[1])
	if max(vector.Widest(a.Type), vector.Widest(b.Type)) > vector.Int64 {
		return nil
	}
	if e.Name == expr.Greater || e.Name == expr.LessEqual {
		a, b = b, a
	}
	negated := e.Name == expr.NotEqual || e.Name == expr.LessEqual || e.Name == expr.GreaterEqual
	return &pair{a: c.subject(a), b: c.subject(b), less: e.Name != expr.Equal && e.Name != expr.NotEqual, want: want != negated}
}

func (p *pair) keep(batch *vector.Batch, rows []int32) ([]int32, error) {
	a, aRows, err := p.a.locate(batch, rows)
	if err != nil {
		return nil, err
	}
	b, bRows, err := p.b.locate(batch, rows)
	if err != nil {
		return nil, err
	}
	p.out = vector.Resized(p.out, vector.Count(batch.Len, rows))
	if aRows != nil && bRows != nil && a.Layout == b.Layout && a.Encoding == vector.Flat && b.Encoding == vector.Flat {
		return p.pick(a, b, rows), nil
	}
	layout := max(a.Layout, b.Layout)
	a, b = p.wideA.Widen(a, aRows, layout), p.wideB.Widen(b, bRows, layout)
	return restore(p.pick(a, b, listed(a.Len, nil)), rows), nil
}

func (p *pair) pick(a, b *vector.Vector, rows []int32) []int32 {
	switch a.Layout {
	case vector.Int8:
		rows = pickPairs[int8](p, a, b, rows)
	case vector.Int16:
		rows = pickPairs[int16](p, a, b, rows)
	case vector.Int32:
		rows = pickPairs[int32](p, a, b, rows)
	default:
		rows = pickPairs[int64](p, a, b, rows)
	}
	return kernels.WithoutNulls(kernels.WithoutNulls(rows, a.Nulls), b.Nulls)
}

func pickPairs[T vector.Integer](p *pair, a, b *vector.Vector, rows []int32) []int32 {
	if p.less {
		return kernels.SelectLess(p.out, vector.Values[T](a), vector.Values[T](b), rows, p.want)
	}
	return kernels.SelectEqual(p.out, vector.Values[T](a), vector.Values[T](b), rows, p.want)
}
