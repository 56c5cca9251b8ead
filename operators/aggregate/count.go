package aggregate

import (
	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

func resolveCount(args []types.Type) (Function, bool) {
	return Function{Params: args, Result: types.BigInt, State: []types.Type{types.BigInt}, Traits: Counts | IgnoresOrder}, len(args) <= 1
}

func resolveCountIf(args []types.Type) (Function, bool) {
	logical, ok := resolveLogical(args)
	f, _ := resolveCount(logical.Params)
	return f, ok
}

type count struct {
	slots[int64]
	nulls []bool
}

func openCount(_ Function, account *memory.Account) Accumulator {
	return &count{account: account}
}

func (c *count) Add(groups []int32, args *vector.Batch) error {
	counts := c.of
	switch {
	case len(args.Columns) > 0 && args.Columns[0].MayHaveNulls():
		c.nulls = vector.Resized(c.nulls, len(groups))
		c.scratch[0].NullsOf(c.nulls, args.Columns[0], args.Sel)
		for i, null := range vector.NullBytes(c.nulls) {
			counts[groups[i]] += int64(null ^ 1)
		}
	case areOne(groups):
		counts[groups[0]] += int64(len(groups))
	default:
		for _, group := range groups {
			counts[group]++
		}
	}
	return nil
}

func (c *count) Merge(groups []int32, states *vector.Batch) error {
	counts, nulls := c.scratch[0].Int64s(states.Columns[0], states.Sel)
	for i, group := range groups {
		if nulls == nil || !nulls[i] {
			c.of[group] += counts[i]
		}
	}
	return nil
}

func (c *count) Combine(into, from []int32) error {
	for i, group := range into {
		c.of[group] += c.of[from[i]]
	}
	return nil
}

func (c *count) State(groups []int32, buffers []vector.Buffer, columns []*vector.Vector) ([]*vector.Vector, error) {
	v, err := c.Result(groups, &buffers[0])
	return append(columns, v), err
}

func (c *count) Result(groups []int32, buffer *vector.Buffer) (*vector.Vector, error) {
	v, counts := vector.Alloc[int64](buffer, types.BigInt, len(groups))
	vector.Gather(counts, c.of, groups)
	return v, nil
}

// countIf adds up booleans just as count adds up partial counts.
type countIf struct{ count }

func openCountIf(_ Function, account *memory.Account) Accumulator {
	return &countIf{count{account: account}}
}

func (c *countIf) Add(groups []int32, args *vector.Batch) error { return c.Merge(groups, args) }
