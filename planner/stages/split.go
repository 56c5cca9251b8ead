package stages

import (
	"math"
	"slices"

	"shoal/operators/expr"
	"shoal/planner/plan"
)

// aggregate has each peer reduce its own rows before they are exchanged, unless that would leave most of them.
func (c *cutter) aggregate(n *plan.Node, op *plan.Aggregate) fragment {
	input := c.cut(n.Inputs[0])
	if op.Step.Finishes() && !input.groups(op.Keys) {
		if len(op.Keys) == 0 || n.Rows <= fewRows || n.Rows < input.Rows/2 {
			first, second := op.Split(c.ids)
			input = input.under(&plan.Node{Op: first, Rows: min(input.Rows, n.Rows*float64(c.Peers))})
			n = &plan.Node{Op: second, Rows: n.Rows}
		}
		input = c.colocate(input, op.Keys, n.Rows)
	}
	return input.under(n)
}

// sort orders on the coordinator. Of a top-N, each peer sends only its own best rows.
func (c *cutter) sort(n *plan.Node, op *plan.Sort) fragment {
	input := c.cut(n.Inputs[0])
	if input.spread && op.Limit != 0 {
		input = c.firstOnEachPeer(input, op, op.Limit)
	}
	return c.gather(input).under(n)
}

// limit counts on the coordinator. No peer sends more rows than it could need.
func (c *cutter) limit(n *plan.Node, op *plan.Limit) fragment {
	input := c.cut(n.Inputs[0])
	if input.spread && op.Count >= 0 && op.Offset <= math.MaxInt64-op.Count {
		input = c.firstOnEachPeer(input, &plan.Limit{Count: op.Offset + op.Count}, op.Offset+op.Count)
	}
	return c.gather(input).under(n)
}

func (c *cutter) firstOnEachPeer(f fragment, op plan.Op, rows int64) fragment {
	return f.under(&plan.Node{Op: op, Rows: min(f.Rows, float64(rows)*float64(c.Peers))})
}

// union is spread if any of its inputs is, and then the others are sent out to the peers.
func (c *cutter) union(n *plan.Node) fragment {
	inputs := make([]fragment, len(n.Inputs))
	for i, input := range n.Inputs {
		inputs[i] = c.cut(input)
	}
	spread := slices.ContainsFunc(inputs, func(f fragment) bool { return f.spread })
	few := n.Rows <= fewRows && slices.ContainsFunc(inputs, func(f fragment) bool { return !f.spread }) && c.fits(c.bytes(n.Rows, n))
	nodes := make([]*plan.Node, len(inputs))
	for i, input := range inputs {
		if few {
			input = c.gather(input)
		} else if spread && !input.spread {
			input = c.shuffle(input, anyKey(c.sent(input.Node)))
		}
		nodes[i] = input.Node
	}
	return fragment{n.WithInputs(nodes...), distribution{spread: spread && !few}}
}

// anyKey returns something to shuffle by, when it does not matter where rows go.
func anyKey(columns []expr.Column) []*expr.Expr {
	if len(columns) == 0 {
		return []*expr.Expr{expr.Bool(true)}
	}
	return expr.Refs(columns[:1])
}
