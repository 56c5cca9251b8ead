// Package plan defines the tree of relational operators that a query becomes.
//
// One form serves from the binder to the workers. Expressions name their inputs
// by [expr.ColumnID], never by position, so a rule may move a [Node] without
// renumbering anything. A column is defined by one node, and passed up by others.
// Nodes are immutable: rules build new ones and share the rest.
package plan

import (
	"iter"
	"slices"

	"shoal/catalog/types"
	"shoal/operators/expr"
)

// A Node is an operator and its inputs.
type Node struct {
	Op     Op
	Inputs []*Node
	// Rows is the optimizer's estimate, or 0 before there is one.
	Rows float64
	// ID is set when the plan is cut into stages, and keys splits and statistics.
	ID int
}

// An Op is what a node does. It is a pointer to one of this package's structs.
type Op interface {
	// columns returns the output of the operator over the given inputs.
	columns(inputs []*Node) []expr.Column
}

// New returns a node.
func New(op Op, inputs ...*Node) *Node { return &Node{Op: op, Inputs: inputs} }

// Columns returns n's output, in order. The caller must not change it.
func (n *Node) Columns() []expr.Column { return slices.Clip(n.Op.columns(n.Inputs)) }

// WithInputs returns a copy of n with other inputs.
func (n *Node) WithInputs(inputs ...*Node) *Node {
	clone := *n
	clone.Inputs = inputs
	return &clone
}

// MapInputs returns n with each input replaced by what f returns, and n itself if none changes.
func (n *Node) MapInputs(f func(*Node) *Node) *Node {
	inputs := make([]*Node, len(n.Inputs))
	for i, input := range n.Inputs {
		inputs[i] = f(input)
	}
	if slices.Equal(inputs, n.Inputs) {
		return n
	}
	return n.WithInputs(inputs...)
}

// All yields n and everything below it, parents first.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	return yield(n) && !slices.ContainsFunc(n.Inputs, func(input *Node) bool { return !input.walk(yield) })
}

// A Query is a whole plan.
type Query struct {
	// Root puts out the result's columns, in order. If the result is ordered, there
	// is a [Sort] at the root, under nothing but [Project], [Filter], [Limit] and the bodies of [With].
	Root *Node
	// Schema names the result's columns.
	Schema types.Schema
	// IDs makes the columns that rules add.
	IDs *IDs
	// Momentary is set by the binder if the plan holds the instant at which its statement began, and so fits no other.
	Momentary bool
}

// IDs hands out the column ids of one query. The zero IDs is ready for use.
type IDs struct{ last expr.ColumnID }

// Column returns a column that no node has yet.
func (ids *IDs) Column(name string, t types.Type) expr.Column {
	ids.last++
	return expr.Column{ID: ids.last, Name: name, Type: t}
}
