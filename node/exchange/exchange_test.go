package exchange

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/pipeline/pipelinetest"
	"shoal/operators/vector"
	"shoal/operators/vector/vectortest"
	"shoal/planner/stages"
)

var (
	mixed   = []types.Type{types.BigInt, types.Varchar, types.Double, types.Decimal(38, 2), types.Boolean, types.Date}
	numbers = []types.Type{types.BigInt}
)

const windowBytes = 8 << 20

func newStore(retain int64) *Store {
	return &Store{Account: memory.NewPool(1 << 30).Open(0), Cores: pipeline.NewScheduler(2), Window: windowBytes, Retain: retain}
}

func route(routing stages.Routing, columns []types.Type, producers int, readers ...int) Route {
	return Route{Output: stages.Output{Routing: routing, Keys: []int{0}}, Columns: columns, Producers: producers, Readers: readers}
}

// produce puts out batches through one sink, as a task does.
func produce(e *Exchange, batches ...*vector.Batch) error {
	var source pipeline.Morsels
	source.Add(func(_ int, out pipeline.Sink) error {
		for _, b := range batches {
			if err := out.Push(b); err != nil {
				return err
			}
		}
		return nil
	})
	output := e.Output()
	if err := e.store.Cores.Run(e.Producing(), &pipeline.Pipeline{Source: &source, Collector: output}); err != nil {
		return err
	}
	return output.Seal(e.Producing(), e.store.Cores)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func pagesOf(r *Reader) (pages []*vector.Batch) {
	defer r.Close()
	for {
		b := must(r.Next(context.Background()))
		if b == nil {
			return pages
		}
		pages = append(pages, b)
	}
}

func rowsOf(pages []*vector.Batch) (rows [][]types.Value) {
	for _, b := range pages {
		rows = append(rows, vectortest.Rows(b)...)
	}
	return rows
}

func inOrder(a, b [][]types.Value) bool { return slices.CompareFunc(a, b, vectortest.CompareRows) == 0 }

func sentBy(t *testing.T, from *Exchange, partition int) []byte {
	t.Helper()
	var sent bytes.Buffer
	r := must(from.Read(partition, 0))
	defer r.Close()
	check(t, r.Send(t.Context(), &sent))
	return sent.Bytes()
}

// sequence returns full batches of wide, ascending integers.
func sequence(batches int) (all []*vector.Batch) {
	values := make([]int64, batches*vector.BatchRows)
	for i := range values {
		values[i] = int64(i)
	}
	for chunk := range slices.Chunk(values, vector.BatchRows) {
		all = append(all, &vector.Batch{Columns: []*vector.Vector{vector.Of(types.BigInt, chunk, nil)}, Len: len(chunk)})
	}
	return all
}

func TestEveryRoutingDeliversItsRows(t *testing.T) {
	const peers = 3
	for seed := range uint64(16) {
		r, routing := rand.New(rand.NewPCG(seed, 0)), stages.Routing(seed%4)
		var (
			ends [peers]*Exchange
			made [peers][][]types.Value
			got  [][]types.Value
		)
		for peer := range ends {
			ends[peer] = New(t.Context(), newStore(0), route(routing, mixed, peers, 2, 2, 2), peer)
			made[peer] = vectortest.Table(r, mixed, r.IntN(5000), 1+r.IntN(1<<r.IntN(20)))
			check(t, produce(ends[peer], vectortest.Batches(r, mixed, made[peer])...))
		}
		all, homes := slices.Concat(made[:]...), map[types.Value]int{}
		for peer, e := range ends {
			for producer, partition := range e.Sources() {
				check(t, e.Fill(t.Context(), bytes.NewReader(sentBy(t, ends[producer], partition)), 0))
			}
			rows := rowsOf(pagesOf(e.Receive()))
			want := map[stages.Routing][][]types.Value{stages.Broadcast: all, stages.Stay: made[peer], stages.Shuffle: rows}[routing]
			if routing == stages.Gather && peer == 0 {
				want = all
			}
			second := e.Receive()
			again := pipelinetest.Rows(t, second.Source([]int{0, 1, 2, 3, 4, 5}))
			second.Close()
			if !vectortest.SameRows(rows, want) || !vectortest.SameRows(again, want) {
				t.Fatalf("seed %d: peer %d read %d and %d rows of a %s, want %d", seed, peer, len(rows), len(again), routing, len(want))
			}
			for _, row := range rows {
				if home, seen := homes[row[0]]; routing == stages.Shuffle && seen && home != peer {
					t.Fatalf("seed %d: key %v went to two peers", seed, row[0])
				}
				homes[row[0]] = peer
			}
			got = append(got, rows...)
		}
		if routing == stages.Shuffle && !vectortest.SameRows(got, all) {
			t.Fatalf("seed %d: the shuffle delivered %d rows of %d", seed, len(got), len(all))
		}
		for peer, e := range ends {
			if used, _ := e.store.Account.Usage(); used > 1<<20 || e.store.held.Load() != 0 {
				t.Errorf("seed %d: peer %d still holds %d bytes, %d of them in pages", seed, peer, used, e.store.held.Load())
			}
		}
	}
}

func TestShuffleLeavesEveryBitOfTheHashBalanced(t *testing.T) {
	e := New(t.Context(), newStore(0), route(stages.Shuffle, numbers, 1, 1, 1, 1, 1), 0)
	check(t, produce(e, sequence(32)...))
	for partition := range 4 {
		rows := rowsOf(pagesOf(must(e.Read(partition, 0))))
		if share := float64(len(rows)) / (32 * vector.BatchRows); share < 0.23 || share > 0.27 {
			t.Errorf("partition %d has %.2f of the rows", partition, share)
		}
		for bit := range 64 {
			ones := 0
			for _, row := range rows {
				ones += int(vector.HashInt(row[0].Int.Int64()) >> bit & 1)
			}
			if share := float64(ones) / float64(len(rows)); share < 0.47 || share > 0.53 {
				t.Errorf("bit %d is set in %.2f of partition %d", bit, share, partition)
			}
		}
	}
}

func TestSmallBatchesBecomeFullPagesInOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	rows := vectortest.Table(r, mixed, 10_000, 500)
	var batches []*vector.Batch
	for chunk := range slices.Chunk(rows, 70) {
		batches = append(batches, vectortest.Batches(r, mixed, chunk)...)
	}
	e := New(t.Context(), newStore(0), route(stages.Gather, mixed, 1, 1), 0)
	check(t, produce(e, batches...))
	if pages := pagesOf(e.Receive()); len(pages) != 5 || !inOrder(rowsOf(pages), rows) {
		t.Errorf("got %d pages, want 5 with the rows in order", len(pages))
	}
}

