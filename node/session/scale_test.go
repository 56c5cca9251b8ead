package session_test

import (
	"fmt"
	"strings"
	"testing"

	"shoal/catalog/sqlerr"
	"shoal/planner/plantest"
)

// A shape is a statement that grows with n, up to size.
type shape struct {
	name      string
	size      int
	setUp     func(n int) string
	statement func(n int) string
	want      string // how the output begins, for any n from 20
}

func numbers(int) string {
	return "CREATE TABLE t AS SELECT x, CAST(x AS varchar) AS s FROM UNNEST(sequence(-9, 10)) u (x)"
}

func wideTable(n int) string {
	return fmt.Sprintf("CREATE TABLE w (%s); INSERT INTO w VALUES (%s), (%s)", plantest.Repeat(n, "c# bigint", ", "), plantest.Repeat(n, "#", ", "), plantest.Repeat(n, "@", ", "))
}

func manyTables(n int) string {
	return plantest.Repeat(n, "CREATE TABLE t# AS SELECT x AS a, x AS b FROM UNNEST(sequence(1, @)) u (x)", "; ")
}

func listShape(name, format, pattern, separator, want string) shape {
	return shape{name, 100_000, numbers, func(n int) string { return fmt.Sprintf(format, plantest.Repeat(n, pattern, separator)) }, want}
}

func wideShape(name, format, pattern, separator, want string) shape {
	return shape{name, 5000, wideTable, func(n int) string { return strings.ReplaceAll(format, "%s", plantest.Repeat(n, pattern, separator)) }, want}
}

func joinShape(name, pattern string) shape {
	return shape{name, 64, manyTables, func(n int) string {
		return "SELECT t0.b, count(*) FROM t0 " + plantest.Repeat(n-1, pattern, " ") + " GROUP BY 1"
	}, "1 | 1\n"}
}

// denseJoinShape has a condition between every two tables.
func denseJoinShape(name, pattern string) shape {
	return shape{name, 64, manyTables, func(n int) string {
		var sql strings.Builder
		for i := 1; i < n; i++ {
			fmt.Fprintf(&sql, " JOIN t%d ON %s", i, plantest.Repeat(i, fmt.Sprintf(pattern, i), " AND "))
		}
		return "SELECT count(*) FROM t0" + sql.String()
	}, "1\n"}
}

func shapes() []shape {
	return []shape{
		listShape("in", "SELECT count(*) FROM t WHERE x IN (%s)", "#", ", ", "11\n"),
		listShape("not in text", "SELECT count(*) FROM t WHERE s NOT IN (%s)", "'#'", ", ", "9\n"),
		listShape("in rows", "SELECT count(*) FROM t WHERE (x, s) IN (%s)", "(#, '#')", ", ", "11\n"),
		listShape("or", "SELECT count(*) FROM t WHERE %s", "x = #", " OR ", "11\n"),
		listShape("and", "SELECT count(*) FROM t WHERE %s", "x <> #", " AND ", "9\n"),
		listShape("values", "SELECT count(*) FROM t JOIN (VALUES %s) v (a, b) ON x = a AND s = b", "(#, '#')", ", ", "11\n"),
		listShape("insert", "INSERT INTO t VALUES %s", "(#, '#')", ", ", "wrote "),

		wideShape("wide star", "SELECT * FROM w ORDER BY c0", "", "", "0 | 1 | 2"),
		wideShape("wide list", "SELECT %s FROM w ORDER BY c1 LIMIT 1", "c# + 1 AS d#", ", ", "1 | 2 | 3"),
		wideShape("wide where", "SELECT count(*) FROM w WHERE %s", "c# > 0", " AND ", "1\n"),
		wideShape("wide or", "SELECT count(*) FROM w WHERE %s", "c# NOT BETWEEN 0 AND #", " OR ", "1\n"),
		wideShape("wide keys", "SELECT %s FROM w GROUP BY %s ORDER BY %s", "c# + 1", ", ", "1 | 2 | 3"),
		wideShape("wide sums", "SELECT %s FROM w", "sum(c#)", ", ", "1 | 3 | 5"),
		wideShape("wide group", "SELECT %s FROM w GROUP BY %s ORDER BY %s", "c#", ", ", "0 | 1 | 2"),
		wideShape("wide join", "SELECT * FROM w a JOIN w b ON a.c0 = b.c1", "", "", "1 | 2 | 3"),
		wideShape("wide natural join", "SELECT count(*) FROM w a NATURAL JOIN w b", "", "", "2\n"),
		wideShape("wide except", "SELECT * FROM w EXCEPT SELECT * FROM w WHERE c0 > 0", "", "", "0 | 1 | 2"),
		wideShape("wide insert", "INSERT INTO w (%s) SELECT * FROM w LIMIT 2", "c#", ", ", "wrote 2"),
		wideShape("wide analyze", "ANALYZE w; SHOW STATS FOR w", "", "", "c0 | 2.0 | 2.0 | 0.0 | NULL | 0 | 1"),

		joinShape("chain join", "JOIN t@ ON t#.a = t@.b"),
		joinShape("star join", "JOIN t@ ON t0.a * @ = t@.b"),
		joinShape("clique join", "JOIN t@ ON t0.a = t@.a"),
		joinShape("outer join", "LEFT JOIN t@ ON t#.a = t@.b"),
		denseJoinShape("dense join", "t#.a * %[1]d = t%[1]d.b * %[1]d"),
		denseJoinShape("dense keys", "t#.a - # + %[1]d = t%[1]d.b"),
		denseJoinShape("dense ranges", "t#.a = t%[1]d.a AND t#.b <= t%[1]d.b"),
	}
}

