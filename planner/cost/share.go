package cost

import (
	"cmp"
	"hash/maphash"
	"slices"

	"shoal/operators/expr"
	"shoal/planner/plan"
	"shoal/planner/rules"
)

// mostAttempts bounds the time spent on repeated subplans, since each attempt orders joins anew.
const mostAttempts = 12

// ShareSubplans computes once what the plan has several copies of, where that is
// cheaper than to let each copy profit from its own filters and runtime filters.
// It must run before joins are ordered, while copies still look alike.
func (o *Optimizer) ShareSubplans(root *plan.Node) *plan.Node {
	f := finder{seed: maphash.MakeSeed(), shapes: map[*plan.Node]shape{}, tried: map[likeness]bool{}}
	for id := 1; id <= mostAttempts; id++ {
		copies := f.next(root)
		if copies == nil {
			break
		}
		shared := o.share(root, copies, id)
		if shared == nil {
			continue
		}
		// Only the copies' part of the plan can gain, so the margin is on that.
		doubt := (margin - 1) * o.work(shared.Inputs[0])
		if o.work(shared)+doubt < o.work(root) {
			root = shared
		}
	}
	return root
}

// work is what n will cost once the later passes have improved it.
func (o *Optimizer) work(n *plan.Node) float64 {
	return o.estimate(o.AggregateEarly(o.OrderJoins(n))).work.total()
}

// share returns root under a With that takes the place of the copies, or nil if no one plan can.
func (o *Optimizer) share(root *plan.Node, copies []*plan.Node, id int) *plan.Node {
	f := fuser{ids: o.ids, to: map[expr.ColumnID]expr.Column{}}
	fused, ok := f.fuse(copies)
	if !ok {
		return nil
	}
	var needed expr.ColumnSet
	readers := map[*plan.Node]*plan.Node{}
	for i, n := range copies {
		read := &plan.Shared{ID: id}
		own := map[expr.ColumnID]*expr.Expr{}
		add := func(c, from expr.Column) {
			read.Columns, read.From, own[from.ID] = append(read.Columns, c), append(read.From, from.ID), c.Ref()
			needed = needed.Union(expr.SetOf(from))
		}
		for _, c := range n.Columns() {
			add(c, f.to[c.ID])
		}
		for _, c := range expr.Reads(fused.pending[i]...).Keep(fused.Columns()) {
			if own[c.ID] == nil {
				add(o.ids.Column(c.Name, c.Type), c)
			}
		}
		readers[n] = withFilter(plan.New(read), expr.And(fused.pending[i]...).Substitute(own).Terms(expr.OpAnd))
	}
	var replace func(*plan.Node) *plan.Node
	replace = func(n *plan.Node) *plan.Node {
		if reader, ok := readers[n]; ok {
			return reader
		}
		return n.MapInputs(replace)
	}
	definition := &plan.Query{Root: keepColumns(fused.Node, needed.Keep(fused.Columns())), IDs: o.ids}
	return plan.New(&plan.With{ID: id}, rules.Prune(rules.PushFilters(definition)).Root, replace(root))
}

func keepColumns(n *plan.Node, columns []expr.Column) *plan.Node {
	return plan.New(&plan.Project{Columns: columns, Exprs: expr.Refs(columns)}, n)
}

// A finder looks for subplans that may be copies of each other. It only proposes: a fuser decides.
type finder struct {
	seed   maphash.Seed
	shapes map[*plan.Node]shape
	tried  map[likeness]bool
}

// A shape sums up a subplan, whatever its columns' ids and whichever of them it puts out.
type shape struct {
	likeness
	// size counts the operators other than filters and projections.
	size int
	// unique is set if a part of the subplan cannot be shared.
	unique bool
}

// A likeness is the same for copies.
type likeness struct {
	// skeleton hashes the tables, joins and groupings, and constants those in the filters.
	skeleton, constants uint64
}

// next returns the largest subplans that look alike and have not been returned before, or nil.
// Those that differ in their filters come before the fewer that do not.
func (f *finder) next(root *plan.Node) []*plan.Node {
	groups := map[likeness][]*plan.Node{}
	var order []likeness
	add := func(l likeness, n *plan.Node) {
		if groups[l] = append(groups[l], n); len(groups[l]) == 2 && !f.tried[l] {
			order = append(order, l)
		}
	}
	var visit func(n *plan.Node, underJoin bool)
	visit = func(n *plan.Node, underJoin bool) {
		s := f.shape(n)
		switch n.Op.(type) {
		case *plan.Aggregate, *plan.Window, *plan.Union:
			if underJoin = false; !s.unique {
				add(likeness{skeleton: s.skeleton}, n)
				add(likeness{s.skeleton, s.constants | 1}, n)
			}
		case *plan.Join:
			// A part of a larger join is left to be ordered with the rest.
			if !underJoin && !s.unique {
				add(likeness{s.skeleton, s.constants | 1}, n)
			}
			underJoin = true
		}
		for _, input := range n.Inputs {
			visit(input, underJoin)
		}
	}
	visit(root, false)
	if len(order) == 0 {
		return nil
	}
	best := slices.MaxFunc(order, func(a, b likeness) int {
		return cmp.Or(cmp.Compare(f.shape(groups[a][0]).size, f.shape(groups[b][0]).size), cmp.Compare(len(groups[a]), len(groups[b])))
	})
	for _, l := range order {
		f.tried[l] = slices.Equal(groups[l], groups[best])
	}
	return groups[best]
}

func (f *finder) shape(n *plan.Node) shape {
	s, ok := f.shapes[n]
	if ok {
		return s
	}
	hash := func(text string) uint64 { return maphash.String(f.seed, text) }
	names := func(columns []expr.Column) (sum uint64) {
		for _, c := range columns {
			sum += hash(c.Name)
		}
		return sum
	}
	var conditions []*expr.Expr
	own := uint64(0) // for an operator that is no part of the skeleton
	switch op := n.Op.(type) {
	case *plan.Project:
	case *plan.Filter:
		conditions = []*expr.Expr{op.Condition}
	case *plan.Scan:
		own, conditions = maphash.Comparable(f.seed, nameOf(op)), op.Request.Filters
	case *plan.Join:
		own, conditions = hash(op.Kind.String()), []*expr.Expr{op.Condition}
		for _, key := range op.Keys {
			own += hash(key.Left.Name) + hash(key.Right.Name)
		}
	case *plan.Aggregate:
		own = hash("aggregate") + names(op.Keys)
	case *plan.Window:
		own = hash("window") + names(op.PartitionBy)
	case *plan.Union:
		own = hash("union")
	default:
		s.unique = true
	}
	for _, input := range n.Inputs {
		below := f.shape(input)
		s.skeleton, s.constants = s.skeleton*31+below.skeleton, s.constants+below.constants
		s.size, s.unique = s.size+below.size, s.unique || below.unique
	}
	if own != 0 {
		s.skeleton, s.size = maphash.Comparable(f.seed, [2]uint64{own, s.skeleton}), s.size+1
	}
	for _, condition := range conditions {
		for x := range condition.All() {
			if x.Op == expr.OpLiteral {
				s.constants += maphash.Comparable(f.seed, x.Value)
			}
		}
	}
	f.shapes[n] = s
	return s
}
