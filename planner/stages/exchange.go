package stages

import (
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/window"
	"shoal/planner/plan"
)

const (
	// fewRows are so few that one peer deals with them sooner than a further exchange would.
	fewRows = 10_000
	// The sizes assumed of values in an exchange.
	numberBytes, stringBytes = 8, 24
)

// local returns a leaf whose rows are on the coordinator.
func (c *cutter) local(n *plan.Node) fragment {
	if !c.Scatter || c.Peers < 2 || len(n.Columns()) == 0 {
		return fragment{Node: n}
	}
	number := plan.WindowFunction{Name: "row_number", Frame: window.DefaultFrame, Output: c.ids.Column("turn", types.BigInt)}
	numbered := &plan.Node{Op: &plan.Window{Functions: []plan.WindowFunction{number}}, Inputs: []*plan.Node{n}, Rows: n.Rows}
	dealt := c.exchange(fragment{Node: numbered}, Output{Routing: Shuffle, Keys: []int{len(n.Columns())}}, n.Columns())
	return fragment{dealt, distribution{spread: true}}
}

// gather brings f's rows to the coordinator.
func (c *cutter) gather(f fragment) fragment {
	if !f.spread {
		return f
	}
	f = c.trim(f)
	return fragment{Node: c.exchange(f, Output{Routing: Gather}, f.Columns())}
}

// broadcast gives every peer all of f's rows. Only a join's build side can use that.
func (c *cutter) broadcast(f fragment) *plan.Node {
	f = c.trim(f)
	return c.exchange(f, Output{Routing: Broadcast}, f.Columns())
}

// shuffle sends each of f's rows to the peer that its keys hash to.
func (c *cutter) shuffle(f fragment, keys []*expr.Expr) fragment {
	f = c.trim(f)
	columns := f.Columns()
	sent := &plan.Project{Columns: columns, Exprs: expr.Refs(columns)}
	output := Output{Routing: Shuffle}
	after := distribution{spread: true}
	for _, key := range keys {
		column, ok := key.AsColumn()
		if !ok {
			column = c.ids.Column("key", key.Type)
			sent.Columns, sent.Exprs = append(sent.Columns, column), append(sent.Exprs, key)
		}
		output.Keys = append(output.Keys, position(sent.Columns, column.ID))
		after.hash = append(after.hash, expr.SetOf(column))
	}
	if len(sent.Columns) > len(columns) {
		f = f.under(&plan.Node{Op: sent, Rows: f.Rows})
	}
	return fragment{c.exchange(f, output, columns), after}
}

// colocate brings together the rows that agree on keys, for an operator that has about so many to deal with.
func (c *cutter) colocate(f fragment, keys []expr.Column, rows float64) fragment {
	switch {
	case f.groups(keys):
		return f
	case len(keys) == 0, rows <= fewRows && c.fits(c.bytes(rows, f.Node)):
		return c.gather(f)
	}
	return c.shuffle(f, expr.Refs(keys))
}

// exchange ends the stage at f, and returns the node that receives columns, which are the first of f's.
func (c *cutter) exchange(f fragment, output Output, columns []expr.Column) *plan.Node {
	receive := &plan.Receive{Stage: c.addStage(f, output), Columns: columns}
	for i := range columns {
		receive.From = append(receive.From, i)
	}
	return &plan.Node{Op: receive, Rows: f.Rows}
}

// fits reports whether so many bytes may be sent whole to a peer.
func (c *cutter) fits(bytes float64) bool { return bytes < float64(c.BroadcastLimit) }

// bytes estimates the size of so many of n's rows in an exchange.
func (c *cutter) bytes(rows float64, n *plan.Node) float64 {
	width := 0.0
	for _, column := range c.sent(n) {
		if column.Type.IsBytes() {
			width += stringBytes
		} else {
			width += numberBytes
		}
	}
	return rows * width
}
