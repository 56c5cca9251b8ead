//go:build unix

package main

import (
	"math/rand/v2"
	"slices"
	"time"
)

// A kind is one way to hurt a peer.
type kind struct {
	name              string
	weight            int
	shortest, longest time.Duration
	partition         bool
	// inflict returns once the peer is well again.
	inflict func(*nemesis, strike) error
}

const ms = time.Millisecond

// Gossip misses a peer after about 2 s, and a client leaves it after 2.5 s. Silences fall on both sides of that.
var kinds = []*kind{
	{"kill", 6, 0, 1000 * ms, false, (*nemesis).kill},
	{"restart", 2, 0, 300 * ms, false, (*nemesis).restart},
	{"short freeze", 5, 20 * ms, 1000 * ms, false, (*nemesis).freeze},
	{"long freeze", 1, 2500 * ms, 5000 * ms, false, (*nemesis).freeze},
	{"cut from all", 1, 200 * ms, 4500 * ms, true, (*nemesis).cutFromAll},
	{"cut from peers", 1, 200 * ms, 4500 * ms, true, (*nemesis).cutFromPeers},
	{"cut from one", 1, 200 * ms, 6000 * ms, true, (*nemesis).cutFromOne},
}

// A fault is a step of the plan. Its victim is chosen when it strikes, among the peers that are well.
type fault struct {
	*kind
	after, length time.Duration // after counts from the previous fault
	coordinator   bool          // it prefers a peer to which a running query was sent
	victim, other int           // random numbers to choose peers by
}

// plan draws faults that are a mean of gap apart. One in five comes together with the one before it.
func plan(random *rand.Rand, count int, gap time.Duration, partitions bool) []fault {
	var urn []*kind
	for _, k := range kinds {
		if partitions || !k.partition {
			urn = append(urn, slices.Repeat([]*kind{k}, k.weight)...)
		}
	}
	faults := make([]fault, count)
	for i := range faults {
		k := urn[random.IntN(len(urn))]
		faults[i] = fault{
			kind: k, length: k.shortest + time.Duration(random.Int64N(int64(k.longest-k.shortest))),
			coordinator: random.IntN(2) == 0, victim: random.Int(), other: random.Int(),
		}
		if random.IntN(5) > 0 {
			faults[i].after = time.Duration(random.ExpFloat64() * float64(gap) * 5 / 4)
		}
	}
	return faults
}
