package vector

import (
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"

	"shoal/catalog/types"
)

// The hash is a function of the logical value alone: the same for every layout,
// encoding and CPU. Peers shuffle by it, so changing it changes the peer protocol.
const (
	nullHash       = 0x6a09e667f3bcc909
	hashSeed       = 0xbb67ae8584caa73b
	hashMultiplier = 0x9e3779b97f4a7c15
)

// HashInt returns the hash of a value that is held as the integer x.
func HashInt(x int64) uint64 {
	hi, lo := bits.Mul64(uint64(x)^hashSeed, hashMultiplier)
	h := (hi ^ lo) * hashMultiplier
	return h ^ h>>32
}

// A Hasher hashes rows. The zero Hasher is ready for use.
type Hasher struct {
	hashes, column []uint64
	scratch        Buffer
	dictionaries   []dictionaryHashes
}

// dictionaryHashes holds the hashes of a key's dictionary, once enough rows have come to pay for them.
type dictionaryHashes struct {
	dict   *Vector
	rows   int
	hashes []uint64
}

// Hash returns one hash for each selected row of keys, valid until the next call.
// NULLs hash alike, as do NaNs, and the two zeros.
func (h *Hasher) Hash(keys *Batch) []uint64 {
	h.hashes, h.column = Resized(h.hashes, keys.Rows()), Resized(h.column, keys.Rows())
	if len(h.dictionaries) < len(keys.Columns) {
		h.dictionaries = make([]dictionaryHashes, len(keys.Columns))
	}
	if len(keys.Columns) == 0 {
		clear(h.hashes)
	}
	for k, key := range keys.Columns {
		if k == 0 {
			h.hashColumn(h.hashes, key, keys.Sel, &h.dictionaries[k])
			continue
		}
		h.hashColumn(h.column, key, keys.Sel, &h.dictionaries[k])
		for i, hash := range h.column {
			h.hashes[i] = (bits.RotateLeft64(h.hashes[i], 23) * hashMultiplier) ^ hash
		}
	}
	return h.hashes
}

func (h *Hasher) hashColumn(out []uint64, v *Vector, rows []int32, known *dictionaryHashes) {
	values, rows := h.scratch.resolve(v, rows)
	if v.Encoding != Dictionary || v.Layout != Bytes {
		hashValues(out, values, rows)
		return
	}
	if known.dict != values {
		*known = dictionaryHashes{dict: values, hashes: known.hashes[:0]}
	}
	if known.rows += len(out); known.rows < values.Len {
		hashValues(out, values, rows)
		return
	}
	if len(known.hashes) == 0 {
		known.hashes = Resized(known.hashes, values.Len)
		hashValues(known.hashes, values, nil)
	}
	Gather(out, known.hashes, rows)
}

func hashValues(out []uint64, v *Vector, rows []int32) {
	switch v.Layout {
	case Int8:
		hashIntegers(out, Values[int8](v), rows)
	case Int16:
		hashIntegers(out, Values[int16](v), rows)
	case Int32:
		hashIntegers(out, Values[int32](v), rows)
	case Int64:
		hashIntegers(out, Values[int64](v), rows)
	case Int128:
		values := Values[types.Int128](v)
		for i := range out {
			x := values[rowAt(rows, i)]
			out[i] = HashInt(x.Int64() ^ (x.Hi-x.Int64()>>63)*0x2545f4914f6cdd1d)
		}
	case Float64:
		values := Values[float64](v)
		for i := range out {
			x := values[rowAt(rows, i)] + 0
			if math.IsNaN(x) {
				x = math.NaN()
			}
			out[i] = HashInt(int64(math.Float64bits(x)))
		}
	case Bytes:
		for i := range out {
			out[i] = xxh3.Hash(v.Bytes(rowAt(rows, i)))
		}
	}
	if v.Nulls != nil {
		for i := range out {
			if v.Nulls[rowAt(rows, i)] {
				out[i] = nullHash
			}
		}
	}
}

func hashIntegers[T Integer](out []uint64, values []T, rows []int32) {
	for i := range out {
		out[i] = HashInt(int64(values[rowAt(rows, i)]))
	}
}
