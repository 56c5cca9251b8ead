package aggregate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"shoal/catalog/types"
	"shoal/operators/aggregate/centroid"
	"shoal/operators/pipeline/pipelinetest"
	"shoal/operators/spill/spilltest"
	"shoal/operators/vector"
	"shoal/operators/vector/vectortest"
)

// alike reports whether two results are equal but for rounding and the order of maps' entries.
func alike(t types.Type, a, b types.Value) bool {
	if t.IsFloat() && !a.Null && !b.Null && math.Abs(a.Float-b.Float) <= 1e-6*(1+math.Abs(a.Float)) {
		return true
	}
	key := func(v types.Value) string { return string(t.AppendKey(nil, types.Element(t.AppendElement(nil, v)))) }
	return key(a) == key(b)
}

// whole computes a measure in one accumulator, a row at a time.
func whole(t *testing.T, m Measure, columns []types.Type, rows []row) types.Value {
	scope := spilltest.NewPeer(t, 1<<30).Scope()
	defer scope.Close()
	accumulator := m.Function.NewAccumulator(scope.Account)
	err := accumulator.Grow(1)
	for i := 0; i < len(rows) && err == nil; i++ {
		args := vector.Batch{Len: 1}
		for _, arg := range m.Args {
			args.Columns = append(args.Columns, vector.FromValues(columns[arg], rows[i][arg]))
		}
		err = accumulator.Add([]int32{0}, &args)
	}
	if err != nil {
		t.Fatal(err)
	}
	v, err := accumulator.Result([]int32{0}, new(vector.Buffer))
	if err != nil {
		t.Fatal(err)
	}
	return v.Value(0)
}

func TestAnySplitEqualsTheWhole(t *testing.T) {
	const key, number, text, x, y, id, count, share, capacity = 0, 1, 2, 3, 4, 5, 6, 7, 8
	columns := []types.Type{types.BigInt, types.BigInt, types.Varchar, types.Double, types.Double, types.BigInt, types.BigInt, types.Double, types.BigInt}
	call := func(name string, args ...int) Measure { return measure(t, name, columns, NoFilter, args...) }
	inOrder := func(m Measure) Measure {
		m.Function = m.Function.OrderedBy([]types.Type{types.Varchar, types.BigInt}, []Direction{{Descending: true}, {}})
		m.Args = append(m.Args, text, id)
		return m
	}
	spec := Spec{Keys: columns[:1], Measures: []Measure{
		call("min", text, count), call("max", number, count), call("min_by", text, id), call("max_by", number, id, count),
		call("histogram", text), call("map_agg", id, text), call("checksum", text), call("approx_distinct", text),
		call("bitwise_and_agg", number), call("bitwise_or_agg", number), call("bitwise_xor_agg", number),
		call("variance", x), call("skewness", x), call("kurtosis", x), call("geometric_mean", x), call("corr", x, y), call("regr_intercept", x, y),
		call("approx_set", text), call("make_set_digest", number), call("make_set_digest", id),
		call("approx_percentile", x, share), call("approx_most_frequent", count, text, capacity), call("numeric_histogram", capacity, x),
		inOrder(call("array_agg", number)), inOrder(call("listagg", text)), inOrder(call("multimap_agg", number, id)), inOrder(call("map_agg", number, id)),
	}}
	peer := spilltest.NewPeer(t, 1<<30)
	defer peer.MustHaveSpilled(t)
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 0))
		rows, members := vectortest.Table(r, columns, r.IntN(900), 2+r.IntN(60)), map[types.Value][]row{}
		for i, order := range r.Perm(len(rows)) {
			rows[i][key] = types.IntValue(r.Int64N(int64(1 + seed)))
			rows[i][x], rows[i][y] = types.Value{Null: rows[i][x].Null}, types.FloatValue(r.NormFloat64())
			if !rows[i][x].Null {
				rows[i][x].Float = r.ExpFloat64()
			}
			copy(rows[i][id:], row{types.IntValue(int64(order)), types.IntValue(3), types.FloatValue(0.3), types.IntValue(1000)})
			members[rows[i][key]] = append(members[rows[i][key]], rows[i])
		}
		got, err := runIn(t, peer.RandomScope(r, 1<<17), spec, pipelinetest.Source(vectortest.Batches(r, columns, rows)), seed%3 > 0)
		if err != nil || len(got) != len(members) {
			t.Fatalf("seed %d: got %d groups and %v, want %d", seed, len(got), err, len(members))
		}
		for _, group := range got {
			for i, m := range spec.Measures {
				if result, want := m.Function.Result, whole(t, m, columns, members[group[key]]); !alike(result, group[1+i], want) {
					t.Fatalf("seed %d, %s: got %s, want %s", seed, m.Function.Name, result.Format(group[1+i]), result.Format(want))
				}
			}
		}
	}
}

