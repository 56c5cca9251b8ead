package eval

import (
	"cmp"
	"slices"

	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/operators/kernels"
	"shoal/operators/vector"
)

// terms are the filters of AND or OR. The harmless ones come first, in the order
// that has lately settled rows most cheaply; the others follow as they were written.
type terms struct {
	all      []*term
	harmless int
	batches  int
}

type term struct {
	filter
	cost          float64 // for each row, in simple comparisons
	seen, settled float64 // rows, with older ones counting less
}

// terms compiles args. If all of them must pass, ranges of one subject become one.
func (c compiler) terms(args []*expr.Expr, want, allMustPass bool) (t terms) {
	var (
		subjects expr.Index
		ranges   []*valueRange // of each subject
	)
	args, harmless := harmlessFirst(args)
	for i, arg := range args {
		var f filter
		if subject, r, ok := asRange(arg, want); ok && allMustPass && r.inside && functions.Deterministic(subject) {
			if at, isNew := subjects.Add(subject); !isNew {
				ranges[at].intersect(r)
				continue
			}
			ranges, f = append(ranges, r), &check{subject: c.subject(subject), test: r}
		} else {
			f = c.filter(arg, want)
		}
		t.all = append(t.all, &term{filter: f, cost: cost(arg), seen: 2, settled: 1})
		t.harmless += kernels.Bit(i < harmless)
	}
	return t
}

func cost(e *expr.Expr) (sum float64) {
	for part := range e.All() {
		switch {
		case part.Op == expr.OpLiteral:
		case part.Type.IsBytes():
			sum += 8
		default:
			sum += 0.5
		}
	}
	return sum
}

// ordered returns the terms for one more batch.
func (t *terms) ordered() []*term {
	const period = 32
	if t.batches++; t.batches%period == 0 || t.batches <= 2 {
		slices.SortStableFunc(t.all[:t.harmless], func(a, b *term) int { return cmp.Compare(b.worth(), a.worth()) })
		for _, term := range t.all {
			term.seen, term.settled = term.seen/2+2, term.settled/2+1
		}
	}
	return t.all
}

// worth estimates the rows that t settles for a unit of work.
func (t *term) worth() float64 {
	if f, ok := t.filter.(*entryFilter); ok && f.passes != nil {
		return t.settled / t.seen / 2
	}
	return t.settled / t.seen / max(1, t.cost)
}

func (t *term) record(seen, settled int) {
	t.seen += float64(seen)
	t.settled += float64(settled)
}

// A conjunction gives each term the rows that passed those before.
type conjunction struct{ terms }

func (c *conjunction) keep(b *vector.Batch, rows []int32) (_ []int32, err error) {
	rows = listed(b.Len, rows)
	for _, term := range c.ordered() {
		seen := len(rows)
		if rows, err = term.keep(b, simplest(b, rows)); err != nil {
			return nil, err
		}
		if term.record(seen, seen-len(rows)); len(rows) == 0 {
			break
		}
	}
	return rows, nil
}

// A disjunction gives each term the rows that failed those before.
type disjunction struct {
	terms
	passed marks
}

func (d *disjunction) keep(b *vector.Batch, rows []int32) ([]int32, error) {
	d.passed.reset(b.Len)
	open := listed(b.Len, rows)
	for _, term := range d.ordered() {
		picked, err := term.keep(b, simplest(b, open))
		if err != nil {
			return nil, err
		}
		if term.record(len(open), len(picked)); len(picked) == len(open) {
			return listed(b.Len, rows), nil
		}
		if len(picked) > 0 {
			open = d.passed.without(simplest(b, open), picked)
		}
	}
	return kernels.SelectMask(d.passed.out, d.passed.marked, nil, true), nil
}
