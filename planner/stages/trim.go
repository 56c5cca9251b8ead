package stages

import (
	"shoal/operators/expr"
	"shoal/planner/plan"
)

// findNeeded notes, for each node, which columns are read above it. A join or a filter
// passes on all that it is given, which costs nothing until the rows cross an exchange.
func (c *cutter) findNeeded(n *plan.Node, needed expr.ColumnSet) {
	c.needed[n] = c.needed[n].Union(needed)
	needed = needed.Union(n.Reads())
	for i, input := range n.Inputs {
		_, shares := n.Op.(*plan.With)
		if _, loops := n.Op.(*plan.Recursive); loops || shares && i == 0 {
			c.findNeeded(input, expr.SetOf(input.Columns()...))
		} else {
			c.findNeeded(input, needed)
		}
	}
}

// sent returns the columns of n that an exchange must carry.
func (c *cutter) sent(n *plan.Node) []expr.Column {
	if needed, known := c.needed[n]; known {
		return needed.Keep(n.Columns())
	}
	return n.Columns()
}

// trim returns f with only the columns that an exchange must carry.
func (c *cutter) trim(f fragment) fragment {
	columns := c.sent(f.Node)
	if len(columns) == len(f.Columns()) {
		return f
	}
	return f.under(&plan.Node{Op: &plan.Project{Columns: columns, Exprs: expr.Refs(columns)}, Rows: f.Rows})
}
