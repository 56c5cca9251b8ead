package aggregate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/lexicon"
	"shoal/operators/pipeline"
	"shoal/operators/pipeline/pipelinetest"
	"shoal/operators/spill"
	"shoal/operators/spill/spilltest"
	"shoal/operators/vector"
	"shoal/operators/vector/vectortest"
)

type row = []types.Value

func measure(t *testing.T, name string, columns []types.Type, filter int, args ...int) Measure {
	var argTypes []types.Type
	for _, arg := range args {
		argTypes = append(argTypes, columns[arg])
	}
	f, err := Resolve(name, argTypes)
	if err != nil {
		t.Fatal(err)
	}
	return Measure{Function: f, Args: args, Filter: filter}
}

// run aggregates in one step, or in all three.
func run(t *testing.T, spec Spec, source pipeline.Source, inSteps bool) ([]row, error) {
	return runIn(t, spilltest.NewPeer(t, 1<<30).Scope(), spec, source, inSteps)
}

func runIn(t *testing.T, scope spill.Scope, spec Spec, source pipeline.Source, inSteps bool) ([]row, error) {
	defer scope.Close()
	specs := []Spec{spec}
	if inSteps {
		intermediate, _ := spec.merging()
		final := intermediate
		spec.Step, final.Step = Partial, Final
		specs = []Spec{spec, intermediate, final}
	}
	for _, spec := range specs {
		a := New(spec, scope)
		if err := pipelinetest.Run(t, source, a); err != nil {
			return nil, err
		}
		source = a
	}
	var result pipelinetest.Result
	err := pipelinetest.Run(t, source, &result)
	return result.Rows, err
}

// naive computes a measure over a group's rows.
func naive(m Measure, rows []row) types.Value {
	var values []types.Value
	for _, row := range rows {
		value := types.IntValue(1)
		if len(m.Args) > 0 {
			value = row[m.Args[0]]
		}
		if !value.Null && (m.Filter == NoFilter || row[m.Filter] == types.BoolValue(true)) {
			values = append(values, value)
		}
	}
	var sum types.Value
	for _, v := range values {
		sum.Int, sum.Float = sum.Int.Add(v.Int), sum.Float+v.Float
	}
	switch name := m.Function.Name; {
	case name == "count":
		return types.IntValue(int64(len(values)))
	case name == "count_if":
		return sum
	case len(values) == 0:
		return types.Null
	case name == "min" || name == "bool_and":
		return slices.MinFunc(values, types.Compare)
	case name == "max":
		return slices.MaxFunc(values, types.Compare)
	case name == "avg":
		return types.FloatValue((sum.Int.Float64() + sum.Float) / float64(len(values)))
	}
	return sum
}

func TestAgreesWithANaiveAggregation(t *testing.T) {
	keyChoices := [][]types.Type{{}, {types.BigInt}, {types.Varchar}, {types.Boolean, types.Integer, types.Varchar}, {types.Double, types.Decimal(30, 0)}}
	peer := spilltest.NewPeer(t, 1<<30)
	defer peer.MustHaveSpilled(t)
	for seed := range uint64(80) {
		r := rand.New(rand.NewPCG(seed, 0))
		keys := keyChoices[seed%5]
		k, columns := len(keys), slices.Concat(keys, []types.Type{types.BigInt, types.Decimal(30, 2), types.Double, types.Varchar, types.Boolean})
		spec := Spec{Keys: keys, Measures: []Measure{
			measure(t, "count", columns, NoFilter), measure(t, "count", columns, k+4, k+3), measure(t, "count_if", columns, NoFilter, k+4),
			measure(t, "sum", columns, NoFilter, k), measure(t, "sum", columns, k+4, k+1), measure(t, "sum", columns, NoFilter, k+2),
			measure(t, "avg", columns, k+4, k), measure(t, "avg", columns, NoFilter, k+2), measure(t, "bool_and", columns, NoFilter, k+4),
			measure(t, "min", columns, NoFilter, k), measure(t, "max", columns, NoFilter, k+1), measure(t, "max", columns, NoFilter, k+2),
			measure(t, "min", columns, k+4, k+3),
		}}
		rows := vectortest.Table(r, columns, r.IntN(1<<r.IntN(13)), 2+r.IntN(1<<r.IntN(10)))
		members := map[string][]row{}
		if k == 0 {
			members["[]"] = nil
		}
		for _, row := range rows {
			members[fmt.Sprint(row[:k])] = append(members[fmt.Sprint(row[:k])], row)
		}
		var want []row
		for _, group := range members {
			var result row
			if k > 0 {
				result = slices.Clone(group[0][:k])
			}
			for _, m := range spec.Measures {
				result = append(result, naive(m, group))
			}
			want = append(want, result)
		}
		got, err := runIn(t, peer.RandomScope(r, 1<<19), spec, pipelinetest.Source(vectortest.Batches(r, columns, rows)), seed%2 == 0)
		if err != nil || !vectortest.SameRows(got, want) {
			t.Errorf("seed %d: got %d groups and %v, want %d", seed, len(got), err, len(want))
		}
	}
}

