package replication

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"shoal/catalog/merge"
	"shoal/catalog/sqlerr"
	"shoal/catalog/store"
)

const year = 365 * 24 * time.Hour

func (p *simulated) picture() []any {
	return []any{p.catalog.Snapshot().Views("lake"), p.catalog.Snapshot().Conflicts()}
}

// storm has peers with wrong clocks define and drop a few views across changing partitions, and
// returns what they all end with.
func storm(t *testing.T, size int, seed uint64) []any {
	w := newWorld(t, size, seed)
	w.loss = 0.2
	for _, p := range w.peers {
		p.skew = time.Duration(w.random.NormFloat64() * float64(time.Hour))
	}
	dropped := map[merge.ID]bool{}
	for range 3 {
		w.split = true
		for _, p := range w.peers {
			p.side = w.random.IntN(sides)
		}
		for range 3 {
			for range 4 { // at first, gossip has not noticed the partition
				p, name := w.peers[w.random.IntN(size)], fmt.Sprint("v", w.random.IntN(3))
				if id := p.view(name).ID; id != "" && w.random.IntN(3) == 0 {
					dropped[id] = true
					p.drop(name)
				} else {
					p.define(name, fmt.Sprint("SELECT ", w.random.Int()))
				}
			}
			w.run(time.Second)
		}
	}
	w.heal()
	want := w.peers[0].picture()
	for _, p := range w.peers {
		if got := p.picture(); !reflect.DeepEqual(got, want) {
			t.Fatalf("%s has %v\nand not %v", p.name, got, want)
		}
	}
	for _, v := range w.peers[0].catalog.Snapshot().Views("lake") {
		if dropped[v.ID] {
			t.Errorf("%+v was dropped, and is back", v)
		}
	}
	return want
}

func TestPartitionsHealToOneState(t *testing.T) {
	storm(t, 200, 0)
	for seed := range uint64(10) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			if first, again := storm(t, 7, seed), storm(t, 7, seed); !reflect.DeepEqual(first, again) {
				t.Errorf("one seed gave %v\nand then %v", first, again)
			}
		})
	}
}

func TestIdleMessagesGrowNoFasterThanTheLogarithm(t *testing.T) {
	var perLog float64
	for _, size := range []int{5, 25, 200} {
		w := newWorld(t, size, 0)
		w.run(10 * time.Second)
		messages, bytes := w.traffic(5 * time.Second)
		t.Logf("%d peers: each sends %.2f messages and %.0f bytes a second", size, messages, bytes)
		if perLog == 0 {
			perLog = messages / math.Log(float64(size))
		} else if messages > perLog*math.Log(float64(size)) {
			t.Errorf("each of %d peers sends %.2f messages a second", size, messages)
		}
	}
}

func TestOnlyAMinorityIsFenced(t *testing.T) {
	w := newWorld(t, 200, 0)
	w.loss = 0.2
	for _, p := range w.peers {
		p.fenceAfter = 20 * time.Second // the fewest rounds that a fence ever has
	}
	unfenced := func(p *simulated) bool { return p.Fenced() == nil }
	w.until("unfenced", 20*time.Second, unfenced)

	w.split = true
	for _, p := range w.peers[101:] { // the majority must then hear from every one of its own
		p.side = 1
	}
	w.run(21 * time.Second)
	for _, p := range w.peers {
		if err := p.Fenced(); sqlerr.Is(err, sqlerr.Fenced) != (p.side == 1) {
			t.Fatalf("%s, on side %d: %v", p.name, p.side, err)
		}
	}
	w.split = false
	w.until("unfenced", 20*time.Second, unfenced)
}

func TestNewcomersHaveTimeToBeSyncedWith(t *testing.T) {
	w := newWorld(t, 3, 0)
	founder := w.peers[0]
	w.split, founder.side = true, 1
	w.run(2 * DefaultFenceAfter)
	w.views[1] = w.views[1][:1]
	check(t, founder.Fenced())

	w.gossip() // the others join, and are cut off at once
	check(t, founder.Fenced())
	if w.run(DefaultFenceAfter); founder.Fenced() == nil {
		t.Error("the founder is not fenced, though the newcomers are a majority")
	}
}

// This is what the fence is for, and it must hold however the news of a majority travels.
func TestUnfencedPeerHasWhatAMajorityAcknowledged(t *testing.T) {
	const fenceAfter = 2 * time.Second
	var served, refused int
	for seed := range uint64(10) {
		w := newWorld(t, 5, seed)
		w.loss, w.split = 0.3, true
		for _, p := range w.peers {
			p.fenceAfter = fenceAfter
		}
		acknowledged := map[string]time.Duration{}
		for step := range 60 {
			if name := fmt.Sprint("v", step); w.peers[w.random.IntN(5)].define(name, "SELECT 1").Warning == "" {
				acknowledged[name] = w.now
			}
			w.peers[w.random.IntN(5)].side = w.random.IntN(sides)
			w.run(time.Duration(w.random.Int64N(int64(fenceAfter))))
			for _, p := range w.peers {
				if p.catalog.Admit(store.User{}) != nil {
					refused++
					continue
				}
				served++
				for name, at := range acknowledged {
					if w.now-at > fenceAfter && p.view(name).ID == "" {
						t.Fatalf("seed %d: %s serves users without %s, which is %v old", seed, p.name, name, w.now-at)
					}
				}
			}
		}
	}
	if served == 0 || refused == 0 {
		t.Errorf("peers served %d times and refused %d times", served, refused)
	}
}

func TestPeerAwayForAMonthBringsNothingBack(t *testing.T) {
	w := newWorld(t, 3, 0)
	home, away := w.peers[0], w.peers[2]
	home.define("v", "SELECT 1")
	w.split, away.side = true, 1
	home.drop("v")
	w.now += 30 * 24 * time.Hour
	if result := away.define("v", "SELECT 2"); !strings.Contains(result.Warning, "1 of 3") || away.Fenced() == nil {
		t.Errorf("got %+v on a peer that should be fenced", result)
	}
	w.heal()
	for _, p := range w.peers {
		if lost := p.catalog.Snapshot().Conflicts(); p.view("v").ID != "" || len(lost) != 1 || lost[0].Reason != string(merge.LostToDrop) {
			t.Errorf("%s has %v", p.name, p.picture())
		}
	}
}

func TestSkewedClockCannotMakeALaterStatementLose(t *testing.T) {
	for _, size := range []int{2, 3, 5} {
		for _, skew := range []time.Duration{-year, -time.Minute, time.Minute, year} {
			for _, split := range []bool{false, true} {
				w := newWorld(t, size, 0)
				right, wrong := w.peers[0], w.peers[1]
				wrong.skew, wrong.side = skew, 1
				w.run(30 * time.Second)
				for _, order := range [][]*simulated{{right, wrong}, {wrong, right}} {
					w.split = split
					for _, p := range order {
						w.run(time.Second)
						p.define("v", p.name)
					}
					w.heal()
					if got := right.view("v").SQL; got != order[1].name {
						t.Errorf("%d peers, a clock off by %v, split %v: %s wrote first and won", size, skew, split, got)
					}
				}
			}
		}
	}
}
