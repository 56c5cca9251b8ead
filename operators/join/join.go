// Package join pairs the rows of two inputs.
//
// A [Join] first collects its right input and indexes it by key: directly where
// the key is a dense integer, and by hash otherwise. Then it is an operator that
// the left input passes. Right columns come out as dictionaries over the
// collected rows, so they cost nothing until they are read; and where keys
// are unique, left columns are not copied either.
package join

import (
	"context"
	"sync/atomic"

	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

// A Spec describes a join. Its fields mean what those of a plan's join do.
type Spec struct {
	Kind Kind
	// Left and Right are the columns of the inputs' batches.
	Left, Right []expr.Column
	Keys        []Key
	Condition   *expr.Expr
	Test        *expr.Expr
	NullAware   bool
	// Output is any of the columns that the kind puts out. One that is in neither input is the mark.
	Output []expr.Column
}

// A Key equates a left and a right column, which are given by position.
type Key struct {
	Left, Right int
	NullsMatch  bool
}

// A Join is the [pipeline.Collector] of its right input and, once sealed, a [pipeline.Operator].
type Join struct {
	Spec
	account *memory.Account
	locals  pipeline.Locals[*vector.Rows]

	right *vector.Rows
	index *index
	// paired has a bit for each right row, if the kind tracks them.
	paired []atomic.Uint32
}

// New returns a join that has collected nothing.
func New(spec Spec, account *memory.Account) *Join { return &Join{Spec: spec, account: account} }

func (j *Join) newRows() *vector.Rows {
	columns := make([]types.Type, len(j.Right))
	for i, c := range j.Right {
		columns[i] = c.Type
	}
	return vector.NewRows(j.account, columns)
}

// Open implements [pipeline.Collector].
func (j *Join) Open() (pipeline.Sink, error) {
	return pipeline.SinkFunc(j.locals.Add(j.newRows()).Append), nil
}

// Seal implements [pipeline.Collector].
func (j *Join) Seal(ctx context.Context, cores *pipeline.Scheduler) error {
	return cores.Each(ctx, 1, func(int) (err error) {
		j.right = j.newRows()
		if err := j.right.Absorb(j.locals.All...); err != nil {
			return err
		}
		if j.Kind.TracksRight() {
			if j.paired, err = memory.Make[atomic.Uint32](j.account, j.right.Len()/32+1); err != nil {
				return err
			}
		}
		j.index, err = buildIndex(j)
		return err
	})
}

// Key returns the right rows' values of key k, after Seal.
func (j *Join) Key(k int) *vector.Vector { return j.right.Columns()[j.Keys[k].Right] }

// needsPairs reports whether it matters which right rows a left row finds, and not only whether it finds any.
func (j *Join) needsPairs() bool {
	return j.Condition != nil || j.Test != nil || j.Kind != Semi && j.Kind != Anti && j.Kind != Mark
}

// Probe returns the operator that left rows pass, after Seal.
func (j *Join) Probe() pipeline.Operator { return probeOperator{j} }

// Rest returns, for a kind that tracks right rows, the source of those that it puts
// out on their own. It may be read once every left row has been probed.
func (j *Join) Rest() pipeline.Source {
	rest := new(pipeline.Morsels)
	rest.AddRanges(j.right.Len(), func(from, to int, out pipeline.Sink) error {
		output, rows := newView(j, j.Output), make([]int32, 0, vector.BatchRows)
		for b := range vector.Batches(j.right.Columns(), from, to) {
			rows = rows[:0]
			for row := range int32(b.Len) {
				if j.isPaired(int32(from)+row) == (j.Kind == RightSemi) {
					rows = append(rows, row)
				}
			}
			from += b.Len
			if err := out.Push(output.ofRight(b, rows)); err != nil {
				return err
			}
		}
		return nil
	})
	return rest
}

func (j *Join) isPaired(row int32) bool { return j.paired[row/32].Load()&(1<<(row%32)) != 0 }

// setPaired reads before it writes, so that workers do not fight over a row that many pair with.
func (j *Join) setPaired(row int32) {
	if !j.isPaired(row) {
		j.paired[row/32].Or(1 << (row % 32))
	}
}
