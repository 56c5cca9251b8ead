package gossip

import (
	"slices"
	"strings"
)

// A State says whether a member is running, as far as this peer knows.
type State string

// The states of a member.
const (
	Alive  State = "alive"
	Failed State = "failed" // stopped answering, or not heard from since this peer started
	Left   State = "left"   // said goodbye; no longer counts towards a majority
	// Incompatible is running, but does not speak the protocol version that this peer works in.
	Incompatible State = "incompatible"

	forgotten State = "forgotten" // in no view; remembered so that others do not bring it back
)

// A Member is a peer of the mesh.
type Member struct {
	Name     string
	ID       string // libp2p peer id, kept for the life of the data folder
	Addr     string // the HOST:PORT that names the peer
	State    State
	Version  string // of the product
	Protocol Versions
	// Run differs, and grows, each time that the peer starts.
	Run int64
	// Tags are what the peer has published. They must not be modified, and are
	// nil for a member that has not been alive since this peer started.
	Tags map[string]string `json:"-" cbor:"-"`
}

func (m Member) running() bool { return m.State == Alive || m.State == Incompatible }

// A View is the membership at one moment. It never changes.
type View struct {
	// Members are sorted by name and include this peer. They must not be modified.
	Members []Member

	changed chan struct{}
}

// Changed is closed once there is a newer view: a member came, went or set a
// tag. It stays open after the mesh is closed.
func (v *View) Changed() <-chan struct{} { return v.changed }

// Member returns the member with the given name.
func (v *View) Member(name string) (Member, bool) {
	i, ok := slices.BinarySearchFunc(v.Members, name, func(m Member, name string) int { return strings.Compare(m.Name, name) })
	if !ok {
		return Member{}, false
	}
	return v.Members[i], true
}

// Alive returns the running members that this peer can work with, sorted by name.
func (v *View) Alive() []Member {
	return slices.DeleteFunc(slices.Clone(v.Members), func(m Member) bool { return m.State != Alive })
}

// Counted returns the members that a majority is taken of: all but those that have left.
func (v *View) Counted() []Member {
	return slices.DeleteFunc(slices.Clone(v.Members), func(m Member) bool { return m.State == Left })
}

// lists reports whether this very run of a peer is alive in v.
func (v *View) lists(peer Member) bool {
	m, _ := v.Member(peer.Name)
	return m.running() && m.ID == peer.ID && m.Run == peer.Run
}
