package rules

import (
	"strings"
	"testing"

	"shoal/planner/plan"
	"shoal/planner/plantest"
)

// largeQueries are shapes that a careless rule would take quadratic or exponential time over.
func largeQueries() map[string]string {
	return map[string]string{
		"union":       "SELECT * FROM (" + plantest.Repeat(1000, "SELECT k, # AS n FROM a", " UNION ALL ") + ") WHERE k > n",
		"in":          "SELECT x FROM a JOIN c ON k = ck WHERE k IN (" + plantest.Repeat(10_000, "#", ", ") + ")",
		"array":       "SELECT i FROM n, UNNEST(ARRAY[" + plantest.Repeat(2000, "nk + #", ", ") + "]) u(i) WHERE ints IN (" + plantest.Repeat(2000, "ARRAY[#]", ", ") + ")",
		"or":          "SELECT x FROM a JOIN c ON k = ck WHERE " + plantest.Repeat(10_000, "(x = # AND cx = #)", " OR "),
		"and":         "SELECT x FROM a JOIN c ON k = ck WHERE " + plantest.Repeat(10_000, "k <> #", " AND "),
		"projections": "SELECT v FROM (" + strings.Repeat("SELECT v + v AS v FROM (", 40) + "SELECT x AS v FROM a" + strings.Repeat(")", 41) + " WHERE v > 0",
		"subqueries":  "SELECT k FROM a WHERE " + plantest.Repeat(40, "x > (SELECT sum(# / bx) FROM b WHERE bk < k)", " AND "),
	}
}

func TestPlansStayProportionate(t *testing.T) {
	catalog := plantest.NewCatalog(t, tables)
	for name, sql := range largeQueries() {
		q := catalog.MustBind(t, sql)
		normal, err := Normalize(q)
		if err != nil {
			t.Fatal(name, err)
		}
		if before, after := len(plan.Format(q.Root)), len(plan.Format(normal.Root)); after > 20*before {
			t.Errorf("%s: the plan grew from %d bytes to %d", name, before, after)
		}
	}
}

func BenchmarkLargeQueries(b *testing.B) {
	catalog := plantest.NewCatalog(b, tables)
	for name, sql := range largeQueries() {
		q := catalog.MustBind(b, sql)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Normalize(q); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
