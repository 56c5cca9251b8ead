package tpcds

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/connectors/connector"
	"shoal/connectors/connector/connectortest"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

func find(t testing.TB, s scale, name string) *table {
	found, err := lookUp(connector.Name{Schema: s.String(), Table: name})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// scan pushes all of a table's rows, in order, to out.
func scan(t testing.TB, from *table, out pipeline.SinkFunc) {
	r := newReader(from, from.columns)
	splits, _ := from.Splits(t.Context(), nil)
	for _, split := range splits {
		if err := r.Read(t.Context(), split, out); err != nil {
			t.Fatal(err)
		}
	}
}

// dump writes a table as lines of values separated by bars, with nothing for a NULL.
func dump(t testing.TB, from *table, to io.Writer) {
	fields := make([]string, len(from.columns))
	scan(t, from, func(b *vector.Batch) (err error) {
		for row := 0; row < b.Len && err == nil; row++ {
			for i, v := range b.Columns {
				value := v.Value(row)
				if fields[i] = value.Bytes; !value.Null && !v.Type.IsText() {
					fields[i] = v.Type.Format(value)
				}
			}
			_, err = io.WriteString(to, strings.Join(fields, "|")+"\n")
		}
		return err
	})
}

func TestConformance(t *testing.T) {
	connectortest.Run(t, connectortest.Fixture{Open: Open, Table: connector.Name{Schema: "tiny", Table: "item"}, Count: 2000})
	connectortest.Run(t, connectortest.Fixture{Open: Open, Table: connector.Name{Schema: "sf1", Table: "web_returns"}, Count: 71763})
}

// The digests are those of the official generator's tables, written as dump does.
func TestFixedTablesEqualTheOfficialOnes(t *testing.T) {
	for name, want := range map[string]string{
		"date_dim":               "3daa146ffbb2dadc8477bdf2",
		"time_dim":               "800bc4ae5531e5f3ef71e8d5",
		"customer_demographics":  "55c63a5e5a1fd0a319da1d5b",
		"household_demographics": "b7f57bb122fd8710287ada44",
		"income_band":            "6e188887e61a74e09f5a3fd9",
	} {
		digest := sha256.New()
		dump(t, find(t, 1, name), digest)
		if got := fmt.Sprintf("%.12x", digest.Sum(nil)); got != want {
			t.Errorf("%s has the digest %s, want %s", name, got, want)
		}
	}
}

func TestEditionChangesWithTheValues(t *testing.T) {
	digest := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(growing)) {
		from := find(t, 1, name)
		from.rows = min(from.rows, 1000)
		dump(t, from, digest)
	}
	if got := fmt.Sprintf("%d %.12x", edition, digest.Sum(nil)); got != "2 8124bdbbd95573a9f36305f2" {
		t.Errorf("got %q: if values were meant to change, raise the edition and record it here", got)
	}
}

func TestRowCounts(t *testing.T) {
	for _, c := range []struct {
		scale scale
		table string
		want  int64
	}{
		{1, "inventory", 11_745_000}, {1000, "inventory", 783_000_000}, {largest, "inventory", 1_965_337_830},
		{largest, "store_sales", 287_997_818_084}, {55, "customer", 1_250_000}, {7, "time_dim", 86_400},
	} {
		splits, _ := find(t, c.scale, c.table).Splits(t.Context(), nil)
		next := int64(0)
		for _, split := range splits {
			from, to, err := span(split)
			if err != nil || from != next {
				t.Fatalf("%v: a split starts at %d, want %d: %v", c, from, next, err)
			}
			next = to
		}
		if next != c.want || len(splits) > maxSplits {
			t.Errorf("%v: got %d rows in %d splits", c, next, len(splits))
		}
	}
}

func TestUnknownScalesAndEditions(t *testing.T) {
	for _, name := range []string{"", "sf", "sf0", "sf01", "sf-1", "sf+1", "sf1.5", "1", "sf100001", "sf99999999999999999999"} {
		if _, err := parseScale(name); !sqlerr.Is(err, sqlerr.UndefinedSchema) {
			t.Errorf("%q: got %v", name, err)
		}
	}
	splits, _ := find(t, tiny, "item").Splits(t.Context(), nil)
	splits[0].Data[0]++
	if _, _, err := span(splits[0]); !sqlerr.Is(err, sqlerr.SourceChanged) {
		t.Errorf("a split of another edition: got %v", err)
	}
}

// Vectors are as narrow as bounds allow, so a wrong bound would cut values.
func TestEveryFormulaKeepsItsBounds(t *testing.T) {
	for _, s := range []scale{tiny, 1, 7, 1000, largest} {
		for name := range declarations {
			from := find(t, s, name)
			r := newReader(from, from.columns)
			for i := range r.rows {
				r.rows[i] = int64(mix(uint64(i)) % uint64(from.rows)) // mix(0) is 0
			}
			r.rows[1] = from.rows - 1
			r.generate(len(r.rows))
			for x, values := range r.values {
				if x != nil && (slices.Min(values) < x.least || slices.Max(values) > x.most) {
					t.Errorf("%v.%s: %d to %d is not within %d to %d", s, name, slices.Min(values), slices.Max(values), x.least, x.most)
				}
			}
			for _, c := range from.columns {
				digits := map[types.Kind]int{types.KindInteger: 9, types.KindDecimal: int(c.Type.Precision)}[c.Type.Kind]
				if digits > 0 && !types.Int128Of(max(c.index.most, -c.index.least)).Fits(digits) {
					t.Errorf("%v.%s may not fit its type", s, c.Name)
				}
			}
		}
	}
}

func TestStatisticsAreNearTheTruth(t *testing.T) {
	for _, name := range []string{"item", "customer_address", "web_returns", "date_dim"} {
		from := find(t, 1, name)
		rows := connectortest.ReadAll(t, catalog{}, connector.Name{Schema: "sf1", Table: name})
		for i, c := range from.columns {
			counts := map[types.Value]float64{}
			for _, row := range rows {
				counts[row[i]]++
			}
			nulls := counts[types.Null] / float64(len(rows))
			delete(counts, types.Null)
			stats, _ := from.Statistics(t.Context(), []string{c.Name})
			got := stats.Columns[c.Name]
			if ratio := got.Distinct / float64(len(counts)); ratio < 0.5 || ratio > 4 || math.Abs(got.NullFraction-nulls) > 0.05 {
				t.Errorf("%s has %d values and %.2f NULLs, but is given %+v", c.Name, len(counts), nulls, got)
			}
		}
	}
}

func BenchmarkGenerate(b *testing.B) {
	for _, name := range []string{"store_sales", "web_returns", "customer", "item"} {
		b.Run(name, func(b *testing.B) {
			from := find(b, 1, name)
			for b.Loop() {
				scan(b, from, func(*vector.Batch) error { return nil })
			}
			b.ReportMetric(float64(b.N*len(from.columns))*float64(from.rows)/b.Elapsed().Seconds()/1e6, "Mvalues/s")
		})
	}
}
