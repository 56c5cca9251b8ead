package node

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"shoal/operators/memory"
)

// unchargedBytes is the least room for what no query is charged for: the runtime, plans, buffers and garbage.
const unchargedBytes = 64 << 20

// workerBytes is the least memory for each worker beyond two, since the pages that it scans cannot spill.
const workerBytes = 64 << 20

// DefaultMemory returns 70% of the memory of the machine, or of this process's cgroup if that has less.
func DefaultMemory() (int64, error) {
	available, err := memlimit.FromSystem()
	if limit, err := memlimit.FromCgroup(); err == nil {
		available = min(available, limit)
	}
	return int64(available / 10 * 7), err
}

// TuneRuntime fits the Go runtime to engines that share the given memory, and
// returns how many workers the process should have. It is called once.
func TuneRuntime(limit int64) (workers int) {
	// Without spare threads, busy workers delay the network and the failure detector.
	workers = min(runtime.GOMAXPROCS(0), int(max(limit/workerBytes, 2)))
	runtime.GOMAXPROCS(workers + 2)

	if os.Getenv("GOGC") == "" {
		keepHeadroom(min(max(limit/8, 16<<20), 256<<20))
		releaseWhenIdle(allocated(), 0)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		memory.BoundProcess(limit + unchargedBytes + limit/32)
	}
	return workers
}

// keepHeadroom has the collector run each time that a fixed amount has been allocated.
// Go's proportional rule would run it constantly while the heap is small, and let garbage
// grow as large as the column cache, which has no pointers and costs nothing to mark.
func keepHeadroom(bytes int64) {
	const smallestHeap, smallestPercent = 4 << 20, 3
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(max(smallestPercent, 100*bytes/max(smallestHeap, int64(live[0].Value.Uint64())))))
	runtime.AddCleanup(new(*byte), keepHeadroom, bytes) // runs after the next collection
}

// releaseWhenIdle gives garbage back to the system once the process has all but stopped allocating,
// which the headroom would put off for minutes. Its arguments are what had been allocated at the last look and release.
func releaseWhenIdle(looked, released uint64) {
	const period, quietBytes, worthBytes = 2 * time.Second, 1 << 20, 16 << 20
	time.AfterFunc(period, func() {
		now := allocated()
		if now-looked < quietBytes && now-released > worthBytes {
			debug.FreeOSMemory()
			released = now
		}
		releaseWhenIdle(now, released)
	})
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
