package aggregate

import (
	"slices"
	"strings"
	"testing"

	"shoal/catalog/types"
	"shoal/operators/pipeline"
	"shoal/operators/pipeline/pipelinetest"
	"shoal/operators/spill/spilltest"
	"shoal/operators/vector"
)

// inTurn returns a source of one morsel, so that one worker has all rows, in order.
func inTurn(push func(out pipeline.Sink) error) pipeline.Source {
	source := new(pipeline.Morsels)
	source.Add(func(_ int, out pipeline.Sink) error { return push(out) })
	return source
}

func TestPilesFollowTheNumberOfGroups(t *testing.T) {
	const groups = cachedGroups + 9000
	const rounds = compactRows/groups + 3
	words := []types.Value{types.StringValue("a"), types.Null, types.StringValue("")}
	ids, codes := make([]int64, groups), make([]int32, groups)
	for i := range ids {
		ids[i], codes[i] = int64(i)<<30, int32(i%len(words))
	}
	columns := []types.Type{types.Varchar, types.BigInt, types.BigInt}
	keys := []*vector.Vector{new(vector.Encoded(vector.FromValues(types.Varchar, words...), codes)), vector.Of(types.BigInt, ids, nil)}
	scope := spilltest.NewPeer(t, 1<<30).Scope()
	defer scope.Close()
	measures := []Measure{measure(t, "sum", columns, NoFilter, 2), measure(t, "arbitrary", columns, NoFilter, 2), measure(t, "min", columns, NoFilter, 0)}
	a := New(Spec{Keys: columns[:2], Measures: measures}, scope)
	err := pipelinetest.Run(t, inTurn(func(out pipeline.Sink) (err error) {
		for round := int64(1); round <= rounds && err == nil; round++ {
			err = pipeline.PushRows(append(keys, vector.Repeat(types.BigInt, types.IntValue(round), groups)), 0, groups, out)
		}
		return err
	}), a)
	if err != nil {
		t.Fatal(err)
	}
	var piled int
	for _, w := range a.workers.All {
		rows, _ := w.piles.size(parts{0, allParts})
		piled += rows
	}
	if piled < groups || piled > 5*groups {
		t.Errorf("%d rows are piled up for %d groups", piled, groups)
	}
	got := pipelinetest.Rows(t, a)
	wrong := func(r row) bool {
		word := words[int(r[1].Int.Int64()>>30)%len(words)]
		return !slices.Equal(r, row{word, r[1], types.IntValue(rounds * (rounds + 1) / 2), types.IntValue(1), word})
	}
	if len(got) != groups || slices.ContainsFunc(got, wrong) {
		t.Errorf("got %d groups, some of them wrong: %v", len(got), slices.ContainsFunc(got, wrong))
	}
}

// Room is made for all the rows of a pile or a table by the size of its first, which may be far from typical.
func TestPileThatBeginsWithLongStrings(t *testing.T) {
	const groups = 2 * cachedGroups
	words := []types.Value{types.StringValue(""), types.StringValue(strings.Repeat("x", 4000))}
	ids, codes := make([]int64, groups), make([]int32, groups)
	for i := range ids {
		ids[i] = int64(i) << 30
	}
	vector.Fill(codes[cachedGroups:][:vector.BatchRows], 1)
	columns := []types.Type{types.BigInt, types.Varchar}
	values := []*vector.Vector{vector.Of(types.BigInt, ids, nil), new(vector.Encoded(vector.FromValues(types.Varchar, words...), codes))}
	source := inTurn(func(out pipeline.Sink) error { return pipeline.PushRows(values, 0, groups, out) })
	spec := Spec{Keys: columns[:1], Measures: []Measure{measure(t, "max", columns, NoFilter, 1)}}
	got, err := runIn(t, spilltest.NewPeer(t, 256<<20).Scope(), spec, source, false)
	wrong := func(r row) bool { return r[1] != words[codes[r[0].Int.Int64()>>30]] }
	if err != nil || len(got) != groups || slices.ContainsFunc(got, wrong) {
		t.Errorf("got %d groups and %v", len(got), err)
	}
}
