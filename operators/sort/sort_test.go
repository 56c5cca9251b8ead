package sort

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"shoal/catalog/types"
	"shoal/operators/pipeline/pipelinetest"
	"shoal/operators/spill/spilltest"
	"shoal/operators/vector/vectortest"
)

func compareRows(keys []Key) func(a, b []types.Value) int {
	return func(a, b []types.Value) int {
		for _, key := range keys {
			x, y := a[key.Column], b[key.Column]
			order := types.Compare(x, y)
			if null := x.Null || y.Null; null && key.NullsFirst || !null && key.Descending {
				order = -order
			}
			if order != 0 {
				return order
			}
		}
		return 0
	}
}

func TestAgreesWithAComparisonSort(t *testing.T) {
	columns := []types.Type{types.Boolean, types.Integer, types.BigInt, types.Decimal(30, 0), types.Double, types.Varchar}
	peer := spilltest.NewPeer(t, 1<<30)
	defer peer.MustHaveSpilled(t)
	for seed := range uint64(120) {
		r := rand.New(rand.NewPCG(seed, 0))
		spec := Spec{Columns: columns}
		for _, column := range r.Perm(len(columns))[:1+r.IntN(4)] {
			spec.Keys = append(spec.Keys, Key{Column: column, Descending: r.IntN(2) == 0, NullsFirst: r.IntN(2) == 0})
		}
		rows := vectortest.Table(r, columns, r.IntN([]int{3, 100, 12000}[r.IntN(3)]), 2+r.IntN(1<<r.IntN(12)))
		for i, row := range rows[:min(len(rows), r.IntN(5))] {
			row[2], row[5] = types.IntValue(math.MaxInt64+int64(i%2)), types.StringValue("1234567\x00\x00"[:6+i])
		}
		want := slices.SortedFunc(slices.Values(rows), compareRows(spec.Keys))
		if r.IntN(2) == 0 {
			spec.Limit = 1 + r.Int64N(1<<r.IntN(12))
			want = want[:min(len(want), int(spec.Limit))]
		}

		scope := peer.RandomScope(r, 1<<19)
		s := New(spec, scope)
		if err := pipelinetest.Run(t, pipelinetest.Source(vectortest.Batches(r, columns, rows)), s); err != nil {
			t.Fatal(err)
		}
		got := pipelinetest.Rows(t, s)
		if slices.CompareFunc(got, want, compareRows(spec.Keys)) != 0 || spec.Limit == 0 && !vectortest.SameRows(got, want) {
			t.Errorf("seed %d: %+v gave the wrong rows", seed, spec)
		}
		scope.Close()
	}
}
