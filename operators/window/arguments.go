package window

import (
	"iter"

	"shoal/operators/aggregate"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

func argsOf(call *Call, columns []*vector.Vector) []*vector.Vector {
	args := make([]*vector.Vector, len(call.Args))
	for i, position := range call.Args {
		args[i] = columns[position]
	}
	return args
}

// A reader copies some columns of a stretch into batches, each valid until the next.
type reader struct {
	stretch   *stretch
	positions []int
	buffers   []vector.Buffer
	batch     vector.Batch
}

func (s *stretch) newReader(positions []int) *reader {
	n := len(positions)
	return &reader{s, positions, make([]vector.Buffer, n), vector.Batch{Columns: make([]*vector.Vector, n)}}
}

func (r *reader) read(rows span) iter.Seq[*vector.Batch] {
	return func(yield func(*vector.Batch) bool) {
		for rows.start < rows.end {
			columns, order := r.stretch.firstOf(rows)
			for i, position := range r.positions {
				r.batch.Columns[i] = r.buffers[i].Take(columns[position], order)
			}
			if r.batch.Len, rows.start = len(order), rows.start+len(order); !yield(&r.batch) {
				return
			}
		}
	}
}

// sameGroup is reusable memory for putting all rows of a batch in one group.
type sameGroup []int32

func (s *sameGroup) of(group, rows int) []int32 {
	*s = vector.Resized(*s, rows)
	vector.Fill(*s, int32(group))
	return *s
}

// newAccumulator returns one that takes all of a call's arguments, its condition too.
func newAccumulator(call *Call, function aggregate.Function, account *memory.Account) aggregate.Accumulator {
	if call.Filtered {
		return &filtered{Accumulator: function.NewAccumulator(account)}
	}
	return function.NewAccumulator(account)
}

type filtered struct {
	aggregate.Accumulator
	filter aggregate.Filter
	args   vector.Batch
}

func (f *filtered) Add(groups []int32, args *vector.Batch) error {
	last := len(args.Columns) - 1
	f.args = vector.Batch{Columns: args.Columns[:last], Len: args.Len}
	if f.args.Sel, groups = f.filter.Apply(args, last, groups); len(groups) == 0 {
		return nil
	}
	return f.Accumulator.Add(groups, &f.args)
}
