package plan_test

import (
	"math"
	"strings"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/planner/plan"
	"shoal/planner/plantest"
)

// everyOperator returns a plan with each operator that the binder makes.
func everyOperator(t *testing.T) *plan.Query {
	return plantest.NewCatalog(t, plantest.Shop).MustBind(t, `
		SELECT status, sum(total) FILTER (WHERE id > 1), max(id) IN (SELECT product_id FROM items WHERE price > 0),
			sum(count(*)) OVER (ORDER BY status ROWS 2 PRECEDING)
		FROM orders WHERE EXISTS (SELECT 1 FROM customers WHERE id = customer_id UNION ALL VALUES (1), (2))
		GROUP BY ROLLUP (status) ORDER BY 2 DESC LIMIT 5`)
}

func roundTrip(t *testing.T, root *plan.Node) *plan.Node {
	t.Helper()
	var decoded struct{ Root *plan.Node }
	data, err := cbor.Marshal(struct{ Root *plan.Node }{root})
	if err == nil {
		err = cbor.Unmarshal(data, &decoded)
	}
	if err != nil {
		t.Fatal(err)
	}
	return decoded.Root
}

func TestEncodingKeepsThePlan(t *testing.T) {
	root := everyOperator(t).Root
	root.ID, root.Rows = 7, 2.5
	decoded := roundTrip(t, root)
	if got, want := plan.Format(decoded), plan.Format(root); got != want || decoded.ID != 7 || decoded.Rows != 2.5 {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if err := plan.Validate(decoded); err != nil {
		t.Error(err)
	}
}

func TestEncodingKeepsAwkwardExpressions(t *testing.T) {
	deep := expr.Bool(true)
	for range 500 {
		deep = expr.Test(expr.Not, deep)
	}
	for _, e := range []*expr.Expr{
		deep, expr.Literal(types.Varchar, types.StringValue("\xff")), expr.Literal(types.Unknown, types.Null),
		expr.Literal(types.Double, types.FloatValue(math.NaN())), expr.Literal(types.Double, types.FloatValue(math.Copysign(0, -1))),
	} {
		if got := roundTrip(t, plan.New(&plan.Filter{Condition: e})).Exprs()[0]; !expr.Same(got, e) {
			t.Errorf("%s became %s", e, got)
		}
	}
}

func TestDecodingRefusesWhatIsNoTree(t *testing.T) {
	limit := map[string]any{"Limit": map[string]any{}}
	for _, nodes := range [][]map[string]any{{}, {{}}, {{"Op": limit, "Inputs": 1}}, {{"Op": limit}, {"Op": limit}}} {
		data, err := cbor.Marshal(nodes)
		if err != nil {
			t.Fatal(err)
		}
		if new(plan.Node).UnmarshalBinary(data) == nil {
			t.Errorf("%v was decoded", nodes)
		}
	}
}

func TestCloneSharesNoColumn(t *testing.T) {
	q := everyOperator(t)
	clone, _ := plan.Clone(q.Root, q.IDs)
	if got, want := plan.Format(clone), plan.Format(q.Root); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if err := plan.Validate(plan.New(&plan.Join{}, q.Root, clone)); err != nil {
		t.Error(err)
	}
}

func TestValidateNamesTheFault(t *testing.T) {
	var ids plan.IDs
	x, y := ids.Column("x", types.Boolean), ids.Column("y", types.BigInt)
	xs, ys := plan.New(&plan.Values{Columns: []expr.Column{x}}), plan.New(&plan.Values{Columns: []expr.Column{y}})
	readsX := plan.New(&plan.Filter{Condition: x.Ref()}, ys)
	for want, root := range map[string]*plan.Node{
		"no input provides x": plan.New(&plan.Join{}, xs, readsX),
		"no input provides y": plan.New(&plan.Join{Keys: []plan.JoinKey{{Left: y.Ref(), Right: y.Ref()}}}, xs, ys),
		"defined twice":       plan.New(&plan.Join{}, xs, xs),
		"put out twice":       plan.New(&plan.Project{Columns: []expr.Column{x, x}, Exprs: []*expr.Expr{x.Ref(), x.Ref()}}, xs),
		"but made from":       plan.New(&plan.Project{Columns: []expr.Column{y}, Exprs: []*expr.Expr{x.Ref()}}, xs),
		"but read as":         plan.New(&plan.Filter{Condition: expr.Column{ID: y.ID, Type: types.Boolean}.Ref()}, ys),
		"a key compares":      plan.New(&plan.Join{Keys: []plan.JoinKey{{Left: x.Ref(), Right: y.Ref()}}}, xs, ys),
	} {
		if err := plan.Validate(root); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := plan.Validate(plan.New(&plan.Join{Lateral: true}, xs, readsX)); err != nil {
		t.Error(err)
	}
}
