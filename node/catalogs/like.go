package catalogs

import (
	"strings"

	"shoal/catalog/types"
	"shoal/operators/eval"
	"shoal/operators/expr"
)

// Like reports whether name matches a LIKE pattern, without regard to case. The escape may be empty.
func Like(name, pattern, escape string) (bool, error) {
	text := func(s string) *expr.Expr { return expr.Literal(types.Varchar, types.StringValue(strings.ToLower(s))) }
	args := []*expr.Expr{text(name), text(pattern)}
	if escape != "" {
		args = append(args, text(escape))
	}
	matches, err := eval.Constant(expr.Test(expr.Like, args...))
	return matches == types.BoolValue(true), err
}
