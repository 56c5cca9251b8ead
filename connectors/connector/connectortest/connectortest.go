// Package connectortest checks that a connector keeps the contract of package connector.
//
// Each connector calls [Run] from a test. Capabilities are detected, and
// tested if they are there.
package connectortest

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/connectors/connector"
)

// A Fixture is a catalog to test.
type Fixture struct {
	Open       connector.Factory
	Properties map[string]string
	// Table is there already. It should have several splits, some NULLs, and no
	// two rows alike. A [connector.Definer] may leave it out: its tables are made here.
	Table connector.Name
	// Rows are those of Table. If they are not known, Count says how many there are.
	Rows  [][]types.Value
	Count int
}

// Run tests the fixture's connector.
func Run(t *testing.T, f Fixture) {
	c := must(f.Open(f.Properties))(t)
	t.Run("unknown property", func(t *testing.T) {
		properties := map[string]string{"no_such_property": "1"}
		maps.Copy(properties, f.Properties)
		_, err := f.Open(properties)
		if wantCode(t, err, sqlerr.InvalidDefinition); err != nil && !strings.Contains(err.Error(), "no_such_property") {
			t.Errorf("%q does not name the property", err)
		}
	})
	if checker, ok := c.(connector.Checker); ok {
		check(t, checker.Check(t.Context()))
	}
	definer, defines := c.(connector.Definer)
	if defines {
		t.Run("write", func(t *testing.T) { testWrites(t, f, c, definer) })
	}
	if !defines || f.Table != (connector.Name{}) {
		t.Run("read", func(t *testing.T) { testTable(t, f, c) })
	}
}

// testTable runs every test that only reads.
func testTable(t *testing.T, f Fixture, c connector.Connector) {
	s := look(t, c, f.Table)
	if _, local := s.table.(connector.Local); !local {
		s.peer = must(f.Open(f.Properties))(t)
	}
	if s.rows = f.Rows; f.Rows == nil {
		s.rows = s.read(t, connector.Scan{Request: s.request(s.columns)})
		if len(s.rows) != f.Count || len(distinct(s.rows)) != f.Count {
			t.Fatalf("got %d rows, %d of them distinct, want %d", len(s.rows), len(distinct(s.rows)), f.Count)
		}
	}
	t.Run("names", func(t *testing.T) { testNames(t, c, f.Table) })
	t.Run("columns", s.testColumns)
	t.Run("splits", s.testSplits)
	t.Run("statistics", s.testStatistics)
	t.Run("filters", s.testFilters)
	t.Run("runtime filters", s.testRuntimeFilters)
	t.Run("stopping", s.testStopping)
}

func testNames(t *testing.T, c connector.Connector, name connector.Name) {
	ctx, shouted := t.Context(), connector.Name{Schema: strings.ToUpper(name.Schema), Table: strings.ToUpper(name.Table)}
	for wanted, names := range map[string][]string{name.Schema: must(c.Schemas(ctx))(t), name.Table: must(c.Tables(ctx, shouted.Schema))(t)} {
		if !slices.IsSorted(names) || !slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, wanted) }) {
			t.Errorf("got the list %q, want it sorted and with %q", names, wanted)
		}
	}
	s := look(t, c, shouted)
	if !slices.Equal(s.table.Schema(), look(t, c, name).table.Schema()) || len(s.read(t, connector.Scan{Request: s.request(nil)})) == 0 {
		t.Errorf("%v is not %v", shouted, name)
	}
	_, err := c.Tables(ctx, "no_such_schema")
	wantCode(t, err, sqlerr.UndefinedSchema)
	_, err = c.Table(ctx, connector.Name{Schema: "no_such_schema", Table: name.Table})
	wantCode(t, err, sqlerr.UndefinedSchema)
	_, err = c.Table(ctx, connector.Name{Schema: name.Schema, Table: "no_such_table"})
	wantCode(t, err, sqlerr.UndefinedTable)
}

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must unwraps a result, as in must(f())(t).
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func wantCode(t *testing.T, err error, code sqlerr.Code) {
	t.Helper()
	if !sqlerr.Is(err, code) {
		t.Errorf("got the error %v, want one with code %s", err, code)
	}
}
