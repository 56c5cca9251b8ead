package keyfilter

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/vector"
	"shoal/operators/vector/vectortest"
)

func TestPassesEveryKeyAndFewOthers(t *testing.T) {
	for seed := range uint64(120) {
		r := rand.New(rand.NewPCG(seed, 0))
		columns := []types.Type{[]types.Type{types.BigInt, types.BigInt, types.Varchar, types.Double, types.Decimal(30, 0)}[seed%5]}
		distinct := 2 + r.IntN(1<<r.IntN(12))
		var parts []*Filter
		var keys []types.Value
		for range 1 + r.IntN(3) {
			values := vectortest.Values(r, columns[0], r.IntN(200), distinct)
			if columns[0] == types.BigInt && r.IntN(3) == 0 {
				values = append(values, types.IntValue(math.MinInt64), types.IntValue(math.MaxInt64))
			}
			part, err := Build(memory.NewPool(1<<30).Open(0), vector.FromValues(columns[0], values...))
			if err != nil {
				t.Fatal(err)
			}
			parts, keys = append(parts, part), append(keys, values...)
		}
		filter := Union(parts...)
		selector, strays := filter.NewSelector(), 0
		for _, b := range vectortest.Batches(r, columns, vectortest.Table(r, columns, 2000, 4*distinct+100)) {
			passed := selector.Select(b.Columns[0], b.Sel)
			for _, row := range b.Selection() {
				value := b.Columns[0].Value(int(row))
				isKey := !value.Null && slices.ContainsFunc(keys, func(key types.Value) bool { return types.Compare(key, value) == 0 })
				_, passes := slices.BinarySearch(passed, row)
				if isKey && (!passes || !filter.MayOverlap(value, value)) || value.Null && passes || !value.Null && !isKey && filter.Covers(value, value) {
					t.Fatalf("seed %d: wrong about %v", seed, value)
				}
				if passes && !isKey {
					strays++
				}
			}
		}
		if strays > 100 {
			t.Errorf("seed %d: %d of 2000 rows passed without being keys", seed, strays)
		}
	}
}

func TestAFilterOverItsSizeIsARangeOrNothing(t *testing.T) {
	account := memory.NewPool(1 << 20).Open(0)
	build := func(parts ...*vector.Vector) *Filter {
		f, err := BuildFrom(account, 0, func(visit func(*vector.Vector)) error {
			for _, part := range parts {
				visit(part)
			}
			return nil
		})
		if used, _ := account.Usage(); err != nil || used > 0 {
			t.Fatalf("got %v with %d bytes charged", err, used)
		}
		return f
	}
	ranged := build(vector.Of(types.BigInt, []int8{10, 12}, nil), vector.Of(types.BigInt, []int16{300}, nil))
	got := ranged.NewSelector().Select(vector.Of(types.BigInt, []int64{9, 10, 200, 300, 301}, nil), nil)
	if !slices.Equal(got, []int32{1, 2, 3}) {
		t.Errorf("rows %v passed", got)
	}
	if f := build(vector.FromValues(types.Varchar, types.StringValue("a"))); f != nil {
		t.Errorf("got %+v", f)
	}
}
