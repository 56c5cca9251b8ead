package window

import (
	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/aggregate"
	"shoal/operators/hashtable"
	"shoal/operators/memory"
	"shoal/operators/nested"
	"shoal/operators/vector"
)

// countsFrom returns for each row the first start of a frame in which no row before it has
// the same arguments. That is 1 more than the last such row, or 0 if there is none.
func (s *stretch) countsFrom(call *Call) ([]int32, error) {
	if s.len > mostRows {
		return nil, sqlerr.New(sqlerr.LimitExceeded, "a window function with DISTINCT cannot have more than %d rows in a partition", mostRows)
	}
	starts, err := memory.Make[int32](s.account, s.len)
	if err != nil {
		return nil, err
	}
	account, keyTypes := s.account.Part(), make([]types.Type, len(call.Args))
	defer account.Close()
	for i, position := range call.Args {
		if keyTypes[i] = s.spec.Columns[position]; keyTypes[i].HasSynonyms() {
			keyTypes[i] = types.Varbinary
		}
	}
	var (
		table, keys = hashtable.New(account, keyTypes), make([]vector.Buffer, len(keyTypes))
		hasher      vector.Hasher
		ids, after  []int32 // after is 1 more than the last row of each key
		row         int32
	)
	for b := range s.newReader(call.Args).read(span{0, s.len}) {
		for i, v := range b.Columns {
			if v.Type.HasSynonyms() {
				b.Columns[i] = keysOf(&keys[i], v)
			}
		}
		ids = vector.Resized(ids, b.Len)
		if err := table.Insert(ids, b, hasher.Hash(b)); err != nil {
			return nil, err
		}
		known := len(after)
		if after, err = memory.Grow(account, after, table.Len()-known); err != nil {
			return nil, err
		}
		clear(after[known:])
		for _, id := range ids {
			starts[row], after[id] = after[id], row+1
			row++
		}
	}
	return starts, nil
}

func keysOf(buffer *vector.Buffer, v *vector.Vector) *vector.Vector {
	keys := buffer.AllocBytes(types.Varbinary, 0, 0)
	for row := range v.Len {
		buffer.Extended(nested.AppendKey(keys.Data, v, row))
	}
	return keys
}

// openDistinct computes all frames at once, in the order of their starts. It has the segment tree of
// [frameStates], but a row joins the nodes above it only when it counts in the frames still to come.
func openDistinct(s *stretch, call *Call, function aggregate.Function) (evaluator, error) {
	countsFrom, err := s.countsFrom(call)
	if err != nil {
		return nil, err
	}
	frames, err := s.framesByStart(call)
	if err != nil {
		return nil, err
	}
	// A row that counts from a start is the next one like the row before that start, so there is but one.
	joins, err := memory.Make[int32](s.account, s.len+1)
	if err != nil {
		return nil, err
	}
	states := &frameStates{Accumulator: newAccumulator(call, function, s.account), leaves: s.len}
	states.addRows(s, call, s.len, 3*s.len)
	for row, start := range countsFrom {
		if joins[start] = int32(row); start == 0 {
			states.joinAncestors(row)
		}
	}
	for start := range s.len {
		if start > 0 && joins[start] > 0 {
			states.joinAncestors(int(joins[start]))
		}
		for next := frames[start].first; next > 0; next = frames[next-1].next {
			for node := range states.cover(span{start, int(frames[next-1].end)}) {
				if node < s.len || int(countsFrom[node-s.len]) <= start {
					states.combine(2*s.len+int(next-1), node)
				}
			}
		}
	}
	states.flush()
	return func(at *positions) (*vector.Vector, error) {
		states.groups = states.groups[:0]
		for i := range at.of {
			states.groups = append(states.groups, int32(2*s.len+at.of[i].row))
		}
		return states.Result(states.groups, &states.buffer)
	}, states.err
}

func (f *frameStates) joinAncestors(row int) {
	for node := (f.leaves + row) / 2; node > 0; node /= 2 {
		f.combine(node, f.leaves+row)
	}
}

// A listedFrame is where a row's frame ends. It links the rows whose frames start alike, by 1 more than
// their numbers: first is one of those that start at this row, and next is another that starts as this row's does.
type listedFrame struct{ end, first, next int32 }

func (s *stretch) framesByStart(call *Call) ([]listedFrame, error) {
	listed, err := memory.Make[listedFrame](s.account, s.len)
	if err != nil {
		return nil, err
	}
	finder := framer{stretch: s, call: call}
	for at := range s.batches(span{0, s.len}) {
		frames, err := finder.of(at)
		if err != nil {
			return nil, err
		}
		for i, frame := range frames {
			if row := at.of[i].row; frame.start < frame.end {
				listed[row].end, listed[row].next = int32(frame.end), listed[frame.start].first
				listed[frame.start].first = int32(row + 1)
			}
		}
	}
	return listed, nil
}
