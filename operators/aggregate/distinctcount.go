package aggregate

import (
	"github.com/zeebo/xxh3"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/aggregate/hyperloglog"
	"shoal/operators/memory"
	"shoal/operators/nested"
	"shoal/operators/vector"
)

const defaultStandardError = 0.023

func resolveDistinctCount(args []types.Type) (Function, bool) {
	if len(args) == 0 || len(args) > 2 || !args[0].Comparable() || !areNumbers(args[1:]) {
		return Function{}, false
	}
	return gathering(types.BigInt, Counts|IgnoresOrder, []types.Type{args[0], types.Double}[:len(args)]...), true
}

// distinctCount is approx_distinct. A group's string is its sketch.
type distinctCount struct {
	gatherer
	hasher vector.Hasher
	// mismatch is the message for sketches that differ in precision.
	mismatch string
}

func openDistinctCount(_ Function, account *memory.Account) Accumulator {
	d := &distinctCount{mismatch: "the standard error of approx_distinct must be the same in all rows of a group"}
	d.gatherer = newGatherer(account, d.absorb)
	return d
}

func (d *distinctCount) Add(groups []int32, args *vector.Batch) error {
	values, rows := args.Columns[0], args.Selection()
	mayBeNull := mayHaveNulls(args.Columns)
	for i, hash := range d.hash(values, args) {
		group, row := groups[i], int(rows[i])
		if mayBeNull && anyIsNull(args.Columns, row) {
			continue
		}
		sketch, coupon := hyperloglog.Sketch(d.get(group)), hyperloglog.Coupon(hash)
		if sketch != nil && sketch.Add(coupon) {
			continue
		}
		if sketch == nil {
			if err := d.begin(group, args.Columns[1:], row); err != nil {
				return err
			}
		}
		if err := d.add(group, coupon); err != nil {
			return err
		}
	}
	return nil
}

func (d *distinctCount) hash(values *vector.Vector, args *vector.Batch) []uint64 {
	hashes := d.hasher.Hash(&vector.Batch{Columns: args.Columns[:1], Len: args.Len, Sel: args.Sel})
	if values.Type.HasSynonyms() {
		for i, row := range args.Selection() {
			d.spare = nested.AppendKey(d.spare[:0], values, int(row))
			hashes[i] = xxh3.Hash(d.spare)
		}
	}
	return hashes
}

func (d *distinctCount) begin(group int32, option []*vector.Vector, row int) error {
	wanted := defaultStandardError
	if len(option) > 0 {
		wanted = option[0].Value(row).Float
	}
	if !(wanted >= hyperloglog.LeastError && wanted <= hyperloglog.MostError) {
		return sqlerr.New(sqlerr.InvalidArgument, "the standard error of approx_distinct must be from %v to %v, not %v", hyperloglog.LeastError, hyperloglog.MostError, wanted)
	}
	d.spare = hyperloglog.Empty(d.spare[:0], hyperloglog.Precision(wanted))
	return d.put(group, 0, d.spare)
}

func (d *distinctCount) add(group int32, coupon uint32) error {
	for !hyperloglog.Sketch(d.get(group)).Add(coupon) {
		if err := d.enlarge(group); err != nil {
			return err
		}
	}
	return nil
}

func (d *distinctCount) enlarge(group int32) error {
	d.spare = hyperloglog.Sketch(d.get(group)).Enlarged(d.spare)
	return d.put(group, 0, d.spare)
}

func (d *distinctCount) absorb(group int32, state []byte) (err error) {
	ours, theirs := hyperloglog.Sketch(d.get(group)), hyperloglog.Sketch(state)
	switch {
	case ours == nil:
		return d.put(group, 0, state)
	case ours.Precision() != theirs.Precision():
		return sqlerr.New(sqlerr.InvalidArgument, "%s", d.mismatch)
	}
	for coupon := range theirs.Coupons() {
		if err := d.add(group, coupon); err != nil {
			return err
		}
	}
	if !theirs.IsDense() {
		return nil
	}
	for ours = d.get(group); !ours.IsDense(); ours = d.get(group) {
		if err := d.enlarge(group); err != nil {
			return err
		}
	}
	ours.Unite(theirs)
	return nil
}

func (d *distinctCount) Result(groups []int32, buffer *vector.Buffer) (*vector.Vector, error) {
	v, counts := vector.Alloc[int64](buffer, types.BigInt, len(groups))
	clear(counts)
	for i, group := range groups {
		if sketch := hyperloglog.Sketch(d.get(group)); sketch != nil {
			counts[i] = sketch.Estimate()
		}
	}
	return v, nil
}