func TestRetainedPagesCanBeReadAgainFromAnySequence(t *testing.T) {
	e, batches := New(t.Context(), newStore(1<<20), route(stages.Gather, numbers, 1, 1), 0), sequence(6)
	check(t, produce(e, batches...))
	pagesOf(e.Receive())
	for from := range len(batches) + 1 {
		first, second := must(e.Read(0, from)), must(e.Read(0, from))
		if want := rowsOf(batches[from:]); !inOrder(rowsOf(pagesOf(first)), want) || !inOrder(rowsOf(pagesOf(second)), want) {
			t.Errorf("wrong rows from page %d on", from)
		}
	}

	var sent bytes.Buffer
	check(t, must(e.Read(0, 4)).Send(t.Context(), &sent))
	remote := New(t.Context(), newStore(0), route(stages.Broadcast, numbers, 1, 0, 1), 1)
	check(t, remote.Fill(t.Context(), &sent, 4))
	if !inOrder(rowsOf(pagesOf(remote.Receive())), rowsOf(batches[4:])) {
		t.Error("a transfer from page 4 on has the wrong rows")
	}
}

func TestPastTheCapOnlyPagesThatAllHavePassedAreDropped(t *testing.T) {
	const retain = 100 << 10
	e, batches := New(t.Context(), newStore(retain), route(stages.Gather, numbers, 1, 2), 0), sequence(40)
	check(t, produce(e, batches...))
	pagesOf(e.Receive())
	if pages := pagesOf(e.Receive()); len(pages) != len(batches) {
		t.Errorf("the reader that came late got %d pages of %d", len(pages), len(batches))
	}
	if used, _ := e.store.Account.Usage(); used > retain {
		t.Errorf("%d bytes are retained, over the cap of %d", used, retain)
	}
	if _, err := e.Read(0, 0); !sqlerr.Is(err, sqlerr.LimitExceeded) {
		t.Errorf("reading a dropped page: %v", err)
	}
}

func TestProducerWaitsForReadersUnlessOneIsStarved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e, batches := New(t.Context(), newStore(0), route(stages.Shuffle, numbers, 1, 1, 1), 0), sequence(1500)
		produced := make(chan error, 1)
		go func() { produced <- produce(e, batches...) }()
		synctest.Wait()
		if _, peak := e.store.Account.Usage(); len(produced) > 0 || peak > windowBytes+pageBytes {
			t.Fatalf("with no reader the producer ran to %d bytes", peak)
		}
		// One partition is read to its end before the other is begun.
		rows := 0
		for _, b := range slices.Concat(pagesOf(e.Receive()), pagesOf(must(e.Read(1, 0)))) {
			rows += b.Len
		}
		if check(t, <-produced); rows != len(batches)*vector.BatchRows {
			t.Errorf("read %d rows", rows)
		}
	})
}

func TestProducerKeepsToThePaceOfItsSlowestPartition(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := New(t.Context(), newStore(0), route(stages.Shuffle, numbers, 1, 1, 1), 0)
		produced := make(chan error, 1)
		go func() { produced <- produce(e, sequence(2000)...) }()
		fast := e.Receive()
		for range 2 { // two workers that wait must not keep waking each other
			go func() {
				for must(fast.Next(context.Background())) != nil {
					continue
				}
			}()
		}
		for slow := must(e.Read(1, 0)); must(slow.Next(t.Context())) != nil; {
			time.Sleep(stallPatience / 2)
		}
		check(t, <-produced)
		if _, peak := e.store.Account.Usage(); peak > windowBytes+pageBytes {
			t.Errorf("the producer ran to %d bytes", peak)
		}
		synctest.Wait()
	})
}

func TestProducerIsCanceledWhenItsLastReaderLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := New(t.Context(), newStore(0), route(stages.Gather, numbers, 1, 2), 0)
		produced := make(chan error, 1)
		go func() { produced <- produce(e, sequence(1000)...) }()
		e.Receive().Close()
		if synctest.Wait(); len(produced) > 0 {
			t.Fatalf("stopped with a reader still to come: %v", <-produced)
		}
		e.Receive().Close()
		if err := <-produced; !errors.Is(err, ErrUnwanted) {
			t.Errorf("the producer ended with %v", err)
		}
		if _, err := e.Read(0, 0); err == nil {
			t.Error("output that will never be complete can be read")
		}
	})
}
