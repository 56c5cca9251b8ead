package kernels

import (
	"math/bits"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// laneTables has, for each mask of eight lanes, how many set lanes precede each
// lane (or -1 if it is clear), and the numbers of the set lanes.
var laneTables = func() (t struct{ ranks, set [256][8]int8 }) {
	for mask := range uint(256) {
		for lane := range 8 {
			t.ranks[mask][lane] = -1
			if rank := bits.OnesCount(mask & (1<<lane - 1)); mask>>lane&1 != 0 {
				t.ranks[mask][lane], t.set[mask][rank] = int8(rank), int8(lane)
			}
		}
	}
	return t
}()

// lowHalves has, by a quarter of the values' width, where their low halves lie in 16 bytes.
var lowHalves = [3][8]byte{{0, 2, 4, 6, 8, 10, 12, 14}, {0, 1, 4, 5, 8, 9, 12, 13}, {0, 1, 2, 3, 8, 9, 10, 11}}

// wholeSteps returns how many of n items an AVX2 loop that takes step at a time can do.
func wholeSteps(n, step int) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	return n - n%step
}

func expandPrefix(dst, src []int32, valid []byte, fill int32) (done, used int) {
	if n := wholeSteps(len(dst), 8); n > 0 {
		return expandAVX2(dst[:n], src, &valid[0], &laneTables.ranks, fill)
	}
	return 0, 0
}

func greatestPrefix(values []int32) (done int, most uint32) {
	if done = wholeSteps(len(values), 16); done > 0 {
		most = greatestAVX2(values[:done])
	}
	return done, most
}

func bitChangesPrefix(data []byte) (done int, changes uint64) {
	if done = wholeSteps(len(data), 64); done > 0 {
		changes = bitChangesAVX2(data[:done])
	}
	return done, changes
}

func halvePrefix(dst, src []byte, width int) (done int) {
	if done = wholeSteps(len(src), 64); done > 0 {
		halveAVX2(&dst[:done/2][0], src[:done], &lowHalves[width/4])
	}
	return done
}

func membersPrefix[T int8 | int16 | int32](out []int32, values []T, set *Members, first int32) (done, n int) {
	if done = wholeSteps(len(values), 8); done == 0 || set.Span == 1<<32-1 {
		return 0, 0
	}
	return done, membersAVX2(&out[0], unsafe.Pointer(&values[0]), done, int(unsafe.Sizeof(values[0])),
		unsafe.SliceData(set.Words), &laneTables.set, set.Least, set.Span+1, first)
}

//go:noescape
func expandAVX2(dst, src []int32, valid *byte, ranks *[256][8]int8, fill int32) (done, used int)

//go:noescape
func greatestAVX2(values []int32) uint32

//go:noescape
func bitChangesAVX2(data []byte) uint64

//go:noescape
func halveAVX2(dst *byte, src []byte, shuffle *[8]byte)

//go:noescape
func membersAVX2(out *int32, values unsafe.Pointer, n, width int, words *uint64, lanes *[256][8]int8, least int32, beyond uint32, first int32) int