// Keys that share their codes, as a join's do, meet changing dictionaries and a growing range.
func TestKeysThatShareCodes(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	keys := []types.Type{types.Varchar, types.BigInt, types.Integer}
	var batches []*vector.Batch
	counts, groups := map[string]int64{}, map[string]row{}
	for i := range 12 {
		entries := vectortest.Table(r, keys[:2], 200, 4+i)
		dicts := vector.FromRows(types.Schema{{Type: keys[0]}, {Type: keys[1]}}, entries)
		for range 3 {
			codes := make([]int32, 1500)
			for j := range codes {
				codes[j] = r.Int32N(200)
			}
			first, second := vector.Encoded(dicts[0], codes), vector.Encoded(dicts[1], codes)
			third := vectortest.Disguise(r, keys[2], vectortest.Values(r, keys[2], len(codes), 2+i))
			batches = append(batches, &vector.Batch{Columns: []*vector.Vector{&first, &second, third}, Len: len(codes)})
			for _, row := range vectortest.Rows(batches[len(batches)-1]) {
				counts[fmt.Sprint(row)]++
				groups[fmt.Sprint(row)] = row
			}
		}
	}
	var want []row
	for key, group := range groups {
		want = append(want, append(group, types.IntValue(counts[key])))
	}
	got, err := run(t, Spec{Keys: keys, Measures: []Measure{measure(t, "count", nil, NoFilter)}}, pipelinetest.Source(batches), false)
	if err != nil || !vectortest.SameRows(got, want) {
		t.Errorf("got %d groups and %v, want %d", len(got), err, len(want))
	}
}

func TestManyGroupsGoThroughPartitions(t *testing.T) {
	const groups, rounds = 4 * cachedGroups, 2
	for limit, stride := range map[int64]int64{1 << 30: 1, 1 << 29: 1 << 30, 40 << 20: 1, 4 << 20: 1 << 30} {
		values := make([]int64, groups*rounds)
		for i := range values {
			values[i] = int64(i%groups) * stride
		}
		source, columns := new(pipeline.Morsels), []*vector.Vector{vector.Of(types.BigInt, values, nil)}
		source.AddRanges(len(values), func(from, to int, out pipeline.Sink) error { return pipeline.PushRows(columns, from, to, out) })
		keys := []types.Type{types.BigInt}
		scope := spilltest.NewPeer(t, limit).Scope()
		got, err := runIn(t, scope, Spec{Keys: keys, Measures: []Measure{measure(t, "sum", keys, NoFilter, 0)}}, source, false)
		wrong := func(r row) bool { return r[1].Int.Int64() != rounds*r[0].Int.Int64() }
		if err != nil || len(got) != groups || slices.ContainsFunc(got, wrong) {
			t.Errorf("stride %d, limit %d: got %d groups and %v", stride, limit, len(got), err)
		}
		if spilled := scope.Space.Written(); spilled > 0 != (limit < 1<<29) {
			t.Errorf("limit %d: %d bytes spilled", limit, spilled)
		}
	}
}

