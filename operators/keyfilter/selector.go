package keyfilter

import (
	"slices"

	"shoal/operators/bloom"
	"shoal/operators/vector"
)

// A Selector applies a filter for one worker.
type Selector struct {
	filter  *Filter
	scratch vector.Buffer
	hasher  vector.Hasher
	passed  []uint8
	nulls   []bool
	rows    []int32

	// verdicts has, for each entry of dict, whether it passes. It is filled
	// once as many rows have come as dict has entries.
	dict     *vector.Vector
	dictRows int
	verdicts []uint8
}

// NewSelector returns a selector for f.
func (f *Filter) NewSelector() *Selector { return &Selector{filter: f} }

// Select returns those of the rows of v, or of all if rows is nil, that pass.
// The result is never nil, and is valid until the next call.
func (s *Selector) Select(v *vector.Vector, rows []int32) []int32 {
	n := vector.Count(v.Len, rows)
	s.rows = vector.Resized(s.rows, n)
	selected := rows
	if rows == nil {
		selected = vector.All(n)
	}
	if v.Encoding == vector.Dictionary && s.judgeDictionary(v.Dict, n) {
		return keepByCode(s.rows, selected, v.Codes, s.verdicts)
	}
	s.passed = vector.Resized(s.passed, n)
	s.judge(s.passed, v, rows)
	return keep(s.rows, selected, s.passed)
}

func (s *Selector) judgeDictionary(dict *vector.Vector, rows int) bool {
	if s.dict != dict {
		s.dict, s.dictRows, s.verdicts = dict, 0, s.verdicts[:0]
	}
	// Rows are judged at several times the cost of entries, which lie in order.
	if s.dictRows += rows; len(s.verdicts) == 0 && 4*s.dictRows >= dict.Len {
		for b := range vector.Batches([]*vector.Vector{dict}, 0, dict.Len) {
			s.verdicts = slices.Grow(s.verdicts, b.Len)[:len(s.verdicts)+b.Len]
			s.judge(s.verdicts[len(s.verdicts)-b.Len:], b.Columns[0], nil)
		}
	}
	return len(s.verdicts) > 0
}

// judge sets passed[i] to 1 if the i-th of the rows passes, and otherwise to 0.
func (s *Selector) judge(passed []uint8, v *vector.Vector, rows []int32) {
	clear(passed)
	for i := range s.filter.Parts {
		p := &s.filter.Parts[i]
		if !p.Exact {
			testBloom(passed, p.Words, s.hasher.Hash(&vector.Batch{Columns: []*vector.Vector{v}, Len: v.Len, Sel: rows}))
			continue
		}
		switch flat := s.scratch.Flat(v, rows); flat.Layout {
		case vector.Int16:
			testExact(passed, p, vector.Values[int16](flat))
		case vector.Int32:
			testExact(passed, p, vector.Values[int32](flat))
		default:
			// Cutting a 128-bit value short can only pass a row that the join will drop.
			values, _ := s.scratch.Int64s(v, rows)
			testExact(passed, p, values)
		}
	}
	if v.MayHaveNulls() {
		s.nulls = vector.Resized(s.nulls, len(passed))
		s.scratch.NullsOf(s.nulls, v, rows)
		for i, null := range vector.NullBytes(s.nulls) {
			passed[i] &^= null
		}
	}
}

func testExact[T vector.Integer](passed []uint8, p *Part, values []T) {
	least, span, words := p.Min, p.span(), p.Words
	passed = passed[:len(values)]
	if words == nil {
		for i, x := range values {
			passed[i] |= bit(uint64(int64(x)-least) <= span)
		}
		return
	}
	for i, x := range values {
		offset := min(uint64(int64(x)-least), span+1)
		passed[i] |= uint8(words[offset/64] >> (offset % 64) & 1)
	}
}

func testBloom(passed []uint8, filter bloom.Filter, hashes []uint64) {
	passed = passed[:len(hashes)]
	for i, hash := range hashes {
		passed[i] |= filter.Test(hash)
	}
}

func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

func keep(out, rows []int32, passed []uint8) []int32 {
	n := 0
	for i, row := range rows {
		out[n] = row
		n += int(passed[i])
	}
	return out[:n]
}

func keepByCode(out, rows, codes []int32, verdicts []uint8) []int32 {
	n := 0
	for _, row := range rows {
		out[n] = row
		n += int(verdicts[codes[row]])
	}
	return out[:n]
}
