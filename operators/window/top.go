package window

import (
	"shoal/catalog/types"
	"shoal/operators/hashtable"
	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/sort"
	"shoal/operators/vector"
)

// mostContenderBytes is where partitions are so many that looking one up costs as much as sorting the row would.
const mostContenderBytes = 64 << 20

// contenders drops, of one worker's rows, those that Top earlier ones of their partition are sure to come before.
// It cannot spill, so it stands aside once it has grown large.
type contenders struct {
	*Window
	account *memory.Account
	next    pipeline.Sink

	partitions *hashtable.Table // nil once it stands aside
	gauge      sort.Gauge
	// heaps has Top words for each partition: the complements of the least so far, with the worst of them first.
	heaps []uint64

	hasher    vector.Hasher
	keys      vector.Batch
	ids, kept []int32
}

func (w *Window) openContenders(next pipeline.Sink) pipeline.Sink {
	keys := make([]types.Type, len(w.spec.PartitionBy))
	for k, column := range w.spec.PartitionBy {
		keys[k] = w.spec.Columns[column]
	}
	first, account := w.spec.OrderBy[0], w.contending.Part()
	return &contenders{
		Window: w, account: account, next: next, partitions: hashtable.New(account, keys),
		gauge: sort.Gauge{Key: first, Type: w.spec.Columns[first.Column]},
	}
}

func (c *contenders) Push(b *vector.Batch) error {
	if c.partitions != nil && !c.findPartitions(b) {
		c.account.Close()
		c.partitions, c.heaps = nil, nil
	}
	if c.partitions == nil {
		return c.next.Push(b)
	}
	c.kept = vector.Resized(c.kept, 0)
	rows, top := b.Selection(), c.spec.Top
	for i, word := range c.gauge.Rows(b) {
		if heap := c.heaps[int(c.ids[i])*top:][:top]; ^word >= heap[0] {
			replaceLeast(heap, ^word)
			c.kept = append(c.kept, rows[i])
		}
	}
	return c.next.Push(&vector.Batch{Columns: b.Columns, Len: b.Len, Sel: c.kept})
}

// findPartitions sets the ids of b's rows and gives each a heap, or reports that there is no room.
func (c *contenders) findPartitions(b *vector.Batch) bool {
	c.keys = vector.Batch{Columns: c.keys.Columns[:0], Len: b.Len, Sel: b.Sel}
	for _, column := range c.spec.PartitionBy {
		c.keys.Columns = append(c.keys.Columns, b.Columns[column])
	}
	c.ids = vector.Resized(c.ids, b.Rows())
	if c.partitions.Insert(c.ids, &c.keys, c.hasher.Hash(&c.keys)) != nil {
		return false
	}
	known, added := len(c.heaps), c.partitions.Len()*c.spec.Top-len(c.heaps)
	if used, _ := c.account.Usage(); used+8*int64(added) > mostContenderBytes || c.account.Crowded() {
		return false
	}
	heaps, err := memory.Grow(c.account, c.heaps, added)
	c.heaps = heaps
	clear(heaps[known:])
	return err == nil
}

func replaceLeast(heap []uint64, word uint64) {
	at := 0
	for child := 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1] < heap[child] {
			child++
		}
		if heap[child] >= word {
			break
		}
		heap[at] = heap[child]
	}
	heap[at] = word
}
