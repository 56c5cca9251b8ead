package aggregate

import (
	"bytes"

	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// An Accumulator holds one function's state for groups that are numbered from 0.
type Accumulator interface {
	// Grow adds empty groups until there are n.
	Grow(n int) error
	// Add takes the i-th selected row of args into group groups[i].
	Add(groups []int32, args *vector.Batch) error
	// Merge is like Add for rows that came from State.
	Merge(groups []int32, states *vector.Batch) error
	// Combine merges group from[i] into group into[i], for each i in turn.
	// Nothing is added afterwards, unless the function [Gathers].
	Combine(into, from []int32) error
	// State puts the states of up to a batch of groups in buffers, one for each
	// column, and appends them to columns. It may be called concurrently, as may Result.
	State(groups []int32, buffers []vector.Buffer, columns []*vector.Vector) ([]*vector.Vector, error)
	// Result returns the results of up to a batch of groups, in buffer.
	Result(groups []int32, buffer *vector.Buffer) (*vector.Vector, error)
	// Free gives the memory back and leaves no groups.
	Free()
}

// areOne reports whether some rows are all of one group, so that they can be added up in a register.
func areOne(groups []int32) bool {
	data := vector.Of(types.Integer, groups, nil).Data
	return len(groups) > 0 && bytes.Equal(data[4:], data[:len(data)-4])
}

// slots is the state of an accumulator that needs a fixed size for each group.
type slots[T any] struct {
	account *memory.Account
	of      []T
	scratch [2]vector.Buffer
}

func (s *slots[T]) Grow(n int) (err error) {
	known := len(s.of)
	if n > known {
		s.of, err = memory.Grow(s.account, s.of, n-known)
		clear(s.of[known:])
	}
	return err
}

func (s *slots[T]) Free() {
	memory.Free(s.account, s.of)
	s.of = nil
}

// nullWhere marks as NULL the rows of buffer's vector for which isNull holds, with no mask if none does.
func nullWhere(buffer *vector.Buffer, groups []int32, isNull func(group int32) bool) {
	var nulls []bool
	for i, group := range groups {
		if !isNull(group) {
			continue
		}
		if nulls == nil {
			nulls = buffer.AllocNulls()
			clear(nulls)
		}
		nulls[i] = true
	}
}
