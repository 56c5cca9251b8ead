package sort

import (
	"encoding/binary"
	"math"
	"math/bits"

	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// A field is all or part of a key, as an unsigned number that sorts as the key does.
type field struct {
	bits int
	// load shifts each word left by bits, and puts the field of its row there.
	load func(words []uint64, rows []int32)
}

// A level is one word of a row's key: some fields packed together, or a stretch of a string.
type level struct {
	fields []field
	bits   int

	text *vector.Vector
	flip uint64
}

// textStep is how many bytes of a string a word holds. Its last byte says how many
// the string has from there on, and is one more than textStep if it goes on further.
const textStep = 7

// flip returns what to XOR an ascending word with.
func (k Key) flip() uint64 {
	if k.Descending {
		return math.MaxUint64
	}
	return 0
}

func levelsOf(account *memory.Account, columns []*vector.Vector, keys []Key) (levels []level, err error) {
	for _, key := range keys {
		v, flip := columns[key.Column], key.flip()
		var fields []field
		if v.Dict == nil {
			fields = fieldsOf(v, key.NullsFirst, flip)
		} else if fields, err = rankFields(account, v, key); err != nil {
			return nil, err
		}
		for _, f := range fields {
			if n := len(levels); n == 0 || levels[n-1].text != nil || levels[n-1].bits+f.bits > 64 {
				levels = append(levels, level{})
			}
			last := &levels[len(levels)-1]
			last.fields, last.bits = append(last.fields, f), last.bits+f.bits
		}
		if v.Layout == vector.Bytes && v.Dict == nil {
			levels = append(levels, level{text: v, flip: flip})
		}
	}
	return levels, nil
}

// rankFields sorts the lexicon of v, whose rows then sort as the ranks of their codes do.
func rankFields(account *memory.Account, v *vector.Vector, key Key) ([]field, error) {
	key.Column = 0
	order, err := OrderHere(account, []*vector.Vector{v.Dict}, v.Dict.Len, []Key{key})
	if err != nil {
		return nil, err
	}
	defer memory.Free(account, order)
	ranks, codes, width := make([]uint32, len(order)), v.Codes, bits.Len(uint(len(order)-1))
	for rank, code := range order {
		ranks[code] = uint32(rank)
	}
	return []field{{width, func(words []uint64, rows []int32) {
		for i, row := range rows {
			words[i] = words[i]<<width | uint64(ranks[codes[row]])
		}
	}}}, nil
}

func fieldsOf(v *vector.Vector, nullsFirst bool, flip uint64) (fields []field) {
	if v.Nulls != nil {
		fields = append(fields, nullField(v.Nulls, nullsFirst))
	}
	switch v.Layout {
	case vector.Int8:
		return append(fields, integerField[int8](v, flip))
	case vector.Int16:
		return append(fields, integerField[int16](v, flip))
	case vector.Int32:
		return append(fields, integerField[int32](v, flip))
	case vector.Int64:
		return append(fields, integerField[int64](v, flip))
	case vector.Int128:
		high := wordField(v, flip, func(x types.Int128) uint64 { return uint64(x.Hi) ^ 1<<63 })
		return append(fields, high, wordField(v, flip, func(x types.Int128) uint64 { return x.Lo }))
	case vector.Float64:
		return append(fields, wordField(v, flip, floatWord))
	}
	return fields
}

func nullField(nulls []bool, first bool) field {
	isNull, flip := vector.NullBytes(nulls), uint64(0)
	if first {
		flip = 1
	}
	return field{1, func(words []uint64, rows []int32) {
		for i, row := range rows {
			words[i] = words[i]<<1 | (uint64(isNull[row]) ^ flip)
		}
	}}
}

func integerField[T vector.Integer](v *vector.Vector, flip uint64) field {
	least, most := vector.Bounds(v)
	values, nulls, width := vector.Values[T](v), v.Nulls, bits.Len64(uint64(most-least))
	flip >>= 64 - width
	return field{width, func(words []uint64, rows []int32) {
		for i, row := range rows {
			x := uint64(int64(values[row])-least) ^ flip
			if nulls != nil && nulls[row] {
				x = 0
			}
			words[i] = words[i]<<width | x
		}
	}}
}

func wordField[T vector.Fixed](v *vector.Vector, flip uint64, word func(T) uint64) field {
	values := vector.Values[T](v)
	return field{64, func(words []uint64, rows []int32) {
		for i, row := range rows {
			if words[i] = 0; v.Nulls == nil || !v.Nulls[row] {
				words[i] = word(values[row]) ^ flip
			}
		}
	}}
}

func floatWord(x float64) uint64 {
	if math.IsNaN(x) {
		return math.MaxUint64
	}
	word := math.Float64bits(x + 0)
	return word ^ (uint64(int64(word)>>63) | 1<<63)
}

// load sets each word to its row's at this level; depth is how many bytes of a string are behind.
func (l *level) load(words []uint64, rows []int32, depth int) {
	if l.text == nil {
		clear(words)
		for _, f := range l.fields {
			f.load(words, rows)
		}
		return
	}
	warm := 0
	for i, row := range rows {
		if i == warm {
			warm += l.text.Warm(rows[i:])
		}
		var word uint64
		if l.text.Nulls == nil || !l.text.Nulls[row] {
			word = textWord(l.text.Bytes(int(row))[depth:])
		}
		words[i] = word ^ l.flip
	}
}

func textWord(rest []byte) uint64 {
	if len(rest) > textStep {
		return binary.BigEndian.Uint64(rest)&^0xff | (textStep + 1)
	}
	word := uint64(len(rest))
	for i, b := range rest {
		word |= uint64(b) << (56 - 8*i)
	}
	return word
}

// continues reports whether rows that tie on word have more of this level to compare.
func (l *level) continues(word uint64) bool { return l.text != nil && uint8(word^l.flip) > textStep }
