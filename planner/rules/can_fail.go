package rules

import (
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/functions"
)

// harmless reports whether e may be evaluated for any rows, any number of times.
func harmless(e *expr.Expr) bool { return !canFail(e) && functions.Deterministic(e) }

// canFail reports whether some row could make e raise an error.
// It knows that CASE WHEN y > 0 THEN x / y END does not divide by zero.
func canFail(e *expr.Expr) bool {
	if plain := comparesToLiteral(e) || isTrivial(e); plain || !functions.CanFail(e) {
		return false
	}
	return functions.CanFail(e.Rewrite(func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.OpCase {
			return e
		}
		return e.WithArgs(append([]*expr.Expr{e.Args[0], assumeDivisor(e.Args[1], e.Args[0])}, e.Args[2:]...)...)
	}))
}

// assumeDivisor replaces each divisor in e that the guard keeps from zero by the worst value that it can have.
func assumeDivisor(e, guard *expr.Expr) *expr.Expr {
	if !guard.IsCall(expr.Greater) && !guard.IsCall(expr.NotEqual) || !isLiteral(guard.Args[1]) || guard.Args[1].Value != types.IntValue(0) {
		return e
	}
	worst := types.IntValue(1)
	if guard.Name == expr.NotEqual {
		worst = types.IntValue(-1)
	}
	return e.Rewrite(func(e *expr.Expr) *expr.Expr {
		if !e.IsCall(expr.Divide) {
			return e
		}
		divisor := e.Args[1]
		if isWidening(divisor) {
			divisor = divisor.Args[0]
		}
		if !expr.Same(divisor, guard.Args[0]) {
			return e
		}
		return e.WithArgs(e.Args[0], expr.Literal(e.Args[1].Type, worst))
	})
}

// withoutOverflow restates a comparison of integers, such as a = b + 1, in decimals, where sums do not overflow.
// It returns nil if it could fail even so.
func withoutOverflow(term *expr.Expr) *expr.Expr {
	if !isComparison(term) || !term.Args[0].Type.IsInteger() {
		return nil
	}
	if wide := term.WithArgs(mapped(term.Args, inDecimals)...); harmless(wide) {
		return wide
	}
	return nil
}

func inDecimals(e *expr.Expr) *expr.Expr {
	if e.IsCall(expr.Add) || e.IsCall(expr.Subtract) {
		args := mapped(e.Args, inDecimals)
		if s, err := functions.Resolve(e.Name, []types.Type{args[0].Type, args[1].Type}); err == nil {
			return expr.Call(e.Name, s.Result, args...)
		}
	}
	return simplifyTop(expr.Cast(e, e.Type.AsDecimal()))
}
