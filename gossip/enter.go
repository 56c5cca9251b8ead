package gossip

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// meetPatience covers the time that a member needs to find a peer dead at its
// old address, before it accepts the new one.
const meetPatience = 10 * time.Second

// enter takes the peer from listening to being listed by all that it can reach.
func (m *Mesh) enter(ctx context.Context) error {
	if m.ID() == "" {
		id, err := m.findMesh(ctx)
		if err != nil {
			return err
		}
		m.update(func() { m.state.MeshID = id })
	}
	if err := m.save(); err != nil {
		return err
	}
	if err := m.startSerf(); err != nil {
		return err
	}

	// Each member that is met may tell of more, such as those entering right now.
	var answers []answer
	called := map[string]bool{m.Self().Addr: true}
	for {
		addrs := slices.DeleteFunc(m.withJoinList(m.View().Members), func(addr string) bool { return called[addr] })
		if len(addrs) == 0 {
			break
		}
		for _, addr := range addrs {
			called[addr] = true
		}
		answers = append(answers, m.meetAll(ctx, addrs)...)
	}
	return cmp.Or(ctx.Err(), m.refusal(answers), m.save())
}

// refusal returns why the peer must not run. One stray address does not stop a
// peer that has found its mesh, and neither does a stranger at an old address.
func (m *Mesh) refusal(answers []answer) error {
	if err := firstFailure(answers, ErrNameTaken); err != nil {
		return err
	}
	answers = slices.DeleteFunc(answers, func(a answer) bool { return !slices.Contains(m.config.Join, a.addr) })
	err := cmp.Or(firstFailure(answers, ErrOtherMesh), firstFailure(answers, ErrIncompatible))
	if err != nil && len(m.View().Alive()) == 1 {
		return err
	}
	if err = cmp.Or(err, firstFailure(answers, ErrSecretRefused)); err != nil {
		m.config.Logger.Warn("a peer on the join list is not of this mesh", "reason", err)
	}
	return nil
}

func (m *Mesh) withJoinList(members []Member) []string {
	addrs := append(addresses(members), m.config.Join...)
	slices.Sort(addrs)
	return slices.Compact(addrs)
}

func (m *Mesh) meetAll(ctx context.Context, addrs []string) []answer {
	return inParallel(addrs, func(addr string) answer { return m.meet(ctx, addr) })
}

// meet returns once this peer and the member at addr list each other as alive.
// That can take two of Serf's exchanges: in the first, a restarted peer learns
// that it is thought dead, and refutes it.
func (m *Mesh) meet(ctx context.Context, addr string) answer {
	ctx, cancel := context.WithTimeout(ctx, meetPatience)
	defer cancel()
	for await := false; ; await = true {
		a := m.greet(ctx, addr, await)
		if a.err == nil {
			a.err = m.checkName(ctx, a)
		}
		if a.err != nil || a.Goodbye || a.MeshID == "" { // one that does not gossip yet will call on this peer
			return a
		}
		if theirs := (View{Members: a.Members}); theirs.lists(m.Self()) && m.View().lists(a.From) {
			return a
		}
		if _, err := m.serf.Join([]string{a.Gossip}, true); err != nil {
			a.err = fmt.Errorf("peer at %s takes streams but not gossip: %w", addr, err)
			m.config.Logger.Warn("cannot gossip with a peer", "reason", a.err)
			return a
		}
		brief, stop := context.WithTimeout(ctx, listingPatience)
		m.await(brief, func(v *View) bool { return v.lists(a.From) })
		stop()
	}
}

// checkName fails if the answer comes from, or tells of, another running peer
// with this one's name. The name of a peer that is down passes to its replacement.
func (m *Mesh) checkName(ctx context.Context, a answer) error {
	self, bearer := m.Self(), a.From
	if listed, _ := (&View{Members: a.Members}).Member(self.Name); bearer.Name != self.Name && listed.State == Alive && listed.Addr != self.Addr {
		bearer = m.greet(ctx, listed.Addr, false).From
	}
	if bearer.Name == self.Name && (bearer.ID != self.ID || bearer.Run != self.Run) {
		return fmt.Errorf("%w: the peer at %s is already called %q; choose another --name", ErrNameTaken, bearer.Addr, self.Name)
	}
	return nil
}

// reconnect keeps calling one absent peer, which heals a split mesh, and one
// running peer, which spreads the roster.
func (m *Mesh) reconnect() {
	for {
		select {
		case <-time.After(reconnectInterval):
		case <-m.ctx.Done():
			return
		}
		for _, a := range m.meetAll(m.ctx, m.routineCalls()) {
			if a.err != nil && !errors.Is(a.err, ErrUnreachable) {
				m.config.Logger.Debug("cannot reconnect", "reason", a.err)
			}
			if errors.Is(a.err, ErrIncompatible) {
				m.gossipWith(a.addr)
			}
		}
	}
}

func (m *Mesh) routineCalls() (calls []string) {
	view := m.View()
	alive := addresses(view.Alive())
	absent := slices.DeleteFunc(m.withJoinList(view.Members), func(addr string) bool { return slices.Contains(alive, addr) })
	others := slices.DeleteFunc(alive, func(addr string) bool { return addr == m.Self().Addr })
	for _, addrs := range [][]string{absent, others} {
		if len(addrs) > 0 {
			calls = append(calls, addrs[rand.IntN(len(addrs))])
		}
	}
	return calls
}

// gossipWith lets peers that share no protocol version list each other as [Incompatible].
func (m *Mesh) gossipWith(addr string) {
	target, err := parseAddress(addr)
	if err == nil {
		_, err = m.serf.Join([]string{target.at(GossipOffset)}, true)
	}
	if err != nil {
		m.config.Logger.Debug("cannot gossip with a peer", "reason", err)
	}
}
