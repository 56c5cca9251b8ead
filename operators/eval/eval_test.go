package eval_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"shoal/catalog/types"
	"shoal/operators/eval"
	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/operators/vector"
	"shoal/operators/vector/vectortest"
)

var seeds = flag.Uint64("seeds", 1500, "how many random expressions to try")

// reference computes e for one row. It spells out the conditional forms, and gives a function only constants.
func reference(e *expr.Expr, row []types.Value) (types.Value, error) {
	switch e.Op {
	case expr.OpColumn:
		return row[e.Column-1], nil
	case expr.OpLiteral:
		return e.Value, nil
	case expr.OpAnd, expr.OpOr:
		return connective(e, row)
	case expr.OpIn:
		var terms []*expr.Expr
		for _, item := range e.Args[1:] {
			terms = append(terms, expr.Test(expr.Equal, e.Args[0], item))
		}
		return connective(&expr.Expr{Op: expr.OpOr, Args: terms}, row)
	case expr.OpCase, expr.OpCoalesce:
		value, err := reference(e.Args[0], row)
		switch {
		case err != nil, len(e.Args) == 1, e.Op == expr.OpCoalesce && !value.Null:
			return value, err
		case e.Op == expr.OpCoalesce:
			return reference(e.WithArgs(e.Args[1:]...), row)
		case value == types.BoolValue(true):
			return reference(e.Args[1], row)
		}
		return reference(e.WithArgs(e.Args[2:]...), row)
	}
	if n := len(e.Args); n > 0 && e.Args[n-1].Op == expr.OpLambda {
		return higherOrderReference(e, row)
	}
	call, err := functions.Bind(e)
	args := make([]*vector.Vector, len(e.Args))
	for i := 0; i < len(args) && err == nil; i++ {
		var value types.Value
		value, err = reference(e.Args[i], row)
		args[i] = vector.Repeat(e.Args[i].Type, value, 1)
	}
	if err != nil {
		return types.Null, err
	}
	v, err := call.Run(args, 1)
	if err != nil {
		return types.Null, err
	}
	return v.Value(0), nil
}

// connective lets a term that cannot fail settle a row wherever it stands, and takes the others in order.
func connective(e *expr.Expr, row []types.Value) (types.Value, error) {
	result := types.BoolValue(e.Op == expr.OpAnd)
	for _, canFail := range []bool{false, true} {
		for _, term := range e.Args {
			if functions.CanFail(term) != canFail {
				continue
			}
			value, err := reference(term, row)
			if err != nil || value == types.BoolValue(e.Op == expr.OpOr) {
				return value, err
			} else if value.Null {
				result = value
			}
		}
	}
	return result, nil
}

// A trial is expressions, and rows that the reference has divided by whether any fails.
type trial struct {
	*generator
	exprs     []*expr.Expr
	good, bad [][]types.Value
	results   [][]types.Value // of the good rows
}

func newTrial(t *testing.T, g *generator, exprs ...*expr.Expr) *trial {
	tr := &trial{generator: g, exprs: exprs}
rows:
	for _, row := range vectortest.Arguments(g.Rand, expr.Refs(g.columns), 24, 6, g.value) {
		var result []types.Value
		for _, e := range exprs {
			value, err := reference(e, row)
			if err != nil {
				if !functions.CanFail(e) {
					t.Fatalf("%s claims that it cannot fail, but: %v", e, err)
				}
				tr.bad = append(tr.bad, row)
				continue rows
			}
			result = append(result, value)
		}
		tr.good, tr.results = append(tr.good, row), append(tr.results, result)
	}
	return tr
}

// batch returns rows in random forms, of which only good ones are selected, and the results of those.
func (tr *trial) batch() (b *vector.Batch, results [][]types.Value) {
	rows, dense := make([][]types.Value, 1+tr.IntN(1<<tr.IntN(8))), tr.IntN(3) == 0
	b = &vector.Batch{Len: len(rows)}
	for i := range rows {
		if k := tr.IntN(len(tr.good)); dense || i == 0 || tr.IntN(3) > 0 {
			rows[i], results, b.Sel = tr.good[k], append(results, tr.results[k]), append(b.Sel, int32(i))
		} else {
			rows[i] = pick(tr.generator, slices.Concat(tr.bad, tr.good[k:k+1])...)
		}
	}
	if dense {
		b.Sel = nil
	}
	for c, column := range tr.columns {
		values := make([]types.Value, len(rows))
		for i, row := range rows {
			values[i] = row[c]
		}
		b.Columns = append(b.Columns, vectortest.Disguise(tr.Rand, column.Type, values))
	}
	return b, results
}

