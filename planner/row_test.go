package planner_test

import (
	"slices"
	"strings"

	"shoal/catalog/types"
	"shoal/operators/expr"
)

// A row is the simulator's. The columns that it lacks are NULL.
type row map[expr.ColumnID]types.Value

func (r row) get(id expr.ColumnID) types.Value {
	if v, ok := r[id]; ok {
		return v
	}
	return types.Null
}

func (r row) values(columns []expr.Column) []types.Value {
	values := make([]types.Value, len(columns))
	for i, c := range columns {
		values[i] = r.get(c.ID)
	}
	return values
}

func (r row) key(columns []expr.Column) string {
	var key strings.Builder
	for _, v := range r.values(columns) {
		key.WriteString(types.BigInt.Format(v) + " ")
	}
	return key.String()
}

func (r row) holds(terms ...*expr.Expr) bool {
	return !slices.ContainsFunc(terms, func(term *expr.Expr) bool { return r.eval(term) != types.BoolValue(true) })
}

// decide is the three-valued OR of some values if decisive is true, and otherwise their AND.
func decide(decisive bool, count int, value func(int) types.Value) types.Value {
	result := types.BoolValue(!decisive)
	for i := range count {
		if v := value(i); v == types.BoolValue(decisive) {
			return v
		} else if v.Null {
			result = v
		}
	}
	return result
}

func (r row) eval(x *expr.Expr) types.Value {
	arg := func(i int) types.Value { return r.eval(x.Args[i]) }
	switch x.Op {
	case expr.OpColumn:
		return r.get(x.Column)
	case expr.OpLiteral:
		return x.Value
	case expr.OpCast:
		return arg(0)
	case expr.OpAnd, expr.OpOr:
		return decide(x.Op == expr.OpOr, len(x.Args), arg)
	case expr.OpIn:
		return decide(true, len(x.Args)-1, func(i int) types.Value { return call(expr.Equal, arg(0), arg(i+1)) })
	case expr.OpCase:
		i := 0
		for i+1 < len(x.Args) && !r.holds(x.Args[i]) {
			i += 2
		}
		return arg(min(i+1, len(x.Args)-1))
	case expr.OpCoalesce:
		i := 0
		for i+1 < len(x.Args) && arg(i).Null {
			i++
		}
		return arg(i)
	}
	return call(x.Name, arg(0), arg(len(x.Args)-1))
}

func call(name string, a, b types.Value) types.Value {
	order := types.Compare(a, b)
	switch {
	case name == expr.IsNull:
		return types.BoolValue(a.Null)
	case name == expr.NotDistinct:
		return types.BoolValue(order == 0)
	case a.Null || b.Null:
		return types.Null
	case name == expr.Not:
		return types.BoolValue(a == types.BoolValue(false))
	case name == expr.Add:
		return types.Value{Int: a.Int.Add(b.Int)}
	}
	if _, ok := expr.Mirror(name); !ok {
		panic("the simulator has no function " + name)
	}
	return types.BoolValue(strings.Contains(name, [...]string{"<", "=", ">"}[order+1]))
}
