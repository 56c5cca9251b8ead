//go:build !linux

package memory

// Without huge pages to ask for, a mapping is no better than the Go heap.
const regionsAreMapped = false

func mapRegion(size int) ([]byte, error) { return make([]byte, size), nil }

func unmapRegion([]byte) {}
