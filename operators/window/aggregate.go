package window

import (
	"math"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/aggregate"
	"shoal/operators/vector"
)

// frameStates gives every frame of a stretch a group of an accumulator.
//
// Frames that start with their partition are prefixes: row i's group takes in row
// i-1's. Others are put together from a segment tree, as Leis et al. describe in
// "Efficient Processing of Window Functions in Analytical SQL Queries": node i has
// the children 2i and 2i+1, the rows are its leaves, and the frames' groups follow them.
// Group 0 is always empty.
type frameStates struct {
	aggregate.Accumulator
	rows       int32
	into, from []int32
	err        error
}

func openAggregate(s *stretch, call *Call) (evaluator, error) {
	args, argTypes := make([]*vector.Vector, len(call.Args)), make([]types.Type, len(call.Args))
	for i, position := range call.Args {
		args[i], argTypes[i] = s.column(position), s.spec.Columns[position]
	}
	function, err := aggregate.Resolve(call.Name, argTypes)
	if err != nil {
		return nil, err
	}
	if len(s.order) > math.MaxInt32/3 {
		return nil, sqlerr.New(sqlerr.LimitExceeded, "a window's partition cannot have more than %d rows", math.MaxInt32/3)
	}
	states := &frameStates{Accumulator: function.NewAccumulator(s.account), rows: int32(len(s.order))}
	s.cleanups = append(s.cleanups, states.Free)

	groupOf := states.ofAnyFrame
	if call.Frame.Start == UnboundedPreceding {
		groupOf = states.ofPrefix
		states.buildPrefixes(s, args)
	} else {
		states.buildTree(s, args)
	}
	var (
		frames = framer{stretch: s, call: call}
		groups []int32
		buffer vector.Buffer
	)
	return func(at *positions) (*vector.Vector, error) {
		spans, err := frames.of(at)
		if err != nil {
			return nil, err
		}
		groups = vector.Resized(groups, len(spans))
		for i, frame := range spans {
			if groups[i] = 0; frame.start < frame.end {
				groups[i] = groupOf(at.of[i].row, frame)
			}
		}
		if states.flush(); states.err != nil {
			return nil, states.err
		}
		return states.Result(groups, &buffer)
	}, states.err
}

// addRows makes the given number of groups, and adds row i to group first+i.
func (f *frameStates) addRows(s *stretch, args []*vector.Vector, first, groups int32) {
	f.err = f.Grow(int(groups))
	var ids []int32
	for b := range vector.Gathered(args, s.order) {
		if f.err != nil {
			return
		}
		ids = vector.Resized(ids, b.Len)
		for i := range ids {
			ids[i], first = first, first+1
		}
		f.err = f.Add(ids, b)
	}
}

func (f *frameStates) buildPrefixes(s *stretch, args []*vector.Vector) {
	f.addRows(s, args, 1, f.rows+1)
	for row, what := range s.begins {
		if what != beginsPartition {
			f.combine(int32(row)+1, int32(row))
		}
	}
}

func (f *frameStates) ofPrefix(_ int32, frame span) int32 { return frame.end }

func (f *frameStates) buildTree(s *stretch, args []*vector.Vector) {
	f.addRows(s, args, f.rows, 3*f.rows)
	for node := 2*f.rows - 1; node > 1; node-- {
		f.combine(node/2, node)
	}
}

func (f *frameStates) ofAnyFrame(row int32, frame span) int32 {
	group := 2*f.rows + row
	for start, end := f.rows+frame.start, f.rows+frame.end; start < end; start, end = (start+1)/2, end/2 {
		if start%2 == 1 {
			f.combine(group, start)
		}
		if end%2 == 1 {
			f.combine(group, end-1)
		}
	}
	return group
}

// combine queues a merge, to be done in its turn by the next flush at the latest.
func (f *frameStates) combine(into, from int32) {
	if f.into, f.from = append(f.into, into), append(f.from, from); len(f.into) == vector.BatchRows {
		f.flush()
	}
}

func (f *frameStates) flush() {
	if f.err == nil {
		f.err = f.Combine(f.into, f.from)
	}
	f.into, f.from = f.into[:0], f.from[:0]
}
