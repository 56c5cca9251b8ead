package window

import (
	"math"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/vector"
)

// An amongFunc returns the rows of which a function picks one.
type amongFunc func(p *position, frame span) span

func earlierRows(p *position, _ span) span { return span{p.partitionStart, p.row} }

func laterRows(p *position, _ span) span { return span{p.row + 1, p.partitionEnd} }

func frameRows(_ *position, frame span) span { return frame }

// The end from which a function counts rows.
const (
	fromFirst = false
	fromLast  = true
)

// What a row takes if not the value of another.
const (
	takesNull    = -1
	takesDefault = -2
)

// A fetchFunc returns, for a batch of rows, the values of those that they picked.
type fetchFunc func(at *positions, picked []int) (*vector.Vector, error)

// A picker evaluates a function whose result is its first argument in another row.
// Its second, a count, is 1 if absent and must not be below least. Its third is a default.
type picker struct {
	framer
	least    int64
	among    amongFunc
	backward bool
	present  *rowSet // the rows that count, unless all do
	fetch    fetchFunc

	counts  *vector.Vector
	picked  []int
	widened vector.Buffer
}

func picking(least int64, among amongFunc, backward bool) func(*stretch, *Call) (evaluator, error) {
	return func(s *stretch, call *Call) (_ evaluator, err error) {
		p := &picker{stretch: s, call: call, least: least, among: among, backward: backward}
		p.counts = vector.Repeat(types.BigInt, types.IntValue(1), math.MaxInt32)
		if call.IgnoreNulls {
			if p.present, err = s.rowsWithValues(call.Args[0]); err != nil {
				return nil, err
			}
		}
		p.fetch = s.newFetch(call)
		return p.evaluate, nil
	}
}

func (p *picker) evaluate(at *positions) (*vector.Vector, error) {
	frames, err := p.of(at)
	if err != nil {
		return nil, err
	}
	if len(p.call.Args) > 1 {
		p.counts = at.columns[p.call.Args[1]]
	}
	p.picked = vector.Resized(p.picked, len(at.of))
	counts, nulls := p.widened.Int64s(p.counts, at.order)
	for i, count := range counts {
		switch null := nulls != nil && nulls[i]; {
		case null && p.least == 0:
			return nil, sqlerr.New(sqlerr.InvalidArgument, "the offset of %s must not be NULL", p.call.Name)
		case null:
			p.picked[i] = takesNull
		case count < p.least:
			return nil, sqlerr.New(sqlerr.InvalidArgument, "the offset of %s must be at least %d, not %d", p.call.Name, p.least, count)
		case count == 0:
			p.picked[i] = at.of[i].row
		default:
			p.picked[i] = p.pick(p.among(&at.of[i], frames[i]), count)
		}
	}
	return p.fetch(at, p.picked)
}

func (p *picker) pick(rows span, count int64) int {
	if p.present != nil {
		rows = span{p.present.before(rows.start), p.present.before(rows.end)}
	}
	row := rows.start + int(count) - 1
	switch {
	case count > int64(rows.end-rows.start) && len(p.call.Args) == 3:
		return takesDefault
	case count > int64(rows.end-rows.start):
		return takesNull
	case p.backward:
		row = rows.end - int(count)
	}
	if p.present != nil {
		return p.present.member(row)
	}
	return row
}

// newFetch makes choices for each batch: a NULL, the batch's defaults, and the values that it picked.
func (s *stretch) newFetch(call *Call) fetchFunc {
	var (
		choices, null = vector.NewBuilder(s.account, call.Result), vector.FromValues(call.Result, types.Null)
		chosen        []int32
		rows          []int
		places        []int32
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
		if err == nil && s.long != nil {
			err = s.long.rows.appendTo(choices, call.Args[0], rows)
		} else if err == nil {
			places = vector.Resized(places, len(rows))
			for i, row := range rows {
				places[i] = s.order[row]
			}
			err = choices.Append(s.columns[call.Args[0]], places)
		}
		if err != nil {
			return nil, err
		}
		return taken.Take(choices.Vector(), chosen), nil
	}
}
