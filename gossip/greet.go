package gossip

import (
	"context"
	"fmt"
	"net/netip"
	"sync"
	"time"

	"shoal/gossip/frame"
)

const (
	greetProtocol   = "greet"
	greetTimeout    = 3 * time.Second
	goodbyePatience = time.Second
	listingPatience = 20 * time.Millisecond
	maxGreetingSize = 16 << 20
)

// A greeting is what two peers tell each other outside gossip: enough to pick
// a founder, to enter a mesh, and to refuse one with a clear reason.
type greeting struct {
	From    Member
	MeshID  string   // empty until the peer gossips
	Gossip  string   // IP:PORT of its Serf
	Circle  []string // see founder
	Members []Member // its roster

	// Await asks that the answer be held, briefly, until the sender is listed as alive.
	Await bool
	// Goodbye says that this run of the sender is ending on purpose.
	Goodbye bool
}

// An answer is the outcome of greeting one address.
type answer struct {
	greeting
	addr string
	err  error
}

func (m *Mesh) greeting() greeting {
	m.mu.Lock()
	defer m.mu.Unlock()
	g := greeting{From: m.self, Circle: m.circle, Members: m.roster.sorted(), Goodbye: m.leaving}
	select {
	case <-m.entered:
		g.MeshID = m.state.MeshID
		g.Gossip = netip.AddrPortFrom(m.endpoints.advertisedIP, uint16(m.endpoints.advertised.port+GossipOffset)).String()
	default:
		if m.state.MeshID != "" {
			g.Circle = nil // about to gossip, so no longer a party to founding
		}
	}
	return g
}

// greet swaps greetings with whoever is at addr, and rosters if it is of this mesh.
func (m *Mesh) greet(ctx context.Context, addr string, await bool) answer {
	ctx, cancel := context.WithTimeout(ctx, greetTimeout)
	defer cancel()
	a := answer{addr: addr}
	s, _, err := m.open(ctx, addr, greetProtocol)
	if err == nil {
		defer s.Close()
		defer context.AfterFunc(ctx, func() { _ = s.Reset() })()
		mine := m.greeting()
		mine.Await = await
		if err = frame.Write(s, mine); err == nil {
			err = frame.Read(s, &a.greeting, maxGreetingSize)
		}
	}
	if err == nil {
		err = m.hear(a.greeting)
	}
	if err != nil {
		a.err = fmt.Errorf("peer at %s: %w", addr, err)
	}
	return a
}

func (m *Mesh) greetAll(ctx context.Context, addrs []string, await bool) []answer {
	return inParallel(addrs, func(addr string) answer { return m.greet(ctx, addr, await) })
}

func (m *Mesh) answerGreeting(s Stream, h header) {
	defer s.Close()
	_ = s.SetDeadline(time.Now().Add(greetTimeout))
	var theirs greeting
	if frame.Read(s, &theirs, maxGreetingSize) != nil {
		return
	}
	if m.hear(theirs) == nil && theirs.Await {
		ctx, cancel := context.WithTimeout(m.ctx, listingPatience)
		defer cancel()
		m.await(ctx, func(v *View) bool { return v.lists(h.From) })
	}
	_ = frame.Write(s, m.greeting()) // a caller that hears nothing calls again
}

// hear merges the roster of a peer of this mesh. That a peer is alive is
// left to Serf, lest one that is refused for its name displace the bearer.
func (m *Mesh) hear(g greeting) error {
	mine := m.ID()
	if mine == "" || g.MeshID == "" {
		return nil
	}
	if g.MeshID != mine {
		return errOtherMesh(g.MeshID, mine)
	}
	m.learn(func(r roster) {
		for _, member := range g.Members {
			if member.Name != g.From.Name {
				r.hear(member)
			} else if g.Goodbye && member.Name != m.config.Name {
				r.part(member)
			}
		}
	})
	return nil
}

func errOtherMesh(theirs, mine string) error {
	return fmt.Errorf("%w: it is in mesh %s, and this data folder belongs to mesh %s", ErrOtherMesh, theirs, mine)
}

func addresses(members []Member) []string {
	addrs := make([]string, len(members))
	for i, member := range members {
		addrs[i] = member.Addr
	}
	return addrs
}

func inParallel(addrs []string, call func(addr string) answer) []answer {
	answers := make([]answer, len(addrs))
	var calls sync.WaitGroup
	for i, addr := range addrs {
		calls.Go(func() { answers[i] = call(addr) })
	}
	calls.Wait()
	return answers
}
