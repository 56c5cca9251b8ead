package node

import (
	"cmp"
	"os"
	"path/filepath"

	"shoal/operators/memory"
	"shoal/operators/spill"
)

// The default limit on spill files is a multiple of the memory, but no less than a size.
const spillPerMemory, leastSpillLimit = 20, 64 << 30

// SpillConfig says where rows go that do not fit in memory. Zeros take the defaults.
type SpillConfig struct {
	Dir   string
	Limit int64
	// Above is for tests: see [memory.Pool.SpillAbove].
	Above int64
}

func (b Base) openSpill(pool *memory.Pool) *spill.Store {
	if b.Spill.Above > 0 {
		const leastShare = 256 << 10 // below which reading back only gets slow
		pool.SpillAbove(b.Spill.Above, max(b.Spill.Above, leastShare))
	}
	dir := os.TempDir()
	if b.DataDir != "" {
		dir = filepath.Join(b.DataDir, "spill")
	}
	return spill.NewStore(cmp.Or(b.Spill.Dir, dir), cmp.Or(b.Spill.Limit, max(spillPerMemory*b.Memory, leastSpillLimit)))
}
