package vector

// cachedBytes is the size of strings up to which they are expected to be in the CPU's cache.
const cachedBytes = 4 << 20

// warmRows is how many strings are fetched at once: few enough that they stay in the cache until they are used.
const warmRows = 256

// Warm fetches some of the given strings of v into the CPU's cache, and returns for
// how many the caller may now go on. A loop that only touches them has many misses in flight.
func (v *Vector) Warm(rows []int32) int {
	if v.Encoding != Flat || len(v.Data) <= cachedBytes || len(rows) < 4 {
		return len(rows)
	}
	rows = rows[:min(len(rows), warmRows)]
	touch(v.Data, v.Offsets, rows)
	return len(rows)
}

//go:noinline
func touch(data []byte, offsets []uint32, rows []int32) (sum byte) {
	last := uint32(len(data) - 1)
	for _, row := range rows {
		sum += data[min(offsets[row], last)] + data[min(offsets[row+1]-1, last)]
	}
	return sum
}
