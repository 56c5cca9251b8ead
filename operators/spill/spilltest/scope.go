// Package spilltest gives operators' tests their memory and disk.
package spilltest

import (
	"math"
	"math/rand/v2"
	"testing"

	"shoal/operators/memory"
	"shoal/operators/spill"
)

// A Peer is a pool and a store that must be empty again when the test ends.
type Peer struct {
	Pool  *memory.Pool
	Store *spill.Store
	space *spill.Space
}

// NewPeer returns a peer with the given memory.
func NewPeer(t testing.TB, limit int64) *Peer {
	p := &Peer{Pool: memory.NewPool(limit), Store: spill.NewStore(t.TempDir(), math.MaxInt64)}
	p.space = p.Store.Open()
	t.Cleanup(func() {
		if p.Pool.Used() != 0 || p.Store.Used() != 0 {
			t.Errorf("%d bytes of memory and %d of spill files are left", p.Pool.Used(), p.Store.Used())
		}
	})
	return p
}

// Scope returns a scope, for the caller to close, in a query of its own.
func (p *Peer) Scope() spill.Scope { return spill.NewScope(p.Pool.Open(0), p.space) }

// RandomScope is like Scope. One time in four, nothing spills in it; otherwise all that holds more than some
// size up to most bytes does. No other scope may be open.
func (p *Peer) RandomScope(r *rand.Rand, most int64) spill.Scope {
	size := 1 + most>>r.IntN(8)
	if r.IntN(4) == 0 {
		size = math.MaxInt64
	}
	p.Pool.SpillAbove(size, size)
	return p.Scope()
}

// MustHaveSpilled fails a test that never reached the disk.
func (p *Peer) MustHaveSpilled(t testing.TB) {
	t.Helper()
	if p.space.Written() == 0 {
		t.Error("nothing spilled")
	}
}
