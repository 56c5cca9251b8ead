package memory

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const regionsAreMapped = true

// mapRegion returns at least size bytes, in whole huge pages.
func mapRegion(size int) ([]byte, error) {
	const hugePage = 2 << 20
	size = (size + hugePage - 1) &^ (hugePage - 1)
	start, err := unix.MmapPtr(-1, 0, nil, uintptr(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	region := unsafe.Slice((*byte)(start), size)
	_ = unix.Madvise(region, unix.MADV_HUGEPAGE) // only advice
	process.noteMapped(int64(size))
	return region, nil
}

// unmapRegion takes any pages that are mapped.
func unmapRegion(region []byte) {
	if err := unix.MunmapPtr(unsafe.Pointer(&region[0]), uintptr(len(region))); err != nil {
		panic(err)
	}
	process.noteMapped(-int64(len(region)))
}
