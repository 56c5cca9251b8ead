// Package keyfilter makes runtime filters: summaries of a join's build keys
// that let scans skip the rows that cannot pair.
//
// A [Filter] never rejects a key that it was built from, and never passes NULL.
// It is an exact bitmap for integers that lie close together, and otherwise a
// Bloom filter, with a range where the keys are integers.
package keyfilter

import (
	"math"
	"math/bits"

	"shoal/catalog/types"
	"shoal/operators/bloom"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

const (
	// smallBitmapBits is the range up to which a bitmap is used however few the keys are.
	smallBitmapBits = 1 << 23
	// bitmapBitsPerKey bounds a larger bitmap.
	bitmapBitsPerKey = 128
)

// A Filter is the union of its parts, one from each task that held some of the
// keys. It is immutable. With no parts it passes nothing.
type Filter struct{ Parts []Part }

// A Part summarises the keys of one task.
type Part struct {
	// Keys is the number of keys, repeats included.
	Keys int
	// Ranged says that the keys are integers from Min to Max.
	Ranged   bool
	Min, Max int64
	// Exact says that Words has bit key-Min set for each key, and is not a Bloom filter.
	Exact bool
	// Words is nil if the part passes its whole range.
	Words []uint64
}

// Union returns the filter that passes what any of filters does.
func Union(filters ...*Filter) *Filter {
	union := new(Filter)
	for _, f := range filters {
		union.Parts = append(union.Parts, f.Parts...)
	}
	return union
}

// Build summarises keys, a flat vector of any length.
func Build(account *memory.Account, keys *vector.Vector) (*Filter, error) {
	return BuildFrom(account, math.MaxInt64, func(visit func(*vector.Vector)) error {
		visit(keys)
		return nil
	})
}

// BuildFrom is like Build for keys that each hands over in flat vectors, as often as it is called.
// If the filter would take more than the given bytes it is only a range, or else nil.
func BuildFrom(account *memory.Account, most int64, each func(visit func(*vector.Vector)) error) (*Filter, error) {
	p := Part{Ranged: true, Min: math.MaxInt64, Max: math.MinInt64}
	if err := each(p.measure); err != nil || p.Keys == 0 {
		return new(Filter), err
	}
	words, mostWords := bloom.Words(p.Keys), uint64(most/8)
	switch span := p.span(); {
	case p.Ranged && span < max(smallBitmapBits, uint64(p.Keys)*bitmapBitsPerKey) && span/64 < mostWords:
		// One more bit, never set, stands for every key out of range.
		p.Exact, words = true, int(span+1)/64+1
	case uint64(words) <= mostWords:
	case p.Ranged:
		p.Exact = true
		return &Filter{Parts: []Part{p}}, nil
	default:
		return nil, nil
	}
	// Filters are sent to other peers in the background, so they live on the Go heap.
	if err := account.Reserve(int64(words) * 8); err != nil {
		return nil, err
	}
	p.Words = make([]uint64, words)
	if err := each(p.fill); err != nil {
		return nil, err
	}
	if p.Exact && p.ones() == p.span()+1 {
		p.Words = nil
		account.Release(int64(words) * 8)
	}
	return &Filter{Parts: []Part{p}}, nil
}

func (p *Part) span() uint64 { return uint64(p.Max - p.Min) }

func (p *Part) measure(keys *vector.Vector) {
	if p.Ranged = p.Ranged && keys.Layout <= vector.Int64; p.Ranged {
		least, most := vector.Bounds(keys)
		p.Min, p.Max = min(p.Min, least), max(p.Max, most)
	}
	p.Keys += keys.Len
	for _, null := range vector.NullBytes(keys.Nulls) {
		p.Keys -= int(null)
	}
}

func (p *Part) fill(keys *vector.Vector) {
	var (
		scratch vector.Buffer
		hasher  vector.Hasher
	)
	for b := range vector.Batches([]*vector.Vector{keys}, 0, keys.Len) {
		if !p.Exact {
			bloom.Filter(p.Words).Add(hasher.Hash(b))
			continue
		}
		values, nulls := scratch.Int64s(b.Columns[0], nil)
		for i, x := range values {
			if offset := uint64(x - p.Min); nulls == nil || !nulls[i] {
				p.Words[offset/64] |= 1 << (offset % 64)
			}
		}
	}
}

func (p *Part) ones() (n uint64) {
	for _, word := range p.Words {
		n += uint64(bits.OnesCount64(word))
	}
	return n
}

// MayOverlap reports whether a value from least to most might pass.
func (f *Filter) MayOverlap(least, most types.Value) bool {
	for i := range f.Parts {
		p := &f.Parts[i]
		if !p.Ranged || !least.Int.IsInt64() || !most.Int.IsInt64() || p.overlaps(least.Int.Int64(), most.Int.Int64()) {
			return true
		}
	}
	return false
}

func (p *Part) overlaps(least, most int64) bool {
	least, most = max(least, p.Min), min(most, p.Max)
	if least > most || !p.Exact || p.Words == nil {
		return least <= most
	}
	first, last := uint64(least-p.Min), uint64(most-p.Min)
	for w := first / 64; w <= last/64; w++ {
		word := p.Words[w]
		if w == first/64 {
			word &= math.MaxUint64 << (first % 64)
		}
		if w == last/64 {
			word &= math.MaxUint64 >> (63 - last%64)
		}
		if word != 0 {
			return true
		}
	}
	return false
}

// Covers reports whether every value from least to most is sure to pass.
func (f *Filter) Covers(least, most types.Value) bool {
	for _, p := range f.Parts {
		if p.Exact && p.Words == nil && least.Int.Cmp(types.Int128Of(p.Min)) >= 0 && most.Int.Cmp(types.Int128Of(p.Max)) <= 0 {
			return true
		}
	}
	return false
}
