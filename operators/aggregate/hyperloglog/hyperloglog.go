// Package hyperloglog estimates the number of distinct hashes, in memory that its caller provides.
//
// A small [Sketch] is a hash set of coupons, which are the hashes cut to 32 bits, and counts all but
// exactly. When that would be larger than the registers of Flajolet et al., it becomes those. They
// are read as Ertl describes in "New cardinality estimation algorithms for HyperLogLog sketches".
// The estimate depends on the set of hashes alone, and not on how it was split or ordered.
package hyperloglog

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
)

// The standard errors that a sketch can have.
const (
	LeastError = 0.0040625
	MostError  = 0.26
)

// A Sketch is its precision, whether it is dense, a 16-bit count of coupons, and then slots or registers.
type Sketch []byte

const (
	header = 4
	// A coupon is the first indexBits of a hash, and then the rank of the rest.
	indexBits, rankBits = 26, 6
	fewestSlots         = 3
)

// Precision returns the logarithm of the number of registers that gives a standard error.
func Precision(standardError float64) int {
	return bits.Len(uint(math.Ceil(1.0816/(standardError*standardError))) - 1)
}

// Empty appends a sketch of nothing.
func Empty(to []byte, precision int) Sketch {
	return append(append(to, byte(precision)), make([]byte, header-1+4*fewestSlots)...)
}

// Coupon returns what a sketch keeps of a hash. It is never 0.
func Coupon(hash uint64) uint32 {
	return uint32(hash>>(64-indexBits))<<rankBits | uint32(bits.LeadingZeros64(hash<<indexBits|1<<(indexBits-1))+1)
}

// Precision returns the precision with which s began.
func (s Sketch) Precision() int { return int(s[0]) }

// IsDense reports whether s has registers in place of coupons.
func (s Sketch) IsDense() bool { return s[1] != 0 }

func (s Sketch) count() int { return int(binary.LittleEndian.Uint16(s[2:])) }

// Add takes in a coupon, or reports that s must be [Sketch.Enlarged] first.
func (s Sketch) Add(coupon uint32) bool {
	if s.IsDense() {
		rank := uint8(coupon&(1<<rankBits-1)) + indexBits - s[0]
		if rest := coupon >> rankBits << rankBits << s[0]; rest != 0 {
			rank = uint8(bits.LeadingZeros32(rest)) + 1
		}
		register := &s[header+coupon>>(32-s[0])]
		*register = max(*register, rank)
		return true
	}
	slots := uint64(len(s)-header) / 4
	for i := uint64(coupon) * slots >> 32; ; i++ {
		if i == slots {
			i = 0
		}
		switch slot := s[header+4*i:]; binary.LittleEndian.Uint32(slot) {
		case coupon:
			return true
		case 0:
			if uint64(s.count()) >= slots*3/4 {
				return false
			}
			binary.LittleEndian.PutUint32(slot, coupon)
			binary.LittleEndian.PutUint16(s[2:], uint16(s.count()+1))
			return true
		}
	}
}

// Enlarged returns a copy of s, which is not dense, with room for more. It reuses scratch.
func (s Sketch) Enlarged(scratch []byte) Sketch {
	if registers := 1 << s[0]; 2*len(s) > registers {
		return s.copied(scratch, header+registers, 1)
	}
	return s.copied(scratch, 2*len(s), 0)
}

func (s Sketch) copied(scratch []byte, size int, dense byte) Sketch {
	larger := Sketch(append(append(scratch[:0], s[0], dense), make([]byte, size-2)...))
	for coupon := range s.Coupons() {
		larger.Add(coupon)
	}
	return larger
}

// Coupons yields what s holds, if it is not dense.
func (s Sketch) Coupons() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i := header; i < len(s) && !s.IsDense(); i += 4 {
			if coupon := binary.LittleEndian.Uint32(s[i:]); coupon != 0 && !yield(coupon) {
				return
			}
		}
	}
}

// With returns s with a coupon, in its own memory if that has the room.
func (s Sketch) With(coupon uint32) Sketch {
	for !s.Add(coupon) {
		s = s.Enlarged(nil)
	}
	return s
}

// Dense returns s, or if that is not dense a copy that is.
func (s Sketch) Dense() Sketch {
	if s.IsDense() {
		return s
	}
	return s.copied(nil, header+1<<s[0], 1)
}

// Unite takes in another sketch of the same precision. Both are dense.
func (s Sketch) Unite(other Sketch) {
	registers := s.registers()
	for i, rank := range other.registers() {
		registers[i] = max(registers[i], rank)
	}
}

func (s Sketch) registers() []byte { return s[header:] }

// Estimate returns about how many distinct hashes s has seen.
func (s Sketch) Estimate() int64 {
	if !s.IsDense() {
		return int64(s.count())
	}
	var ranks [64]float64
	for _, rank := range s.registers() {
		ranks[rank]++
	}
	m, sum := float64(len(s)-header), 0.0
	for rank := len(ranks) - 1; rank > 0; rank-- {
		sum = (sum + ranks[rank]) / 2
	}
	alpha := 1 / (2 * math.Ln2) / (1 + 1.079/m)
	return int64(min(math.Round(alpha*m*m/(sum+m*sigma(ranks[0]/m))), 1<<62))
}

// sigma is what the share of registers that are still 0 adds to the harmonic sum.
func sigma(x float64) float64 {
	sum := x
	for weight, before := 1.0, -1.0; sum != before; weight *= 2 {
		x *= x
		before, sum = sum, sum+x*weight
	}
	return sum
}
