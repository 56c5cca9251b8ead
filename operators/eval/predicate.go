package eval

import (
	"cmp"
	"slices"

	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/operators/kernels"
	"shoal/operators/vector"
)

// A Predicate finds the rows for which a condition is TRUE.
type Predicate struct{ root selector }

// NewPredicate compiles a condition over batches with the given columns.
func NewPredicate(condition *expr.Expr, input []expr.Column) (*Predicate, error) {
	c := newCompiler(input)
	p := &Predicate{c.selector(condition)}
	return p, *c.err
}

// Select returns those selected rows of b that pass. The result is never nil, and is
// valid until the next call. Columns that the condition does not read may be nil.
func (p *Predicate) Select(b *vector.Batch) ([]int32, error) {
	if b.Rows() == 0 {
		return b.Selection(), nil
	}
	return p.root.pick(b)
}

// A selector is a compiled condition.
type selector interface {
	// pick is like [Predicate.Select], for a batch that has a selected row.
	pick(b *vector.Batch) ([]int32, error)
}

func (c compiler) selector(e *expr.Expr) selector {
	if e.Op == expr.OpOr && onlyColumn(e) == nil {
		d := new(disjunction)
		for _, term := range e.Args {
			d.terms = append(d.terms, c.selector(term))
		}
		return d
	}
	ranges, others := c.ranges(e.Terms(expr.OpAnd))
	all := new(conjunction)
	for _, r := range ranges {
		all.terms = append(all.terms, &term{selector: r, cost: 1})
	}
	for _, other := range others {
		t := &term{fallible: functions.CanFail(other)}
		for range other.All() {
			t.cost++
		}
		if other == e {
			t.selector = &truth{node: c.branch(other)}
		} else {
			t.selector = c.selector(other)
		}
		all.terms = append(all.terms, t)
	}
	if len(all.terms) == 1 {
		return all.terms[0].selector
	}
	return all
}

// truth selects by the value of any boolean expression.
type truth struct {
	node
	scratch vector.Buffer
	rows    []int32
}

func (t *truth) pick(b *vector.Batch) ([]int32, error) {
	v, err := t.eval(b)
	if err != nil {
		return nil, err
	}
	v, t.rows = t.scratch.Flat(v, nil), vector.Resized(t.rows, v.Len)
	return rowsOf(b, kernels.WithoutNulls(kernels.SelectMask(t.rows, v.Data), v.Nulls)), nil
}

// rowsOf turns ranks among b's selected rows into those rows, in place.
func rowsOf(b *vector.Batch, ranks []int32) []int32 {
	if b.Sel != nil {
		vector.Gather(ranks, b.Sel, ranks)
	}
	return ranks
}

// selectMarked returns, in out's memory if it can, the rows whose mark is 1.
func selectMarked(out []int32, marks []uint8, rows []int32) []int32 {
	out = kernels.SelectMask(vector.Resized(out, len(marks)), marks)
	vector.Gather(out, rows, out)
	return out
}

// reorderEvery is how many batches a conjunction goes between reorderings.
const reorderEvery = 16

// A conjunction tries first the terms that have dropped rows most cheaply.
// Those that can fail come last, in their written order.
type conjunction struct {
	terms   []*term
	batches int
}

type term struct {
	selector
	fallible            bool
	cost, seen, dropped float64
}

func (t *term) price() float64 { return t.cost * (t.seen + 2) / (t.dropped + 1) }

func (c *conjunction) pick(b *vector.Batch) ([]int32, error) {
	if c.batches%reorderEvery == 0 {
		c.reorder()
	}
	c.batches++
	rows := b.Selection()
	for _, t := range c.terms {
		passed, err := t.pick(narrowed(b, rows))
		t.seen, t.dropped, rows = t.seen+float64(len(rows)), t.dropped+float64(len(rows)-len(passed)), passed
		if len(rows) == 0 || err != nil {
			return rows, err
		}
	}
	return rows, nil
}

func (c *conjunction) reorder() {
	slices.SortStableFunc(c.terms, func(a, b *term) int {
		if a.fallible || b.fallible {
			return kernels.Bit(a.fallible) - kernels.Bit(b.fallible)
		}
		return cmp.Compare(a.price(), b.price())
	})
	for _, t := range c.terms {
		t.seen, t.dropped = t.seen/2, t.dropped/2
	}
}

// A disjunction tries each term on the rows that have not passed yet.
type disjunction struct {
	terms        []selector
	open, passed remainder
}

func (d *disjunction) pick(b *vector.Batch) ([]int32, error) {
	open := b.Selection()
	for i := 0; i < len(d.terms) && len(open) > 0; i++ {
		rows, err := d.terms[i].pick(narrowed(b, open))
		if err != nil {
			return nil, err
		}
		open = d.open.without(open, rows, b.Len)
	}
	return d.passed.without(b.Selection(), open, b.Len), nil
}

// A remainder subtracts selections.
type remainder struct {
	gone []uint8
	rows []int32
}

// without returns rows less some of them, all being below n. The result is valid until the next call, and may be given to it.
func (r *remainder) without(rows, some []int32, n int) []int32 {
	if len(some) == 0 {
		return rows
	}
	r.gone, r.rows = vector.Resized(r.gone, n), vector.Resized(r.rows, n)
	clear(r.gone)
	for _, row := range some {
		r.gone[row] = 1
	}
	kept := 0
	for _, row := range rows {
		r.rows[kept] = row
		kept += int(r.gone[row] ^ 1)
	}
	return r.rows[:kept]
}
