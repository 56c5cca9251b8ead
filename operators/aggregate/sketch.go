package aggregate

import (
	"encoding/binary"
	"math"

	"github.com/twmb/murmur3"

	"shoal/catalog/types"
	"shoal/operators/aggregate/hyperloglog"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

func resolveSketchUnion(args []types.Type) (Function, bool) {
	if len(args) != 1 {
		return Function{}, false
	}
	if args[0].HasQuantiles() {
		return gathering(args[0], 0, args[0]), true
	}
	return gathering(types.HyperLogLog, IgnoresOrder, types.HyperLogLog), args[0] == types.HyperLogLog || args[0] == types.P4HyperLogLog
}

func openSketchUnion(f Function, account *memory.Account) Accumulator {
	if f.Result.HasQuantiles() {
		return openDigest(f, account)
	}
	return openApproxSet(f, account)
}

// eachSketch calls add with the stored form of each sketch in the one column of args that is not NULL.
func eachSketch(groups []int32, args *vector.Batch, add func(group int32, stored []byte) error) error {
	return eachRow(groups, args, args.Columns, func(group int32, row int) error {
		v, at := args.Columns[0].Resolve(row)
		return add(group, v.Bytes(at))
	})
}

// eachHash calls add with Trino's hash of each value in the one column of args that is not NULL, so that the sketches of both can be merged.
func eachHash(groups []int32, args *vector.Batch, scratch *vector.Buffer, add func(group int32, hash uint64) error) error {
	var word [8]byte
	var integers []int64
	values := args.Columns[0]
	if !values.Type.IsBytes() && !values.Type.IsFloat() {
		integers, _ = scratch.Int64s(values, nil)
	}
	return eachRow(groups, args, args.Columns, func(group int32, row int) error {
		text := word[:]
		switch v, at := values.Resolve(row); {
		case integers != nil:
			binary.LittleEndian.PutUint64(text, uint64(integers[row]))
		case values.Type.IsFloat():
			binary.LittleEndian.PutUint64(text, floatBits(vector.Values[float64](v)[at]))
		default:
			text = v.Bytes(at)
		}
		return add(group, murmur3.Sum64(text))
	})
}

// floatBits is like math.Float64bits, but gives Java's one NaN for all.
func floatBits(x float64) uint64 {
	if math.IsNaN(x) {
		return 0x7ff8 << 48
	}
	return math.Float64bits(x)
}

func resolveApproxSet(args []types.Type) (Function, bool) {
	if len(args) != 1 {
		return Function{}, false
	}
	param := args[0]
	if isInteger(param) {
		param = types.BigInt
	} else if param.IsNumeric() {
		param = types.Double
	}
	return gathering(types.HyperLogLog, IgnoresOrder, param), param.IsNumeric() || param.IsText()
}

// approxSet is approx_set, and the merge of its results.
type approxSet struct {
	distinctCount
	merges bool
}

func openApproxSet(f Function, account *memory.Account) Accumulator {
	s := &approxSet{mismatch: "HyperLogLogs of different precisions cannot be merged", merges: f.Params[0].IsSketch()}
	s.gatherer = newGatherer(account, s.absorb)
	return s
}

func (s *approxSet) Add(groups []int32, args *vector.Batch) error {
	if s.merges {
		return eachSketch(groups, args, func(group int32, stored []byte) error {
			sketch, err := hyperloglog.Parse(stored)
			if err != nil {
				return err
			}
			return s.absorb(group, sketch)
		})
	}
	empty := hyperloglog.Empty(nil, hyperloglog.SetPrecision)
	return eachHash(groups, args, &s.scratch[0], func(group int32, hash uint64) error {
		if s.isEmpty(group) {
			if err := s.put(group, 0, empty); err != nil {
				return err
			}
		}
		return s.add(group, hyperloglog.Coupon(hash))
	})
}

func (s *approxSet) Result(groups []int32, buffer *vector.Buffer) (*vector.Vector, error) {
	return s.finish(groups, buffer, types.HyperLogLog, func(to, state []byte) ([]byte, error) {
		return hyperloglog.Sketch(state).Append(to), nil
	})
}
