package eval

import (
	"slices"

	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/kernels"
	"shoal/operators/vector"
)

// mostBits bounds the range of integers that is kept as a bitmap.
const mostBits = 1 << 20

// An inList is IN with nothing but literals.
type inList struct {
	arg     node
	hasNull bool
	// Strings are in texts and other values in values; integers that lie close together are in bitmap too.
	texts  map[string]bool
	values map[types.Value]bool
	bitmap []uint64
	least  int64

	out, flat, wide vector.Buffer
}

func (c compiler) in(e *expr.Expr) node {
	items := e.Args[1:]
	if slices.ContainsFunc(items, func(item *expr.Expr) bool { return item.Op != expr.OpLiteral }) {
		return c.inAny(e)
	}
	in := &inList{arg: c.node(e.Args[0]), texts: map[string]bool{}, values: map[types.Value]bool{}}
	var integers []types.Value
	for _, item := range items {
		switch {
		case item.Value.Null:
			in.hasNull = true
		case item.Type.IsBytes():
			in.texts[item.Value.Bytes] = true
		default:
			in.values[item.Value], integers = true, append(integers, item.Value)
		}
	}
	if v := vector.FromValues(e.Args[0].Type, integers...); v.Layout <= vector.Int64 && v.Len > 0 {
		least, most := vector.Bounds(v)
		if span := uint64(most - least); span < mostBits {
			in.least, in.bitmap = least, make([]uint64, span/64+1)
			for _, value := range integers {
				offset := uint64(value.Int.Int64() - least)
				in.bitmap[offset/64] |= 1 << (offset % 64)
			}
			in.bitmap = append(in.bitmap, 0) // for everything out of range
		}
	}
	return in
}

func (in *inList) eval(b *vector.Batch) (*vector.Vector, error) {
	v, err := in.arg.eval(b)
	if err != nil {
		return nil, err
	}
	v = in.flat.Flat(v, nil)
	out, found := vector.Alloc[int8](&in.out, types.Boolean, v.Len)
	switch {
	case v.Layout == vector.Bytes:
		for i := range found {
			found[i] = int8(kernels.Bit(in.texts[string(v.Bytes(i))]))
		}
	case v.Layout <= vector.Int64 && in.bitmap != nil:
		values, _ := in.wide.Int64s(v, nil)
		for i, x := range values {
			offset := uint64(x - in.least)
			found[i] = int8(in.bitmap[min(offset/64, uint64(len(in.bitmap)-1))] >> (offset % 64) & 1)
		}
	default:
		for i := range found {
			found[i] = int8(kernels.Bit(in.values[v.Value(i)]))
		}
	}
	if out.Nulls = v.Nulls; in.hasNull {
		for i, nulls := 0, in.out.AllocNulls(); i < len(nulls); i++ {
			nulls[i] = found[i] == 0 || v.Nulls != nil && v.Nulls[i]
		}
	}
	return out, nil
}

// inAny is IN over any expressions: an OR of equalities, over a batch of the operands' values, so that each is computed once.
type inAny struct {
	operands []node
	any      node
	batch    vector.Batch
}

func (c compiler) inAny(e *expr.Expr) node {
	in := &inAny{operands: c.nodes(e.Args)}
	in.batch.Columns = make([]*vector.Vector, len(e.Args))
	var equalities []*expr.Expr
	c.input = nil
	for i, operand := range e.Args {
		c.input = append(c.input, expr.Column{ID: expr.ColumnID(i + 1), Type: operand.Type})
		equalities = append(equalities, expr.Test(expr.Equal, c.input[0].Ref(), c.input[i].Ref()))
	}
	in.any = c.branch(expr.Or(equalities[1:]...))
	return in
}

func (in *inAny) eval(b *vector.Batch) (_ *vector.Vector, err error) {
	for i, operand := range in.operands {
		if in.batch.Columns[i], err = operand.eval(b); err != nil {
			return nil, err
		}
	}
	in.batch.Len = b.Rows()
	return in.any.eval(&in.batch)
}
