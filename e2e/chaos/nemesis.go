//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"shoal/e2e/servers"
)

// A nemesis inflicts faults. A peer has one at a time, and one peer always has none.
type nemesis struct {
	peers   []*servers.Peer
	net     *network
	load    *load
	journal *journal

	well    []int    // peers with no fault, as far as run has heard
	healed  chan int // has room for every peer
	tallies map[*kind]tally
}

// A tally counts faults: all, those while a query ran, those on the peer that it was sent to, and those beside another fault.
type tally struct{ all, midQuery, onCoordinator, overlapping int }

// A strike is a fault with its victim.
type strike struct {
	fault
	ctx   context.Context
	index int
	peer  *servers.Peer
}

func newNemesis(peers []*servers.Peer, net *network, l *load, j *journal) *nemesis {
	n := &nemesis{peers: peers, net: net, load: l, journal: j, healed: make(chan int, len(peers)), tallies: map[*kind]tally{}}
	for i := range peers {
		n.well = append(n.well, i)
	}
	return n
}

// run returns when the last fault has healed.
func (n *nemesis) run(ctx context.Context, faults []fault) {
	var striking sync.WaitGroup
	defer striking.Wait()
	due := time.Now()
	for i, f := range faults {
		due = due.Add(f.after)
		pause(ctx, max(time.Until(due), f.after/2)) // makes up for waits, but not in a burst
		for len(n.well) < 2 || len(n.healed) > 0 {
			n.well = append(n.well, <-n.healed)
		}
		if ctx.Err() != nil {
			return
		}
		s := n.aim(ctx, f)
		what := fmt.Sprintf("fault %d, %s of %s", i+1, f.name, s.peer.Name)
		striking.Go(func() {
			n.journal.note("%s, for %s", what, f.length.Round(ms))
			if !s.peer.Running() {
				n.journal.fatal(what, errors.New("the peer has ended by itself"))
			} else if err := f.inflict(n, s); err != nil && ctx.Err() == nil {
				n.journal.fatal(what, err)
			}
			n.journal.note("%s, is over", what)
			n.healed <- s.index
		})
		if (i+1)%100 == 0 {
			fmt.Printf("%d faults and %d queries after %s\n", i+1, n.load.answered(), n.journal.elapsed())
		}
	}
}

// aim takes f's victim from the peers that are well, and counts the fault.
func (n *nemesis) aim(ctx context.Context, f fault) strike {
	asked := n.load.askedPeers()
	slices.Sort(n.well)
	candidates := slices.DeleteFunc(slices.Clone(n.well), func(i int) bool { return slices.Contains(asked, i) != f.coordinator })
	if len(candidates) == 0 {
		candidates = n.well
	}
	victim := candidates[f.victim%len(candidates)]

	t := n.tallies[f.kind]
	t.all++
	if len(asked) > 0 {
		t.midQuery++
	}
	if slices.Contains(asked, victim) {
		t.onCoordinator++
	}
	if len(n.well) < len(n.peers) {
		t.overlapping++
	}
	n.tallies[f.kind] = t
	n.well = slices.DeleteFunc(n.well, func(i int) bool { return i == victim })
	return strike{f, ctx, victim, n.peers[victim]}
}

func (n *nemesis) kill(s strike) error {
	s.peer.Kill()
	return s.revive()
}

func (n *nemesis) restart(s strike) error {
	if err := s.peer.Stop(); err != nil {
		return err
	}
	return s.revive()
}

func (s strike) revive() error {
	pause(s.ctx, s.length)
	if err := s.peer.Start(); err != nil {
		return err
	}
	return servers.Eventually(s.ctx, func(ctx context.Context) error { return s.peer.Probe(ctx, "/readyz") })
}

func (n *nemesis) freeze(s strike) error {
	if err := s.peer.Freeze(); err != nil {
		return err
	}
	pause(s.ctx, s.length)
	return s.peer.Thaw()
}

func (n *nemesis) cutFromAll(s strike) error { return n.cut(s, append(n.others(s), clientHost)) }

func (n *nemesis) cutFromPeers(s strike) error { return n.cut(s, n.others(s)) }

func (n *nemesis) cutFromOne(s strike) error {
	others := n.others(s)
	other := others[s.other%len(others)]
	n.journal.note("%s is to lose %s", s.peer.Name, other.namespace())
	return n.cut(s, []host{other})
}

func (n *nemesis) others(s strike) (hosts []host) {
	for i := range n.peers {
		if i != s.index {
			hosts = append(hosts, hostOf(i))
		}
	}
	return hosts
}

func (n *nemesis) cut(s strike, from []host) error {
	if err := n.net.cut(hostOf(s.index), from); err != nil {
		return err
	}
	pause(s.ctx, s.length)
	return n.net.mend(hostOf(s.index), from)
}

func (n *nemesis) report(out io.Writer) {
	const layout = "%-15s %7v %15v %17v %15v\n"
	_, _ = fmt.Fprintf(out, "\n"+layout, "fault", "struck", "during a query", "on its first peer", "beside another")
	for _, k := range kinds {
		t := n.tallies[k]
		_, _ = fmt.Fprintf(out, layout, k.name, t.all, t.midQuery, t.onCoordinator, t.overlapping)
	}
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}
