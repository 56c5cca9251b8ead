package window

import (
	"math/rand/v2"
	"slices"
	"testing"

	"shoal/catalog/types"
	"shoal/operators/pipeline/pipelinetest"
	"shoal/operators/sort"
	"shoal/operators/spill/spilltest"
	"shoal/operators/vector/vectortest"
)

// longTrial returns rows that are mostly of one partition, with calls of every kind over a random frame.
// Peers are alike in all columns, so that their order does not matter.
func longTrial(r *rand.Rand) (Spec, []row) {
	const text, count = 5, 6
	key := sort.Key{Column: keyColumn, Descending: r.IntN(2) == 0, NullsFirst: r.IntN(2) == 0}
	spec := Spec{Columns: append(slices.Clone(columns), types.Varchar, types.BigInt), Carried: 2, OrderBy: []sort.Key{key}}
	if r.IntN(4) > 0 {
		spec.PartitionBy = []int{partitionColumn}
	}
	frame := Frame{Unit: Unit(r.IntN(3)), Start: Bound(r.IntN(4)), End: Bound(1 + r.IntN(4))}
	for name, args := range map[string][]int{
		"count": nil, "sum": {valueColumn}, "avg": {valueColumn}, "max": {text}, "rank": nil, "dense_rank": nil, "cume_dist": nil,
		"ntile": {count}, "lag": {text}, "lead": {valueColumn, count, keyColumn}, "last_value": {text}, "nth_value": {valueColumn, count},
	} {
		var argTypes []types.Type
		for _, arg := range args {
			argTypes = append(argTypes, spec.Columns[arg])
		}
		signature, _ := Resolve(name, argTypes)
		spec.Calls = append(spec.Calls, Call{Name: name, Args: args, Result: signature.Result, Frame: frame, Start: startColumn, End: endColumn})
	}

	rows := vectortest.Table(r, spec.Columns, 7000, []int{6, 300, 20_000}[r.IntN(3)])
	like, reach, varies := map[types.Value]row{}, 1+r.Int64N(1<<r.IntN(14)), r.IntN(3) == 0
	for i, fresh := range rows {
		if like[fresh[keyColumn]] == nil {
			like[fresh[keyColumn]], fresh[count] = fresh, types.IntValue(1+r.Int64N(reach))
			for column, bound := range map[int]Bound{startColumn: frame.Start, endColumn: frame.End} {
				offset := reach
				if varies {
					offset = r.Int64N(reach)
				}
				if frame.Unit == Range && (bound == Preceding) != key.Descending {
					offset = -offset
				}
				if fresh[column] = types.IntValue(offset); frame.Unit == Range {
					fresh[column] = types.Value{Null: fresh[keyColumn].Null, Int: fresh[keyColumn].Int.Add(types.Int128Of(offset))}
				}
			}
		}
		rows[i] = slices.Clone(like[fresh[keyColumn]])
		if rows[i][partitionColumn] = types.StringValue("m"); spec.PartitionBy != nil && r.IntN(8) == 0 {
			rows[i][partitionColumn] = types.StringValue(string(rune('a' + r.IntN(26))))
		}
	}
	return spec, rows
}

func TestLongPartitionsAgreeWithThoseInMemory(t *testing.T) {
	for seed := range uint64(16) {
		r := rand.New(rand.NewPCG(seed, 1))
		spec, rows := longTrial(r)
		batches := vectortest.Batches(r, spec.Columns, rows)
		evaluate := func(spillAbove int64) (_ []row, spilled bool) {
			peer := spilltest.NewPeer(t, 1<<30)
			peer.Pool.SpillAbove(spillAbove, spillAbove)
			scope := peer.Scope()
			defer scope.Close()
			w := New(spec, scope)
			if err := pipelinetest.Run(t, pipelinetest.Source(batches), w); err != nil {
				t.Fatal(err)
			}
			return pipelinetest.Rows(t, w), scope.Space.Written() > 0
		}
		// Under the first limit the rows fit, but not what the calls make of them.
		want, wantSpilled := evaluate(1 << 30)
		if got, spilled := evaluate([]int64{1 << 20, 1 << 16}[seed%2]); wantSpilled || !spilled || !vectortest.SameRows(got, want) {
			t.Errorf("seed %d, %+v: got %d rows of %d; spilled %v and %v", seed, spec.Calls[0].Frame, len(got), len(want), spilled, wantSpilled)
		}
	}
}
