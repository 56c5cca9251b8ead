package session

import (
	"context"
	"crypto/rand"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"shoal/catalog/sqlerr"
	"shoal/node/ask"
	"shoal/node/link"
)

// maxSessions is how many sessions a peer keeps. Past it, the one that has been idle longest is lost.
const maxSessions = 100_000

// A Keeper holds the sessions of clients whose protocol cannot carry one. A session lives
// on the peer that opened it, and the other peers ask that one. It is safe for concurrent use.
type Keeper struct {
	peer    string
	service *ask.Service[access, State]

	mu     sync.Mutex
	states *simplelru.LRU[string, State]
}

// A Handle names a kept session, on any peer.
type Handle struct{ Peer, ID string }

type access struct {
	ID     string
	Change Change
	Close  bool
}

// NewKeeper returns a keeper that answers the other peers of mesh.
func NewKeeper(mesh link.Mesh) *Keeper {
	k := &Keeper{peer: mesh.Self().Name}
	k.states, _ = simplelru.NewLRU[string, State](maxSessions, nil) // only a size below one fails
	k.service = ask.Serve(mesh, "session/1", k.accessHere)
	return k
}

// Open begins a session.
func (k *Keeper) Open(state State) Handle {
	k.mu.Lock()
	defer k.mu.Unlock()
	h := Handle{k.peer, rand.Text()}
	k.states.Add(h.ID, state)
	return h
}

// State returns a session, or [sqlerr.SessionLost].
func (k *Keeper) State(ctx context.Context, h Handle) (State, error) {
	return k.access(ctx, h.Peer, access{ID: h.ID})
}

// Apply changes a session and returns its new state.
func (k *Keeper) Apply(ctx context.Context, h Handle, change Change) (State, error) {
	return k.access(ctx, h.Peer, access{ID: h.ID, Change: change})
}

// Close ends a session.
func (k *Keeper) Close(ctx context.Context, h Handle) error {
	_, err := k.access(ctx, h.Peer, access{ID: h.ID, Close: true})
	return err
}

func (k *Keeper) access(ctx context.Context, peer string, a access) (State, error) {
	state, err := k.service.Ask(ctx, peer, a)
	if sqlerr.Is(err, sqlerr.PeerLost) {
		err = errLost("peer " + peer + ", which holds it, does not answer")
	}
	return state, err
}

func (k *Keeper) accessHere(a access) (State, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	state, ok := k.states.Get(a.ID)
	switch {
	case !ok:
		return state, errLost("it was closed, or peer " + k.peer + " has restarted")
	case a.Close:
		k.states.Remove(a.ID)
	case a.Change != nil:
		state = state.With(a.Change)
		k.states.Add(a.ID, state)
	}
	return state, nil
}

func errLost(cause string) error {
	return sqlerr.New(sqlerr.SessionLost, "the session is lost: %s", cause).WithHint("connect again")
}
