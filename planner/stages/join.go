package stages

import (
	"slices"

	"shoal/operators/expr"
	"shoal/operators/join"
	"shoal/planner/plan"
)

const (
	// buildWeight is how much more it costs to receive and build a byte than to send one on to a probe.
	buildWeight = 2
	// smallBuild is the bytes that are broadcast even if the left input seems smaller, which it may not be.
	smallBuild = 4 << 20
)

func (c *cutter) join(n *plan.Node, op *plan.Join) fragment {
	right := c.cut(n.Inputs[1])
	left := c.cut(n.Inputs[0])
	split := splitJoin(op, left, right)
	canSplit := len(op.Keys) > 0 && !op.NullAware
	rightBytes := c.bytes(right.Rows, right.Node)

	whole := true
	switch {
	case !left.spread && (!right.spread || !canSplit || c.fits(rightBytes)), !canSplit && op.Kind.TracksRight():
		right, left = c.gather(right), c.gather(left)
	case !canSplit, left.spread && !op.Kind.TracksRight() && c.prefersBroadcast(n, split, rightBytes):
		right = fragment{Node: c.broadcast(right)}
	default:
		whole = false
		if split.movesRight {
			right = c.shuffle(right, split.right)
		}
		if split.movesLeft {
			left = c.shuffle(left, split.left)
		}
	}
	for _, key := range op.Keys {
		c.whole[key.Filter] = whole
	}
	return fragment{n.WithInputs(left.Node, right.Node), afterJoin(op, left.distribution, right.distribution)}
}

// A joinSplit is a way to divide a join among the peers: by the hash of some of its keys.
type joinSplit struct {
	left, right           []*expr.Expr
	movesLeft, movesRight bool
}

// splitJoin chooses the keys so that, if it can be, an input stays where it is.
func splitJoin(op *plan.Join, left, right fragment) joinSplit {
	var all joinSplit
	for _, key := range op.Keys {
		all.left, all.right = append(all.left, key.Left), append(all.right, key.Right)
	}
	kept := left.hashedBy(all.left)
	if kept == nil {
		kept = right.hashedBy(all.right)
	}
	split := all
	if kept != nil {
		split = joinSplit{}
		for _, i := range kept {
			split.left, split.right = append(split.left, all.left[i]), append(split.right, all.right[i])
		}
	}
	split.movesLeft = !slices.EqualFunc(left.hash, split.left, holds)
	split.movesRight = !slices.EqualFunc(right.hash, split.right, holds)
	return split
}

func (c *cutter) prefersBroadcast(n *plan.Node, split joinSplit, rightBytes float64) bool {
	if !c.fits(rightBytes) || !split.movesLeft && !split.movesRight {
		return false
	}
	shuffled := buildWeight * rightBytes
	if left := n.Inputs[0]; split.movesLeft {
		shuffled += c.bytes(left.Rows, left)
	}
	return split.movesLeft && rightBytes <= smallBuild || buildWeight*rightBytes*float64(c.Peers) <= shuffled
}

// afterJoin returns where a join's rows are. A side that may be padded with NULLs no longer tells.
func afterJoin(op *plan.Join, left, right distribution) distribution {
	switch op.Kind {
	case join.Inner:
		for _, key := range op.Keys {
			left = left.equate(key.Left, key.Right)
		}
	case join.Right, join.RightSemi, join.RightAnti:
		return right
	case join.Full:
		return distribution{spread: left.spread}
	}
	return left
}
