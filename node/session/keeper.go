package session

import (
	"context"
	"crypto/rand"
	"maps"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"shoal/catalog/sqlerr"
	"shoal/node/ask"
	"shoal/node/link"
)

const (
	// maxSessions is how many sessions and copies a peer keeps. Past it, the one that has been idle longest is lost.
	maxSessions = 100_000
	// sessionStandbys is how many peers have a copy of a session, if any has.
	sessionStandbys = 2
	// homePatience is how long a session's home may take before the standbys are asked.
	homePatience = time.Second
)

// A Keeper holds the sessions of clients that cannot carry their own. It is safe for concurrent use.
//
// Only its home, the peer that opened it, changes a session, so the home never has to ask.
// A change succeeds once one of the two standbys has it too. Without the home it takes
// both standbys to tell what the session is: one alone may have missed a change.
type Keeper struct {
	peer     string
	standbys func(id string) []link.Peer
	home     *ask.Service[access, State]
	copies   *ask.Service[copying, kept]

	mu       sync.Mutex
	sessions *simplelru.LRU[string, kept]
}

// A Handle names a kept session, on any peer.
type Handle struct {
	Peer, ID string
	Standbys []string
}

// kept is a session as one peer has it. The zero value is none.
type kept struct {
	Version int64
	State   State
	Closed  bool
}

// An access is put to a session's home.
type access struct {
	Handle Handle
	Change Change
	Close  bool
}

// A copying offers a version of a session, or none, and is answered with the newest that the peer has.
type copying struct {
	ID      string
	Session kept
}

// NewKeeper returns a keeper that answers the other peers of mesh, and has the standbys of an id keep its copies.
func NewKeeper(mesh link.Mesh, standbys func(id string) []link.Peer) *Keeper {
	k := &Keeper{peer: mesh.Self().Name, standbys: standbys}
	k.sessions, _ = simplelru.NewLRU[string, kept](maxSessions, nil) // only a size below one fails
	k.home = ask.Serve(mesh, "session/1", k.accessHere)
	k.copies = ask.Serve(mesh, "session-copy/1", func(c copying) (kept, error) { return k.merge(c), nil })
	return k
}

// Open begins a session.
func (k *Keeper) Open(ctx context.Context, state State) Handle {
	h := Handle{Peer: k.peer, ID: rand.Text()}
	first := copying{h.ID, kept{Version: 1, State: state}}
	k.merge(first)
	if standbys := k.standbys(h.ID); len(standbys) == sessionStandbys { // a lone one would have to be up for every change
		h.Standbys = []string{standbys[0].Name, standbys[1].Name}
		ctx, cancel := context.WithTimeout(ctx, homePatience)
		defer cancel()
		k.copies.Each(ctx, h.Standbys, first)
	}
	return h
}

// State returns a session, or [sqlerr.SessionLost].
func (k *Keeper) State(ctx context.Context, h Handle) (State, error) {
	hurried, cancel := ctx, func() {}
	if h.Standbys != nil {
		hurried, cancel = context.WithTimeoutCause(ctx, homePatience, sqlerr.New(sqlerr.PeerLost, "it is late"))
	}
	defer cancel()
	state, err := k.home.Ask(hurried, h.Peer, access{Handle: h})
	if !sqlerr.Is(err, sqlerr.PeerLost) {
		return state, err
	}
	return k.recall(ctx, h).open("peer " + h.Peer + ", which holds it, does not answer")
}

// Apply changes a session and returns its new state.
func (k *Keeper) Apply(ctx context.Context, h Handle, change Change) (State, error) {
	state, err := k.State(ctx, h)
	if err != nil || maps.Equal(state.Options(), state.With(change).Options()) {
		return state, err // JDBC repeats its options to each peer that it turns to
	}
	state, err = k.home.Ask(ctx, h.Peer, access{Handle: h, Change: change})
	if sqlerr.Is(err, sqlerr.PeerLost) {
		err = sqlerr.New(sqlerr.SessionLost, "the session cannot be changed while peer %s, which opened it, does not answer", h.Peer).WithHint("connect again")
	}
	return state, err
}

// Close ends a session. One whose home is gone is left to be displaced by others.
func (k *Keeper) Close(ctx context.Context, h Handle) {
	_, _ = k.home.Ask(ctx, h.Peer, access{Handle: h, Close: true})
}

func (k *Keeper) accessHere(a access) (State, error) {
	ctx, h := context.Background(), a.Handle // each question has its own patience
	session := k.merge(copying{ID: h.ID})
	if session.Version == 0 {
		session = k.merge(copying{h.ID, k.recall(ctx, h)})
	}
	if state, err := session.open("peer " + k.peer + " has restarted"); err != nil || a.Change == nil && !a.Close {
		return state, err
	}

	k.mu.Lock()
	if latest, ok := k.sessions.Get(h.ID); ok {
		session = latest
	}
	session = kept{session.Version + 1, session.State.With(a.Change), session.Closed || a.Close}
	k.sessions.Add(h.ID, session)
	k.mu.Unlock()
	if h.Standbys != nil && len(k.copies.Each(ctx, h.Standbys, copying{h.ID, session})) == 0 {
		return State{}, sqlerr.New(sqlerr.SessionLost, "the change may not last: neither standby of the session answers").WithHint("connect again")
	}
	return session.State, nil
}

// recall returns the newest copy of a session, or none unless every standby has one.
func (k *Keeper) recall(ctx context.Context, h Handle) (newest kept) {
	copies := k.copies.Each(ctx, h.Standbys, copying{ID: h.ID})
	for _, standby := range h.Standbys {
		if c := copies[standby]; c.Version == 0 {
			return kept{}
		} else if c.Version > newest.Version {
			newest = c
		}
	}
	return newest
}

func (k *Keeper) merge(c copying) kept {
	k.mu.Lock()
	defer k.mu.Unlock()
	session, _ := k.sessions.Get(c.ID)
	if c.Session.Version > session.Version {
		session = c.Session
		k.sessions.Add(c.ID, session)
	}
	return session
}

// open returns the state of a session that is open. Absence explains there being none.
func (s kept) open(absence string) (State, error) {
	if s.Closed {
		absence = "it was closed"
	} else if s.Version > 0 {
		return s.State, nil
	}
	return State{}, sqlerr.New(sqlerr.SessionLost, "the session is lost: %s", absence).WithHint("connect again")
}
