package memory

import (
	"runtime/debug"
	"sync"
)

// A footprint shares the process's memory between mapped regions and the Go heap.
// The collector cannot see regions, so left alone it would keep garbage and
// free pages, such as those of an evicted cache, while regions take their place.
type footprint struct {
	mu     sync.Mutex
	bound  int64 // 0 if there is none
	mapped int64
	told   int64 // what was mapped when the collector last heard
}

var process footprint

// BoundProcess has the collector keep the Go heap and the regions of all pools, together, within bytes.
func BoundProcess(bytes int64) {
	process.mu.Lock()
	defer process.mu.Unlock()
	process.bound = bytes
	process.tell()
}

func (f *footprint) noteMapped(bytes int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	// Telling stops the world, so small changes wait.
	if f.mapped += bytes; f.bound > 0 && max(f.mapped-f.told, f.told-f.mapped) > f.bound/64 {
		f.tell()
	}
}

func (f *footprint) tell() {
	f.told = f.mapped
	debug.SetMemoryLimit(max(f.bound-f.mapped, 0))
}
