package cost

import (
	"math/bits"
	"slices"

	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/operators/join"
	"shoal/planner/plan"
)

// A relationSet has a bit for each relation of a graph.
type relationSet uint64

// mostRelations fit in a relationSet. Larger trees of joins are ordered in parts.
const mostRelations = 64

func (s relationSet) within(t relationSet) bool { return s&^t == 0 }
func (s relationSet) single() bool              { return bits.OnesCount64(uint64(s)) == 1 }
func (s relationSet) first() int                { return bits.TrailingZeros64(uint64(s)) }

// A graph is a tree of joins taken apart, so that it can be put together in any order.
type graph struct {
	relations  []relation
	classes    []class
	predicates []predicate
	// all has the columns of every relation.
	all estimate
	// members are the expressions in any class. They spare a join on thousands of keys a search of all classes for each.
	members expr.Index
	// keys is scratch space.
	keys []keyPair
}

// A relation is an input of the joins.
type relation struct {
	node    *plan.Node
	columns expr.ColumnSet
	// attachment is nil for an input of inner joins.
	attachment *attachment
}

// An attachment is the left, semi, anti or mark join by which a relation, on its right, must come
// in. Such a join treats each left row alone, so it may come at any time after those that it needs.
type attachment struct {
	op          *plan.Join
	needs       relationSet
	keys        []keyPair
	selectivity float64
	bounded     float64 // as in a match
}

// A class is expressions, each over another relation, that are all equal.
// Any two of them can be a join's key, and one key a join is enough.
type class struct {
	relations relationSet
	members   []operand
}

// An operand is a side of an equality.
type operand struct {
	expr  *expr.Expr
	needs relationSet
	column
}

// A predicate is any other term, applied as soon as the relations that it needs have been joined.
type predicate struct {
	term        *expr.Expr
	needs       relationSet
	selectivity float64
	// sides are set if the term was a key, and so can be one again.
	sides []operand
	// bounds says that the term limits a value of one of its two relations by one of the other.
	bounds bool
}

// reorderable reports whether n can be taken apart into a graph.
func reorderable(n *plan.Node) bool {
	switch op := n.Op.(type) {
	case *plan.Join:
		return op.Kind != join.Full && op.Kind != join.Single && deterministic(n)
	case *plan.Filter:
		return reorderable(n.Inputs[0]) && deterministic(n)
	}
	return false
}

func deterministic(n *plan.Node) bool {
	return !slices.ContainsFunc(n.Exprs(), func(x *expr.Expr) bool { return !functions.Deterministic(x) })
}

// newGraph takes n apart, and orders the joins within each of its relations.
func (o *Optimizer) newGraph(n *plan.Node) *graph {
	g := new(graph)
	g.add(n, mostRelations)
	terms := g.predicates
	g.predicates = nil
	for _, p := range terms {
		g.classify(p)
	}
	for i := range g.classes {
		g.oneMemberEach(&g.classes[i])
	}
	for i := range g.relations {
		r := &g.relations[i]
		r.node = o.OrderJoins(r.node)
		e := o.estimate(r.node)
		g.all.rows, g.all.columns = max(g.all.rows, e.rows), append(g.all.columns, e.columns...)
	}
	g.describe(o)
	return g
}

// add takes n apart into at most room relations, and returns them.
func (g *graph) add(n *plan.Node, room int) relationSet {
	if room < 2 || !reorderable(n) {
		return g.addRelation(relation{node: n, columns: expr.SetOf(n.Columns()...)})
	}
	op, ok := n.Op.(*plan.Join)
	if !ok {
		below := g.add(n.Inputs[0], room)
		g.addTerms(n.Op.(*plan.Filter).Condition, below)
		return below
	}
	if op.Kind.TracksRight() {
		return g.add(flip(n), room)
	}
	left := g.add(n.Inputs[0], room-1)
	if op.Kind == join.Inner {
		right := g.add(n.Inputs[1], room-bits.OnesCount64(uint64(left)))
		for _, key := range op.Keys {
			a, b := operand{expr: key.Left, needs: g.needs(left, key.Left)}, operand{expr: key.Right, needs: g.needs(right, key.Right)}
			g.predicates = append(g.predicates, predicate{term: key.Equality(), needs: a.needs | b.needs, sides: []operand{a, b}})
		}
		g.addTerms(op.Condition, left|right)
		return left | right
	}
	needs := g.needs(left, n.Exprs()...)
	columns := expr.SetOf(n.Inputs[1].Columns()...).Union(expr.SetOf(n.Defines()...))
	return left | g.addRelation(relation{node: n.Inputs[1], columns: columns, attachment: &attachment{op: op, needs: needs}})
}

func (g *graph) addRelation(r relation) relationSet {
	g.relations = append(g.relations, r)
	return 1 << (len(g.relations) - 1)
}

// addTerms records the terms of a condition that stood above the given relations.
func (g *graph) addTerms(condition *expr.Expr, below relationSet) {
	for _, term := range condition.Terms(expr.OpAnd) {
		g.predicates = append(g.predicates, predicate{term: term, needs: g.needs(below, term)})
	}
}

