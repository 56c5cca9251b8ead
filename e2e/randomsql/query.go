// Package randomsql writes random queries on which Trino's dialect and DuckDB's agree.
//
// No query can fail, and each has one right multiset of rows: numbers stay small,
// divisors are guarded, and whatever depends on order sorts by every column. Start at [Query].
package randomsql

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// Tables is DuckDB's script for the tables that the queries read. They have
// the same columns; id is unique and never NULL, and the others repeat and have NULLs.
const Tables = `
	CREATE MACRO some_rows(n, salt) AS TABLE SELECT
		i::integer AS id,
		nullif((i * i + salt) % 7, 5)::bigint AS k,
		(nullif((i * 5 + salt) % 11, 2) - 3)::smallint AS v,
		[NULL, 'a', 'b', 'ab', '', 'a'][1 + (i * i * i + salt) % 6] AS s,
		(nullif((i * 3 + salt) % 8, 7) * 0.5 - 1)::decimal(5, 2) AS d
	FROM range(n) t(i);
	CREATE TABLE t0 AS FROM some_rows(0, 0);
	CREATE TABLE t1 AS FROM some_rows(1, 5);
	CREATE TABLE t4 AS FROM some_rows(4, 1);
	CREATE TABLE t7 AS FROM some_rows(7, 2);
	CREATE TABLE t12 AS FROM some_rows(12, 3);
	CREATE TABLE t3000 AS FROM some_rows(3000, 4);`

type kind int

const (
	integer kind = iota
	text
	decimal
	boolean
)

// A column is an expression that a clause may use as it stands.
type column struct {
	sql  string
	kind kind
}

// A scope is the columns of a query's own FROM clause, and those of the queries around it.
type scope struct{ own, outer []column }

func (s scope) all() []column { return slices.Concat(s.own, s.outer) }

// A relation is a table that can be named, or the text of an item of FROM.
type relation struct {
	sql     string
	columns []column
}

type generator struct {
	*rand.Rand
	queries int // that may still be nested
	tables  int // that may still be joined
	names   int
	large   bool // the large table may still be read
	ctes    []relation
}

