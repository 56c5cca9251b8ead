package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/join"
)

// Validate checks that in the tree at root each column is defined once and put out once
// by a node, that each one read is provided, and that types agree. An error is an engine bug.
func Validate(root *Node) error {
	v := validator{root: root, defined: map[expr.ColumnID]bool{}}
	_, err := v.tree(root, nil)
	return err
}

// A scope holds the types of the columns that may be read.
type scope map[expr.ColumnID]types.Type

type validator struct {
	root    *Node
	defined map[expr.ColumnID]bool
}

// tree returns the output of n, which may also read outer.
func (v *validator) tree(n *Node, outer scope) (scope, error) {
	visible := scope{}
	maps.Copy(visible, outer)
	for i, input := range n.Inputs {
		enclosing := outer
		if j, ok := n.Op.(*Join); ok && j.Lateral && i == 1 {
			enclosing = visible
		}
		provided, err := v.tree(input, enclosing)
		if err != nil {
			return nil, err
		}
		maps.Copy(visible, provided)
	}
	output, err := v.node(n, outer, visible)
	if err != nil {
		return nil, fmt.Errorf("invalid plan: %s: %w", NewFormatter(v.root).Describe(n), err)
	}
	return output, nil
}

func (v *validator) node(n *Node, outer, visible scope) (scope, error) {
	if err := checkShape(n, outer); err != nil {
		return nil, err
	}
	operands := n.operands()
	if scan, ok := n.Op.(*Scan); ok {
		operands, visible = scan.Request.Filters, scope{}
		visible.add(n.Defines())
	}
	if unnest, ok := n.Op.(*Unnest); ok {
		visible.add(unnest.Added()) // for its condition
	}
	if err := visible.check(operands...); err != nil {
		return nil, err
	}
	for _, c := range n.Defines() {
		if c.ID == 0 || v.defined[c.ID] {
			return nil, fmt.Errorf("%s#%d is defined twice, or has no id", c.Name, c.ID)
		}
		v.defined[c.ID] = true
	}
	output, columns := scope{}, n.Columns()
	if output.add(columns); len(output) < len(columns) {
		return nil, errors.New("a column is put out twice")
	}
	return output, nil
}

func (s scope) add(columns []expr.Column) {
	for _, c := range columns {
		s[c.ID] = c.Type
	}
}

func (s scope) check(exprs ...*expr.Expr) error {
	for _, root := range exprs {
		for e := range root.All() {
			if t, ok := s[e.Column]; e.Op == expr.OpColumn && !ok {
				return fmt.Errorf("no input provides %s#%d", e.Name, e.Column)
			} else if ok && t != e.Type {
				return fmt.Errorf("%s#%d is %s, but read as %s", e.Name, e.Column, t, e.Type)
			}
		}
	}
	return nil
}

// checkShape checks what is particular to each operator.
func checkShape(n *Node, outer scope) error {
	checkSide := func(i int, exprs ...*expr.Expr) error {
		side := scope{}
		maps.Copy(side, outer)
		side.add(n.Inputs[i].Columns())
		return side.check(exprs...)
	}
	var errs []error
	switch op := n.Op.(type) {
	case *Filter:
		errs = append(errs, checkBoolean(op.Condition))
	case *Project:
		errs = append(errs, checkTypes(op.Columns, op.Exprs))
	case *Expand:
		for _, exprs := range op.Projections {
			errs = append(errs, checkTypes(op.Columns, exprs))
		}
	case *Unnest:
		return op.check()
	case *Values:
		if slices.ContainsFunc(op.Rows, func(row []types.Value) bool { return len(row) != len(op.Columns) }) {
			return errors.New("a row does not have one value for each column")
		}
	case *Union:
		if len(op.From) != len(n.Inputs) {
			return fmt.Errorf("%d lists of columns for %d inputs", len(op.From), len(n.Inputs))
		}
		for i, from := range op.From {
			errs = append(errs, checkTypes(op.Columns, expr.Refs(from)), checkSide(i, expr.Refs(from)...))
		}
	case *Recursive:
		return checkShape(n.WithOp(&Union{Columns: op.Columns, From: op.From}), outer)
	case *Aggregate:
		for _, m := range op.Measures {
			errs = append(errs, checkMeasure(m, op))
		}
	case *Join:
		if op.NullAware && (op.Kind != join.Mark || len(op.Keys) != 1 || op.Condition != nil || op.Test != nil) {
			return errors.New("only a mark join on one key alone can be null-aware")
		}
		errs = append(errs, checkBoolean(op.Condition), checkBoolean(op.Test))
		var left, right []*expr.Expr
		for _, key := range op.Keys {
			left, right = append(left, key.Left), append(right, key.Right)
			if !KeyTypes(key.Left.Type, key.Right.Type) {
				return fmt.Errorf("a key compares %s with %s", key.Left.Type, key.Right.Type)
			}
		}
		errs = append(errs, checkSide(0, left...), checkSide(1, right...))
	}
	return errors.Join(errs...)
}

// KeyTypes reports whether expressions of types a and b may be the sides of a [JoinKey].
func KeyTypes(a, b types.Type) bool {
	return a == b || a.IsInteger() && b.IsInteger() || a.IsText() && b.IsText() ||
		a.Kind == types.KindDecimal && b.Kind == types.KindDecimal && a.Scale == b.Scale
}

func checkMeasure(m Measure, a *Aggregate) error {
	takes, gives := m.Function.Params, m.Function.State
	if a.Step.Merges() {
		takes = m.Function.State
	}
	if a.Step.Finishes() {
		gives = []types.Type{m.Function.Result}
	}
	isOf := func(e *expr.Expr, t types.Type) bool { return e.Type == t }
	if !slices.EqualFunc(m.Args, takes, isOf) || !slices.EqualFunc(expr.Refs(m.Outputs), gives, isOf) {
		return fmt.Errorf("%s must take %v and give %v", m.Function.Name, takes, gives)
	}
	return checkBoolean(m.Filter)
}

func checkTypes(columns []expr.Column, exprs []*expr.Expr) error {
	if len(columns) != len(exprs) {
		return fmt.Errorf("%d expressions for %d columns", len(exprs), len(columns))
	}
	for i, c := range columns {
		if exprs[i].Type != c.Type {
			return fmt.Errorf("%s is %s, but made from %s", c.Name, c.Type, exprs[i].Type)
		}
	}
	return nil
}

func checkBoolean(condition *expr.Expr) error {
	if condition != nil && condition.Type != types.Boolean {
		return fmt.Errorf("condition %s is %s", condition, condition.Type)
	}
	return nil
}
