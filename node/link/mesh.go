// Package link is what peers say to each other to run a query, and what they say it over.
//
// A coordinator opens one control stream to each other peer of a query. It sends
// an [Assignment] and then [Order] values, and hears [Report] values. Rows travel
// on streams of their own, each begun by a [Fetch]. Start at [Mesh].
package link

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"

	"shoal/catalog/sqlerr"
	"shoal/gossip"
)

// A Peer is one run of a member of the mesh: a peer that restarts is another.
type Peer struct {
	Name string
	Host string // matched against the hosts of splits
	Run  int64
}

// A Stream is an ordered, flow-controlled byte stream between two peers.
type Stream interface {
	io.ReadWriter
	// CloseWrite gives the other side io.EOF after all that was written.
	CloseWrite() error
	// Reset ends the stream at once for both sides, and discards what is unread.
	Reset() error
}

// A Mesh is all that queries need of the network. It is safe for concurrent use.
type Mesh interface {
	Self() Peer
	// Alive returns the running peers by name, and a channel that closes when they may have changed.
	Alive() (peers []Peer, changed <-chan struct{})
	// Draining reports whether a peer has asked for no new work. A change closes the channel of Alive.
	Draining(peer string) bool
	Open(ctx context.Context, peer, protocol string) (Stream, error)
	// Handle has each stream that peers open for protocol served on a goroutine of its own.
	Handle(protocol string, serve func(Stream))
}

// Lost returns the error for a peer that could not be reached because of cause,
// unless cause is an error for users already.
func Lost(peer Peer, cause error) *sqlerr.Error {
	if known, ok := errors.AsType[*sqlerr.Error](cause); ok {
		return known
	}
	return sqlerr.New(sqlerr.PeerLost, "lost peer %s: %v", peer.Name, cause).WithHint("run the query again")
}

// AwaitLoss waits until a peer is no longer alive, or until ctx ends.
func AwaitLoss(ctx context.Context, mesh Mesh, peer Peer) {
	for alive, changed := mesh.Alive(); slices.Contains(alive, peer); alive, changed = mesh.Alive() {
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

// DrainingTag is the gossip tag, with any value but the empty one, of a peer that wants no new work.
const DrainingTag = "draining"

// Gossip returns the mesh that m is a member of.
func Gossip(m *gossip.Mesh) Mesh { return gossipMesh{m} }

type gossipMesh struct{ mesh *gossip.Mesh }

func peerOf(member gossip.Member) Peer {
	host, _, _ := net.SplitHostPort(member.Addr)
	return Peer{Name: member.Name, Host: host, Run: member.Run}
}

func (g gossipMesh) Self() Peer { return peerOf(g.mesh.Self()) }

func (g gossipMesh) Alive() (peers []Peer, changed <-chan struct{}) {
	view := g.mesh.View()
	for _, member := range view.Alive() {
		peers = append(peers, peerOf(member))
	}
	return peers, view.Changed()
}

func (g gossipMesh) Draining(peer string) bool {
	member, _ := g.mesh.View().Member(peer)
	return member.Tags[DrainingTag] != ""
}

func (g gossipMesh) Open(ctx context.Context, peer, protocol string) (Stream, error) {
	return g.mesh.Open(ctx, peer, protocol)
}

func (g gossipMesh) Handle(protocol string, serve func(Stream)) {
	g.mesh.Handle(protocol, func(s gossip.Stream, _ gossip.Member) { serve(s) })
}

// Alone returns a mesh of one peer, with no sockets.
func Alone(name string) Mesh { return alone{Name: name} }

type alone Peer

func (a alone) Self() Peer                       { return Peer(a) }
func (a alone) Alive() ([]Peer, <-chan struct{}) { return []Peer{Peer(a)}, nil }
func (alone) Draining(string) bool               { return false }
func (alone) Handle(string, func(Stream))        {}

func (alone) Open(context.Context, string, string) (Stream, error) {
	return nil, errors.New("this peer is in no mesh")
}
