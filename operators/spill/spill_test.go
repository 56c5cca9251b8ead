package spill

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/vector"
	"shoal/operators/vector/vectortest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var bigints = []types.Type{types.BigInt}

func oneBatch() *vector.Batch {
	return &vector.Batch{Columns: []*vector.Vector{vector.Of(types.BigInt, slices.Repeat([]int64{1 << 40}, 100), nil)}, Len: 100}
}

func TestSplittingKeepsEveryRowAndKeysTogether(t *testing.T) {
	r, columns := rand.New(rand.NewPCG(1, 2)), []types.Type{types.Varchar, types.Decimal(30, 0), types.Double}
	store, account := NewStore(t.TempDir(), math.MaxInt64), memory.NewPool(1<<30).Open(0)
	defer account.Close()
	want, rows := vectortest.Table(r, columns, 5000, 300), vector.NewRows(account, columns)
	for _, b := range vectortest.Batches(r, columns, want) {
		must(t, rows.Append(b))
	}
	top := store.Open().NewPartitions(columns, []int{0})
	must(t, top.Write(rows))

	var (
		got  [][]types.Value
		walk func(*Partitions)
	)
	homes := map[types.Value]*Partition{}
	walk = func(ps *Partitions) {
		for i := range Fanout {
			p := ps.At(i)
			if !p.HasOneKey() {
				parts, err := p.Split(t.Context(), account, 1000, 1000)
				must(t, err)
				walk(parts)
				continue
			}
			must(t, p.Each(t.Context(), func(b *vector.Batch) error {
				for _, row := range vectortest.Rows(b) {
					if home := homes[row[0]]; home != nil && home != p {
						t.Errorf("%v is in two partitions", row[0])
					}
					got, homes[row[0]] = append(got, row), p
				}
				return nil
			}))
			p.Discard()
		}
	}
	if walk(top); !vectortest.SameRows(got, want) || store.Used() != 0 {
		t.Errorf("got %d rows of %d, with %d bytes left on disk", len(got), len(want), store.Used())
	}
}

func TestTheLimitFailsOnlyTheWriteThatPassesIt(t *testing.T) {
	store := NewStore(t.TempDir(), 1000)
	first, second := store.Open(), store.Open()
	_, err := first.Part().NewFile(bigints).Write(oneBatch())
	must(t, err)
	file := second.NewFile(bigints)
	if _, err := file.Write(oneBatch()); !sqlerr.Is(err, sqlerr.DiskFull) {
		t.Errorf("got %v", err)
	}
	first.Close()
	_, err = file.Write(oneBatch())
	must(t, err)
	if second.Close(); store.Used() != 0 {
		t.Errorf("%d bytes are left", store.Used())
	}
}

func TestAFailedWriteNamesTheFolder(t *testing.T) {
	dir := t.TempDir()
	file := NewStore(dir, math.MaxInt64).Open().NewFile(bigints)
	defer file.Close()
	_, err := file.Write(oneBatch())
	must(t, err)
	must(t, file.disk.Close())
	if _, err = file.Write(oneBatch()); !sqlerr.Is(err, sqlerr.DiskFull) || !strings.Contains(err.Error(), dir) {
		t.Errorf("got %v", err)
	}
}

func TestDamageIsNoticed(t *testing.T) {
	file := NewStore(t.TempDir(), math.MaxInt64).Open().NewFile(bigints)
	defer file.Close()
	block, err := file.Write(oneBatch())
	must(t, err)
	_, err = file.disk.WriteAt([]byte{0xff}, 50)
	must(t, err)
	if _, err := file.Read(block); !sqlerr.Is(err, sqlerr.CorruptData) {
		t.Errorf("got %v", err)
	}
}

func TestAStoreRemovesOnlyWhatACrashLeft(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{filePrefix + "1", "notes"} {
		must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	NewStore(dir, 1)
	if left, _ := os.ReadDir(dir); len(left) != 1 || left[0].Name() != "notes" {
		t.Errorf("%v are left", left)
	}
}

// Rows with no columns take no memory, so only their number can make them spill.
func TestRowsSpillBeforeTheyAreTooManyToNumber(t *testing.T) {
	const batches, each = 5, 1 << 29
	for _, workers := range []int{1, batches} {
		written := make(chan int, batches)
		rows := NewRows(memory.NewPool(1<<20).Open(0), nil, 0, func(rows *vector.Rows) error {
			written <- rows.Len()
			return nil
		})
		var local *Local
		for i := range batches {
			if i < workers {
				local = rows.Open()
			}
			must(t, local.Push(&vector.Batch{Len: each}))
		}
		must(t, rows.Pin())
		gathered, err := rows.Gather()
		must(t, err)
		close(written)
		total := 0
		for n := range written {
			if total += n; n > math.MaxInt32 {
				t.Errorf("%d rows were written at once", n)
			}
		}
		if gathered != nil || total != batches*each {
			t.Errorf("%d workers: %d rows were written", workers, total)
		}
	}
}
