package history

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.etcd.io/bbolt"

	"shoal/catalog/sqlerr"
	"shoal/node/link"
	"shoal/node/link/linktest"
)

func settle() { time.Sleep(4 * batchTime) }

func wantCode(t *testing.T, err error, code sqlerr.Code) {
	t.Helper()
	if !sqlerr.Is(err, code) {
		t.Errorf("got %v, want code %s", err, code)
	}
}

func wantAll(t *testing.T, h *History, want ...string) {
	t.Helper()
	var got []string
	for _, q := range h.All(t.Context()) {
		got = append(got, strings.TrimSpace(fmt.Sprintln(q.ID, q.Attempt, q.Peer, q.State, q.ContinuedOn)))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALogOutlivesItsPeer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var network linktest.Network
		peers := map[string]*History{}
		for _, name := range []string{"a", "b", "c", "d", "e"} {
			peers[name] = open(t, network.Join(name), "")
		}
		kill := func(name string) { network.Crash(name); network.DeclareDead(name); settle() }
		a, e := peers["a"], peers["e"]
		finish(t, a, "done")
		running(t.Context(), planned(t, a, "moved", ""))
		running(t.Context(), planned(t, a, "orphan", ""))
		planned(t, a, "passed", "")
		finish(t, e, "passed")
		planned(t, a, "stopped", "")
		ended := running(t.Context(), planned(t, e, "stopped", ""))
		a.Kill(t.Context(), "stopped", "enough")
		wantCode(t, <-ended, sqlerr.QueryCanceled)
		planned(t, a, "unwanted", "").Forget()
		settle()
		wantAll(t, e, "done 1 a FINISHED", "moved 1 a RUNNING", "orphan 1 a RUNNING", "passed 1 e FINISHED", "stopped 1 e CANCELED")

		time.Sleep(time.Hour)
		if sent := network.Opened("history-keep/1"); sent != 2*copies {
			t.Errorf("two peers sent one batch each and then idled, in %d messages", sent)
		}

		kill("b") // others take the place of both keepers
		kill("c")
		kill("a")
		finish(t, e, "moved")
		wantAll(t, peers["d"], "done 1 a FINISHED", "moved 1 a LOST e", "moved 2 e FINISHED", "orphan 1 a LOST", "passed 1 e FINISHED", "stopped 1 e CANCELED")
	})
}

func TestAStatementWaitsForNoKeeper(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var network linktest.Network
		a := open(t, network.Join("a"), "")
		network.Join("frozen").Handle("history-keep/1", func(link.Stream) {})
		for i := range 3 {
			began := time.Now()
			if finish(t, a, fmt.Sprint(i)); time.Since(began) != 0 {
				t.Error("a statement waited")
			}
			settle()
		}
	})
}

// restarted is a later run of a lone peer.
type restarted struct {
	link.Mesh
	run int64
}

func (r restarted) Self() link.Peer                       { return link.Peer{Name: "a", Run: r.run} }
func (r restarted) Alive() ([]link.Peer, <-chan struct{}) { return []link.Peer{r.Self()}, nil }

func run(n int) link.Mesh { return restarted{link.Alone("a"), int64(n)} }

func TestTheFileOutlivesARun(t *testing.T) {
	dir := t.TempDir()
	h := open(t, run(1), dir)
	finish(t, h, "done")
	stopped := running(t.Context(), planned(t, h, "stopped", ""))
	h.Abandon()
	wantCode(t, <-stopped, sqlerr.PeerLost)
	check(t, h.Close())

	h = open(t, run(2), dir)
	running(t.Context(), planned(t, h, "crashed", ""))
	check(t, h.Close())
	wantAll(t, open(t, run(3), dir), "crashed 1 a LOST", "done 1 a FINISHED", "stopped 1 a LOST")
}

func TestTheFileIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const runs, each = maxEnded/Capacity + 2, Capacity + Capacity/2
		dir := t.TempDir()
		for n := range runs {
			h := open(t, run(n), dir)
			for i := range each {
				if finish(t, h, fmt.Sprintf("%d %04d", n, i)); i%400 == 0 {
					settle()
				}
			}
			check(t, h.Close())
		}
		all := open(t, run(runs), dir).All(t.Context())
		if len(all) != maxEnded || all[0].ID != fmt.Sprintf("2 %04d", each-Capacity) {
			t.Errorf("kept %d statements, from %s", len(all), all[0].ID)
		}
	})
}

func TestFilesThatCannotBeRead(t *testing.T) {
	for name, spoil := range map[string]func([]byte) []byte{
		"overwritten": func(data []byte) []byte { return slices.Repeat([]byte("?"), len(data)) },
		"cut short":   func(data []byte) []byte { return data[:2*os.Getpagesize()] },
		"newer":       nil,
	} {
		dir := t.TempDir()
		path, h := filepath.Join(dir, fileName), open(t, run(1), dir)
		finish(t, h, "done")
		check(t, h.Close())
		if spoil == nil {
			db, err := bbolt.Open(path, 0o600, nil)
			check(t, err)
			check(t, db.Update(func(tx *bbolt.Tx) error { return tx.Bucket([]byte(metaBucket)).Put([]byte(formatKey), []byte("2")) }))
			check(t, db.Close())
			if _, err := Open(Config{run(2), dir, slog.Default()}); err == nil || !strings.Contains(err.Error(), "newer Shoal") {
				t.Errorf("%s: got %v", name, err)
			}
			continue
		}
		data, err := os.ReadFile(path)
		check(t, err)
		check(t, os.WriteFile(path, spoil(data), 0o600))
		wantAll(t, open(t, run(2), dir))
		if _, err := os.Stat(path + ".damaged"); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// However tails are lost, repeated and reordered, a copy is its log as that once was.
func TestACopyIsAlwaysAVersionOfItsLog(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var origin, replica log
	versions, tails := []log{{}}, []log{}
	for range 500 {
		for range random.IntN(2) * random.IntN(Capacity*5/4) {
			origin.Ended = newest(append(origin.Ended, Query{Rows: origin.Head.Count}))
			origin.Head.Count++
		}
		origin.Head.Version++
		versions = append(versions, origin.since(0))
		tails = append(tails, origin.since(versions[max(0, len(versions)-1-random.IntN(4))].Head.Count))
		replica.apply(tails[max(0, len(tails)-1-random.IntN(3))])
		if !slices.Equal(replica.Ended, versions[replica.Head.Version].Ended) {
			t.Fatalf("the copy at version %d differs", replica.Head.Version)
		}
	}
	if replica.apply(origin.since(0)); replica.Head != origin.Head {
		t.Error("the whole log did not bring the copy up to date")
	}
}