// Codes stand for strings in groups, in piles of states and of input, and on disk, and give way to strings at any of them.
func TestManyGroupsWithCodedStrings(t *testing.T) {
	const groups, rounds = 2*cachedGroups + 5000, 2
	keys := []types.Type{types.Varchar, types.BigInt}
	spec := Spec{Keys: keys, Measures: []Measure{measure(t, "count", nil, NoFilter), measure(t, "sum", keys, NoFilter, 1)}}
	for _, c := range []struct {
		name  string
		limit int64
		words int
		width func(word int) int
	}{
		{"few words", 1 << 30, 1000, func(int) int { return 1 }},
		{"few words, spilled", 24 << 20, 1000, func(int) int { return 1 }},
		{"too many words", 1 << 30, groups, func(int) int { return 1 }},
		{"a long word", 1 << 30, 90_000, func(word int) int { return 1 + word/89_999*lexicon.LongestWord }},
	} {
		words := make([]types.Value, c.words)
		for i := range words {
			words[i] = types.StringValue(fmt.Sprintf("%0*d", c.width(i), i))
		}
		words[3] = types.Null
		ids, codes := make([]int64, groups*rounds), make([]int32, groups*rounds)
		for i := range ids {
			ids[i], codes[i] = int64(i%groups), int32(i%groups%c.words)
		}
		source := new(pipeline.Morsels)
		columns := []*vector.Vector{new(vector.Encoded(vector.FromValues(types.Varchar, words...), codes)), vector.Of(types.BigInt, ids, nil)}
		source.AddRanges(len(ids), func(from, to int, out pipeline.Sink) error { return pipeline.PushRows(columns, from, to, out) })
		scope := spilltest.NewPeer(t, c.limit).Scope()
		got, err := runIn(t, scope, spec, source, false)
		wrong := func(r row) bool {
			id := r[1].Int.Int64()
			return r[0] != words[int(id)%c.words] || r[2] != types.IntValue(rounds) || r[3] != types.IntValue(rounds*id)
		}
		if err != nil || len(got) != groups || slices.ContainsFunc(got, wrong) {
			t.Errorf("%s: got %d groups and %v", c.name, len(got), err)
		}
		if spilled := scope.Space.Written(); spilled > 0 != (c.limit < 1<<30) {
			t.Errorf("%s: %d bytes spilled", c.name, spilled)
		}
	}
}

func TestSealedGroupsGiveWayToAnotherQuery(t *testing.T) {
	const limit = 16 << 20
	r, peer, keys := rand.New(rand.NewPCG(3, 3)), spilltest.NewPeer(t, limit), []types.Type{types.Varchar}
	scope, other, rows := peer.Scope(), peer.Pool.Open(0), vectortest.Table(r, keys, 3000, 1000)
	defer scope.Close()
	a := New(Spec{Keys: keys}, scope)
	if err := pipelinetest.Run(t, pipelinetest.Source(vectortest.Batches(r, keys, rows)), a); err != nil || peer.Store.Used() > 0 {
		t.Fatalf("got %v with %d bytes spilled", err, peer.Store.Used())
	}
	if err := other.Reserve(limit); err != nil {
		t.Error(err)
	}
	other.Close()
	slices.SortFunc(rows, vectortest.CompareRows)
	if got := pipelinetest.Rows(t, a); !vectortest.SameRows(got, slices.CompactFunc(rows, slices.Equal)) {
		t.Errorf("got %d wrong groups", len(got))
	}
}

func TestKnownResults(t *testing.T) {
	integers := func(xs ...int64) (values row) {
		for _, x := range xs {
			values = append(values, types.IntValue(x))
		}
		return values
	}
	big, floats := types.Value{Int: types.Pow10(38).Sub(types.Int128Of(1))}, row{{Float: 1e9 + 1}, {Float: 1e9 + 3}, {Float: 1e9 + 5}}
	for _, c := range []struct {
		name   string
		t      types.Type
		values row
		want   string
	}{
		{"sum", types.BigInt, integers(math.MaxInt64, 1, -2), "9223372036854775806"},
		{"sum", types.BigInt, integers(math.MaxInt64, 1), string(sqlerr.OutOfRange)},
		{"sum", types.Decimal(38, 0), row{big, types.IntValue(1)}, string(sqlerr.OutOfRange)},
		{"sum", types.Decimal(38, 0), row{big, big, big, big}, string(sqlerr.OutOfRange)},
		{"avg", types.Decimal(5, 2), integers(-100, -100, 0), "-0.666667"},
		{"avg", types.Decimal(38, 0), row{big}, string(sqlerr.OutOfRange)},
		{"var_samp", types.Double, floats, "4.0"},
		{"stddev", types.Double, floats, "2.0"},
		{"var_pop", types.Double, floats[:1], "0.0"},
		{"var_samp", types.Double, floats[:1], "NULL"},
	} {
		for _, inSteps := range []bool{false, true} {
			m := measure(t, c.name, []types.Type{c.t}, NoFilter, 0)
			batch := &vector.Batch{Columns: []*vector.Vector{vector.FromValues(c.t, c.values...)}, Len: len(c.values)}
			rows, err := run(t, Spec{Measures: []Measure{m}}, pipelinetest.Source([]*vector.Batch{batch}), inSteps)
			var got string
			if err != nil {
				got = string(sqlerr.From(err).Code)
			} else {
				got = m.Function.Result.Format(rows[0][0])
			}
			if got != c.want {
				t.Errorf("%s of %v: got %s, want %s", c.name, c.t, got, c.want)
			}
		}
	}
}