// Query returns the query of a seed.
func Query(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.queries, g.tables, g.large = 1+g.IntN(4), 1+g.IntN(4), g.oneIn(4)
	if !g.oneIn(5) {
		return g.query(nil, g.kinds())
	}
	g.large = false // every use would multiply it
	kinds := g.kinds()
	with := "WITH w AS (" + g.query(nil, kinds) + ") "
	g.ctes, g.tables = []relation{{"w", outputs(kinds)}}, g.tables+1
	return with + g.query(nil, g.kinds())
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// spend takes one from a budget, if there is one left.
func spend(budget *int) bool {
	if *budget == 0 {
		return false
	}
	*budget--
	return true
}

func (g *generator) kind() kind { return pick(g, integer, integer, integer, text, decimal, boolean) }

func (g *generator) kinds() []kind {
	kinds := []kind{integer}
	for range g.IntN(3) {
		kinds = append(kinds, g.kind())
	}
	return kinds
}

func outputs(kinds []kind) (columns []column) {
	for i, k := range kinds {
		columns = append(columns, column{"c" + strconv.Itoa(i), k})
	}
	return columns
}

// list joins what item returns for each of the columns.
func list(columns []column, item func(column) string) string {
	items := make([]string, len(columns))
	for i, c := range columns {
		items[i] = item(c)
	}
	return strings.Join(items, ", ")
}

func (c column) String() string { return c.sql }

func (g *generator) sortKey(c column) string {
	return c.sql + pick(g, "", "", " DESC", " NULLS FIRST", " DESC NULLS FIRST")
}

// query returns a query whose columns are the outputs of kinds.
func (g *generator) query(outer []column, kinds []kind) string {
	sql := g.block(outer, kinds)
	for g.oneIn(6) && spend(&g.queries) {
		sql = fmt.Sprintf("(%s) %s%s (%s)", sql, pick(g, "UNION", "UNION", "INTERSECT", "EXCEPT"), pick(g, "", " ALL"), g.block(outer, kinds))
	}
	if g.oneIn(8) {
		sql += fmt.Sprintf(" ORDER BY %s LIMIT %d%s", list(outputs(kinds), g.sortKey), g.IntN(5), pick(g, "", "", " OFFSET 1"))
	}
	return sql
}

// block returns one SELECT.
func (g *generator) block(outer []column, kinds []kind) string {
	s, clauses := g.source(outer)
	grouped, windowed := g.oneIn(3), g.oneIn(5)
	if grouped {
		var grouping string
		s, grouping = g.groupBy(s)
		clauses += grouping
	}
	if windowed {
		s.own = g.windows(s.own)
	}
	items := list(outputs(kinds), func(c column) string {
		if grouped || windowed {
			return g.flat(func() string { return g.value(s, c.kind, g.IntN(2)) }) + " AS " + c.sql
		}
		return g.value(s, c.kind, g.IntN(3)) + " AS " + c.sql
	})
	return "SELECT " + pick(g, "", "", "", "", "DISTINCT ") + items + clauses
}

// source returns FROM and WHERE.
func (g *generator) source(outer []column) (scope, string) {
	from := g.from(outer)
	s := scope{from.columns, outer}
	var terms []string
	if len(outer) > 0 && !g.oneIn(4) {
		terms = append(terms, g.link(s.own, outer))
	}
	for g.oneIn(2) {
		terms = append(terms, g.condition(s, g.IntN(3)))
	}
	if terms == nil {
		return s, " FROM " + from.sql
	}
	return s, " FROM " + from.sql + " WHERE " + strings.Join(terms, " AND ")
}

func (g *generator) from(outer []column) relation {
	left := g.table(outer)
	for g.oneIn(2) && spend(&g.tables) {
		join := pick(g, "INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "CROSS")
		var right relation
		switch {
		case (join == "INNER" || join == "CROSS") && g.oneIn(4) && spend(&g.queries):
			right = g.derived(slices.Concat(left.columns, outer))
			right.sql = "LATERAL " + right.sql
		case g.oneIn(5) && spend(&g.tables):
			a, b := g.table(nil), g.table(nil)
			right.sql = fmt.Sprintf("(%s %s JOIN %s ON %s)", a.sql, pick(g, "INNER", "LEFT", "FULL"), b.sql, g.link(a.columns, b.columns))
			right.columns = slices.Concat(a.columns, b.columns)
		default:
			right = g.table(nil)
		}
		both := slices.Concat(left.columns, right.columns)
		left.sql += " " + join + " JOIN " + right.sql
		if join != "CROSS" {
			left.sql += " ON " + g.link(left.columns, right.columns)
		}
		if join == "INNER" && g.oneIn(3) {
			left.sql += " AND " + g.condition(scope{both, outer}, 1)
		} else if join != "CROSS" && g.oneIn(3) {
			left.sql += pick(g, " AND ", " AND ", " OR ") + g.flat(func() string { return g.condition(scope{own: both}, 1) })
		}
		left.columns = both
	}
	return left
}

func (g *generator) table(outer []column) relation {
	switch {
	case len(g.ctes) > 0 && g.oneIn(2):
		return g.aliased(pick(g, g.ctes...))
	case g.oneIn(4) && spend(&g.queries):
		return g.derived(outer)
	}
	name := pick(g, "t0", "t1", "t4", "t4", "t4", "t7", "t7", "t7", "t7", "t12", "t12", "t12", "t12")
	if g.large && g.oneIn(2) {
		name, g.large, g.tables, g.queries = "t3000", false, min(g.tables, 1), min(g.queries, 1)
	}
	return g.aliased(relation{name, []column{{"id", integer}, {"k", integer}, {"v", integer}, {"s", text}, {"d", decimal}}})
}

func (g *generator) derived(outer []column) relation {
	kinds := g.kinds()
	return g.aliased(relation{"(" + g.query(outer, kinds) + ")", outputs(kinds)})
}

func (g *generator) aliased(r relation) relation {
	g.names++
	alias := "a" + strconv.Itoa(g.names)
	named := relation{sql: r.sql + " " + alias}
	for _, c := range r.columns {
		named.columns = append(named.columns, column{alias + "." + c.sql, c.kind})
	}
	return named
}