func (s shape) check(t testing.TB, c *client, sql string) {
	if got := c.run(t, sql); !strings.HasPrefix(got, s.want) {
		t.Fatalf("got %.300s", got)
	}
}

func TestLargeStatements(t *testing.T) {
	for _, s := range shapes() {
		t.Run(s.name, func(t *testing.T) {
			c, n := connect(t), max(20, s.size/50)
			c.run(t, s.setUp(n))
			s.check(t, c, s.statement(n))
		})
	}
}

// Time that is linear in a statement's size shows as equal ns/item at both sizes.
func BenchmarkLargeStatements(b *testing.B) {
	for _, s := range shapes() {
		for _, n := range []int{max(20, s.size/4), s.size} {
			b.Run(fmt.Sprintf("%s/%d", s.name, n), func(b *testing.B) {
				c, sql := connect(b), s.statement(n)
				c.run(b, s.setUp(n))
				for b.Loop() {
					s.check(b, c, sql)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/item")
			})
		}
	}
}

func TestStatementsPastALimitAreRefused(t *testing.T) {
	const n = 100_000
	nest := func(open, core, shut string) string { return strings.Repeat(open, n) + core + strings.Repeat(shut, n) }
	c := connect(t)
	for name, sql := range map[string]string{
		"length":      "SELECT '" + strings.Repeat("x", 8<<20) + "'",
		"parentheses": "SELECT " + nest("(", "1", ")"),
		"sums":        "SELECT " + nest("", "1", " + 1"),
		"signs":       "SELECT " + nest("- ", "x", ""),
		"negations":   "SELECT " + nest("NOT ", "true", ""),
		"cases":       "SELECT " + nest("CASE WHEN true THEN ", "1", " END"),
		"arrays":      "SELECT " + nest("ARRAY[", "1", "]"),
		"subscripts":  "SELECT " + nest("", "x", "[1]"),
		"fields":      "SELECT " + nest("", "ROW(1)", ".x"),
		"lambdas":     "SELECT transform(a, " + nest("x -> transform(a, ", "1", ")") + ")",
		"zones":       "SELECT " + nest("", "now()", " AT TIME ZONE 'UTC'"),
		"casts":       "SELECT " + nest("", "1", "::bigint"),
		"types":       "SELECT CAST(NULL AS " + nest("", "bigint", " ARRAY") + ")",
		"old types":   "SELECT CAST(NULL AS " + nest("array<", "bigint", "> ") + ")",
		"joins":       "SELECT 1 FROM " + nest("", "t", " CROSS JOIN t"),
		"right joins": "SELECT 1 FROM " + nest("t JOIN ", "t", " ON true"),
		"sets":        nest("", "SELECT 1", " UNION SELECT 1 EXCEPT SELECT 1"),
		"columns":     "SELECT " + plantest.Repeat(n, "#", ", "),
		"JSON path":   "SELECT json_value('1', 'lax " + nest("(", "$", ")") + "')",
		"doubling":    "WITH t0 AS (SELECT 1), " + plantest.Repeat(60, "t@ AS (TABLE t# UNION ALL TABLE t#)", ", ") + " TABLE t60",
		"deepening":   "WITH t0 AS (SELECT 1 AS a), " + plantest.Repeat(200, "t@ AS (SELECT ARRAY[a] AS a FROM t#)", ", ") + " TABLE t200",
		"widening":    "WITH t0 AS (SELECT 1 AS a), " + plantest.Repeat(60, "t@ AS (SELECT ROW(a, a) AS a FROM t#)", ", ") + " TABLE t60",
		"recursion":   "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT count(*) FROM r",
	} {
		if err := c.runOne(t.Context(), sql, new(strings.Builder)); !sqlerr.Is(err, sqlerr.LimitExceeded) {
			t.Errorf("%s: got %.200v", name, err)
		}
	}
}
