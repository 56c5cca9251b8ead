package sieve

import (
	"math"

	"shoal/catalog/types"
	"shoal/operators/eval"
	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/operators/kernels"
	"shoal/operators/keyfilter"
	"shoal/operators/vector"
)

// A test is one worker's instance of a filter or a runtime filter.
type test struct {
	columns []int // what it reads, by position
	// Exactly one of condition and keys is set.
	condition *expr.Expr
	keys      *keyfilter.Filter
	// fallible tests run last and in their given order, so that they fail on no row that another drops.
	fallible bool

	evaluate func(*vector.Batch) ([]int32, error)
	weight   float64          // the cost of evaluating it on a row, in reads of a number
	members  *kernels.Members // what passes, if that is a set of small integers

	// verdicts holds the codes of dict that pass, once enough rows have come to be worth judging every entry.
	dict     *vector.Vector
	dictRows int
	verdicts kernels.Members

	batch  vector.Batch
	flat   []Flattener
	passed []int32
	record
}

func newTest(input []expr.Column, reads expr.ColumnSet) *test {
	t := &test{batch: vector.Batch{Columns: make([]*vector.Vector, len(input))}}
	for i, column := range input {
		if reads.Has(column.ID) {
			t.columns = append(t.columns, i)
		}
	}
	t.flat = make([]Flattener, len(t.columns))
	return t
}

func conditionTest(condition *expr.Expr, input []expr.Column) (*test, error) {
	predicate, err := eval.NewPredicate(condition, input)
	if err != nil {
		return nil, err
	}
	t := newTest(input, expr.Reads(condition))
	t.condition, t.fallible, t.evaluate = condition, functions.CanFail(condition), predicate.Select
	for e := range condition.All() {
		if len(e.Args) > 0 {
			t.weight += readCost(e.Args[0].Type)
		}
	}
	return t, nil
}

func keysTest(keys *keyfilter.Filter, column expr.Column, input []expr.Column) *test {
	t, selector := newTest(input, expr.SetOf(column)), keys.NewSelector()
	t.keys, t.weight, t.members = keys, 3*readCost(column.Type)*float64(len(keys.Parts)), membersOf(keys)
	t.evaluate = func(b *vector.Batch) ([]int32, error) { return selector.Select(b.Columns[t.columns[0]], nil), nil }
	if t.members != nil {
		t.weight = 1
	}
	return t
}

func readCost(t types.Type) float64 {
	if t.IsBytes() {
		return 6
	}
	return 1
}

func membersOf(keys *keyfilter.Filter) *kernels.Members {
	if len(keys.Parts) != 1 {
		return nil
	}
	p := &keys.Parts[0]
	if !p.Exact || p.Min < math.MinInt32 || p.Max > math.MaxInt32 {
		return nil
	}
	return &kernels.Members{Least: int32(p.Min), Span: uint32(p.Max - p.Min), Words: p.Words}
}

// judge returns at least the outcomes that t has on rows with the given zones, by position.
func (t *test) judge(input []expr.Column, zoneAt func(column int) Zone) outcomes {
	if t.condition != nil {
		return zones(func(id expr.ColumnID) Zone {
			for _, column := range t.columns {
				if input[column].ID == id {
					return zoneAt(column)
				}
			}
			return Zone{}
		}).judge(t.condition)
	}
	z := zoneAt(t.columns[0])
	switch {
	case z.AllNulls || len(t.keys.Parts) == 0 || z.Bounded && !t.keys.MayOverlap(z.Min, z.Max):
		return isFalse
	case z.Bounded && t.keys.Covers(z.Min, z.Max):
		// All that it would drop is NULLs, which the join drops as cheaply.
		return isTrue
	}
	return anything
}

// apply returns the rows of t.batch that pass, valid until the next call.
func (t *test) apply() ([]int32, error) {
	n := t.batch.Len
	t.passed = vector.Resized(t.passed, n)
	if len(t.columns) == 1 && !t.fallible {
		if v := t.batch.Columns[t.columns[0]]; v.Encoding == vector.Dictionary {
			if judged, err := t.judgeDictionary(v.Dict, n); judged || err != nil {
				t.cost += float64(n)
				return t.passed[:kernels.SelectMembers(t.passed, v.Codes, &t.verdicts, 0)], err
			}
		}
	}
	t.cost += float64(n) * t.weight
	for i, column := range t.columns {
		v := t.flat[i].Flatten(t.batch.Columns[column])
		t.batch.Columns[column] = v
		t.cost += float64(n) * readCost(v.Type)
	}
	return t.selectRows()
}

// judgeDictionary reports whether t.verdicts is ready for dict, of which so many more rows have come.
func (t *test) judgeDictionary(dict *vector.Vector, rows int) (bool, error) {
	worthwhile := func() bool { return 4*t.dictRows >= dict.Len }
	if t.dict != dict {
		t.dict, t.dictRows = dict, 0
	} else if worthwhile() {
		return true, nil
	}
	if t.dictRows += rows; !worthwhile() {
		return false, nil
	}
	words := vector.Resized(t.verdicts.Words, dict.Len/64+1)
	clear(words)
	t.verdicts = kernels.Members{Span: uint32(dict.Len - 1), Words: words}
	t.passed = vector.Resized(t.passed, vector.BatchRows)
	for start := 0; start < dict.Len; start += vector.BatchRows {
		entries := dict.Slice(start, min(start+vector.BatchRows, dict.Len))
		t.batch.Columns[t.columns[0]], t.batch.Len = &entries, entries.Len
		passed, err := t.selectRows()
		if err != nil {
			return false, err
		}
		for _, entry := range passed {
			code := uint(start) + uint(entry)
			words[code/64] |= 1 << (code % 64)
		}
	}
	return true, nil
}

func (t *test) selectRows() ([]int32, error) {
	if t.members == nil {
		return t.evaluate(&t.batch)
	}
	v, n := t.batch.Columns[t.columns[0]], 0
	switch {
	case v.Encoding != vector.Flat || v.Layout > vector.Int32:
		return t.evaluate(&t.batch)
	case v.Layout == vector.Int8:
		n = kernels.SelectMembers(t.passed, vector.Values[int8](v), t.members, 0)
	case v.Layout == vector.Int16:
		n = kernels.SelectMembers(t.passed, vector.Values[int16](v), t.members, 0)
	default:
		n = kernels.SelectMembers(t.passed, vector.Values[int32](v), t.members, 0)
	}
	return kernels.WithoutNulls(t.passed[:n], v.Nulls), nil
}
