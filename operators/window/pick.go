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

// What a row takes if not the value of another.
const (
	takesNull    = -1
	takesDefault = -2
)

// A fetchFunc returns, for a batch of rows, the values of those that they picked.
type fetchFunc func(at *positions, picked []int) (*vector.Vector, error)

// picking serves the functions whose result is their first argument in another row.
// Their second, a count, is 1 if absent and must not be below least. Their third is a default.
func picking(least int64, pick pickFunc) func(*stretch, *Call) (evaluator, error) {
	return func(s *stretch, call *Call) (evaluator, error) {
		var (
			frames  = framer{stretch: s, call: call}
			picked  []int
			scratch vector.Buffer
			counts  = vector.Repeat(types.BigInt, types.IntValue(1), math.MaxInt32)
		)
		fetch, err := s.newFetch(call)
		return func(at *positions) (*vector.Vector, error) {
			spans, err := frames.of(at)
			if err != nil {
				return nil, err
			}
			if len(call.Args) > 1 {
				counts = at.columns[call.Args[1]]
			}
			picked = vector.Resized(picked, len(at.of))
			values, nulls := scratch.Int64s(counts, at.order)
			for i, count := range values {
				if picked[i] = takesNull; nulls != nil && nulls[i] {
					continue
				}
				if count < least {
					return nil, sqlerr.New(sqlerr.InvalidArgument, "the offset of %s must be at least %d, not %d", call.Name, least, count)
				}
				if row, ok := pick(&at.of[i], spans[i], count); ok {
					picked[i] = int(row)
				} else if len(call.Args) == 3 {
					picked[i] = takesDefault
				}
			}
			return fetch(at, picked)
		}, err
	}
}

func (s *stretch) newFetch(call *Call) (fetchFunc, error) {
	if s.long != nil {
		return s.newLongFetch(call), nil
	}
	// The choices are a NULL, every row's value, and every row's default if there is one.
	choices := vector.NewBuilder(s.account, call.Result)
	err := choices.Append(vector.FromValues(call.Result, types.Null), nil)
	for arg := 0; arg < len(call.Args) && err == nil; arg += 2 {
		err = choices.Append(s.columns[call.Args[arg]], s.order)
	}
	var (
		chosen []int32
		taken  vector.Buffer
	)
	return func(at *positions, picked []int) (*vector.Vector, error) {
		chosen = vector.Resized(chosen, len(picked))
		for i, row := range picked {
			if row == takesDefault {
				row = s.len + at.of[i].row
			}
			chosen[i] = int32(1 + row)
		}
		return taken.Take(choices.Vector(), chosen), nil
	}, err
}

// newLongFetch makes its choices anew for each batch: a NULL, the batch's defaults, and the values that it picked.
func (s *stretch) newLongFetch(call *Call) fetchFunc {
	var (
		choices, null = vector.NewBuilder(s.account, call.Result), vector.FromValues(call.Result, types.Null)
		chosen        []int32
		rows          []int
		taken         vector.Buffer
	)
	return func(at *positions, picked []int) (*vector.Vector, error) {
		choices.Reset()
		err := choices.Append(null, nil)
		if len(call.Args) == 3 && err == nil {
			err = choices.Append(at.columns[call.Args[2]], at.order)
		}
		chosen, rows = vector.Resized(chosen, len(picked)), rows[:0]
		for i, row := range picked {
			switch row {
			case takesNull:
				chosen[i] = 0
			case takesDefault:
				chosen[i] = int32(1 + i)
			default:
				chosen[i], rows = int32(choices.Vector().Len+len(rows)), append(rows, row)
			}
		}
		if err == nil {
			err = s.long.rows.appendTo(choices, call.Args[0], rows)
		}
		if err != nil {
			return nil, err
		}
		return taken.Take(choices.Vector(), chosen), nil
	}
}
