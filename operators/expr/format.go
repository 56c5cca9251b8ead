package expr

import (
	"fmt"
	"strings"

	"shoal/catalog/types"
)

// String returns e much as SQL would write it, for plans and messages.
func (e *Expr) String() string { return e.Format(func(c Column) string { return c.Name }) }

// Format is like [Expr.String], with columns shown as name says.
func (e *Expr) Format(name func(Column) string) string {
	args, operands := make([]string, len(e.Args)), make([]string, len(e.Args))
	for i, arg := range e.Args {
		args[i] = arg.Format(name)
		operands[i] = args[i]
		if arg.binding() <= e.binding() {
			operands[i] = "(" + args[i] + ")"
		}
	}
	switch e.Op {
	case OpColumn:
		column, _ := e.AsColumn()
		return name(column)
	case OpLiteral:
		return formatLiteral(e.Type, e.Value)
	case OpCast:
		return fmt.Sprintf("CAST(%s AS %s)", args[0], e.Type)
	case OpTryCast:
		return fmt.Sprintf("TRY_CAST(%s AS %s)", args[0], e.Type)
	case OpAnd:
		return strings.Join(operands, " AND ")
	case OpOr:
		return strings.Join(operands, " OR ")
	case OpCase:
		text := "CASE"
		for ; len(args) > 1; args = args[2:] {
			text += " WHEN " + args[0] + " THEN " + args[1]
		}
		return text + " ELSE " + args[0] + " END"
	case OpCoalesce:
		return "coalesce(" + strings.Join(args, ", ") + ")"
	case OpIn:
		return operands[0] + " IN (" + strings.Join(args[1:], ", ") + ")"
	}
	switch {
	case e.Name == Not:
		return "NOT " + operands[0]
	case e.Name == IsNull:
		return operands[0] + " IS NULL"
	case e.binding() < bindsAtom:
		return operands[0] + " " + strings.ToUpper(e.Name) + " " + strings.Join(operands[1:], " ESCAPE ")
	}
	return e.Name + "(" + strings.Join(args, ", ") + ")"
}

// How tightly each form holds its operands.
const (
	bindsOr = iota
	bindsAnd
	bindsComparison
	bindsSum
	bindsProduct
	bindsAtom
)

func (e *Expr) binding() int {
	_, comparison := Mirror(e.Name)
	switch {
	case e.Op == OpOr:
		return bindsOr
	case e.Op == OpAnd:
		return bindsAnd
	case e.Op == OpIn, e.Op == OpCall && comparison, e.IsCall(Not), e.IsCall(IsNull), e.IsCall(Like):
		return bindsComparison
	case e.IsCall(Add), e.IsCall(Subtract):
		return bindsSum
	case e.IsCall(Multiply), e.IsCall(Divide), e.IsCall(Modulo):
		return bindsProduct
	}
	return bindsAtom
}

func formatLiteral(t types.Type, v types.Value) string {
	text := t.Format(v)
	switch {
	case v.Null || t.IsNumeric() || t == types.Boolean:
		return text
	case t.IsText():
		return "'" + strings.ReplaceAll(v.Bytes, "'", "''") + "'"
	}
	return strings.ToUpper(t.Kind.String()) + " '" + text + "'"
}
