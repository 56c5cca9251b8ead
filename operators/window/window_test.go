package window

import (
	"math/rand/v2"
	"slices"
	"testing"

	"shoal/catalog/types"
	"shoal/operators/pipeline"
	"shoal/operators/pipeline/pipelinetest"
	"shoal/operators/sort"
	"shoal/operators/spill/spilltest"
	"shoal/operators/vector"
	"shoal/operators/vector/vectortest"
)

type row = []types.Value

// The columns of the tests' rows.
const (
	partitionColumn = iota
	keyColumn
	valueColumn
	startColumn
	endColumn
)

var columns = []types.Type{types.Varchar, types.BigInt, types.BigInt, types.BigInt, types.BigInt}

func run(t *testing.T, r *rand.Rand, rows []row, key sort.Key, calls ...Call) []row {
	scope := spilltest.NewPeer(t, 1<<30).RandomScope(r, 1<<13)
	defer scope.Close()
	w := New(Spec{Columns: columns, Carried: 3, PartitionBy: []int{partitionColumn}, OrderBy: []sort.Key{key}, Calls: calls}, scope)
	if err := pipelinetest.Run(t, pipelinetest.Source(vectortest.Batches(r, columns, rows)), w); err != nil {
		t.Fatal(err)
	}
	return pipelinetest.Rows(t, w)
}

// distances places the rows of a sorted partition on a line, in the frame's unit.
func distances(partition []row, unit Unit, key sort.Key) []int64 {
	at := make([]int64, len(partition))
	for i, row := range partition {
		switch k := row[keyColumn]; {
		case unit == Rows:
			at[i] = int64(i)
		case unit == Groups && i > 0:
			if at[i] = at[i-1]; k != partition[i-1][keyColumn] {
				at[i]++
			}
		case unit == Groups:
		case k.Null && key.NullsFirst:
			at[i] = -1e6
		case k.Null:
			at[i] = 1e6
		case key.Descending:
			at[i] = -k.Int.Int64()
		default:
			at[i] = k.Int.Int64()
		}
	}
	return at
}

func TestFramesAgreeWithTheirDefinition(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		key := sort.Key{Column: keyColumn, Descending: r.IntN(2) == 0, NullsFirst: r.IntN(2) == 0}
		frame := Frame{Unit: Unit(r.IntN(3)), Start: Bound(r.IntN(4)), End: Bound(1 + r.IntN(4))}
		reach := func(bound Bound) int64 { return []int64{-1e9, -r.Int64N(4), 0, r.Int64N(4), 1e9}[bound] }
		reaches := map[int]int64{startColumn: reach(frame.Start), endColumn: reach(frame.End)}
		rows := vectortest.Table(r, columns, r.IntN(200), 2+r.IntN(12))
		if seed == 0 {
			rows = vectortest.Table(r, columns, 2500, 12)
		}
		for _, row := range rows {
			for column, reach := range reaches {
				if row[column] = types.IntValue(max(reach, -reach)); frame.Unit != Range {
					continue
				}
				if key.Descending {
					reach = -reach
				}
				row[column] = types.Value{Null: row[keyColumn].Null}
				if !row[keyColumn].Null {
					row[column] = types.IntValue(row[keyColumn].Int.Int64() + reach)
				}
			}
		}
		var calls []Call
		for _, name := range []string{"sum", "min", "first_value", "last_value"} {
			calls = append(calls, Call{Name: name, Args: []int{valueColumn}, Result: types.BigInt, Frame: frame, Start: startColumn, End: endColumn})
		}

		got := run(t, r, rows, key, calls...)
		if len(got) != len(rows) {
			t.Fatalf("seed %d: got %d rows of %d", seed, len(got), len(rows))
		}
		for len(got) > 0 {
			n := 1
			for n < len(got) && got[n][partitionColumn] == got[0][partitionColumn] {
				n++
			}
			at := distances(got[:n], frame.Unit, key)
			for i, result := range got[:n] {
				want := slices.Repeat(row{types.Null}, 4)
				edge := func(column int, bound Bound) int64 {
					if frame.Unit == Range && result[keyColumn].Null && (bound == Preceding || bound == Following) {
						return at[i] // NULL moved by any offset is NULL
					}
					return at[i] + reaches[column]
				}
				start, end := edge(startColumn, frame.Start), edge(endColumn, frame.End)
				for j, seen := 0, false; j < n; j++ {
					if at[j] < start || at[j] > end {
						continue
					}
					value := got[j][valueColumn]
					if !value.Null {
						want[0], want[1] = types.Value{Int: want[0].Int.Add(value.Int)}, slices.MinFunc(row{want[1], value}, types.Compare)
					}
					if want[3] = value; !seen {
						want[2], seen = value, true
					}
				}
				if !slices.Equal(result[3:], want) {
					t.Fatalf("seed %d, %+v: row %d has %v, want %v", seed, frame, i, result[3:], want)
				}
			}
			got = got[n:]
		}
	}
}