// needs returns the relations that must be joined before expressions that stood above those below can be
// evaluated. If they can fail that is all of them, since any may remove the rows on which they would.
func (g *graph) needs(below relationSet, exprs ...*expr.Expr) relationSet {
	if s := g.owners(expr.Reads(exprs...)); s != 0 && !slices.ContainsFunc(exprs, functions.CanFail) {
		return s
	}
	return below
}

// owners returns the relations that have any of the columns.
func (g *graph) owners(columns expr.ColumnSet) (s relationSet) {
	for id := range columns.All() {
		if i := slices.IndexFunc(g.relations, func(r relation) bool { return r.columns.Has(id) }); i >= 0 {
			s |= 1 << i
		}
	}
	return s
}

// free reports whether s is one relation, and one that can be joined at will.
func (g *graph) free(s relationSet) bool {
	return s.single() && g.relations[s.first()].attachment == nil
}

// classify makes p a filter on its relation, a part of a class, or a predicate.
func (g *graph) classify(p predicate) {
	switch {
	case g.free(p.needs):
		g.filter(p.needs, p.term)
	case p.sides != nil && p.term.IsCall(expr.Equal) && g.free(p.sides[0].needs) && g.free(p.sides[1].needs):
		g.equate(p.sides[0], p.sides[1])
	default:
		g.predicates = append(g.predicates, p)
	}
}

func (g *graph) filter(s relationSet, term *expr.Expr) {
	r := &g.relations[s.first()]
	r.node = plan.New(&plan.Filter{Condition: term}, r.node)
}

func (g *graph) equate(a, b operand) {
	i, j := g.classOf(a), g.classOf(b)
	if i != j {
		g.classes[i].members = append(g.classes[i].members, g.classes[j].members...)
		g.classes = slices.Delete(g.classes, j, j+1)
	}
}

func (g *graph) classOf(x operand) int {
	if _, isNew := g.members.Add(x.expr); !isNew {
		for i, c := range g.classes {
			if slices.ContainsFunc(c.members, func(member operand) bool { return member.needs == x.needs && expr.Same(member.expr, x.expr) }) {
				return i
			}
		}
	}
	g.classes = append(g.classes, class{members: []operand{x}})
	return len(g.classes) - 1
}

// oneMemberEach turns a second member over the same relation into a filter on it.
func (g *graph) oneMemberEach(c *class) {
	var kept []operand
	for _, member := range c.members {
		if at := slices.IndexFunc(kept, func(k operand) bool { return k.needs == member.needs }); at >= 0 {
			g.filter(member.needs, expr.Test(expr.Equal, kept[at].expr, member.expr))
		} else {
			kept = append(kept, member)
			c.relations |= member.needs
		}
	}
	c.members = kept
}

// describe estimates, once, all that the search needs to know about keys and conditions.
func (g *graph) describe(o *Optimizer) {
	describe := func(operands []operand) {
		columns := make([]*column, len(operands))
		for i := range operands {
			operands[i].column = g.all.describe(operands[i].expr)
			columns[i] = &operands[i].column
		}
		align(columns...)
	}
	for _, c := range g.classes {
		describe(c.members)
	}
	for _, r := range g.relations {
		if a := r.attachment; a != nil {
			right := o.estimate(r.node)
			a.keys, a.selectivity = pairAll(&g.all, right, a.op.Keys), g.all.selectivity(a.op.Condition.Terms(expr.OpAnd)...)
			a.bounded = boundedShare(a.op.Condition, expr.Reads(a.op.Condition).Minus(r.columns), r.columns)
			unpaired := 1 - matchRows(g.all.rows, right.rows, a.keys, a.selectivity).left.paired
			for _, c := range right.columns {
				g.all.column(c.id).nulls += (1 - c.nulls) * unpaired
			}
		}
	}
	for i := range g.predicates {
		p := &g.predicates[i]
		p.selectivity = g.all.selectivity(p.term)
		describe(p.sides)
		if reads := expr.Reads(p.term); g.owners(reads) != 0 {
			one := g.relations[g.owners(reads).first()].columns
			p.bounds = boundedShare(p.term, one, reads.Minus(one)) > 0
		}
	}
}

// flip returns the join n with its sides exchanged. Its columns come in another order.
func flip(n *plan.Node) *plan.Node {
	op := *n.Op.(*plan.Join)
	op.Kind, _ = flipKind(op.Kind)
	op.Keys = slices.Clone(op.Keys)
	for i, key := range op.Keys {
		op.Keys[i].Left, op.Keys[i].Right = key.Right, key.Left
	}
	return plan.New(&op, n.Inputs[1], n.Inputs[0])
}

func flipKind(kind join.Kind) (flipped join.Kind, ok bool) {
	for _, pair := range [...][2]join.Kind{{join.Left, join.Right}, {join.Semi, join.RightSemi}, {join.Anti, join.RightAnti}} {
		if i := slices.Index(pair[:], kind); i >= 0 {
			return pair[1-i], true
		}
	}
	return kind, kind == join.Inner || kind == join.Full
}
