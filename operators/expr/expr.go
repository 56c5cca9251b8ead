// Package expr defines typed scalar expressions.
//
// An [Expr] is an immutable tree that the planner rewrites, connectors push
// down and package eval runs. It is fully typed: every conversion is an
// explicit cast, and operators are calls to functions with well-known names.
package expr

import (
	"shoal/catalog/calendar"
	"shoal/catalog/types"
)

// A ColumnID names one column, unambiguously within a query. It is never 0.
type ColumnID int32

// A Column is an input of expressions. Its Name is only for display, except in a scan.
type Column struct {
	ID   ColumnID
	Name string
	Type types.Type
}

// An Op is the form of an expression. All but Call decide which arguments to evaluate.
type Op uint8

// The forms.
const (
	OpColumn   Op = iota
	OpLiteral     // Value
	OpCall        // Name(Args…)
	OpCast        // Args[0] as Type; fails if it does not convert
	OpTryCast     // Args[0] as Type; NULL if it does not convert
	OpAnd         // two or more Args
	OpOr          // two or more Args
	OpCase        // condition, result, …, and always an else; results are of Type
	OpCoalesce    // the first of Args, all of Type, that is not NULL
	OpIn          // Args[0] IN (Args[1:]…), all of one type
	OpLambda      // an argument of a call: Lambda, which captures Args and gives Type
)

// The functions that SQL writes as operators.
const (
	Equal        = "="
	NotEqual     = "<>"
	Less         = "<"
	LessEqual    = "<="
	Greater      = ">"
	GreaterEqual = ">="
	NotDistinct  = "is not distinct from"
	IsNull       = "is null"
	Not          = "not"
	Like         = "like" // text, pattern and perhaps an escape
	Add          = "+"
	Subtract     = "-"
	Multiply     = "*"
	Divide       = "/"
	Modulo       = "%"
	Negate       = "negate"
	Array        = "$array"      // its items
	Row          = "$row"        // its fields
	Field        = "$field"      // a row, and the index of a field from 0, as a literal
	Unpadded     = "$unpadded"   // a nested value with varchars in place of its chars, which are held without padding
	Subscript    = "$subscript"  // an array and an index from 1, or a map and a key
	Let          = "$let"        // a value, and a lambda of it
	ReduceAgg    = "$reduce_agg" // the values of a group as an array, and the other arguments of reduce_agg
	Try          = "try"         // a lambda with no parameters
)

// An Expr is a scalar expression.
type Expr struct {
	Op     Op          `cbor:"1,keyasint,omitzero"`
	Type   types.Type  `cbor:"2,keyasint"`
	Name   string      `cbor:"3,keyasint,omitzero"` // of a column or a function
	Column ColumnID    `cbor:"4,keyasint,omitzero"`
	Value  types.Value `cbor:"5,keyasint,omitzero"`
	Args   []*Expr     `cbor:"6,keyasint,omitzero"`
	// Now is when the statement began, in its session's zone. A call or a cast has only the parts that it may depend on.
	Now    calendar.Moment `cbor:"15,keyasint,omitzero"`
	Lambda *Lambda         `cbor:"8,keyasint,omitzero"`
}

// Ref returns the expression that reads c.
func (c Column) Ref() *Expr { return &Expr{Op: OpColumn, Type: c.Type, Name: c.Name, Column: c.ID} }

// AsColumn returns the column that e reads, if that is all it does.
func (e *Expr) AsColumn() (Column, bool) {
	return Column{ID: e.Column, Name: e.Name, Type: e.Type}, e.Op == OpColumn
}

// Literal returns a constant.
func Literal(t types.Type, v types.Value) *Expr { return &Expr{Op: OpLiteral, Type: t, Value: v} }

// Bool returns TRUE or FALSE.
func Bool(b bool) *Expr { return Literal(types.Boolean, types.BoolValue(b)) }

// Call returns a call whose argument and result types are already those of the function.
func Call(name string, result types.Type, args ...*Expr) *Expr {
	return &Expr{Op: OpCall, Type: result, Name: name, Args: args}
}

// Test is [Call] for a function with a boolean result.
func Test(name string, args ...*Expr) *Expr { return Call(name, types.Boolean, args...) }

// FieldOf returns field i of a row, counted from 0.
func FieldOf(row *Expr, i int) *Expr {
	return Call(Field, row.Type.Child(i), row, Literal(types.Integer, types.IntValue(int64(i))))
}

// Cast returns e as type t.
func Cast(e *Expr, t types.Type) *Expr {
	if e.Type == t {
		return e
	}
	return &Expr{Op: OpCast, Type: t, Args: []*Expr{e}}
}

// If returns CASE WHEN condition THEN then ELSE otherwise END. A nil otherwise is NULL.
func If(condition, then, otherwise *Expr) *Expr {
	if otherwise == nil {
		otherwise = Literal(then.Type, types.Null)
	}
	return &Expr{Op: OpCase, Type: then.Type, Args: []*Expr{condition, then, otherwise}}
}

// And returns the flattened conjunction of terms, which is TRUE if there are none.
func And(terms ...*Expr) *Expr { return connect(OpAnd, terms) }

// Or returns the flattened disjunction of terms, which is FALSE if there are none.
func Or(terms ...*Expr) *Expr { return connect(OpOr, terms) }

func connect(op Op, terms []*Expr) *Expr {
	var flat []*Expr
	for _, term := range terms {
		flat = append(flat, term.Terms(op)...)
	}
	switch len(flat) {
	case 0:
		return Bool(op == OpAnd)
	case 1:
		return flat[0]
	}
	return &Expr{Op: op, Type: types.Boolean, Args: flat}
}

// Terms is the inverse of [And] or [Or], as op says. A nil e has no terms.
func (e *Expr) Terms(op Op) []*Expr {
	switch {
	case e == nil || e.IsBool(op == OpAnd):
		return nil
	case e.Op == op:
		return e.Args[:len(e.Args):len(e.Args)]
	}
	return []*Expr{e}
}

// IsBool reports whether e is the literal TRUE or FALSE that b says.
func (e *Expr) IsBool(b bool) bool {
	return e.Op == OpLiteral && e.Type == types.Boolean && e.Value == types.BoolValue(b)
}

// IsCall reports whether e calls the named function.
func (e *Expr) IsCall(name string) bool { return e.Op == OpCall && e.Name == name }
