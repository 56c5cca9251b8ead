package aggregate

import (
	"shoal/catalog/types"
	"shoal/operators/vector"
)

type floatTotal struct {
	sum   float64
	count int64
}

// floatSum is sum and avg of reals and doubles.
type floatSum struct {
	slots[floatTotal]
	Function
}

func (s *floatSum) Add(groups []int32, args *vector.Batch) error {
	v := args.Columns[0]
	if v.Encoding != vector.Flat || v.Nulls != nil || !areOne(groups) {
		return s.Merge(groups, args)
	}
	total, values := &s.of[groups[0]], vector.Values[float64](v)
	sum := total.sum
	for _, row := range args.Selection() {
		sum += values[row]
	}
	total.sum, total.count = sum, total.count+int64(len(groups))
	return nil
}

func (s *floatSum) Merge(groups []int32, states *vector.Batch) error {
	v, counts := s.scratch[0].Flat(states.Columns[0], states.Sel), mergeCounts(states, &s.scratch[1])
	for i, x := range vector.Values[float64](v) {
		if v.Nulls != nil && v.Nulls[i] {
			continue
		}
		total := &s.of[groups[i]]
		total.sum += x
		if total.count++; counts != nil {
			total.count += counts[i] - 1
		}
	}
	return nil
}

func (s *floatSum) Combine(into, from []int32) error {
	for i, group := range into {
		s.of[group].sum += s.of[from[i]].sum
		s.of[group].count += s.of[from[i]].count
	}
	return nil
}

func (s *floatSum) State(groups []int32, buffers []vector.Buffer, columns []*vector.Vector) ([]*vector.Vector, error) {
	v, sums := vector.Alloc[float64](&buffers[0], types.Double, len(groups))
	for i, group := range groups {
		sums[i] = s.of[group].sum
	}
	nullWhere(&buffers[0], groups, s.empty)
	if columns = append(columns, v); s.averages() {
		v, counts := vector.Alloc[int64](&buffers[1], types.BigInt, len(groups))
		for i, group := range groups {
			counts[i] = s.of[group].count
		}
		columns = append(columns, v)
	}
	return columns, nil
}

func (s *floatSum) Result(groups []int32, buffer *vector.Buffer) (*vector.Vector, error) {
	v, results := vector.Alloc[float64](buffer, s.Function.Result, len(groups))
	for i, group := range groups {
		x := s.of[group].sum
		if s.averages() {
			x /= float64(s.of[group].count)
		}
		results[i] = rounded(v.Type, x)
	}
	nullWhere(buffer, groups, s.empty)
	return v, nil
}

func (s *floatSum) empty(group int32) bool { return s.of[group].count == 0 }
