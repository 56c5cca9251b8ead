package kernels

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// block is the number of values that assembly takes at a time.
const block = 32

// whole returns how many of n values assembly can do on this CPU.
func whole(n int) int {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasPOPCNT {
		return 0
	}
	return n &^ (block - 1)
}

func start[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

// setBits lists, for each byte, the positions of its ones.
var setBits = func() (table [256][8]uint8) {
	for mask := range table {
		positions := table[mask][:0]
		for bit := range uint8(8) {
			if mask>>bit&1 != 0 {
				positions = append(positions, bit)
			}
		}
	}
	return table
}()

func selectRangeBlocks[T Integer](out []int32, values []T, nulls []bool, least, most T, inside bool) (n, done int) {
	if done = whole(len(values)); nulls != nil {
		nulls = nulls[:done]
	}
	// AVX2 compares only signed numbers, so move the range to begin at the least of them.
	width := int(unsafe.Sizeof(least))
	bias := least ^ T(-1)<<(8*width-1)
	return selectRangeAVX2(start(out), start(values), start(nulls), done, width, int64(bias), int64(most-bias), -Bit(inside), &setBits), done
}

func widenBlocks[T Integer](out []int64, values []T) int {
	done := whole(len(out))
	widenAVX2(start(out), start(values), done, int(unsafe.Sizeof(values[0])))
	return done
}

func magnitudeBlocks(values []int64) (seen uint64, done int) {
	done = whole(len(values))
	return magnitudeAVX2(values[:done]), done
}

func affineBlocks(out, a []int64, factor, offset int64) int {
	return affineAVX2(out[:whole(len(out))], a, factor, offset)
}

func addBlocks(out, a, b []int64) int { return addAVX2(out[:whole(len(out))], a, b) }

func subtractBlocks(out, a, b []int64) int { return subtractAVX2(out[:whole(len(out))], a, b) }

func multiplyBlocks(out, a, b []int64) int { return multiplyAVX2(out[:whole(len(out))], a, b) }

func orBlocks(out, a, b []bool) int { return orAVX2(out[:whole(len(out))], a, b) }

// findPair skips to the first place that has first, and last gap bytes later, or as far as blocks go.
func findPair(text []byte, first, last byte, gap int) (skipped int, found bool) {
	n := whole(max(0, len(text)-gap))
	skipped = findPairAVX2(text[:n], first, last, gap)
	return skipped, skipped < n
}

// Given no values, these return before their first vector instruction.

//go:noescape
func selectRangeAVX2(out, values, nulls unsafe.Pointer, n, width int, bias, limit int64, flip int, table *[256][8]uint8) int

//go:noescape
func widenAVX2(out, values unsafe.Pointer, n, width int)

//go:noescape
func magnitudeAVX2(values []int64) uint64

//go:noescape
func affineAVX2(out, a []int64, factor, offset int64) int

//go:noescape
func addAVX2(out, a, b []int64) int

//go:noescape
func subtractAVX2(out, a, b []int64) int

//go:noescape
func multiplyAVX2(out, a, b []int64) int

//go:noescape
func orAVX2(out, a, b []bool) int

//go:noescape
func findPairAVX2(text []byte, first, last byte, gap int) int
