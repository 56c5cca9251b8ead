package parquet

import (
	"encoding/binary"
	"errors"
	"sort"
	"unsafe"

	"github.com/parquet-go/bitpack"

	"shoal/operators/kernels"
	"shoal/operators/vector"
)

// padding is the spare capacity after a page's bytes, into which wide loads and stores may run.
const padding = kernels.SnappyPadding

// A hybrid gives random access to small integers in the RLE and bit-packing hybrid encoding.
type hybrid struct {
	data  []byte
	width uint
	runs  []run
}

// A run is the values from start up to but not including end.
type run struct {
	start, end int32
	// offset is where in data its packed values begin, or -1 if it repeats value.
	offset, value int32
}

var errRuns = errors.New("a page's runs of values are malformed or too few")

// parse indexes count values of width bits. data must be followed by [padding].
func (h *hybrid) parse(data []byte, width uint, count int) error {
	h.data, h.width, h.runs = data[:len(data)+padding], width, h.runs[:0]
	if width > 32 {
		return errRuns
	}
	for at, seen := 0, 0; seen < count; {
		header, size := binary.Uvarint(data[at:])
		if size <= 0 || header>>32 != 0 {
			return errRuns
		}
		at += size
		r, n := run{start: int32(seen), offset: -1}, min(int(header>>1), count-seen)
		if header&1 == 0 {
			size = bitpack.ByteCount(width)
			r.value = int32(binary.LittleEndian.Uint64(h.data[at:]) & (1<<(8*size) - 1))
		} else {
			// Only the last run is cut here, and writers need not fill that one up.
			n = min(8*int(header>>1), count-seen)
			if size = bitpack.ByteCount(uint(n) * width); width > 0 {
				r.offset = int32(at)
			}
		}
		if at += size; at > len(data) || uint64(uint32(r.value))>>width != 0 {
			return errRuns
		}
		if seen += n; n > 0 {
			r.end = int32(seen)
			h.runs = append(h.runs, r)
		}
	}
	return nil
}

// from returns the runs from the one that holds the given value on.
func (h *hybrid) from(index int32) []run {
	return h.runs[sort.Search(len(h.runs), func(i int) bool { return h.runs[i].end > index }):]
}

func (h *hybrid) packed(r *run, index int32) int32 {
	bit := uint(index-r.start) * h.width
	return int32(binary.LittleEndian.Uint64(h.data[uint(r.offset)+bit/8:]) >> (bit % 8) & (1<<(h.width%64) - 1))
}

// unpack returns n consecutive values, in the memory of reuse.
func (h *hybrid) unpack(reuse []int32, first, n int) []int32 {
	// Values are written a group or a stride at a time, and the next run overwrites any excess.
	const group, stride = 8, 16
	values := vector.Resized(reuse, n+stride)
	index, end := int32(first), int32(first+n)
	for runs := h.from(index); index < end; runs = runs[1:] {
		r := &runs[0]
		stop := min(r.end, end)
		if r.offset < 0 {
			pair := uint64(uint32(r.value)) * (1<<32 + 1)
			for at := int(index) - first; at < int(stop)-first; at += stride {
				to := (*[stride / 2]uint64)(unsafe.Pointer((*[stride]int32)(values[at:])))
				to[0], to[1], to[2], to[3], to[4], to[5], to[6], to[7] = pair, pair, pair, pair, pair, pair, pair, pair
			}
			index = stop
			continue
		}
		for ; index < stop && (index-r.start)%group != 0; index++ {
			values[int(index)-first] = h.packed(r, index)
		}
		if index < stop {
			to := values[int(index)-first:][:(stop-index+group-1)&^(group-1)]
			bitpack.Unpack(to, h.data[uint(r.offset)+uint(index-r.start)/8*h.width:], h.width)
			index = stop
		}
	}
	return values[:n]
}

// pick sets values[i] to the value at indexes[i]. The indexes never descend.
func (h *hybrid) pick(values, indexes []int32) {
	runs := h.from(indexes[0])
	for i, index := range indexes {
		for runs[0].end <= index {
			runs = runs[1:]
		}
		if r := &runs[0]; r.offset < 0 {
			values[i] = r.value
		} else {
			values[i] = h.packed(r, index)
		}
	}
}
