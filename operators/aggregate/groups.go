package aggregate

import (
	"shoal/operators/hashtable"
	"shoal/operators/kernels"
	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

// batchBytes is where a batch of large states or results is cut short.
const batchBytes = 4 << 20

// groups is a set of keys with the state of every measure for each.
type groups struct {
	spec         Spec
	table        *hashtable.Table
	accumulators []Accumulator
	sized        []sized // those of the accumulators that are

	ids, ranks, rows, same []int32
	some, args             vector.Batch
	filter                 Filter
	taken                  struct { // by eachState
		batch  vector.Batch
		keys   vector.Gatherer
		states *measureReader
		hashes []uint64
	}
}

func newGroups(spec Spec, account *memory.Account) *groups {
	g := &groups{spec: spec, table: hashtable.New(account, spec.Keys)}
	for _, m := range spec.Measures {
		accumulator := m.Function.NewAccumulator(account)
		g.accumulators = append(g.accumulators, accumulator)
		if s, ok := accumulator.(sized); ok {
			g.sized = append(g.sized, s)
		}
	}
	return g
}

func (g *groups) len() int {
	if len(g.spec.Keys) == 0 {
		return 1
	}
	return g.table.Len()
}

func (g *groups) keysOf(b *vector.Batch) vector.Batch {
	return vector.Batch{Columns: b.Columns[:len(g.spec.Keys)], Len: b.Len, Sel: b.Sel}
}

// insert finds or makes the group of each row of b, and accumulates the rows as input says.
func (g *groups) insert(input *Spec, b *vector.Batch, hashes []uint64) error {
	g.ids = vector.Resized(g.ids, b.Rows())
	if keys := g.keysOf(b); len(keys.Columns) == 0 {
		clear(g.ids)
	} else if err := g.table.Insert(g.ids, &keys, hashes); err != nil {
		return err
	}
	return g.accumulate(input, b, g.ids)
}

// accumulate takes the i-th row of b into group ids[i].
func (g *groups) accumulate(input *Spec, b *vector.Batch, ids []int32) error {
	if err := g.grow(g.len()); err != nil {
		return err
	}
	// Adding to memory takes several times as long as adding to a register, and picking out a group's rows a fraction of that.
	if n := g.len(); n == 1 || n > min(3*len(input.Measures), 16) || len(ids) < 32*n {
		return g.measure(input, b, ids)
	}
	g.ranks, g.rows, g.same = vector.Resized(g.ranks, len(ids)), vector.Resized(g.rows, len(ids)), vector.Resized(g.same, len(ids))
	for group := range int32(g.len()) {
		ranks := kernels.SelectRange(g.ranks, ids, nil, nil, group, group, true)
		g.some = vector.Batch{Columns: b.Columns, Len: b.Len, Sel: ranks}
		if b.Sel != nil {
			g.some.Sel = g.rows[:len(ranks)]
			vector.Gather(g.some.Sel, b.Sel, ranks)
		}
		vector.Fill(g.same[:len(ranks)], group)
		if err := g.measure(input, &g.some, g.same[:len(ranks)]); err != nil {
			return err
		}
	}
	return nil
}

func (g *groups) measure(input *Spec, b *vector.Batch, ids []int32) error {
	if len(ids) == 0 {
		return nil
	}
	filter, rows, taken := NoFilter, b.Sel, ids
	for i, m := range input.Measures {
		if m.Filter != filter {
			if filter, rows, taken = m.Filter, b.Sel, ids; filter != NoFilter {
				rows, taken = g.filter.Apply(b, filter, ids)
			}
		}
		if len(taken) == 0 {
			continue
		}
		g.args = vector.Batch{Columns: g.args.Columns[:0], Len: b.Len, Sel: rows}
		for _, position := range m.Args {
			g.args.Columns = append(g.args.Columns, b.Columns[position])
		}
		take := g.accumulators[i].Add
		if input.Step.Merges() {
			take = g.accumulators[i].Merge
		}
		if err := take(taken, &g.args); err != nil {
			return err
		}
	}
	return nil
}

// reserve makes room for n groups, which saves moving them as they come.
func (g *groups) reserve(n int) error {
	if err := g.table.Reserve(n + vector.BatchRows); err != nil {
		return err
	}
	return g.grow(n)
}

func (g *groups) grow(n int) error {
	for _, accumulator := range g.accumulators {
		if err := accumulator.Grow(n); err != nil {
			return err
		}
	}
	return nil
}

// gathered returns the bytes in the states that vary in size.
func (g *groups) gathered() (bytes int) {
	for _, s := range g.sized {
		bytes += s.total()
	}
	return bytes
}

// bytes returns the size of what varies in it, unless there are no keys and so nothing to partition by.
func (g *groups) bytes() int {
	if len(g.spec.Keys) == 0 {
		return 0
	}
	return g.table.KeyBytes() + g.gathered()
}

// batchOf returns as many of the first of some groups as should be put out at once.
func (g *groups) batchOf(ids []int32) []int32 {
	ids = ids[:min(len(ids), vector.BatchRows)]
	for i, bytes := 0, 0; i < len(ids) && g.sized != nil; i++ {
		for _, s := range g.sized {
			bytes += s.size(ids[i])
		}
		if bytes > batchBytes {
			return ids[:max(i, 1)]
		}
	}
	return ids
}

// absorb merges all of other into g.
func (g *groups) absorb(merge *Spec, other *groups) error {
	hashes := other.table.Hashes()
	return other.emit(0, other.len(), false, pipeline.SinkFunc(func(b *vector.Batch) error {
		n := min(b.Len, len(hashes))
		defer func() { hashes = hashes[n:] }()
		return g.insert(merge, b, hashes[:n])
	}))
}

// eachState calls take with the keys, states and hashes of the given groups, up to a batch at a time.
func (g *groups) eachState(ids []int32, take func(b *vector.Batch, hashes []uint64) error) (err error) {
	if g.taken.states == nil {
		g.taken.states = g.newMeasureReader(false)
	}
	for t := &g.taken; len(ids) > 0; ids = ids[t.batch.Len:] {
		some := g.batchOf(ids)
		t.batch, t.hashes = vector.Batch{Columns: t.batch.Columns[:0], Len: len(some)}, vector.Resized(t.hashes, len(some))
		vector.Gather(t.hashes, g.table.Hashes(), some)
		t.keys.Reset()
		for _, key := range g.table.Keys() {
			t.batch.Columns = append(t.batch.Columns, t.keys.Take(key, some))
		}
		if t.batch.Columns, err = t.states.read(some, t.batch.Columns); err != nil {
			return err
		}
		if err := take(&t.batch, t.hashes); err != nil {
			return err
		}
	}
	return nil
}

// emit pushes the keys of a range of groups, with their results or their states.
func (g *groups) emit(from, to int, results bool, out pipeline.Sink) error {
	measures, ids := g.newMeasureReader(results), make([]int32, min(to-from, vector.BatchRows))
	var batch vector.Batch
	for keys := make([]vector.Vector, len(g.spec.Keys)); from < to; from += len(ids) {
		ids = ids[:min(to-from, cap(ids))]
		for i := range ids {
			ids[i] = int32(from + i)
		}
		ids, batch.Columns = g.batchOf(ids), batch.Columns[:0]
		for k, key := range g.table.Keys() {
			keys[k] = key.Slice(from, from+len(ids))
			batch.Columns = append(batch.Columns, &keys[k])
		}
		columns, err := measures.read(ids, batch.Columns)
		if err != nil {
			return err
		}
		batch = vector.Batch{Columns: columns, Len: len(ids)}
		if err := out.Push(&batch); err != nil {
			return err
		}
	}
	return nil
}

func (g *groups) free() {
	g.table.Free()
	for _, accumulator := range g.accumulators {
		accumulator.Free()
	}
}

// A measureReader turns groups' results or states into columns, for one goroutine.
type measureReader struct {
	accumulators []Accumulator
	results      bool
	buffers      [][]vector.Buffer
}

func (g *groups) newMeasureReader(results bool) *measureReader {
	r := &measureReader{accumulators: g.accumulators, results: results}
	for _, m := range g.spec.Measures {
		r.buffers = append(r.buffers, make([]vector.Buffer, len(m.Function.State)))
	}
	return r
}

// read appends the columns of the given groups to columns.
func (r *measureReader) read(ids []int32, columns []*vector.Vector) (_ []*vector.Vector, err error) {
	for i, accumulator := range r.accumulators {
		if r.results {
			var result *vector.Vector
			result, err = accumulator.Result(ids, &r.buffers[i][0])
			columns = append(columns, result)
		} else {
			columns, err = accumulator.State(ids, r.buffers[i], columns)
		}
		if err != nil {
			return nil, err
		}
	}
	return columns, nil
}
