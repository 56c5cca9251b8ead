package aggregate

import (
	"slices"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/aggregate/centroid"
	"shoal/operators/memory"
	"shoal/operators/nested"
	"shoal/operators/vector"
)

// sharePosition returns which of the arguments of approx_percentile says what is wanted.
func sharePosition(args int) int { return min(args-1, 2) }

// resolvePercentile takes a value, perhaps a weight, a share or an array of them, and after a weight perhaps an accuracy.
func resolvePercentile(args []types.Type) (Function, bool) {
	if len(args) < 2 || len(args) > 4 {
		return Function{}, false
	}
	result, numbers, params := rankedAs(args[0]), slices.Clone(args), slices.Repeat([]types.Type{types.Double}, len(args))
	params[0] = result
	if at := sharePosition(len(args)); args[at].Kind == types.KindArray {
		result, numbers[at], params[at] = types.Array(result), args[at].Child(0), types.Array(types.Double)
	}
	return gathering(result, 0, params...), areNumbers(numbers)
}

// rankedAs returns the type of the quantiles of numbers of type t.
func rankedAs(t types.Type) types.Type {
	if isInteger(t) {
		return types.BigInt
	}
	return floatFor(t)
}

// percentile is approx_percentile.
type percentile struct {
	distribution
	converted vector.Buffer
	args      vector.Batch
}

func openPercentile(f Function, account *memory.Account) Accumulator {
	p := &percentile{weight: sharePosition(len(f.Params)) - 1, leastWeight: 1, settings: percentileSettings, reduce: compress}
	p.init(f, account)
	return p
}

func compress(points []centroid.Point, size int32) []centroid.Point {
	return centroid.Compress(points, float64(size))
}

func percentileSettings(args []*vector.Vector, row int, shares []float64) (int32, []float64, error) {
	if wanted := args[sharePosition(len(args))]; !wanted.Type.IsNested() {
		shares = append(shares, wanted.Value(row).Float)
	} else {
		all, _ := nested.At(wanted, row)
		for share := range types.Elements(all) {
			if share.IsNull() {
				return 0, nil, sqlerr.New(sqlerr.InvalidArgument, "the percentiles of approx_percentile must not be NULL")
			}
			shares = append(shares, share.Float())
		}
	}
	if at := slices.IndexFunc(shares, func(share float64) bool { return !(share >= 0 && share <= 1) }); at >= 0 {
		return 0, nil, sqlerr.New(sqlerr.InvalidArgument, "a percentile of approx_percentile must be from 0 to 1, not %v", shares[at])
	}
	size, err := sizeFor("approx_percentile", args[min(3, len(args)):], row)
	return size, shares, err
}

// sizeFor returns the size of digest that has the accuracy which a function may be given.
func sizeFor(function string, option []*vector.Vector, row int) (int32, error) {
	if len(option) == 0 {
		return centroid.DefaultSize, nil
	}
	accuracy := option[0].Value(row).Float
	if !(accuracy > 0 && accuracy < 1) {
		return 0, sqlerr.New(sqlerr.InvalidArgument, "the accuracy of %s must be between 0 and 1, not %v", function, accuracy)
	}
	return int32(min(max(2/accuracy, centroid.DefaultSize), centroid.MostSize)), nil
}

func (p *percentile) Add(groups []int32, args *vector.Batch) error {
	if p.function.Params[0] != types.BigInt {
		return p.distribution.Add(groups, args)
	}
	integers, nulls := p.scratch[0].Int64s(args.Columns[0], nil)
	v, values := vector.Alloc[float64](&p.converted, types.Double, args.Len)
	for i, x := range integers {
		values[i] = float64(x)
	}
	v.Nulls = nulls
	p.args = vector.Batch{Columns: append(append(p.args.Columns[:0], v), args.Columns[1:]...), Len: args.Len, Sel: args.Sel}
	return p.distribution.Add(groups, &p.args)
}

func (p *percentile) Result(groups []int32, buffer *vector.Buffer) (*vector.Vector, error) {
	var points []centroid.Point
	appendQuantiles := func(to, state []byte) ([]byte, error) {
		s, shares, _ := partsOf(state)
		points = sortedPoints(points, state)
		for _, share := range shares {
			to = centroid.AppendNumber(to, p.function.Params[0], centroid.Quantile(points, s.least, s.greatest, share))
		}
		return to, nil
	}
	if p.function.Result.IsNested() {
		return p.finish(groups, buffer, p.function.Result, appendQuantiles)
	}
	elements, data := make([]types.Element, len(groups)), []byte(nil)
	for i, group := range groups {
		if elements[i] = types.NullElement; !p.isEmpty(group) {
			start := len(data)
			data, _ = appendQuantiles(data, p.get(group))
			elements[i] = types.Element(types.Borrow(data[start:]))
		}
	}
	return nested.Decode(buffer, p.function.Result, elements), nil
}
