package flightsql

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc/metadata"

	"shoal/gossip"
)

const (
	// LocationTag is the gossip tag that says how clients reach a peer. [Location] makes its value.
	LocationTag = "flight"

	// peersHeader gives Shoal's own client, at login, the addresses of some other peers.
	peersHeader = "shoal-peers"
	maxPeers    = 8
)

// Location returns a peer's [LocationTag], given the HOST or HOST:PORT that clients dial, if it is not the advertised one.
func Location(encrypted bool, public string) string { return scheme(encrypted) + public }

func scheme(encrypted bool) string {
	if encrypted {
		return "grpc+tls://"
	}
	return "grpc://"
}

// An agent is a kind of client.
type agent int

const (
	otherAgent agent = iota // ODBC among them, which dials the first location and no other
	adbcAgent
	jdbcAgent
	ownAgent
)

func agentOf(ctx context.Context) agent {
	switch name := header(ctx, "user-agent"); {
	case strings.HasPrefix(name, "shoal-go"):
		return ownAgent
	case strings.Contains(name, "ADBC"):
		return adbcAgent
	case strings.Contains(name, "JDBC"), strings.HasPrefix(name, "grpc-java"): // before release 19 the driver gives no name of its own
		return jdbcAgent
	}
	return otherAgent
}

func header(ctx context.Context, name string) string {
	return strings.Join(metadata.ValueFromIncomingContext(ctx, name), " ")
}

// coordinators returns the peers that a client should ask to run a read, in order.
func (h *handler) coordinators(query string) []string {
	peers := []string{h.Self.Name}
	for _, standby := range h.Engine.Coordinator.Standbys(query) {
		peers = append(peers, standby.Name)
	}
	return peers
}

// locations names this peer as the client dialed it, since that is known to work.
// The client's own connection comes last: ADBC tries it last anyway, and JDBC tries nothing after it.
func (h *handler) locations(ctx context.Context, peers []string) (locations []*flight.Location) {
	view := h.Members()
	for _, peer := range peers {
		member, _ := view.Member(peer)
		address := h.address(member)
		if _, _, err := net.SplitHostPort(header(ctx, ":authority")); err == nil && peer == h.Self.Name {
			address = header(ctx, ":authority")
		}
		if address != "" {
			locations = append(locations, &flight.Location{Uri: scheme(h.TLS != nil) + address})
		}
	}
	return append(locations, &flight.Location{Uri: flight.LocationReuseConnection})
}

// address returns the HOST:PORT at which clients reach a member. It is empty
// if the member differs from this peer in TLS, since a client's token follows it there.
func (h *handler) address(member gossip.Member) string {
	public, ok := strings.CutPrefix(member.Tags[LocationTag], scheme(h.TLS != nil))
	if !ok {
		return ""
	}
	if _, _, err := net.SplitHostPort(public); err == nil {
		return public
	}
	host, port, _ := net.SplitHostPort(member.Addr)
	return net.JoinHostPort(cmp.Or(strings.Trim(public, "[]"), host), port)
}

// otherAddresses begins after this peer, so that the clients of different peers learn of different ones.
func (h *handler) otherAddresses() (addresses []string) {
	alive := h.Members().Alive()
	self := slices.IndexFunc(alive, func(m gossip.Member) bool { return m.Name == h.Self.Name })
	for i := 1; i < len(alive) && len(addresses) < maxPeers; i++ {
		if address := h.address(alive[(self+i)%len(alive)]); address != "" {
			addresses = append(addresses, address)
		}
	}
	return addresses
}
