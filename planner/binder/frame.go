package binder

import (
	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/window"
	"shoal/planner/plan"
	"shoal/planner/syntax"
)

var (
	frameUnits  = map[syntax.FrameUnit]window.Unit{syntax.Rows: window.Rows, syntax.Range: window.Range, syntax.Groups: window.Groups}
	frameBounds = [...]window.Bound{
		syntax.UnboundedPreceding: window.UnboundedPreceding,
		syntax.Preceding:          window.Preceding,
		syntax.CurrentRow:         window.CurrentRow,
		syntax.Following:          window.Following,
		syntax.UnboundedFollowing: window.UnboundedFollowing,
	}
)

// frame binds the frame of f, a function of op.
func (c *clause) frame(written *syntax.Frame, op *plan.Window, f *plan.WindowFunction) {
	defer c.leave(c.enter(written))
	f.Frame = window.Frame{Unit: frameUnits[written.Unit], Start: frameBounds[written.From.Kind], End: frameBounds[written.To.Kind]}
	switch {
	case written.Unit == syntax.Groups && op.OrderBy == nil:
		fail(written, sqlerr.Windowing, "a GROUPS frame needs an ORDER BY")
	case written.Unit != syntax.Range:
		f.Start, f.End = c.rowOffset(written.From), c.rowOffset(written.To)
	case written.From.Offset == nil && written.To.Offset == nil:
	case len(op.OrderBy) != 1:
		fail(written, sqlerr.Windowing, "a RANGE frame with an offset needs an ORDER BY with exactly one key")
	default:
		f.Start, f.End = c.rangeBounds(written, &op.OrderBy[0])
	}
}

func (c *clause) rowOffset(bound syntax.Bound) *expr.Expr {
	if bound.Offset == nil {
		return nil
	}
	return bigint(c.count("the offset of a frame", bound.Offset))
}

// rangeBounds returns the key moved by each offset. It widens the key to the type
// of the results, which keeps its order, so that a bound is never rounded.
func (c *clause) rangeBounds(written *syntax.Frame, key *plan.SortKey) (start, end *expr.Expr) {
	value := key.Column.Ref()
	operand := value
	if value.Type.IsInteger() {
		operand = c.coerce(value, types.BigInt)
	}
	move := func(bound syntax.Bound) *expr.Expr {
		if bound.Offset == nil {
			return value
		}
		offset := c.newClause("the offset of a frame", c.scope, nil).constant(bound.Offset)
		if isString(offset) || types.Compare(offset.Value, types.Value{}) < 0 || offset.Value.Null && !c.describing() {
			fail(bound.Offset, sqlerr.InvalidArgument, "the offset of a frame must be a number or an interval that is not negative, not %s", offset)
		}
		if (bound.Kind == syntax.Following) == key.Descending {
			return c.function(expr.Subtract, operand, offset)
		}
		return c.function(expr.Add, operand, offset)
	}
	values := c.unify("the key and the bounds of a frame", []*expr.Expr{value, move(written.From), move(written.To)})
	key.Column = c.materialize(key.Column.Name, values[0])
	if written.From.Offset != nil {
		start = values[1]
	}
	if written.To.Offset != nil {
		end = values[2]
	}
	return start, end
}
