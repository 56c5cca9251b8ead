package aggregate

import (
	"slices"

	"shoal/catalog/types"
	"shoal/operators/aggregate/centroid"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

func resolveTDigest(args []types.Type) (Function, bool) {
	return gathering(types.TDigest, 0, slices.Repeat([]types.Type{types.Double}, len(args))...), len(args) > 0 && len(args) <= 2 && areNumbers(args)
}

func resolveQDigest(args []types.Type) (Function, bool) {
	if len(args) == 0 || len(args) > 3 || len(args) > 1 && !isInteger(args[1]) {
		return Function{}, false
	}
	t := rankedAs(args[0])
	return gathering(types.QDigest(t), 0, []types.Type{t, types.Double, types.Double}[:len(args)]...), areNumbers(args)
}

// digest is tdigest_agg and qdigest_agg, and the merge of their results.
type digest struct {
	percentile
	parsed centroid.Digest
}

func openDigest(f Function, account *memory.Account) Accumulator {
	d := &digest{weight: min(len(f.Params)-1, 1), leastWeight: 1, reduce: compress}
	d.settings = func(args []*vector.Vector, row int, _ []float64) (int32, []float64, error) {
		if f.Params[0].IsSketch() {
			return d.parsed.Size, nil, nil
		}
		size, err := sizeFor(f.Name, args[min(2, len(args)):], row)
		return size, nil, err
	}
	d.init(f, account)
	return d
}

func (d *digest) Add(groups []int32, args *vector.Batch) error {
	t := d.function.Params[0]
	if !t.IsSketch() {
		return d.percentile.Add(groups, args)
	}
	return eachSketch(groups, args, func(group int32, stored []byte) error {
		if err := d.parsed.Parse(stored, t); err != nil {
			return err
		}
		if d.isEmpty(group) {
			if err := d.start(group, nil, 0); err != nil {
				return err
			}
		}
		return d.add(group, d.parsed.Least, d.parsed.Greatest, d.parsed.Points...)
	})
}

func (d *digest) Result(groups []int32, buffer *vector.Buffer) (*vector.Vector, error) {
	var points []centroid.Point
	return d.finish(groups, buffer, d.function.Result, func(to, state []byte) ([]byte, error) {
		s, _, _ := partsOf(state)
		if points = sortedPoints(points, state); len(points) > int(s.size) {
			points = compress(points, s.size)
		}
		result := centroid.Digest{Least: s.least, Greatest: s.greatest, Size: s.size, Points: points}
		return result.Append(to, d.function.Result), nil
	})
}
