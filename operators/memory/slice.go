package memory

import (
	"unsafe"

	"shoal/catalog/sqlerr"
)

// regionBytes is the size from which a slice is mapped outside the Go heap.
const regionBytes = 256 << 10

// Make returns a zeroed slice of n elements charged to a. T must hold no pointers.
func Make[T any](a *Account, n int) ([]T, error) {
	s, dirty, err := allocate[T](a, n)
	if dirty {
		clear(s)
	}
	return s, err
}

// Grow returns s, which is nil or came from this package, with n more elements
// of unspecified value. If it has to move s, it frees the old slice.
func Grow[T any](a *Account, s []T, n int) ([]T, error) {
	size := len(s) + n
	if size <= cap(s) {
		return s[:size], nil
	}
	spare := cap(s)
	if free, _ := a.room(); int64(spare*sizeOf[T]()) > free/64 {
		spare /= 4 // an operator's slices all grow at once, and must not leap past the limit
	}
	grown, _, err := allocate[T](a, max(size, cap(s)+spare))
	if err != nil {
		return s, err
	}
	copy(grown, s)
	Free(a, s)
	return grown[:size], nil
}

// Free gives back s, which is nil or came from this package, before a closes.
func Free[T any](a *Account, s []T) {
	start, bytes := (*byte)(unsafe.Pointer(unsafe.SliceData(s))), cap(s)*sizeOf[T]()
	if bytes == 0 {
		return
	}
	a.mu.Lock()
	region, mapped := a.regions[start]
	delete(a.regions, start)
	a.mu.Unlock()
	if !mapped {
		a.Release(int64(bytes))
		return
	}
	a.Release(int64(len(region)))
	a.pool.recycle(region)
}

func sizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

func allocate[T any](a *Account, n int) (s []T, dirty bool, err error) {
	bytes := n * sizeOf[T]()
	if bytes < regionBytes {
		if err := a.Reserve(int64(bytes)); err != nil {
			return nil, false, err
		}
		return make([]T, n), false, nil
	}
	bytes = (bytes + regionStep - 1) &^ (regionStep - 1)
	if err := a.Reserve(int64(bytes)); err != nil {
		return nil, false, err
	}
	region, dirty, err := a.pool.regions.get(bytes, a.pool.regionRoom())
	if err != nil {
		a.Release(int64(bytes))
		return nil, false, sqlerr.New(sqlerr.OutOfMemory, "out of memory: the system refused %d bytes: %v", bytes, err)
	}
	a.mu.Lock()
	a.regions[&region[0]] = region
	a.mu.Unlock()
	return unsafe.Slice((*T)(unsafe.Pointer(&region[0])), bytes/sizeOf[T]())[:n], dirty, nil
}
