package window

import (
	"math"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/vector"
)

// A pickFunc returns the row whose value a function takes, and whether there is one.
type pickFunc func(p *position, frame span, count int64) (row int64, ok bool)

func lag(p *position, _ span, count int64) (int64, bool) {
	return int64(p.row) - count, count <= int64(p.row-p.partitionStart)
}

func lead(p *position, _ span, count int64) (int64, bool) {
	return int64(p.row) + count, count < int64(p.partitionEnd-p.row)
}

func nthInFrame(_ *position, frame span, count int64) (int64, bool) {
	return int64(frame.start) + count - 1, count <= int64(frame.end-frame.start)
}

func lastInFrame(_ *position, frame span, _ int64) (int64, bool) {
	return int64(frame.end) - 1, frame.start < frame.end
}

// picking serves the functions whose result is their first argument in another row.
// Their second, a count, is 1 if absent and must not be below least.
func picking(least int64, pick pickFunc) func(*stretch, *Call) (evaluator, error) {
	return func(s *stretch, call *Call) (evaluator, error) {
		// The choices are a NULL, every row's value, and every row's default if there is one.
		choices, rows := vector.NewBuilder(s.account, call.Result), int64(len(s.order))
		s.cleanups = append(s.cleanups, choices.Free)
		err := choices.Append(vector.FromValues(call.Result, types.Null), nil)
		for arg := 0; arg < len(call.Args) && err == nil; arg += 2 {
			err = choices.Append(s.column(call.Args[arg]), s.order)
		}

		var (
			frames         = framer{stretch: s, call: call}
			chosen         []int32
			scratch, taken vector.Buffer
			counts         = vector.Repeat(types.BigInt, types.IntValue(1), math.MaxInt32)
		)
		if len(call.Args) > 1 {
			counts = s.column(call.Args[1])
		}
		return func(at *positions) (*vector.Vector, error) {
			spans, err := frames.of(at)
			if err != nil {
				return nil, err
			}
			chosen = vector.Resized(chosen, len(at.of))
			clear(chosen)
			values, nulls := scratch.Int64s(counts, at.order)
			for i, count := range values {
				if nulls != nil && nulls[i] {
					continue
				}
				if count < least {
					return nil, sqlerr.New(sqlerr.InvalidArgument, "the offset of %s must be at least %d, not %d", call.Name, least, count)
				}
				if row, ok := pick(&at.of[i], spans[i], count); ok {
					chosen[i] = int32(1 + row)
				} else if len(call.Args) == 3 {
					chosen[i] = int32(1+rows) + at.of[i].row
				}
			}
			return taken.Take(choices.Vector(), chosen), nil
		}, err
	}
}
