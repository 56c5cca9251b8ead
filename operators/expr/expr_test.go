package expr

import (
	"slices"
	"testing"

	"shoal/catalog/types"
)

var a, b = Column{ID: 1, Name: "a", Type: types.BigInt}, Column{ID: 70, Name: "b", Type: types.BigInt}

func TestSubstituteLeavesItsInputAlone(t *testing.T) {
	sum := Call(Add, types.BigInt, b.Ref(), Literal(types.BigInt, types.IntValue(1)))
	original := And(Bool(true), Or(Test(IsNull, a.Ref()), Test(Less, Call(Multiply, types.BigInt, a.Ref(), b.Ref()), b.Ref())), Test(Not, Test(IsNull, b.Ref())))
	changed := original.Substitute(map[ColumnID]*Expr{a.ID: sum})
	for got, want := range map[string]string{
		original.String(): "(a IS NULL OR a * b < b) AND NOT (b IS NULL)",
		changed.String():  "(b + 1 IS NULL OR (b + 1) * b < b) AND NOT (b IS NULL)",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if Same(original, changed) || original.Args[1] != changed.Args[1] {
		t.Error("the wrong parts are shared")
	}
}

func TestColumnSets(t *testing.T) {
	both, onlyB := Reads(a.Ref(), nil, b.Ref()), SetOf(b)
	if got := slices.Collect(both.Minus(onlyB).Union(onlyB).All()); !slices.Equal(got, []ColumnID{1, 70}) {
		t.Errorf("got %v", got)
	}
	if both.Within(onlyB) || !onlyB.Within(both) || !SetOf(a).Intersect(onlyB).Empty() {
		t.Error("wrong containment")
	}
}
