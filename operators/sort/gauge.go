package sort

import (
	"encoding/binary"
	"math"

	"shoal/catalog/types"
	"shoal/operators/vector"
)

// A Gauge sums a key up in one word, so that most rows can be ruled out without a comparison.
// A value with a greater word comes later. Equal words say nothing.
type Gauge struct {
	Key
	Type types.Type

	words   []uint64
	scratch vector.Buffer
}

// Of returns the word of a value.
func (g *Gauge) Of(v types.Value) uint64 {
	switch {
	case v.Null && g.NullsFirst:
		return 0
	case v.Null:
		return math.MaxUint64
	case g.Type.IsNested() && g.Type.HasSynonyms():
		return 1 << 63
	case g.Type.IsBytes():
		return Prefix(v.Bytes) ^ g.flip()
	case g.Type.IsFloat():
		return floatWord(v.Float) ^ g.flip()
	case !v.Int.IsInt64():
		return ^uint64(v.Int.Hi>>63) ^ g.flip()
	}
	return uint64(v.Int.Int64()) ^ 1<<63 ^ g.flip()
}

// Rows returns the words of b's selected rows, valid until the next call.
func (g *Gauge) Rows(b *vector.Batch) []uint64 {
	g.words = vector.Resized(g.words, b.Rows())
	v, words, flip := b.Columns[g.Column], g.words, g.flip()
	if v.Layout == vector.Bytes {
		for i, row := range b.Selection() {
			values, at := v.Resolve(int(row))
			words[i] = g.Of(types.Value{Bytes: types.Borrow(values.Bytes(at)), Null: values.Nulls != nil && values.Nulls[at]})
		}
		return words
	}
	switch v = g.scratch.Widen(v, b.Sel, max(v.Layout, vector.Int64)); v.Layout {
	case vector.Int64:
		for i, x := range vector.Values[int64](v) {
			words[i] = uint64(x) ^ 1<<63 ^ flip
		}
	case vector.Float64:
		for i, x := range vector.Values[float64](v) {
			words[i] = floatWord(x) ^ flip
		}
	default:
		for i, x := range vector.Values[types.Int128](v) {
			words[i] = g.Of(types.Value{Int: x})
		}
	}
	ofNull := g.Of(types.Null)
	for i, null := range v.Nulls {
		if null {
			words[i] = ofNull
		}
	}
	return words
}

// Prefix returns a number that orders as the first bytes of text do.
func Prefix(text string) uint64 {
	var word [8]byte
	copy(word[:], text)
	return binary.BigEndian.Uint64(word[:])
}