// inThreeSteps computes a function of a column of numbers, which stands for nil among constant arguments.
func inThreeSteps(t *testing.T, name string, values *vector.Vector, constants ...*vector.Vector) types.Value {
	var (
		columns []types.Type
		args    []int
		batches []*vector.Batch
	)
	constants[slices.Index(constants, nil)] = values
	for i, v := range constants {
		columns, args = append(columns, v.Type), append(args, i)
	}
	for b := range vector.Batches(constants, 0, values.Len) {
		batch := &vector.Batch{Len: b.Len}
		for _, v := range b.Columns {
			batch.Columns = append(batch.Columns, vector.Clone(v, nil))
		}
		batches = append(batches, batch)
	}
	rows, err := run(t, Spec{Measures: []Measure{measure(t, name, columns, NoFilter, args...)}}, pipelinetest.Source(batches), true)
	if err != nil {
		t.Fatal(err)
	}
	return rows[0][0]
}

func TestEstimatesKeepToTheirBounds(t *testing.T) {
	for _, n := range []int{50, 3000, 60_000} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(n), 0))
			floats, skewed, counts := make([]float64, n), make([]int64, n), map[int64]int64{}
			for i := range floats {
				floats[i], skewed[i] = math.Exp(3*r.NormFloat64()), int64(1/r.Float64())
				counts[skewed[i]]++
			}
			values, sorted := vector.Of(types.Double, floats, nil), slices.Sorted(slices.Values(floats))
			integer := func(x int64) *vector.Vector { return vector.Repeat(types.BigInt, types.IntValue(x), n) }

			if got := inThreeSteps(t, "approx_distinct", values, nil).Int.Float64(); math.Abs(got/float64(n)-1) > 3*defaultStandardError {
				t.Errorf("approx_distinct gives %v", got)
			}
			for _, share := range []float64{0, 0.001, 0.5, 0.9, 0.999, 1} {
				got := inThreeSteps(t, "approx_percentile", values, nil, vector.Repeat(types.Double, types.FloatValue(share), n))
				rank, _ := slices.BinarySearch(sorted, got.Float)
				if math.Abs(float64(rank)-share*float64(n)) > 2+float64(n)*0.02*math.Sqrt(share*(1-share)) {
					t.Errorf("percentile %v has rank %d", share, rank)
				}
			}

			digest, stored := new(centroid.Digest), inThreeSteps(t, "qdigest_agg", values, nil).Bytes
			if err := digest.Parse([]byte(stored), types.QDigest(types.Double)); err != nil {
				t.Fatal(err)
			}
			for rank := 0; rank < n; rank += 1 + n/300 {
				share := float64(rank) / float64(n)
				got, _ := slices.BinarySearch(sorted, digest.Step(share))
				if below := digest.ShareBelow(sorted[rank]); math.Abs(float64(got-rank)) > 1+0.01*float64(n) || math.Abs(below-share) > 0.01 {
					t.Errorf("qdigest_agg gives quantile %v the rank %d, and its value the quantile %v", share, got, below)
				}
			}

			const capacity = 20
			frequent := inThreeSteps(t, "approx_most_frequent", vector.Of(types.BigInt, skewed, nil), integer(3), nil, integer(capacity))
			for value, count := range types.Entries(frequent.Bytes) {
				if excess := count.Int() - counts[value.Int()]; excess < 0 || excess > int64(n/capacity) {
					t.Errorf("the count of %d is off by %d", value.Int(), excess)
				}
			}
			if first, _ := types.Cut(frequent.Bytes); first.Int() != 1 {
				t.Errorf("the most frequent is %d", first.Int())
			}

			buckets, weight, difference := 0, 0.0, 0.0
			for mean, count := range types.Entries(inThreeSteps(t, "numeric_histogram", values, integer(8), nil).Bytes) {
				buckets, weight, difference = buckets+1, weight+count.Float(), difference+mean.Float()*count.Float()
			}
			for _, x := range floats {
				difference -= x
			}
			if buckets != 8 || weight != float64(n) || math.Abs(difference) > 1e-3 {
				t.Errorf("%d buckets weigh %v, and their sum is off by %v", buckets, weight, difference)
			}
		})
	}
}
