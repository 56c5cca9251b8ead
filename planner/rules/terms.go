package rules

import (
	"slices"

	"shoal/operators/expr"
	"shoal/operators/functions"
)

// split divides terms into those that move, of the ones that fit, and those that stay.
// In a list of terms each is guarded by those before it, so one that can fail overtakes none.
func split(terms []*expr.Expr, fits func(*expr.Expr) bool) (moving, staying []*expr.Expr) {
	for _, term := range terms {
		if fits(term) && functions.Deterministic(term) && (len(staying) == 0 || !canFail(term)) {
			moving = append(moving, term)
		} else {
			staying = append(staying, term)
		}
	}
	return moving, staying
}

// readsAny reports whether e reads one of the columns.
func readsAny(e *expr.Expr, columns expr.ColumnSet) bool {
	return e != nil && (e.Op == expr.OpColumn && columns.Has(e.Column) ||
		slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return readsAny(arg, columns) }))
}

// readsOnly reports whether e reads nothing but the columns.
func readsOnly(e *expr.Expr, columns expr.ColumnSet) bool {
	return e == nil || (e.Op != expr.OpColumn || columns.Has(e.Column)) &&
		all(e.Args, func(arg *expr.Expr) bool { return readsOnly(arg, columns) })
}

func within(columns expr.ColumnSet) func(*expr.Expr) bool {
	return func(e *expr.Expr) bool { return readsOnly(e, columns) }
}

// soleColumn returns the column that e reads, or 0 unless there is exactly one.
func soleColumn(e *expr.Expr) (id expr.ColumnID) {
	for part := range e.All() {
		if part.Op == expr.OpColumn {
			if id != 0 && id != part.Column {
				return 0
			}
			id = part.Column
		}
	}
	return id
}

func isLiteral(e *expr.Expr) bool { return e.Op == expr.OpLiteral }

func isNull(e *expr.Expr) bool { return isLiteral(e) && e.Value.Null }

func isComparison(e *expr.Expr) bool {
	_, ok := expr.Mirror(e.Name)
	return ok && e.Op == expr.OpCall
}

// comparesToLiteral reports whether e compares a column, on the left, with a literal that is not NULL.
func comparesToLiteral(e *expr.Expr) bool {
	return isComparison(e) && e.Args[0].Op == expr.OpColumn && isLiteral(e.Args[1]) && !isNull(e.Args[1])
}

func containsExpr(exprs []*expr.Expr, e *expr.Expr) bool {
	return slices.ContainsFunc(exprs, func(other *expr.Expr) bool { return expr.Same(other, e) })
}

// withoutRepeats keeps the first of equal deterministic expressions.
func withoutRepeats(exprs []*expr.Expr) []*expr.Expr {
	if len(exprs) < 2 {
		return exprs
	}
	seen := expr.IndexOf()
	return kept(exprs, func(e *expr.Expr) bool {
		_, first := seen.Add(e)
		return first || !functions.Deterministic(e)
	})
}
