package kernels

import (
	"encoding/binary"
	"math/bits"

	"shoal/operators/vector"
)

// Each kernel in this file lets an AVX2 routine do a prefix of the work, which
// is empty on other CPUs, and finishes with its portable twin.

// Expand spreads src over the places of dst whose bit is set in valid, and sets the others to fill.
func Expand(dst, src []int32, valid []byte, fill int32) {
	done, used := expandPrefix(dst, src, valid[:(len(dst)+7)/8], fill)
	expandPortable(dst[done:], src[used:], valid[done/8:], fill)
}

func expandPortable(dst, src []int32, valid []byte, fill int32) {
	next := 0
	for i := range dst {
		dst[i] = fill
		if valid[i/8]>>(i%8)&1 != 0 {
			dst[i] = src[next]
			next++
		}
	}
}

// Greatest returns the greatest of values when they are read as unsigned, or 0 if there are none.
func Greatest(values []int32) uint32 {
	done, most := greatestPrefix(values)
	return max(most, greatestPortable(values[done:]))
}

func greatestPortable(values []int32) (most uint32) {
	for _, x := range values {
		most = max(most, uint32(x))
	}
	return most
}

// Narrow returns v, a flat integer vector of up to 64 bits, in the narrowest layout
// that holds its values, those under NULLs too. The result is v, or is in b and shares v's Nulls.
func Narrow(b *vector.Buffer, v *vector.Vector) *vector.Vector {
	done, changes := bitChangesPrefix(v.Data)
	changes |= bitChangesPortable(v.Data[done:])
	width := v.Layout.Width()
	for lane := 64; lane > 8*width; lane /= 2 {
		changes = (changes | changes>>(lane/2)) & (1<<(lane/2) - 1)
	}
	layout := vector.Layout(bits.Len(uint(max(bits.Len64(changes), 1)-1) / 8))
	if layout == v.Layout {
		return v
	}
	narrow, data := b.Alloc(v.Type, v.Layout-1, v.Len), v.Data
	for ; width > layout.Width(); width /= 2 {
		halved := narrow.Data[:len(data)/2]
		done = halvePrefix(halved, data, width)
		halvePortable(halved[done/2:], data[done:], width)
		data = halved
	}
	narrow.Layout, narrow.Data, narrow.Nulls = layout, data, v.Nulls
	return narrow
}

// bitChangesPortable marks the bits that, in any word of data, differ from the bit below.
// Above the highest such bit of a value there are only copies of its sign.
func bitChangesPortable(data []byte) (changes uint64) {
	for ; len(data) >= 8; data = data[8:] {
		word := binary.LittleEndian.Uint64(data)
		changes |= word ^ word<<1
	}
	var last [8]byte
	copy(last[:], data)
	word := binary.LittleEndian.Uint64(last[:])
	return changes | (word ^ word<<1)
}

// halvePortable keeps the low half of each value of the given width. dst may begin where src does.
func halvePortable(dst, src []byte, width int) {
	switch width {
	case 8:
		for ; len(src) >= 8; dst, src = dst[4:], src[8:] {
			*(*[4]byte)(dst) = [4]byte(src)
		}
	case 4:
		for ; len(src) >= 4; dst, src = dst[2:], src[4:] {
			*(*[2]byte)(dst) = [2]byte(src)
		}
	default:
		for i := range dst {
			dst[i] = src[2*i]
		}
	}
}

// A Members is a set of 32-bit integers from Least to Least+Span.
type Members struct {
	Least int32
	Span  uint32
	// Words has bit x-Least set for each member x, and bit Span+1 clear. If it is nil, all of the range belongs.
	Words []uint64
}

// SelectMembers writes to out, which is as long as values, first+i for each
// values[i] that belongs to set, and returns how many there are.
func SelectMembers[T int8 | int16 | int32](out []int32, values []T, set *Members, first int32) int {
	if set.Words != nil {
		_ = set.Words[(uint64(set.Span)+1)/64]
	}
	done, n := membersPrefix(out[:len(values)], values, set, first)
	return n + membersPortable(out[n:], values[done:], set, first+int32(done))
}

func membersPortable[T int8 | int16 | int32](out []int32, values []T, set *Members, first int32) (n int) {
	least, beyond, words := set.Least, uint64(set.Span)+1, set.Words
	for i, x := range values {
		offset := min(uint64(uint32(int32(x)-least)), beyond)
		out[n] = first + int32(i)
		if words == nil {
			n += int((offset - beyond) >> 63)
		} else {
			n += int(words[offset/64] >> (offset % 64) & 1)
		}
	}
	return n
}
