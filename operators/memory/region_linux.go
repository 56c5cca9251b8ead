package memory

import "golang.org/x/sys/unix"

func mapRegion(size int) ([]byte, error) {
	region, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err == nil {
		_ = unix.Madvise(region, unix.MADV_HUGEPAGE) // only advice
		process.noteMapped(int64(size))
	}
	return region, err
}

func unmapRegion(region []byte) {
	if err := unix.Munmap(region); err != nil {
		panic(err)
	}
	process.noteMapped(-int64(len(region)))
}