// each checks some batches, and each twice, by when dictionaries are worth computing by entry.
func (tr *trial) each(check func(b *vector.Batch, results [][]types.Value)) {
	for i := 0; i < 4 && len(tr.good) > 0; i++ {
		b, results := tr.batch()
		check(b, results)
		check(b, results)
	}
}

func TestProjectionsMatchTheReference(t *testing.T) {
	for seed := range *seeds {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
		tr := newTrial(t, g, g.call(g.IntN(2)), g.typed(pick(g, allTypes...), g.IntN(4)))
		p, err := eval.NewProjection(tr.exprs, g.columns)
		if err != nil {
			t.Fatalf("seed %d: %s: %v", seed, tr.exprs, err)
		}
		tr.each(func(b *vector.Batch, want [][]types.Value) {
			out, err := p.Apply(b)
			if err != nil {
				t.Fatalf("seed %d: %s: %v", seed, tr.exprs, err)
			}
			if got := vectortest.Rows(out); slices.CompareFunc(got, want, vectortest.CompareRows) != 0 {
				t.Fatalf("seed %d: %s of %v\n got %v\nwant %v", seed, tr.exprs, vectortest.Rows(b), got, want)
			}
			for i, e := range tr.exprs {
				if !fits(out.Columns[i], e.Type) {
					t.Fatalf("seed %d: %s gave %s in layout %d", seed, e, out.Columns[i].Type, out.Columns[i].Layout)
				}
			}
		})
		if len(tr.bad) > 0 {
			var schema types.Schema
			for _, c := range g.columns {
				schema = append(schema, types.Field{Type: c.Type})
			}
			rows := append(tr.good, tr.bad[0])
			if _, err := p.Apply(&vector.Batch{Columns: vector.FromRows(schema, rows), Len: len(rows)}); err == nil {
				t.Fatalf("seed %d: %s did not fail for %v", seed, tr.exprs, tr.bad[0])
			}
		}
	}
}

func TestPredicatesMatchTheReference(t *testing.T) {
	for seed := range *seeds {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 2))}
		condition := g.typed(types.Boolean, 1+g.IntN(3))
		p, err := eval.NewPredicate(condition, g.columns)
		if err != nil {
			t.Fatalf("seed %d: %s: %v", seed, condition, err)
		}
		newTrial(t, g, condition).each(func(b *vector.Batch, results [][]types.Value) {
			var want []int32
			for i, row := range b.Selection() {
				if results[i][0] == types.BoolValue(true) {
					want = append(want, row)
				}
			}
			if got, err := p.Select(b); err != nil || !slices.Equal(got, want) {
				t.Fatalf("seed %d: %s of %v\n got %v, %v\nwant %v", seed, condition, vectortest.Rows(b), got, err, want)
			}
		})
	}
}

func TestDictionariesLongerThanABatch(t *testing.T) {
	column := expr.Column{ID: 1, Name: "x", Type: types.BigInt}
	entries := make([]int64, 3*vector.BatchRows)
	for i := range entries {
		entries[i] = int64(i)
	}
	x, five := column.Ref(), expr.Literal(types.BigInt, types.IntValue(5))
	e := expr.If(expr.Or(expr.Test(expr.Less, x, five), expr.Test(expr.IsNull, x)), five, expr.Call(expr.Negate, types.BigInt, x))
	p, err := eval.NewProjection([]*expr.Expr{e}, []expr.Column{column})
	if err != nil {
		t.Fatal(err)
	}
	codes := vector.Encoded(vector.Of(types.BigInt, entries, nil), slices.Repeat([]int32{1, 6000}, vector.BatchRows/2))
	for range 4 {
		out, err := p.Apply(&vector.Batch{Columns: []*vector.Vector{&codes}, Len: codes.Len})
		if err != nil || out.Columns[0].Value(0) != five.Value || out.Columns[0].Value(1) != types.IntValue(-6000) {
			t.Fatalf("got %v, %v", out, err)
		}
	}
}
