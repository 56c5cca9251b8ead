package flightsql

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"shoal/catalog/sqlerr"
	"shoal/gossip"
	"shoal/node/admission"
	"shoal/node/link"
	"shoal/node/session"
)

func (h *handler) tag(peer, name string) string {
	member, _ := h.Members().Member(peer)
	return member.Tags[name]
}

func (h *handler) draining() bool { return h.tag(h.Self.Name, link.DrainingTag) != "" }

// passOn reorders the peers that may run a read, which begin with this one, if it drains or a standby has less to do.
// This peer stays among them, for a client that can reach no other.
func (h *handler) passOn(peers []string, statement *session.Statement) []string {
	own := statement.Load()
	if h.draining() {
		own = math.MaxInt
	}
	load := func(peer string) int {
		if peer == h.Self.Name {
			return own
		}
		if published, err := strconv.Atoi(h.tag(peer, admission.LoadTag)); err == nil {
			return published
		}
		return math.MaxInt - 1 // it is still starting
	}
	if own > 0 {
		slices.SortStableFunc(peers, func(a, b string) int { return cmp.Compare(load(a), load(b)) })
	}
	return peers
}

// isPassedHere reports whether this peer comes before the issuer of a read, which could run it itself.
func (h *handler) isPassedHere(t ticket) bool {
	here := slices.Index(t.Peers, h.Self.Name)
	issuer, _ := h.Members().Member(t.Issuer)
	return here >= 0 && here < slices.Index(t.Peers, t.Issuer) && issuer.State == gossip.Alive
}

// takeOver plans a read that was passed here. It sends the client on
// unless this peer sees the same files, since load must not change an answer.
func (h *handler) takeOver(ctx context.Context, t ticket) (*session.Statement, error) {
	statement, err := h.statementOf(ctx, t)
	if err == nil {
		var inputs uint64
		if inputs, err = statement.Inputs(ctx); err == nil && inputs == t.Inputs {
			return statement, nil
		}
		statement.Forget()
		err = cmp.Or(err, errors.New("it sees other data"))
	}
	return nil, sqlerr.New(sqlerr.PeerLost, "peer %s cannot take the query over: %v", h.Self.Name, err)
}

// turnAway has Shoal's own client plan elsewhere what could run only here, if this peer drains.
// The peer could stop between the two calls, and leave the outcome of a write unknown.
func (h *handler) turnAway(ctx context.Context, t ticket) error {
	if t.Marker == "" || t.Marker == localMarker || agentOf(ctx) != ownAgent || !h.draining() || len(h.Engine.Coordinator.Peers()) == 1 {
		return nil
	}
	return sqlerr.New(sqlerr.PeerLost, "peer %s is draining", h.Self.Name).WithHint("connect to another")
}