func TestRankingAndOffsets(t *testing.T) {
	var rows []row
	for _, key := range []int64{30, 10, 20, 20, 40} {
		rows = append(rows, row{types.StringValue("p"), types.IntValue(key), types.IntValue(key), types.IntValue(2), types.IntValue(-1)})
	}
	for want, call := range map[string]Call{
		"1 2 3 4 5 ":              {Name: "row_number", Result: types.BigInt},
		"1 2 2 4 5 ":              {Name: "rank", Result: types.BigInt},
		"1 2 2 3 4 ":              {Name: "dense_rank", Result: types.BigInt},
		"0.0 0.25 0.25 0.75 1.0 ": {Name: "percent_rank", Result: types.Double},
		"0.2 0.6 0.6 0.8 1.0 ":    {Name: "cume_dist", Result: types.Double},
		"1 1 1 2 2 ":              {Name: "ntile", Args: []int{startColumn}, Result: types.BigInt},
		"NULL 10 20 20 30 ":       {Name: "lag", Args: []int{valueColumn}, Result: types.BigInt},
		"20 30 40 -1 -1 ":         {Name: "lead", Args: []int{valueColumn, startColumn, endColumn}, Result: types.BigInt},
		"NULL 20 20 20 20 ":       {Name: "nth_value", Args: []int{valueColumn, startColumn}, Result: types.BigInt},
	} {
		call.Frame = DefaultFrame
		got := ""
		for _, result := range run(t, rand.New(rand.NewPCG(1, 1)), rows, sort.Key{Column: keyColumn}, call) {
			got += call.Result.Format(result[3]) + " "
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", call.Name, got, want)
		}
	}
}

func TestTopKeepsEveryRowWithinItAndFewOthers(t *testing.T) {
	for seed, key := range []types.Type{types.BigInt, types.Double, types.Varchar, types.Decimal(30, 0), types.BigInt, types.Varchar} {
		r := rand.New(rand.NewPCG(uint64(seed), 1))
		columns, top := []types.Type{types.Boolean, key}, 1+r.IntN(40)
		rows := vectortest.Table(r, columns, 6000, 500)
		spec := Spec{
			Columns: columns, Carried: 2, PartitionBy: []int{0}[:seed%2], Calls: []Call{{Name: "rank", Result: types.BigInt, Frame: DefaultFrame}},
			OrderBy: []sort.Key{{Column: 1, Descending: seed%3 == 0, NullsFirst: seed == 4}},
		}
		ranked := func(top int) []row {
			scope := spilltest.NewPeer(t, 1<<30).Scope()
			defer scope.Close()
			spec.Top = top
			w := New(spec, scope)
			if err := pipelinetest.Run(t, pipelinetest.Source(vectortest.Batches(r, columns, rows)), w); err != nil {
				t.Fatal(err)
			}
			return pipelinetest.Rows(t, w)
		}
		beyond := func(r row) bool { return r[2].Int.Int64() > int64(top) }
		got := ranked(top)
		if key == types.BigInt && len(got) > len(rows)/2 {
			t.Errorf("seed %d: %d rows were sorted", seed, len(got))
		}
		if !vectortest.SameRows(slices.DeleteFunc(got, beyond), slices.DeleteFunc(ranked(0), beyond)) {
			t.Errorf("seed %d: the top %d differ", seed, top)
		}
	}
}

func TestALongPartitionIsSharedOut(t *testing.T) {
	const n, peers = 2*pipeline.MorselRows + 77, 5
	ids, keys := make([]int64, n), make([]int64, n)
	for i := range ids {
		ids[i] = int64(i) * 7 % n
		keys[i] = ids[i] / peers
	}
	source, columns := new(pipeline.Morsels), []*vector.Vector{vector.Of(types.BigInt, ids, nil), vector.Of(types.BigInt, keys, nil)}
	source.AddRanges(n, func(from, to int, out pipeline.Sink) error { return pipeline.PushRows(columns, from, to, out) })
	spec := Spec{Columns: []types.Type{types.BigInt, types.BigInt}, Carried: 2, OrderBy: []sort.Key{{Column: 1}}}
	for _, name := range []string{"rank", "dense_rank"} {
		spec.Calls = append(spec.Calls, Call{Name: name, Result: types.BigInt, Frame: DefaultFrame})
	}
	for _, name := range []string{"last_value", "first_value"} {
		spec.Calls = append(spec.Calls, Call{Name: name, Args: []int{1}, Result: types.BigInt, Frame: DefaultFrame})
	}
	scope := spilltest.NewPeer(t, 1<<30).Scope()
	defer scope.Close()
	w := New(spec, scope)
	if err := pipelinetest.Run(t, source, w); err != nil {
		t.Fatal(err)
	}
	got := pipelinetest.Rows(t, w)
	wrong := func(r row) bool {
		key := r[1].Int.Int64()
		return r[2] != types.IntValue(key*peers+1) || r[3] != types.IntValue(key+1) || r[4] != r[1] || r[5] != types.IntValue(0)
	}
	if at := slices.IndexFunc(got, wrong); at >= 0 || len(got) != n {
		t.Errorf("got %d rows, of which the first wrong one is %v", len(got), got[max(at, 0)])
	}
}
