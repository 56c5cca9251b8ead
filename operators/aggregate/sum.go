package aggregate

import (
	"math/big"
	"math/bits"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// averageScale is the fewest fraction digits in the average of decimals.
const averageScale = 6

// resolveSum keeps exact sums in 128 bits until the end, so that whether one
// overflows does not depend on the order of the rows.
func resolveSum(args []types.Type) (Function, bool) {
	if len(args) != 1 {
		return Function{}, false
	}
	t := args[0]
	state := types.Decimal(types.MaxPrecision, int(t.Scale))
	f := Function{Params: args, Result: t, State: []types.Type{state}, Traits: IgnoresOrder}
	switch {
	case t.IsInteger() || t == types.Unknown:
		f.Result = types.BigInt
	case t.IsFloat():
		f.State[0], f.Traits = types.Double, 0 // rounding depends on the order
	case t.Kind == types.KindDecimal:
		f.Result = state
	}
	return f, t.IsNumeric() || t == types.Unknown || t == types.IntervalDay || t == types.IntervalYear
}

func resolveAverage(args []types.Type) (Function, bool) {
	f, ok := resolveSum(args)
	if !ok {
		return f, false
	}
	f.State = append(f.State, types.BigInt)
	switch t := args[0]; {
	case f.Result == types.BigInt:
		f.Result = types.Double
	case t.Kind == types.KindDecimal:
		scale := max(int(t.Scale), averageScale)
		f.Result = types.Decimal(min(int(t.Precision-t.Scale)+scale, types.MaxPrecision), scale)
	}
	return f, true
}

func openSum(f Function, account *memory.Account) Accumulator {
	if f.State[0] == types.Double {
		return &floatSum{account: account, Function: f}
	}
	return &exactSum{account: account, Function: f}
}

// averages tells avg from sum: their accumulators differ only in what they put out.
func (f Function) averages() bool { return len(f.State) > 1 }

// mergeCounts returns how many rows each of the states stands for. For a sum any number but 0 will do.
func mergeCounts(states *vector.Batch, scratch *vector.Buffer) []int64 {
	if len(states.Columns) == 1 {
		return nil
	}
	counts, _ := scratch.Int64s(states.Columns[1], states.Sel)
	return counts
}

type exactTotal struct {
	sum   types.Int128
	count int64
}

func (t *exactTotal) add(x, count int64) {
	lo, carry := bits.Add64(t.sum.Lo, uint64(x), 0)
	hi, _ := bits.Add64(uint64(t.sum.Hi), uint64(x>>63), carry)
	t.sum.Lo, t.sum.Hi = lo, int64(hi)
	t.count += count
}

// merge reports whether the sum still fits 128 bits.
func (t *exactTotal) merge(part exactTotal) bool {
	before := t.sum
	t.sum, t.count = before.Add(part.sum), t.count+part.count
	return (t.sum.Hi^before.Hi)&(t.sum.Hi^part.sum.Hi) >= 0
}

type exactSum struct {
	slots[exactTotal]
	Function
}

func (s *exactSum) Add(groups []int32, args *vector.Batch) error {
	v, rows := args.Columns[0], args.Selection()
	if v.Encoding != vector.Flat || v.Layout == vector.Int128 {
		v, rows = s.scratch[0].Flat(v, args.Sel), vector.All(len(groups))
	}
	nulls := vector.NullBytes(v.Nulls)
	switch v.Layout {
	case vector.Int8:
		addIntegers(s.of, groups, vector.Values[int8](v), nulls, rows)
	case vector.Int16:
		addIntegers(s.of, groups, vector.Values[int16](v), nulls, rows)
	case vector.Int32:
		addIntegers(s.of, groups, vector.Values[int32](v), nulls, rows)
	case vector.Int64:
		addIntegers(s.of, groups, vector.Values[int64](v), nulls, rows)
	default:
		return s.addWide(groups, v, nil)
	}
	return nil
}

func addIntegers[T vector.Integer](totals []exactTotal, groups []int32, values []T, nulls []uint8, rows []int32) {
	switch groups = groups[:len(rows)]; {
	case areOne(groups):
		totals[groups[0]].addAll(sumHalves(values, nulls, rows))
	case nulls == nil:
		for i, row := range rows {
			totals[groups[i]].add(int64(values[row]), 1)
		}
	default:
		nulls = nulls[:len(values)]
		for i, row := range rows {
			keep := int64(nulls[row]) - 1
			totals[groups[i]].add(int64(values[row])&keep, -keep)
		}
	}
}

// sumHalves returns the sum of a batch's high halves, which cannot overflow, and that of the whole values, which may wrap.
func sumHalves[T vector.Integer](values []T, nulls []uint8, rows []int32) (high, wrapped, count int64) {
	if nulls == nil {
		for _, row := range rows {
			x := int64(values[row])
			high, wrapped = high+x>>32, wrapped+x
		}
		return high, wrapped, int64(len(rows))
	}
	nulls = nulls[:len(values)]
	for _, row := range rows {
		keep := int64(nulls[row]) - 1
		x := int64(values[row]) & keep
		high, wrapped, count = high+x>>32, wrapped+x, count-keep
	}
	return high, wrapped, count
}

func (t *exactTotal) addAll(high, wrapped, count int64) {
	t.sum = t.sum.Add(types.Int128{Lo: uint64(high) << 32, Hi: high >> 32})
	t.add(wrapped-high<<32, count)
}

func (s *exactSum) Merge(groups []int32, states *vector.Batch) error {
	if !s.averages() {
		return s.Add(groups, states)
	}
	sums := s.scratch[0].Widen(states.Columns[0], states.Sel, vector.Int128)
	return s.addWide(groups, sums, mergeCounts(states, &s.scratch[1]))
}

func (s *exactSum) addWide(groups []int32, v *vector.Vector, counts []int64) error {
	for i, x := range vector.Values[types.Int128](v) {
		if v.Nulls != nil && v.Nulls[i] {
			continue
		}
		part := exactTotal{x, 1}
		if counts != nil {
			part.count = counts[i]
		}
		if !s.of[groups[i]].merge(part) {
			return s.errOverflow()
		}
	}
	return nil
}

func (s *exactSum) Combine(into, from []int32) error {
	for i, group := range into {
		if !s.of[group].merge(s.of[from[i]]) {
			return s.errOverflow()
		}
	}
	return nil
}

func (f Function) errOverflow() error {
	return sqlerr.New(sqlerr.OutOfRange, "%s is out of range for %s", f.Name, f.Result)
}

func (s *exactSum) State(groups []int32, buffers []vector.Buffer, columns []*vector.Vector) ([]*vector.Vector, error) {
	sums, err := s.put(groups, &buffers[0], s.Function.State[0], nil)
	if columns = append(columns, sums); s.averages() {
		v, counts := vector.Alloc[int64](&buffers[1], types.BigInt, len(groups))
		for i, group := range groups {
			counts[i] = s.of[group].count
		}
		columns = append(columns, v)
	}
	return columns, err
}

func (s *exactSum) Result(groups []int32, buffer *vector.Buffer) (*vector.Vector, error) {
	t := s.Function.Result
	switch {
	case !s.averages():
		return s.put(groups, buffer, t, nil)
	case t != types.Double:
		scale := types.Pow10(int(t.Scale - s.Params[0].Scale))
		return s.put(groups, buffer, t, func(total exactTotal) types.Int128 { return roundedMean(total, scale) })
	}
	v, means := vector.Alloc[float64](buffer, t, len(groups))
	for i, group := range groups {
		means[i] = s.of[group].sum.Float64() / float64(s.of[group].count)
	}
	nullWhere(buffer, groups, func(group int32) bool { return s.of[group].count == 0 })
	return v, nil
}

// put returns the groups' sums, or what finish makes of them, in 64 bits if they all fit.
func (s *exactSum) put(groups []int32, buffer *vector.Buffer, t types.Type, finish func(exactTotal) types.Int128) (*vector.Vector, error) {
	v, narrow := vector.Alloc[int64](buffer, t, len(groups))
	totals, excess, least := s.of, int64(0), int64(1)
	for i, group := range groups {
		total := &totals[group]
		x := total.sum
		if finish != nil && total.count != 0 {
			x = finish(*total)
		}
		narrow[i], excess, least = x.Int64(), excess|(x.Hi^x.Int64()>>63), min(least, total.count)
	}
	if excess != 0 {
		var wide []types.Int128
		v, wide = vector.Alloc[types.Int128](buffer, t, len(groups))
		for i, group := range groups {
			if wide[i] = totals[group].sum; finish != nil && totals[group].count != 0 {
				wide[i] = finish(totals[group])
			}
			if t.Kind != types.KindDecimal || !wide[i].Fits(int(t.Precision)) {
				return nil, s.errOverflow()
			}
		}
	}
	if least == 0 {
		nulls := buffer.AllocNulls()
		for i, group := range groups {
			nulls[i] = totals[group].count == 0
		}
	}
	return v, nil
}

// roundedMean returns sum * scale / count, rounded half away from zero.
// A mean past 128 bits comes out as 10^38, which no decimal holds.
func roundedMean(total exactTotal, scale types.Int128) types.Int128 {
	count := uint64(total.count)
	var mean types.Int128
	if scaled, ok := total.sum.Abs().Mul(scale); ok {
		scaled = scaled.Add(types.Int128{Lo: count / 2})
		mean.Hi = int64(uint64(scaled.Hi) / count)
		mean.Lo, _ = bits.Div64(uint64(scaled.Hi)%count, scaled.Lo, count)
	} else {
		b := new(big.Int).Mul(total.sum.Abs().Big(), scale.Big())
		if mean, ok = types.Int128FromBig(b.Add(b, big.NewInt(total.count/2)).Quo(b, big.NewInt(total.count))); !ok {
			return types.Pow10(types.MaxPrecision)
		}
	}
	if total.sum.Hi < 0 {
		return mean.Neg()
	}
	return mean
}
