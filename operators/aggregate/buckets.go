package aggregate

import (
	"shoal/catalog/types"
	"shoal/operators/aggregate/centroid"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

const mostBuckets = 100_000

func resolveBuckets(args []types.Type) (Function, bool) {
	if len(args) < 2 || len(args) > 3 || !isInteger(args[0]) {
		return Function{}, false
	}
	t := floatFor(args[1])
	return gathering(types.Map(t, t), 0, []types.Type{types.BigInt, t, types.Double}[:len(args)]...), areNumbers(args)
}

// buckets is numeric_histogram.
type buckets struct{ distribution }

func openBuckets(f Function, account *memory.Account) Accumulator {
	b, clusterer := &buckets{distribution{value: 1, leastWeight: 1 / mostWeight}}, new(centroid.Clusterer)
	if len(f.Params) == 3 {
		b.weight = 2
	}
	b.settings = func(args []*vector.Vector, row int, shares []float64) (int32, []float64, error) {
		size, err := setting(f, "number of buckets", args[0], row, 2, mostBuckets)
		return int32(size), shares, err
	}
	b.reduce = func(points []centroid.Point, size int32) []centroid.Point {
		return clusterer.Cluster(points, int(size))
	}
	b.init(f, account)
	return b
}

func (b *buckets) Result(groups []int32, buffer *vector.Buffer) (*vector.Vector, error) {
	var (
		points    []centroid.Point
		clusterer centroid.Clusterer
	)
	t := b.function.Params[1]
	return b.finish(groups, buffer, b.function.Result, func(to, state []byte) ([]byte, error) {
		s, _, _ := partsOf(state)
		points = clusterer.Cluster(sortedPoints(points, state), int(s.size))
		for i := range points {
			points[i].Mean = rounded(t, points[i].Mean)
		}
		for _, p := range clusterer.Cluster(points, len(points)) { // rounding must not repeat a key
			to = centroid.AppendNumber(centroid.AppendNumber(to, t, p.Mean), t, p.Weight)
		}
		return to, nil
	})
}
