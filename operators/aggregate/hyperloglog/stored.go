package hyperloglog

import (
	"encoding/binary"
	"slices"

	"shoal/catalog/sqlerr"
)

// SetPrecision is that of approx_set.
const SetPrecision = 12

// The stored forms are Trino's, from its library Airlift. Each is its tag, the precision, and then, little-endian:
const (
	// a 16-bit count, and that many coupons less 1, in order and one to an index;
	sparseTag = 2
	// the least register, 4 bits for what each has over that, and a 16-bit count
	// of those that have yet more, followed by their 16-bit indexes and a byte for each.
	denseTag = 3

	mostDelta                     = 15
	leastPrecision, mostPrecision = 4, 16
)

const badLength, badRank = "its length is not what its header says", "it has a rank that no hash can have"

func invalid(format string, args ...any) error {
	return sqlerr.New(sqlerr.InvalidCast, "not a valid HyperLogLog: "+format, args...)
}

// Append appends the stored form of s.
func (s Sketch) Append(to []byte) []byte {
	if s.IsDense() {
		return appendDense(append(to, denseTag, s[0]), s.registers())
	}
	coupons := slices.Sorted(s.Coupons())
	slices.Reverse(coupons) // so that the highest rank of an index is the one to stay
	coupons = slices.CompactFunc(coupons, func(a, b uint32) bool { return a>>rankBits == b>>rankBits })
	to = binary.LittleEndian.AppendUint16(append(to, sparseTag, s[0]), uint16(len(coupons)))
	for _, coupon := range slices.Backward(coupons) {
		to = binary.LittleEndian.AppendUint32(to, coupon-1)
	}
	return to
}

func appendDense(to, registers []byte) []byte {
	var indexes, excesses []byte
	least := slices.Min(registers)
	to = append(to, least)
	for i, rank := range registers {
		delta := min(rank-least, mostDelta)
		if i%2 == 0 {
			to = append(to, delta<<4)
		} else {
			to[len(to)-1] |= delta
		}
		if excess := rank - least - delta; excess > 0 {
			indexes, excesses = binary.LittleEndian.AppendUint16(indexes, uint16(i)), append(excesses, excess)
		}
	}
	return append(append(binary.LittleEndian.AppendUint16(to, uint16(len(excesses))), indexes...), excesses...)
}

// Parse is the inverse of [Sketch.Append]. It checks every byte, and keeps none.
func Parse(stored []byte) (Sketch, error) {
	if len(stored) < 4 {
		return nil, invalid(badLength)
	}
	tag, precision := stored[0], int(stored[1])
	switch {
	case tag != sparseTag && tag != denseTag:
		return nil, invalid("its format %d is unknown", tag)
	case precision < leastPrecision || precision > mostPrecision:
		return nil, invalid("its precision must be from %d to %d, not %d", leastPrecision, mostPrecision, precision)
	case tag == denseTag:
		return parseDense(Empty(nil, precision).Dense(), stored[2], stored[3:])
	case len(stored) != 4+4*int(binary.LittleEndian.Uint16(stored[2:])):
		return nil, invalid(badLength)
	}
	return parseSparse(Empty(nil, precision), stored[4:])
}

func parseSparse(s Sketch, entries []byte) (Sketch, error) {
	for len(entries)/4 > (len(s)-header)/4*3/4 && !s.IsDense() { // coupons in order would crowd a smaller table
		s = s.Enlarged(nil)
	}
	next := uint32(0)
	for entry := range slices.Chunk(entries, 4) {
		x := binary.LittleEndian.Uint32(entry)
		switch {
		case x>>rankBits < next:
			return nil, invalid("its entries are out of order")
		case x%(1<<rankBits) > 64-indexBits:
			return nil, invalid(badRank)
		}
		s, next = s.With(x+1), x>>rankBits+1
	}
	return s, nil
}

func parseDense(s Sketch, least byte, body []byte) (Sketch, error) {
	registers, mostRank := s.registers(), byte(64-s.Precision()+1)
	if len(body) < len(registers)/2+2 {
		return nil, invalid(badLength)
	}
	deltas, more := body[:len(registers)/2], body[len(registers)/2+2:]
	count := int(binary.LittleEndian.Uint16(body[len(deltas):]))
	if len(more) != 3*count {
		return nil, invalid(badLength)
	}
	for i, pair := range deltas {
		registers[2*i], registers[2*i+1] = least+pair>>4, least+pair&mostDelta
	}
	for i, excess := range more[2*count:] {
		at := int(binary.LittleEndian.Uint16(more[2*i:]))
		if at >= len(registers) || registers[at] != least+mostDelta || excess == 0 || excess > mostRank {
			return nil, invalid(badRank)
		}
		registers[at] += excess
	}
	if least > mostRank || slices.Max(registers) > mostRank {
		return nil, invalid(badRank)
	}
	return s, nil
}
