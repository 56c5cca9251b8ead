package planner_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"shoal/catalog/types"
	"shoal/planner"
	"shoal/planner/plantest"
)

var seeds = flag.Uint64("seeds", 300, "how many random queries to plan")

// The statistics are random, and have nothing to do with the rows, so that every rewrite gets its turn.
func TestNoChoiceChangesTheAnswer(t *testing.T) {
	seen := map[string]int{"Aggregate partial": 0, "output: stay": 0, "makes filter": 0, "right semi": 0, "right anti": 0, "output: shuffle": 0, "output: broadcast": 0}
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
			declarations, tables := g.tables()
			catalog, sql := plantest.NewCatalog(t, declarations), g.statement()
			t.Log(sql)
			plain := mustPlan(t, catalog, sql, planner.Options{Peers: 1})
			want := simulate(plain, tables, 1)

			shuffled := options(3)
			shuffled.BroadcastLimit = 0
			for _, o := range []planner.Options{options(1), options(3), shuffled} {
				p := mustPlan(t, catalog, sql, o)
				shown := text(p)
				if got := simulate(p, tables, o.Peers); !slices.Equal(got, want) {
					t.Fatalf("%s\ngives %q\n%s\ngives %q", shown, got, text(plain), want)
				}
				for feature := range seen {
					if len(want) > 0 && strings.Contains(shown, feature) && (feature != "Aggregate partial" || o.Peers == 1) {
						seen[feature]++
					}
				}
			}
		})
	}
	for feature, times := range seen {
		if times == 0 && flag.Lookup("test.run").Value.String() == "" {
			t.Errorf("no query with rows had %q in its plan", feature)
		}
	}
}

// A generator writes queries in which every relation has the integer columns a, b and c.
type generator struct {
	*rand.Rand
	names []string
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) tables() (declarations string, tables map[string][]map[string]types.Value) {
	tables = map[string][]map[string]types.Value{}
	for _, name := range []string{"r", "s", "t", "u"} {
		var columns []string
		rows := make([]map[string]types.Value, pick(g, 0, 3, 4, 5, 5, 6, 6, 7, 7, 7))
		for i := range rows {
			rows[i] = map[string]types.Value{}
		}
		for _, column := range []string{"a", "b", "c"} {
			columns = append(columns, fmt.Sprintf("%s bigint distinct=%d", column, pick(g, 3, 20, 1000, 100_000)))
			for _, r := range rows {
				if r[column] = types.IntValue(g.Int64N(4)); g.IntN(8) == 0 {
					r[column] = types.Null
				}
			}
		}
		declarations += fmt.Sprintf("%s(%s) rows=%s %s\n", name, strings.Join(columns, ", "), pick(g, "10", "1e3", "1e6", "1e8"), pick(g, "filterer", "filterer", "", "local"))
		g.names, tables[name] = append(g.names, name), rows
	}
	return declarations, tables
}

func (g *generator) statement() string {
	repeated := g.query(1 + g.IntN(2))
	g.names = append(g.names, "w", "w", "w", "(SELECT * FROM w WHERE a = 1)", "(SELECT * FROM w WHERE a = 2)", "(SELECT * FROM w WHERE a > 1)")
	return fmt.Sprintf("WITH w AS (%s) %s", repeated, g.query(1+g.IntN(2)))
}

func (g *generator) relation(depth int) string {
	if depth == 0 || g.IntN(3) == 0 {
		return pick(g, g.names...)
	}
	return "(" + g.query(depth) + ")"
}

func (g *generator) query(depth int) string {
	joins, tables := g.from(depth)
	from := joins + g.where(tables)
	x, y, z := g.column(tables), g.column(tables), g.column(tables)
	measure := func() string {
		z := g.column(tables)
		return pick(g, "count(*)", "count("+z+")", "sum("+z+")", "max("+z+")", "sum(coalesce("+z+", 1))",
			fmt.Sprintf("sum(CASE WHEN %s THEN %s END)", g.test(tables), z))
	}
	switch g.IntN(13) {
	case 0, 1, 2:
		return fmt.Sprintf("SELECT %s AS a, %s AS b, %s AS c %s GROUP BY 1, 2", x, y, measure(), from)
	case 3:
		return fmt.Sprintf("SELECT %s AS a, %s AS b, %s AS c %s GROUP BY ROLLUP (%[1]s, %[2]s)", x, y, measure(), from)
	case 4:
		return fmt.Sprintf("SELECT %s AS a, %s AS b, %s AS c %s", measure(), measure(), measure(), from)
	case 5:
		return fmt.Sprintf("SELECT %s AS a, %s AS b, sum(%s) OVER (PARTITION BY %[1]s) AS c %[4]s", x, y, z, from)
	case 6:
		return fmt.Sprintf("SELECT %s AS a, %s AS b, %s AS c %s UNION ALL SELECT * FROM %s", x, y, z, from, g.relation(depth-1))
	case 7, 8:
		return fmt.Sprintf("SELECT t0.a, %s AS b, %s AS c %s GROUP BY 1", measure(), measure(), from)
	case 9, 10:
		twin := func() string {
			return fmt.Sprintf("SELECT %s AS a, %s AS b, %s AS c %s WHERE %s GROUP BY 1, 2", x, y, measure(), joins, g.test(tables))
		}
		return twin() + " UNION ALL " + twin()
	}
	return fmt.Sprintf("SELECT %s AS a, %s AS b, %s AS c %s ORDER BY 1, 2, 3 LIMIT 12", x, y, z, from)
}

func (g *generator) from(depth int) (clause string, tables int) {
	clause, tables = "FROM "+g.relation(depth-1)+" t0", 1
	for range g.IntN(4) {
		own := func() string { return fmt.Sprintf("t%d.%s", tables, pick(g, "a", "a", "b")) }
		on := fmt.Sprintf("%s %s %s", g.column(tables), pick(g, "=", "=", "=", "=", "=", "=", "<", "= 1 +", "IS NOT DISTINCT FROM"), own())
		on += pick(g, "", "", "", "", " AND "+g.test(tables+1), fmt.Sprintf(" AND %s = %s", g.column(tables), own()))
		clause += fmt.Sprintf(" %s JOIN %s t%d ON %s", pick(g, "", "", "", "", "LEFT", "LEFT", "RIGHT", "FULL"), g.relation(depth-1), tables, on)
		tables++
	}
	return clause, tables
}

func (g *generator) where(tables int) string {
	x, other := g.column(tables), g.relation(0)
	return pick(g, "", "", "", " WHERE "+g.test(tables),
		fmt.Sprintf(" WHERE %s %s IN (SELECT a FROM %s)", x, pick(g, "", "NOT"), other),
		fmt.Sprintf(" WHERE %s EXISTS (SELECT 1 FROM %s o WHERE o.a = %s) %s", pick(g, "", "NOT"), other, x, pick(g, "", "", "OR "+g.test(tables))),
		fmt.Sprintf(" WHERE %s <= (SELECT max(b) FROM %s o WHERE o.a = %s)", x, other, g.column(tables)),
	)
}

func (g *generator) column(tables int) string {
	return fmt.Sprintf("t%d.%s", g.IntN(tables), pick(g, "a", "a", "b", "c"))
}

func (g *generator) test(tables int) string {
	return g.column(tables) + pick(g, " = 1", " > 0", " < 3", " IN (0, 2)", " IS NULL", " <> "+g.column(tables))
}
