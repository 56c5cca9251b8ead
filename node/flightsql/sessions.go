package flightsql

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"shoal/catalog/store"
	"shoal/node/session"
)

// tokenTrailer gives a client that carries its session the token that has it as changed.
const tokenTrailer = "shoal-token"

// A login is the content of a token. Shoal's own client carries its session, which so needs no peer.
// The others cannot be relied on to take a new token, so peers keep their sessions.
type login struct {
	Carried *session.State `cbor:",omitempty"`
	Kept    session.Handle
}

func (h *handler) openSession(ctx context.Context, user store.User) (string, error) {
	state := session.State{User: user.Name, Home: h.Self}
	if agentOf(ctx) != ownAgent {
		return h.signer.Sign(loginPurpose, user, loginLife, login{Kept: h.Sessions.Open(ctx, state)})
	}
	if err := grpc.SetHeader(ctx, metadata.MD{peersHeader: h.otherAddresses()}); err != nil {
		return "", err
	}
	return h.signer.Sign(loginPurpose, user, loginLife, login{Carried: &state})
}

// state returns the caller's session. A ticket has its own, so redeeming one needs no other peer.
func (h *handler) state(ctx context.Context) (session.State, error) {
	c := callerOf(ctx)
	if c.Carried != nil {
		return *c.Carried, nil
	}
	return h.Sessions.State(ctx, c.Kept)
}

// change changes the caller's session and returns its new state.
func (h *handler) change(ctx context.Context, change session.Change) (session.State, error) {
	c := callerOf(ctx)
	if c.Carried == nil {
		return h.Sessions.Apply(ctx, c.Kept, change)
	}
	*c.Carried = c.Carried.With(change)
	token, err := h.signer.Sign(loginPurpose, c.user, loginLife, c.login)
	if err != nil {
		return session.State{}, err
	}
	return *c.Carried, grpc.SetTrailer(ctx, metadata.Pairs(tokenTrailer, token))
}
