package rules

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/planner/plan"
	"shoal/planner/plantest"
)

var queries = flag.Uint64("queries", 1500, "how many random queries to check")

// TestRandomQueries checks that a normalized plan has the rows of the bound one, and fails only if that does.
func TestRandomQueries(t *testing.T) {
	catalog := plantest.NewCatalog(t, "p(x integer, y integer)\nq(x integer, y bigint) filterer\nr(x bigint, y integer)")
	var compared uint64
	for seed := range *queries {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		sql, tables := g.query(nil, 3), g.tables()
		q := catalog.MustBind(t, sql)
		bound := reference{tables: tables}
		want := bound.result(q.Root)
		normal, err := Normalize(q)
		if err != nil {
			t.Fatalf("seed %d: %s\n%v", seed, sql, err)
		}
		checkNormal(t, normal.Root)
		if bound.err != nil {
			continue
		}
		rewritten := reference{tables: tables, shared: map[int][]row{}}
		if got := rewritten.result(normal.Root); rewritten.err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d: %s\ngot %v, %v\nwant %v\n%s", seed, sql, got, rewritten.err, want, plan.Format(normal.Root))
		}
		if len(want) > 0 {
			compared++
		}
	}
	if compared < *queries/3 {
		t.Errorf("only %d queries had rows to compare", compared)
	}
}

func checkNormal(t *testing.T, root *plan.Node) {
	t.Helper()
	if err := plan.Validate(root); err != nil {
		t.Fatalf("%v\n%s", err, plan.Format(root))
	}
	for n := range root.All() {
		j, isJoin := n.Op.(*plan.Join)
		a, isAggregate := n.Op.(*plan.Aggregate)
		if isJoin && j.Lateral || isAggregate && slices.ContainsFunc(a.Measures, isDistinctMeasure) {
			t.Fatalf("not in normal form:\n%s", plan.Format(root))
		}
	}
}

// A generator writes queries whose columns are x and y. A scope lists the columns that may be named.
type generator struct {
	*rand.Rand
	aliases int
}

func (g *generator) tables() map[string][][]types.Value {
	value := func() types.Value {
		if g.IntN(6) == 0 {
			return types.Null
		}
		return types.IntValue(g.Int64N(3))
	}
	tables := map[string][][]types.Value{}
	for _, name := range []string{"p", "q", "r"} {
		for range 2 + g.IntN(3) {
			tables[name] = append(tables[name], []types.Value{value(), value()})
		}
	}
	return tables
}

func (g *generator) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

// fill replaces each letter after a $ in one of the templates: by a column, number, value,
// comparison operator, boolean, query or measure.
func (g *generator) fill(scope []string, depth int, templates ...string) string {
	parts := strings.Split(g.oneOf(templates...), "$")
	for i, part := range parts[1:] {
		var text string
		switch part[0] {
		case 'c':
			text = g.oneOf(scope...)
		case 'n':
			text = g.oneOf("0", "1", "2")
		case 'v':
			text = g.value(scope, depth)
		case 'o':
			text = g.oneOf(expr.Equal, expr.Equal, expr.Equal, expr.Less, expr.GreaterEqual, expr.NotEqual, expr.NotDistinct)
		case 'b':
			text = g.condition(scope, depth)
		case 'q':
			text = g.query(scope, depth-1)
		case 'm':
			text = g.fill(scope, 0, "count(*)", "count($c)", "sum($v)", "max($c)", "count(DISTINCT $c)", "sum(DISTINCT $c)", "min($c) FILTER (WHERE $b)")
		}
		parts[i+1] = text + part[1:]
	}
	return strings.Join(parts, "")
}

func (g *generator) value(scope []string, depth int) string {
	if depth > 0 && g.IntN(6) == 0 {
		return g.fill(scope, depth, "(SELECT count(*) FROM ($q))", "(SELECT max(x) + 1 FROM ($q) HAVING count(*) < 3)",
			"(SELECT y FROM ($q) ORDER BY y LIMIT 1)", "(SELECT sum(2 / x) FROM p WHERE x = $c AND y > $n)",
			"(SELECT count(*) FROM q WHERE x = $n) + (SELECT max(x) FROM q WHERE y $o $n)", "(SELECT coalesce(y, 1) FROM ($q) WHERE x = $n GROUP BY y HAVING y = $n)")
	}
	if g.IntN(3) > 0 {
		return g.oneOf(scope...)
	}
	return g.fill(scope, 0, "$n", "$c + 1", "coalesce($c, $n)", "CASE WHEN $b THEN $c END", "CAST($c AS bigint)")
}

