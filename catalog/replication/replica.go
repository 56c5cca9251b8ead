package replication

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"shoal/catalog/merge"
	"shoal/catalog/store"
	"shoal/gossip"
)

const (
	changeBudget = 1 << 20 // bytes of changes in a message, give or take one change
	repairFanout = 2
	// roundsPerFence is well above the rounds in which news crosses a mesh: the logarithm of its size.
	roundsPerFence = 20
)

// errNotTaken means that a sync brought this peer all that the other had, but not the reverse.
var errNotTaken = errors.New("it has not taken this peer's changes")

// A message is one turn of a sync. Have is synced to the sender's disk, so it
// also acknowledges the changes of the turn before.
type message struct {
	Have    merge.Vector
	Changes [][]byte

	// Only answers have the rest.
	Wall int64 `cbor:",omitempty"` // the sender's wall clock, in Unix nanoseconds
	// Lag says, by member, that Have covers all that the member had that long ago.
	Lag map[string]time.Duration `cbor:",omitempty"`
}

// A replica makes the decisions of replication. The network, time and chance
// are its inputs, so that a simulation runs the same code as a peer.
type replica struct {
	name    string
	catalog *store.Store
	members func() []gossip.Member // those that count towards a majority, this peer included
	wall    func() time.Time
	uptime  func() time.Duration // never jumps

	fenceAfter time.Duration

	mu sync.Mutex
	// synced is, by member, an uptime at which that member had nothing that this peer lacks now.
	synced map[string]time.Duration
	// due is, by member, the uptime from which being out of touch with it counts against this peer.
	due map[string]time.Duration
	// boots is, by member, what its wall clock would have read at this peer's uptime zero.
	boots map[string]int64
}

func (r *replica) roundInterval() time.Duration { return min(time.Second, r.fenceAfter/roundsPerFence) }

// partners returns whom to sync with in one round: a running peer by chance, which
// spreads [message.Lag], and a few that have another catalog or an unknown clock.
// Their number does not grow with the mesh.
func (r *replica) partners(random *rand.Rand) []gossip.Member {
	digest := r.catalog.Snapshot().Digest()
	others := slices.DeleteFunc(r.members(), func(m gossip.Member) bool { return m.State != gossip.Alive || m.Name == r.name })
	random.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })

	r.mu.Lock()
	defer r.mu.Unlock()
	var chosen []gossip.Member
	for i, m := range others {
		if _, timed := r.boots[m.Name]; i == 0 || len(chosen) <= repairFanout && (!timed || m.Tags[DigestTag] != digest) {
			chosen = append(chosen, m)
		}
	}
	return chosen
}

// sync takes turns with a member until each has all that the other had at the start.
// It fetches before it sends, so a member that cannot write its disk is still read from.
func (r *replica) sync(member string, ask func(message) (message, error)) error {
	turn := func(changes [][]byte) (message, error) {
		answer, err := ask(message{Have: r.catalog.Snapshot().Vector(), Changes: changes})
		if err != nil {
			return answer, err
		}
		return answer, r.receive(answer)
	}
	mine, began := r.catalog.Snapshot().Vector(), r.uptime()
	first, err := turn(nil)
	if err != nil {
		return err
	}
	r.readClock(member, first.Wall, began)
	latest := first
	for !r.catalog.Snapshot().Vector().Covers(first.Have) {
		if latest, err = turn(nil); err != nil {
			return err
		}
	}
	r.credit(first.Lag, began)
	for !latest.Have.Covers(mine) {
		if latest, err = turn(r.catalog.Missing(latest.Have, changeBudget)); err != nil {
			return fmt.Errorf("%w: %w", errNotTaken, err)
		}
	}
	return nil
}

// answer takes one turn of another peer's sync.
func (r *replica) answer(m message) (message, error) {
	if err := r.receive(m); err != nil {
		return message{}, err
	}
	lag := r.lag() // before the vector, which must cover all that it speaks of
	return message{r.catalog.Snapshot().Vector(), r.catalog.Missing(m.Have, changeBudget), r.wall().UnixNano(), lag}, nil
}

// errNotApplied is a fault of this peer, or of the changes, and not of the network.
var errNotApplied = errors.New("cannot apply another peer's changes to the catalog")

func (r *replica) receive(m message) error {
	if err := r.catalog.Receive(m.Changes); err != nil {
		return fmt.Errorf("%w: %w", errNotApplied, err)
	}
	return nil
}
