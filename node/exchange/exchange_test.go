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

	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/pipeline/pipelinetest"
	"shoal/operators/spill"
	"shoal/operators/vector"
	"shoal/operators/vector/vectortest"
)

var (
	mixed   = []types.Type{types.BigInt, types.Varchar, types.Double, types.Decimal(38, 2), types.Boolean, types.Date}
	numbers = []types.Type{types.BigInt}
)

const windowBytes, dictionaryBytes = 8 << 20, 1 << 20

func newStore(retain int64) *Store {
	account := memory.NewPool(1 << 30).Open(0)
	return NewStore(Config{Account: account, Cores: pipeline.NewScheduler(2), Window: windowBytes, Retain: retain})
}

// newOutput returns an output with a partition for each count of readers.
func newOutput(s *Store, columns []types.Type, readers ...int) *Output {
	return s.NewOutput(context.Background(), s.config.Account, Route{Columns: columns, Keys: []int{0}, Readers: readers})
}

// produce puts out batches through one sink, as a task does.
func produce(o *Output, batches ...*vector.Batch) error {
	var source pipeline.Morsels
	source.Add(func(_ int, out pipeline.Sink) error {
		for _, b := range batches {
			if err := out.Push(b); err != nil {
				return err
			}
		}
		return nil
	})
	cores := o.flow.store.config.Cores
	if err := cores.Run(o.ctx, &pipeline.Pipeline{Source: &source, Collector: o}); err != nil {
		return err
	}
	return o.Seal(o.ctx, cores)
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

func sentBy(t *testing.T, from *Log, sequence int) []byte {
	t.Helper()
	var sent bytes.Buffer
	r := must(from.Read(sequence))
	defer r.Close()
	check(t, r.Send(t.Context(), &sent, dictionaryBytes))
	return sent.Bytes()
}

func fill(t *testing.T, in *Inbox, sent []byte) error {
	return in.Fill(t.Context(), in.flow.store.config.Account, bytes.NewReader(sent))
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

func TestShuffleDeliversEachRowToTheSlotOfItsKey(t *testing.T) {
	const peers = 3
	for seed := range uint64(6) {
		r := rand.New(rand.NewPCG(seed, 0))
		var (
			stores    [peers]*Store
			outputs   [peers]*Output
			made, got [][]types.Value
		)
		for peer := range peers {
			rows := vectortest.Table(r, mixed, r.IntN(5000), 1+r.IntN(1<<r.IntN(20)))
			stores[peer], made = newStore(0), append(made, rows...)
			outputs[peer] = newOutput(stores[peer], mixed, 1, 1, 1)
			check(t, produce(outputs[peer], vectortest.Batches(r, mixed, rows)...))
		}
		homes := map[types.Value]int{}
		for peer, store := range stores {
			logs := []*Log{outputs[peer].Partition(peer)}
			for _, other := range []int{(peer + 1) % peers, (peer + 2) % peers} {
				inbox := store.NewInbox(mixed, 2)
				check(t, fill(t, inbox, sentBy(t, outputs[other].Partition(peer), 0)))
				logs = append(logs, inbox.Log())
			}
			reader := store.NewReader()
			check(t, reader.Follow(logs...))
			rows := pipelinetest.Rows(t, reader.Source([]int{0, 1, 2, 3, 4, 5}, Piece{}))
			for _, row := range rows {
				if home, seen := homes[row[0]]; seen && home != peer {
					t.Fatalf("seed %d: key %v went to two peers", seed, row[0])
				}
				homes[row[0]] = peer
			}
			got = append(got, rows...)
		}
		if !vectortest.SameRows(got, made) {
			t.Fatalf("seed %d: the shuffle delivered %d rows of %d", seed, len(got), len(made))
		}
		for peer, s := range stores {
			if used, _ := s.config.Account.Usage(); used > 1<<20 || s.held != 0 {
				t.Errorf("seed %d: peer %d still holds %d bytes, %d of them in pages", seed, peer, used, s.held)
			}
		}
	}
}

func TestShuffleLeavesEveryBitOfTheHashBalanced(t *testing.T) {
	o := newOutput(newStore(0), numbers, 1, 1, 1, 1)
	check(t, produce(o, sequence(32)...))
	for partition := range 4 {
		rows := rowsOf(pagesOf(must(o.Partition(partition).Read(0))))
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

func TestPiecesShareAPartitionEvenly(t *testing.T) {
	o := newOutput(newStore(1<<30), numbers, 1, 1, 1)
	check(t, produce(o, sequence(30)...))
	whole, pieces := rowsOf(pagesOf(must(o.Partition(1).Read(0)))), [][]types.Value(nil)
	for i := range 2 {
		rows := pipelinetest.Rows(t, must(o.Partition(1).Read(0)).Source([]int{0}, Piece{Keys: []int{0}, Index: i, Of: 2}))
		if pieces = append(pieces, rows...); len(rows) < len(whole)*47/100 {
			t.Errorf("piece %d has %d rows of %d", i, len(rows), len(whole))
		}
	}
	if !vectortest.SameRows(pieces, whole) {
		t.Error("the pieces are not the partition")
	}
}

func TestSmallBatchesBecomeFullPagesInOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	rows := vectortest.Table(r, mixed, 10_000, 500)
	var batches []*vector.Batch
	for chunk := range slices.Chunk(rows, 70) {
		batches = append(batches, vectortest.Batches(r, mixed, chunk)...)
	}
	o := newOutput(newStore(0), mixed, 1)
	check(t, produce(o, batches...))
	if pages := pagesOf(must(o.Partition(0).Read(0))); len(pages) != 5 || !inOrder(rowsOf(pages), rows) {
		t.Errorf("got %d pages, want 5 with the rows in order", len(pages))
	}
}

func TestRetainedPagesCanBeReadAgainFromAnySequence(t *testing.T) {
	o, batches := newOutput(newStore(1<<20), numbers, 1), sequence(6)
	check(t, produce(o, batches...))
	pages := o.Partition(0)
	for from := range len(batches) + 1 {
		first, second := must(pages.Read(from)), must(pages.Read(from))
		if want := rowsOf(batches[from:]); !inOrder(rowsOf(pagesOf(first)), want) || !inOrder(rowsOf(pagesOf(second)), want) {
			t.Errorf("wrong rows from page %d on", from)
		}
	}

	inbox, sent := newStore(0).NewInbox(numbers, 1), sentBy(t, pages, 0)
	if fill(t, inbox, sent[:len(sent)/2]) == nil {
		t.Fatal("half a transfer passed for a whole one")
	}
	missing, _ := inbox.Missing()
	check(t, fill(t, inbox, sentBy(t, pages, missing)))
	if missing == 0 || !inOrder(rowsOf(pagesOf(must(inbox.Log().Read(0)))), rowsOf(batches)) {
		t.Errorf("a transfer that was resumed at page %d has the wrong rows", missing)
	}
}

func TestPastTheCapOnlyPagesThatAllHavePassedAreDropped(t *testing.T) {
	const retain = 100 << 10
	s, batches := newStore(retain), sequence(40)
	o := newOutput(s, numbers, 2)
	check(t, produce(o, batches...))
	pagesOf(must(o.Partition(0).Read(0)))
	if pages := pagesOf(must(o.Partition(0).Read(0))); len(pages) != len(batches) {
		t.Errorf("the reader that came late got %d pages of %d", len(pages), len(batches))
	}
	if used, _ := s.config.Account.Usage(); used > retain {
		t.Errorf("%d bytes are retained, over the cap of %d", used, retain)
	}
	if err := s.NewReader().Follow(o.Partition(0)); !errors.Is(err, ErrDropped) {
		t.Errorf("reading a dropped page: %v", err)
	}
}

func TestKeptPagesGoToDiskAndComeBack(t *testing.T) {
	account, batches := memory.NewPool(1<<20).Open(0), sequence(200)
	space := spill.NewStore(t.TempDir(), 1<<30).Open()
	defer space.Close()
	s := NewStore(Config{Account: account, Spill: space, Cores: pipeline.NewScheduler(1), Window: 1 << 10})
	o := s.NewOutput(t.Context(), account, Route{Columns: numbers, Readers: []int{1}, Keeping: Kept})
	check(t, produce(o, batches...))
	for range 2 {
		if !inOrder(rowsOf(pagesOf(must(o.Partition(0).Read(0)))), rowsOf(batches)) {
			t.Error("the rows changed")
		}
	}
}

func TestReaderNeverMixesTwoAttempts(t *testing.T) {
	s := newStore(1 << 20)
	var logs []*Log
	for range 3 {
		o := newOutput(s, numbers, 1)
		check(t, produce(o, sequence(2)...))
		logs = append(logs, o.Partition(0))
	}
	untouched, begun, ended := s.NewReader(), s.NewReader(), s.NewReader()
	for _, r := range []*Reader{untouched, begun, ended} {
		check(t, r.Follow(logs[0]))
	}
	must(begun.Next(t.Context()))
	for must(ended.Next(t.Context())) != nil {
		continue
	}
	if check(t, untouched.Follow(logs[1:]...)); len(pagesOf(untouched)) != 4 {
		t.Error("a reader that had taken nothing did not turn to the new logs")
	}
	if check(t, ended.Follow(logs[1:]...)); len(pagesOf(ended)) != 0 {
		t.Error("a reader that had come to the end got more")
	}
	followed := begun.Follow(logs[1:]...)
	if _, err := begun.Next(t.Context()); !errors.Is(followed, ErrSpoiled) || !errors.Is(err, ErrSpoiled) {
		t.Errorf("a reader that had begun got %v and %v", followed, err)
	}
}

func TestProducerWaitsForReadersUnlessOneIsStarved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, batches := newStore(0), sequence(1500)
		o, produced := newOutput(s, numbers, 1, 1), make(chan error, 1)
		go func() { produced <- produce(o, batches...) }()
		synctest.Wait()
		if _, peak := s.config.Account.Usage(); len(produced) > 0 || peak > windowBytes+pageBytes {
			t.Fatalf("with no reader the producer ran to %d bytes", peak)
		}
		// One partition is read to its end before the other is begun.
		rows := 0
		for _, b := range slices.Concat(pagesOf(must(o.Partition(0).Read(0))), pagesOf(must(o.Partition(1).Read(0)))) {
			rows += b.Len
		}
		if check(t, <-produced); rows != len(batches)*vector.BatchRows {
			t.Errorf("read %d rows", rows)
		}
	})
}

func TestProducerKeepsToThePaceOfItsSlowestPartition(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(0)
		o, produced := newOutput(s, numbers, 1, 1), make(chan error, 1)
		go func() { produced <- produce(o, sequence(2000)...) }()
		fast := must(o.Partition(0).Read(0))
		for range 2 { // two workers that wait must not keep waking each other
			go func() {
				for must(fast.Next(context.Background())) != nil {
					continue
				}
			}()
		}
		for slow := must(o.Partition(1).Read(0)); must(slow.Next(t.Context())) != nil; {
			time.Sleep(stallPatience / 2)
		}
		check(t, <-produced)
		if _, peak := s.config.Account.Usage(); peak > windowBytes+pageBytes {
			t.Errorf("the producer ran to %d bytes", peak)
		}
		synctest.Wait()
	})
}