func (g *generator) condition(scope []string, depth int) string {
	switch n := g.IntN(10); {
	case n < 3 && depth > 0:
		return g.fill(scope, depth, "EXISTS ($q)", "NOT EXISTS ($q)", "$c IN (SELECT x FROM ($q))", "$c NOT IN (SELECT y FROM ($q))", "$c >= ALL (SELECT x FROM ($q))")
	case n < 5:
		return g.fill(scope, depth-1, "($b AND $b)", "($b OR $b)", "NOT ($b)", "($c = $n AND $c $o $n OR $c = $n AND $c $o $n)")
	case n == 5:
		return fmt.Sprintf("(%s <> 0 AND 2 / %[1]s = %s)", g.oneOf(scope...), g.oneOf(scope...))
	}
	return g.fill(scope, depth, "$c $o $c", "$c = $c", "$v $o $v", "$c $o $n", "$c IS NULL", "$c + 1 $o $c", "coalesce($c, $n) = $n", "$c IS NOT NULL", "$c IN ($n, $n)")
}

func (g *generator) relation(outer []string, depth int) (text string, columns []string) {
	g.aliases++
	alias := fmt.Sprint("t", g.aliases)
	if text = g.oneOf("p", "q", "r"); depth > 0 && g.IntN(3) == 0 {
		text = "(" + g.query(outer, depth-1) + ")"
	}
	return text + " " + alias, []string{alias + ".x", alias + ".y"}
}

func (g *generator) query(outer []string, depth int) string {
	if depth > 0 && g.IntN(8) == 0 {
		return g.fill(outer, depth, "($q) UNION ALL ($q)", "($q) UNION ($q)", "($q) EXCEPT ($q)", "($q) INTERSECT ALL ($q)")
	}
	from, own := g.relation(outer, depth)
	for joins := 0; joins < min(depth, 2) && g.IntN(3) == 0; joins++ {
		other, columns := g.relation(outer, depth)
		kind := g.oneOf("JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
		if g.IntN(4) == 0 {
			kind = g.oneOf("JOIN", "LEFT JOIN")
			other = fmt.Sprintf("LATERAL (%s) %s", g.query(slices.Concat(outer, own), depth-1), strings.TrimSuffix(columns[0], ".x"))
		}
		on := g.oneOf(g.oneOf(own...)+" = "+g.oneOf(columns...), "true")
		own = append(own, columns...)
		from += fmt.Sprintf(" %s %s ON %s", kind, other, on) + g.fill(slices.Concat(outer, own), 0, "", " AND $b")
	}
	scope := slices.Concat(outer, own)
	terms := []string{g.fill(scope, depth, "true", "$b", "$b")}
	if strings.Contains(from, "LEFT") && g.IntN(3) == 0 {
		terms[0] = own[len(own)-1] + " IS NULL"
	}
	if len(outer) > 0 && g.IntN(2) == 0 {
		terms = append(terms, g.oneOf(own...)+" = "+g.oneOf(outer...))
		slices.Reverse(terms[:g.IntN(3)])
	}
	from = " FROM " + from + " WHERE " + strings.Join(terms, " AND ")
	switch g.IntN(10) {
	case 0:
		return g.fill(own, 0, "SELECT $m AS x, $m AS y") + from
	case 1, 2:
		key, other := own[0], own[len(own)-1]
		return "SELECT " + key + g.fill(own, 0, " AS x, $m AS y") + from + " GROUP BY " +
			g.oneOf(key, key+", "+other, "ROLLUP ("+key+", "+other+")") + g.fill(own, 0, "", " HAVING $m > $n", " HAVING "+key+" $o $n")
	case 3:
		return g.fill(own, 0, "SELECT $c AS x, count($c) OVER (PARTITION BY $c) AS y") + from
	}
	return g.fill(scope, depth, "SELECT $v AS x, $v AS y", "SELECT DISTINCT $c AS x, $v AS y", "SELECT $c AS x, 2 / $c AS y") + from +
		g.oneOf("", "", "", " ORDER BY 1, 2 LIMIT 2", " ORDER BY 2, 1 OFFSET 1")
}
