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
	h.hashes, h.column = Resized(h.hashes, keys.Rows()), Resized(h.column, max(keys.Rows(), 1))
	if len(h.dictionaries) < len(keys.Columns) {
		h.dictionaries = make([]dictionaryHashes, len(keys.Columns))
	}
	clear(h.hashes)
	for k, key := range keys.Columns {
		h.mixIn(h.hashes, key, keys.Sel, &h.dictionaries[k])
	}
	return h.hashes
}

// mix adds the hash of one more key to that of those before it, which for none is 0.
func mix(before, hash uint64) uint64 { return bits.RotateLeft64(before, 23)*hashMultiplier ^ hash }

func (h *Hasher) mixIn(hashes []uint64, v *Vector, rows []int32, known *dictionaryHashes) {
	if v.Encoding == Constant {
		hashValues(h.column[:1], v, nil)
		for i, hash := 0, h.column[0]; i < len(hashes); i++ {
			hashes[i] = mix(hashes[i], hash)
		}
		return
	}
	values, rows := h.scratch.resolve(v, rows)
	if v.Encoding == Dictionary && v.Layout == Bytes {
		if byCode := known.of(values, len(hashes)); byCode != nil {
			for i, code := range rows[:len(hashes)] {
				hashes[i] = mix(hashes[i], byCode[code])
			}
			return
		}
	}
	column := h.column[:len(hashes)]
	hashValues(column, values, rows)
	for i, hash := range column {
		hashes[i] = mix(hashes[i], hash)
	}
}

// of returns the hashes of dict for n more rows, or nil if it is still cheaper to hash those.
func (d *dictionaryHashes) of(dict *Vector, n int) []uint64 {
	if dict.Hashes != nil {
		return dict.Hashes
	}
	if d.dict != dict {
		*d = dictionaryHashes{dict: dict, hashes: d.hashes[:0]}
	}
	if d.rows += n; d.rows < dict.Len {
		return nil
	}
	if len(d.hashes) == 0 {
		d.hashes = Resized(d.hashes, dict.Len)
		hashValues(d.hashes, dict, nil)
	}
	return d.hashes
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
	if nulls := NullBytes(v.Nulls); nulls != nil {
		for i, hash := range out {
			out[i] = hash ^ (hash^nullHash)&-uint64(nulls[rowAt(rows, i)])
		}
	}
}

func hashIntegers[T Integer](out []uint64, values []T, rows []int32) {
	if rows == nil {
		for i, x := range values[:len(out)] {
			out[i] = HashInt(int64(x))
		}
		return
	}
	for i, row := range rows[:len(out)] {
		out[i] = HashInt(int64(values[row]))
	}
}
