package aggregate

import (
	"encoding/binary"
	"math"

	"github.com/cespare/xxhash/v2"

	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/nested"
	"shoal/operators/vector"
)

func resolveChecksum(args []types.Type) (Function, bool) {
	return Function{Params: args, Result: types.Varbinary, State: []types.Type{types.BigInt}, Traits: SeesNulls | IgnoresOrder}, len(args) == 1
}

// A checksum adds up the hashes of the values. Except for rows they are Trino's, so a column can be compared across the two.
type checksum struct {
	Accumulator
	terms   vector.Buffer
	element []byte
}

func openChecksum(f Function, account *memory.Account) Accumulator {
	return &checksum{Accumulator: openFold(foldSum)(f, account)}
}

func (c *checksum) Add(groups []int32, args *vector.Batch) error {
	const prime = 0x9e3779b185ebca87
	v, terms := vector.Alloc[int64](&c.terms, types.BigInt, len(groups))
	for i, row := range args.Selection() {
		hash := uint64(1)
		if c.element = nested.AppendElement(c.element[:0], args.Columns[0], int(row)); !types.Element(types.Borrow(c.element)).IsNull() {
			hash = hashOf(args.Columns[0].Type, types.Element(types.Borrow(c.element)))
		}
		terms[i] = int64(hash * prime)
	}
	return c.Accumulator.Add(groups, &vector.Batch{Columns: []*vector.Vector{v}, Len: v.Len})
}

func (c *checksum) Result(groups []int32, buffer *vector.Buffer) (*vector.Vector, error) {
	sums, err := c.Accumulator.Result(groups, new(vector.Buffer))
	if err != nil {
		return nil, err
	}
	v := buffer.AllocBytes(types.Varbinary, 0, 0)
	for _, sum := range vector.Values[int64](sums) {
		buffer.Extended(binary.LittleEndian.AppendUint64(v.Data, uint64(sum)))
	}
	v.Nulls = sums.Nulls
	return v, nil
}

func hashWord(x int64) uint64 {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], uint64(x))
	return xxhash.Sum64(word[:])
}

func hashOf(t types.Type, e types.Element) uint64 {
	const microsPerMilli, picosPerMicro, nanosPerMicro = 1000, 1_000_000, 1000
	switch {
	case e.IsNull():
		return 0
	case t.IsNested():
		return hashNested(t, e.Bytes())
	case t == types.UUID:
		halves := cast[int64]([]byte(e.Bytes()))
		return hashWord(halves[0]) ^ hashWord(halves[1])
	case t.IsBytes():
		return xxhash.Sum64String(e.Bytes())
	case t == types.Real:
		return hashWord(int64(int32(math.Float32bits(float32(e.Float() + 0)))))
	case t == types.Double:
		return hashWord(int64(floatBits(e.Float() + 0)))
	case t.Kind == types.KindDecimal && t.Precision > 18:
		return hashWord(e.Int128().Hi) ^ hashWord(e.Int())
	case t.Kind == types.KindTime:
		return hashWord(e.Int() * picosPerMicro)
	case t == types.IntervalDay && e.Int()%microsPerMilli == 0:
		return hashWord(e.Int() / microsPerMilli)
	case !t.HasZone():
		return hashWord(e.Int())
	}
	micros := e.Int128().Hi<<(64-types.ZoneBits) | int64(uint64(e.Int())>>types.ZoneBits)
	within := (micros%microsPerMilli + microsPerMilli) % microsPerMilli
	switch millis := hashWord((micros - within) / microsPerMilli); {
	case t.Kind == types.KindTimeTZ:
		return hashWord(micros * nanosPerMicro)
	case t.Precision > 3:
		return millis ^ hashWord(within*picosPerMicro)
	default:
		return millis
	}
}

func hashNested(t types.Type, value string) (hash uint64) {
	if t.Kind == types.KindMap {
		for key, item := range types.Entries(value) {
			hash += hashOf(t.Child(0), key) ^ hashOf(t.Child(1), item)
		}
		return hash
	}
	i := 0
	for element := range types.Elements(value) {
		hash, i = 31*hash+hashOf(t.Child(i), element), i+1
	}
	return hash
}
