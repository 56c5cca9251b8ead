package plan

import (
	"slices"

	"shoal/operators/expr"
	"shoal/operators/join"
)

// Join pairs the rows of its left and right inputs for which all Keys are equal
// and Condition holds. The right input is built into a table, and the left probes it.
type Join struct {
	Kind join.Kind
	Keys []JoinKey
	// Condition may be nil.
	Condition *expr.Expr

	// Lateral lets the right input read the left's columns, as a subquery does.
	// Decorrelation removes it.
	Lateral bool

	// Mark is the column that a mark join adds. With no Test it says whether the row has
	// a pair (EXISTS). With one it is the three-valued OR of Test over the row's pairs (IN, ANY).
	Mark expr.Column
	Test *expr.Expr
	// NullAware makes the only key of a mark join, which has no Condition, its Test.
	// Such a join needs the whole of its right input in every task.
	NullAware bool
}

// A JoinKey equates expressions over the left and right inputs. They have one type, or
// are both integers, both text, or decimals of one scale.
type JoinKey struct {
	Left, Right *expr.Expr
	// NullsMatch makes the comparison IS NOT DISTINCT FROM.
	NullsMatch bool
	// Filter, unless 0, is the runtime filter made of the right side's values. It never passes NULL.
	Filter FilterID
}

func (j *Join) columns(inputs []*Node) []expr.Column {
	switch j.Kind {
	case join.Semi, join.Anti:
		return inputs[0].Columns()
	case join.RightSemi, join.RightAnti:
		return inputs[1].Columns()
	case join.Mark:
		return append(inputs[0].Columns(), j.Mark)
	}
	return slices.Concat(inputs[0].Columns(), inputs[1].Columns())
}
