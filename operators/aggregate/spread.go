package aggregate

import (
	"math"

	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// What a variance takes off the count before it divides.
const (
	population = 0
	sample     = 1
)

func resolveSpread(args []types.Type) (Function, bool) {
	f := Function{Params: []types.Type{types.Double}, Result: types.Double, State: []types.Type{types.Double, types.Double, types.Double}}
	return f, len(args) == 1 && (args[0].IsNumeric() || args[0] == types.Unknown)
}

// moments are a count, a mean, and the sum of squared distances from it. They merge
// as Chan, Golub and LeVeque describe, which does not cancel as a sum of squares does.
type moments [3]float64

func (m *moments) merge(count, mean, squares float64) {
	total, delta := m[0]+count, mean-m[1]
	m[2] += squares + delta*delta*(m[0]*count/total)
	m[1] += delta * count / total
	m[0] = total
}

// spread is the variances and standard deviations.
type spread struct {
	slots[moments]
	correction float64
	root       bool
	columns    [len(moments{})]vector.Buffer
}

func openSpread(correction float64, root bool) func(Function, *memory.Account) Accumulator {
	return func(_ Function, account *memory.Account) Accumulator {
		return &spread{slots: slots[moments]{account: account}, correction: correction, root: root}
	}
}

func (s *spread) Add(groups []int32, args *vector.Batch) error {
	v := s.scratch[0].Flat(args.Columns[0], args.Sel)
	for i, x := range vector.Values[float64](v) {
		if v.Nulls == nil || !v.Nulls[i] {
			s.of[groups[i]].merge(1, x, 0)
		}
	}
	return nil
}

func (s *spread) Merge(groups []int32, states *vector.Batch) error {
	column := func(c int) *vector.Vector { return s.columns[c].Flat(states.Columns[c], states.Sel) }
	counts, means, squares := column(0), vector.Values[float64](column(1)), vector.Values[float64](column(2))
	for i, count := range vector.Values[float64](counts) {
		if count > 0 && (counts.Nulls == nil || !counts.Nulls[i]) {
			s.of[groups[i]].merge(count, means[i], squares[i])
		}
	}
	return nil
}

func (s *spread) Combine(into, from []int32) error {
	for i, group := range into {
		if part := s.of[from[i]]; part[0] > 0 {
			s.of[group].merge(part[0], part[1], part[2])
		}
	}
	return nil
}

func (s *spread) State(groups []int32, buffers []vector.Buffer, columns []*vector.Vector) ([]*vector.Vector, error) {
	for c := range len(moments{}) {
		v, values := vector.Alloc[float64](&buffers[c], types.Double, len(groups))
		for i, group := range groups {
			values[i] = s.of[group][c]
		}
		columns = append(columns, v)
	}
	return columns, nil
}

func (s *spread) Result(groups []int32, buffer *vector.Buffer) (*vector.Vector, error) {
	v, results := vector.Alloc[float64](buffer, types.Double, len(groups))
	for i, group := range groups {
		if results[i] = s.of[group][2] / (s.of[group][0] - s.correction); s.root {
			results[i] = math.Sqrt(results[i])
		}
	}
	nullWhere(buffer, groups, func(group int32) bool { return s.of[group][0] <= s.correction })
	return v, nil
}
