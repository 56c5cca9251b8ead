package plan

import (
	"reflect"
	"slices"

	"shoal/catalog/types"
	"shoal/operators/aggregate"
	"shoal/operators/expr"
	"shoal/operators/window"
)

// Aggregate puts out a row for each distinct value of Keys, which pass through,
// followed by its measures' outputs. With no keys it puts out exactly one row.
type Aggregate struct {
	Keys     []expr.Column
	Measures []Measure
	Step     aggregate.Step
}

// A Measure is one aggregate function.
type Measure struct {
	Function aggregate.Function
	// Args are the function's arguments or, in a step that merges, the columns of its state.
	Args []*expr.Expr
	// Filter, unless nil, must be TRUE for a row to count.
	Filter *expr.Expr
	// Distinct counts equal arguments once. The optimizer rewrites it away.
	Distinct bool
	// Outputs is the one result or, in a step that does not finish, the function's state.
	Outputs []expr.Column
}

// Same reports whether m and other compute the same.
func (m Measure) Same(other Measure) bool {
	return m.Function.Same(other.Function) && m.Distinct == other.Distinct &&
		expr.Same(m.Filter, other.Filter) && slices.EqualFunc(m.Args, other.Args, expr.Same)
}

func (a *Aggregate) columns([]*Node) []expr.Column {
	columns := slices.Clone(a.Keys)
	for _, m := range a.Measures {
		columns = append(columns, m.Outputs...)
	}
	return columns
}

// Window adds a column to its input for each function. It does not promise any order.
type Window struct {
	PartitionBy []expr.Column
	OrderBy     []SortKey
	Functions   []WindowFunction
	// Top, unless 0, says that a filter above drops every row that so many of its partition come before.
	Top int `cbor:",omitzero"`
}

// A WindowFunction is a ranking, value or aggregate function over a frame.
type WindowFunction struct {
	Name    string
	Args    []*expr.Expr
	Options window.Options `cbor:",omitzero"`
	Frame   window.Frame
	// Start and End are set where the frame's bounds have offsets. For ROWS and GROUPS they are
	// the bigint offset; for RANGE, the one ordering key already moved by it, in the key's type.
	Start, End *expr.Expr
	Output     expr.Column
}

// Same reports whether f and g compute the same over one window.
func (f WindowFunction) Same(g WindowFunction) bool {
	return f.Name == g.Name && reflect.DeepEqual(f.Options, g.Options) && slices.EqualFunc(f.Args, g.Args, expr.Same) &&
		f.Frame == g.Frame && expr.Same(f.Start, g.Start) && expr.Same(f.End, g.End)
}

// IgnoresOrder reports whether f gives the same for tied rows in any order.
func (f WindowFunction) IgnoresOrder() bool {
	argTypes := make([]types.Type, len(f.Args))
	for i, arg := range f.Args {
		argTypes[i] = arg.Type
	}
	return f.Frame.Unit != window.Rows && f.Options.IgnoresOrder(f.Name, argTypes) // ROWS tells tied rows apart
}

func (w *Window) columns(inputs []*Node) []expr.Column {
	columns := inputs[0].Columns()
	for _, f := range w.Functions {
		columns = append(columns, f.Output)
	}
	return columns
}
