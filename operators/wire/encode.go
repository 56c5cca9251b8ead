// Package wire turns batches into bytes and back, for other peers and for the disk.
//
// The form is columnar and compact, and part of the peer protocol. It has no
// checksum: whoever carries the bytes adds one. A [Decoder] reads what an
// [Encoder] wrote, in the same order, and trusts nothing in it.
package wire

import (
	"encoding/binary"
	"weak"

	"shoal/catalog/types"
	"shoal/operators/vector"
)

// A batch is its number of rows and then its columns, whose types both ends
// know. Numbers are unsigned varints. A column is one of these forms:
const (
	formFlat     = iota // values
	formConstant        // values, of which there is one
	formCoded           // the number of a dictionary sent before, and codes as values
	formDefining        // the length and values of the next dictionary, and codes as values
)

// Values are a byte that holds their layout and this flag, a bit for each if the
// flag is set, and their bytes. Integers take the narrowest layout that holds
// them. Strings are preceded by their lengths, as values.
const hasNulls = 0x80

// An Encoder writes a sequence of batches. The zero Encoder is ready for use.
type Encoder struct {
	// Dictionaries is how many bytes of dictionaries may be sent, which the decoder
	// must keep. With none, each batch can be decoded on its own.
	Dictionaries int

	out                 []byte
	dictionaries        map[weak.Pointer[vector.Vector]]*dictionaryUse // weak, or it would keep all of a table's
	defined, dictBytes  int
	flattened, narrowed vector.Buffer
	lengths             []int64
}

type dictionaryUse struct {
	rows   int // that have been sent with it or without
	number int // from 1, once it has been sent
}

func (e *Encoder) number(n int) { e.out = binary.AppendUvarint(e.out, uint64(n)) }

// Append appends the selected rows of b, of which there must be some, to out.
func (e *Encoder) Append(out []byte, b *vector.Batch) []byte {
	e.out = out
	e.number(b.Rows())
	for _, v := range b.Columns {
		switch {
		case v.Encoding == vector.Constant:
			one := *v
			one.Encoding, one.Len = vector.Flat, 1
			e.number(formConstant)
			e.values(&one)
		case v.Encoding == vector.Dictionary && v.Layout == vector.Bytes && e.Dictionaries > 0 && e.dictionary(v):
			e.values(e.flattened.Flat(vector.Of(types.Integer, v.Codes, nil), b.Sel))
		default:
			e.number(formFlat)
			e.values(e.flattened.Flat(v, b.Sel))
		}
	}
	out, e.out = e.out, nil
	return out
}

// dictionary writes or names v's dictionary, if that pays. One is sent only when
// as many rows have used it as it has entries, so a few rows from the build side
// of a large join never drag all of it along.
func (e *Encoder) dictionary(v *vector.Vector) bool {
	key := weak.Make(v.Dict)
	use := e.dictionaries[key]
	if use == nil {
		if e.dictionaries == nil {
			e.dictionaries = map[weak.Pointer[vector.Vector]]*dictionaryUse{}
		}
		use = new(dictionaryUse)
		e.dictionaries[key] = use
	}
	use.rows += v.Len
	switch {
	case use.number > 0:
		e.number(formCoded)
		e.number(use.number - 1)
	case use.rows >= v.Dict.Len && e.dictBytes+v.Dict.Size() <= e.Dictionaries:
		e.defined++
		e.dictBytes += v.Dict.Size()
		use.number = e.defined
		e.number(formDefining)
		e.number(v.Dict.Len)
		e.values(v.Dict)
	}
	return use.number > 0
}

// values writes a flat vector.
func (e *Encoder) values(v *vector.Vector) {
	if v.Layout > vector.Int8 && v.Layout <= vector.Int64 {
		v = e.narrowed.Widen(v, nil, min(v.Layout, vector.Narrowest(vector.Bounds(v))))
	}
	if v.Nulls == nil {
		e.out = append(e.out, byte(v.Layout))
	} else {
		e.out = append(e.out, byte(v.Layout)|hasNulls)
		e.bits(vector.NullBytes(v.Nulls))
	}
	if v.Layout != vector.Bytes {
		e.out = append(e.out, v.Data...)
		return
	}
	e.lengths = vector.Resized(e.lengths, v.Len)
	for i := range e.lengths {
		e.lengths[i] = int64(v.Offsets[i+1] - v.Offsets[i])
	}
	e.values(vector.Of(types.BigInt, e.lengths, nil))
	e.out = append(e.out, v.Data[v.Offsets[0]:v.Offsets[v.Len]]...)
}

func (e *Encoder) bits(flags []uint8) {
	// Multiplying moves the low bit of each of eight bytes into the top byte.
	const gather = 0x0102040810204080
	for len(flags) > 0 {
		var eight [8]byte
		flags = flags[copy(eight[:], flags):]
		e.out = append(e.out, byte(binary.LittleEndian.Uint64(eight[:])*gather>>56))
	}
}
