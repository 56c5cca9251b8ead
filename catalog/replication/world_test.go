package replication

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/cryptotest"
	"time"

	"github.com/fxamacker/cbor/v2"

	"shoal/catalog/store"
	"shoal/gossip"
)

// A world runs real replicas and stores on one goroutine, with a network, clocks
// and gossip of its own making. All that happens in it follows from its seed.
type world struct {
	t      *testing.T
	random *rand.Rand
	peers  []*simulated
	byName map[string]*simulated
	now    time.Duration

	loss  float64           // the chance that a message is lost
	split bool              // keeps messages from passing between sides
	views [][]gossip.Member // by side: what gossip said at the start of the round
	tap   func(message)     // if set, sees every message
}

type simulated struct {
	*replica
	world *world
	side  int
	skew  time.Duration // of its wall clock
}

const sides = 3

var errLost = errors.New("the message was lost")

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newWorld returns peers that have all run for a round, and have the catalog lake.
func newWorld(t *testing.T, size int, seed uint64) *world {
	cryptotest.SetGlobalRandom(t, seed) // ids and origins break ties
	w := &world{t: t, random: rand.New(rand.NewPCG(seed, 0)), byName: map[string]*simulated{}}
	for i := range size {
		catalog, err := store.Open(store.Config{})
		check(t, err)
		p := &simulated{world: w, replica: &replica{
			name: fmt.Sprint("peer", i), catalog: catalog, fenceAfter: DefaultFenceAfter, uptime: func() time.Duration { return w.now },
			synced: map[string]time.Duration{}, boots: map[string]int64{},
		}}
		p.wall = func() time.Time { return time.Unix(2e9, 0).Add(w.now + p.skew) }
		p.members = func() []gossip.Member { return slices.Clone(w.views[p.side]) }
		check(t, catalog.Replicate(p))
		w.peers, w.byName[p.name] = append(w.peers, p), p
	}
	w.gossip()
	_, err := w.peers[0].catalog.Found("")
	check(t, err)
	_, err = w.peers[0].catalog.CreateCatalog(t.Context(), store.Catalog{Name: "lake", Connector: "files"}, store.Fail)
	check(t, err)
	w.run(time.Second)
	return w
}

func (w *world) gossip() {
	w.views = make([][]gossip.Member, sides)
	for _, p := range w.peers {
		member := gossip.Member{Name: p.name, Tags: map[string]string{DigestTag: p.catalog.Snapshot().Digest()}}
		for side := range w.views {
			if member.State = gossip.Alive; w.split && side != p.side {
				member.State = gossip.Failed
			}
			w.views[side] = append(w.views[side], member)
		}
	}
}

// run plays rounds for a while.
func (w *world) run(d time.Duration) {
	for end := w.now + d; w.now < end; {
		w.now += w.peers[0].roundInterval()
		w.gossip()
		for _, i := range w.random.Perm(len(w.peers)) {
			for _, member := range w.peers[i].partners(w.random) {
				_ = w.peers[i].call(member)
			}
		}
	}
}

// until plays rounds until every peer satisfies ok, which must take no longer than limit.
func (w *world) until(what string, limit time.Duration, ok func(*simulated) bool) {
	w.t.Helper()
	began := w.now
	for slices.ContainsFunc(w.peers, func(p *simulated) bool { return !ok(p) }) {
		if w.now-began >= limit {
			w.t.Fatalf("not all peers are %s after %v", what, limit)
		}
		w.run(time.Second)
	}
	w.t.Logf("all %d peers are %s after %v", len(w.peers), what, w.now-began)
}

// heal ends any partition, and waits for one state. Messages are still lost.
func (w *world) heal() {
	w.t.Helper()
	w.split = false
	w.until("level", 30*time.Second, func(p *simulated) bool {
		return maps.Equal(p.catalog.Snapshot().Vector(), w.peers[0].catalog.Snapshot().Vector())
	})
}

func (p *simulated) call(member gossip.Member) error {
	w, other := p.world, p.world.byName[member.Name]
	carry := func(m message) error {
		if w.tap != nil {
			w.tap(m)
		}
		if w.split && p.side != other.side || w.random.Float64() < w.loss {
			return errLost
		}
		return nil
	}
	err := p.sync(member.Name, func(m message) (message, error) {
		if err := carry(m); err != nil {
			return message{}, err
		}
		answer, err := other.answer(m)
		check(w.t, err)
		return answer, carry(answer)
	})
	if !errors.Is(err, errLost) {
		check(w.t, err)
	}
	return err
}

func (p *simulated) Publish() string {
	members := p.members()
	errs := make([]error, len(members))
	for i, member := range members {
		if member.Name != p.name {
			errs[i] = p.call(member)
		}
	}
	return warnOfMinority(errs)
}

func (p *simulated) define(view, sql string) store.Result {
	result, err := p.catalog.CreateView(p.world.t.Context(), store.View{Catalog: "lake", Schema: "main", Name: view, SQL: sql}, store.Replace)
	check(p.world.t, err)
	return result
}

func (p *simulated) drop(view string) {
	_, err := p.catalog.DropView(p.world.t.Context(), "lake", "main", view, true)
	check(p.world.t, err)
}

func (p *simulated) view(name string) store.View {
	v, _ := p.catalog.Snapshot().View("lake", "main", name)
	return v
}

// traffic returns what a peer sends in a second, on average, over some time.
func (w *world) traffic(d time.Duration) (messages, bytes float64) {
	share := 1 / d.Seconds() / float64(len(w.peers))
	w.tap = func(m message) {
		encoded, err := cbor.Marshal(m)
		check(w.t, err)
		messages, bytes = messages+share, bytes+share*float64(len(encoded))
	}
	w.run(d)
	w.tap = nil
	return messages, bytes
}
