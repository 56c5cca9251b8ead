package plantest

import (
	"reflect"
	"testing"

	"shoal/catalog/types"
	"shoal/connectors/connector"
)

func TestDeclarations(t *testing.T) {
	c := NewCatalog(t, Shop+"t(a DECIMAL(7, 2) min=1.5 max=2 nulls=0.5,\n\tb varchar distinct=3) rows=10 filterer")
	declared := c.relations["t"].Table
	if want := (types.Schema{{Name: "a", Type: types.Decimal(7, 2)}, {Name: "b", Type: types.Varchar}}); !reflect.DeepEqual(declared.Schema(), want) {
		t.Errorf("got schema %v, want %v", declared.Schema(), want)
	}
	got, err := declared.Statistics(t.Context(), []string{"a"})
	want := connector.Statistics{Rows: 10, Columns: map[string]connector.ColumnStatistics{
		"a": {NullFraction: 0.5, HasBounds: true, Min: types.IntValue(150), Max: types.IntValue(200)},
	}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	if _, ok := declared.(connector.Filterer); !ok {
		t.Error("the table is not a filterer")
	}

	for _, text := range []string{"t", "t(a bigitn)", "t(a bigint most=1)", "t(a bigint) rows=many"} {
		if _, err := declare(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
