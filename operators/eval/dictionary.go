package eval

import (
	"shoal/operators/expr"
	"shoal/operators/kernels"
	"shoal/operators/vector"
)

// An expression of one dictionary column is evaluated once for each entry, as
// soon as that is no more work than the rows so far have been. If any entry
// fails, the dictionary goes on row by row, where only selected rows can fail.

// No query is charged for the results, so larger dictionaries go row by row.
const (
	maxComputedEntries = 1 << 16
	maxComputedBytes   = 2 << 20
	maxTestedEntries   = 1 << 21
)

// recent remembers a result for each of the last few dictionaries.
type recent[T any] struct {
	entries [4]remembered[T]
	oldest  int
}

type remembered[T any] struct {
	dict   *vector.Vector
	rows   int
	result T
}

func (r *recent[T]) find(dict *vector.Vector) *remembered[T] {
	for i := range r.entries {
		if r.entries[i].dict == dict {
			return &r.entries[i]
		}
	}
	entry := &r.entries[r.oldest]
	*entry, r.oldest = remembered[T]{dict: dict}, (r.oldest+1)%len(r.entries)
	return entry
}

// pay counts n more rows, and reports whether they are the ones that reach the dictionary's size.
func (r *remembered[T]) pay(n int) bool {
	r.rows += n
	return r.rows >= r.dict.Len && r.rows-n < r.dict.Len
}

// entryCompiler compiles for batches that are a dictionary's entries.
func entryCompiler(column expr.Column) compiler {
	c := newCompiler([]expr.Column{column})
	c.byRow = true
	return c
}

// entryValues keeps the result dictionary-encoded.
type entryValues struct {
	e              *expr.Expr
	column         expr.Column
	position       int
	byRow, byEntry node
	dicts          recent[*vector.Vector]
	codes          vector.Buffer
	view           vector.Vector
}

func (n *entryValues) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	v := b.Columns[n.position]
	if v.Encoding != vector.Dictionary || v.Dict.Len > maxComputedEntries || v.Dict.Size() > maxComputedBytes {
		return n.byRow.eval(b, rows)
	}
	entry := n.dicts.find(v.Dict)
	if entry.pay(vector.Count(b.Len, rows)) {
		entry.result = n.computeEntries(v.Dict)
	}
	if entry.result == nil {
		return n.byRow.eval(b, rows)
	}
	n.view = vector.Encoded(entry.result, n.codes.Take(v, rows).Codes)
	return &n.view, nil
}

func (n *entryValues) computeEntries(dict *vector.Vector) *vector.Vector {
	if n.byEntry == nil {
		n.byEntry = entryCompiler(n.column).value(n.e)
	}
	v, err := n.byEntry.eval(&vector.Batch{Columns: []*vector.Vector{dict}, Len: dict.Len}, nil)
	if err != nil {
		return nil
	}
	layout := v.Layout
	if v = new(vector.Buffer).Flat(v, nil); layout <= vector.Int64 {
		layout = min(layout, vector.Narrowest(vector.Bounds(v)))
	}
	return new(vector.Buffer).Widen(v, listed(v.Len, nil), layout)
}

// entryFilter looks codes up in a table of the entries that pass.
type entryFilter struct {
	e              *expr.Expr
	want           bool
	column         expr.Column
	position       int
	byRow, byEntry filter
	dicts          recent[[]bool]
	passes         []bool // of the last batch, or nil if it went row by row
	out            []int32
}

func (f *entryFilter) keep(b *vector.Batch, rows []int32) ([]int32, error) {
	v, n := b.Columns[f.position], vector.Count(b.Len, rows)
	if f.passes = nil; v.Encoding == vector.Dictionary && v.Dict.Len <= maxTestedEntries {
		entry := f.dicts.find(v.Dict)
		if entry.pay(n) {
			entry.result = f.testEntries(v.Dict)
		}
		f.passes = entry.result
	}
	if f.passes == nil {
		return f.byRow.keep(b, rows)
	}
	f.out = vector.Resized(f.out, n)
	return kernels.SelectLookup(f.out, v.Codes, f.passes, rows), nil
}

func (f *entryFilter) testEntries(dict *vector.Vector) []bool {
	if f.byEntry == nil {
		f.byEntry = entryCompiler(f.column).filter(f.e, f.want)
	}
	passes := make([]bool, dict.Len)
	rest := passes
	for b := range vector.Batches([]*vector.Vector{dict}, 0, dict.Len) {
		rows, err := f.byEntry.keep(b, nil)
		if err != nil {
			return nil
		}
		fill(rest, true, rows)
		rest = rest[b.Len:]
	}
	return passes
}
