package connectortest

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"shoal/catalog/types"
	"shoal/connectors/connector"
	"shoal/operators/eval"
	"shoal/operators/expr"
	"shoal/operators/keyfilter"
	"shoal/operators/vector"
)

// testFilters compares the connector's filtering with the engine's.
func (s *subject) testFilters(t *testing.T) {
	filterer, ok := s.table.(connector.Filterer)
	if !ok {
		t.Skip("the table is no Filterer")
	}
	r, vectors, tried := newRand(), vector.FromRows(s.table.Schema(), s.rows), 0
	cases := s.edgeFilters()
	for range 40 {
		cases = append(cases, []*expr.Expr{s.randomFilter(r), s.randomFilter(r)}[r.IntN(2):])
	}
	for i, filters := range cases {
		request := s.request(s.someColumns(r))
		request.Filters = slices.DeleteFunc(filters, func(filter *expr.Expr) bool { return !filterer.Accepts(filter) })
		tried += len(request.Filters)
		request.Hidden = expr.Reads(request.Filters...).Minus(expr.SetOf(request.Columns...)).Keep(s.columns)
		condition := expr.And(request.Filters...)
		predicate := must(eval.NewPredicate(condition, s.columns))(t)
		var want [][]types.Value
		start := 0
		for b := range vector.Batches(vectors, 0, len(s.rows)) {
			for _, row := range must(predicate.Select(b))(t) {
				want = append(want, s.rows[start+int(row)])
			}
			start += b.Len
		}
		wantRows(t, condition, s.read(t, connector.Scan{Request: request, Cache: i%2 == 0}), project(want, request.Columns))
	}
	if tried == 0 {
		t.Error("the table is a Filterer, but accepts not even a comparison")
	}
}

// edgeFilters compare each column with its least and greatest numbers, where pruning by bounds goes wrong.
func (s *subject) edgeFilters() (cases [][]*expr.Expr) {
	for i, column := range s.columns {
		least, most := types.Null, types.Null
		for _, row := range s.rows {
			if v := row[i]; !v.Null && !math.IsNaN(v.Float) {
				if types.Compare(v, least) < 0 {
					least = v
				}
				if most.Null || types.Compare(v, most) > 0 {
					most = v
				}
			}
		}
		compare := func(name string, edge types.Value) []*expr.Expr {
			return []*expr.Expr{expr.Test(name, column.Ref(), expr.Literal(column.Type, edge))}
		}
		cases = append(cases, compare(expr.LessEqual, least), compare(expr.GreaterEqual, least),
			compare(expr.LessEqual, most), compare(expr.GreaterEqual, most), compare(expr.Greater, most))
	}
	return cases
}

func (s *subject) randomFilter(r *rand.Rand) *expr.Expr {
	column := s.columns[r.IntN(len(s.columns))]
	literal := func() *expr.Expr { return expr.Literal(column.Type, s.rows[r.IntN(len(s.rows))][column.ID-1]) }
	switch r.IntN(8) {
	case 0:
		return expr.Test(expr.IsNull, column.Ref())
	case 1:
		return expr.Test(expr.Not, s.randomFilter(r))
	case 2:
		return expr.Or(s.randomFilter(r), s.randomFilter(r))
	case 3:
		return &expr.Expr{Op: expr.OpIn, Type: types.Boolean, Args: []*expr.Expr{column.Ref(), literal(), literal()}}
	}
	names := []string{expr.Equal, expr.NotEqual, expr.Less, expr.LessEqual, expr.Greater, expr.GreaterEqual, expr.NotDistinct}
	return expr.Test(names[r.IntN(len(names))], column.Ref(), literal())
}

// testRuntimeFilters checks that all rows with one of the keys come out, and no row that the table lacks.
func (s *subject) testRuntimeFilters(t *testing.T) {
	r := newRand()
	for _, i := range r.Perm(len(s.columns))[:min(len(s.columns), 10)] {
		columns := append([]expr.Column{s.columns[i]}, expr.SetOf(s.columns[0]).Minus(expr.SetOf(s.columns[i])).Keep(s.columns)...)
		rows := project(s.rows, columns)
		keys := make([]types.Value, 1+r.IntN(20))
		for k := range keys {
			keys[k] = rows[r.IntN(len(rows))][0]
		}
		filter := must(keyfilter.Build(newAccount(t), vector.FromValues(columns[0].Type, keys...)))(t)
		got := s.read(t, connector.Scan{Request: s.request(columns), Keys: []connector.KeyFilter{{Column: columns[0].ID, Filter: filter}}})
		all := distinct(rows)
		for row, n := range distinct(got) {
			if n > all[row] {
				t.Fatalf("a runtime filter on %s made up a row", columns[0].Name)
			}
		}
		unmatched := func(row []types.Value) bool { return row[0].Null || !slices.Contains(keys, row[0]) }
		wantRows(t, columns[0].Name, slices.DeleteFunc(got, unmatched), slices.DeleteFunc(rows, unmatched))
	}
}
