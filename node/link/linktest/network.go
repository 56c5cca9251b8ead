// Package linktest joins peers in memory, and lets tests crash and freeze them.
package linktest

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"shoal/node/link"
)

var errReset = errors.New("the stream was reset")

// A Network connects meshes. Its streams have no buffer, which is the hardest
// case for back-pressure. The zero Network is ready for use.
type Network struct {
	// Lag, if it is set before the first stream, says how long each write from one peer to another takes.
	Lag func(from, to string) time.Duration

	mu      sync.Mutex
	members []*member
	pipes   map[*pipe]bool
	changed chan struct{}
	opened  map[string]int
}

type member struct {
	network  *Network
	peer     link.Peer
	handlers map[string]func(link.Stream)
	crashed  bool
	draining bool
	dead     bool // according to gossip
}

// Join adds a peer, whose host has its name.
func (n *Network) Join(name string) link.Mesh {
	m := &member{network: n, peer: link.Peer{Name: name, Host: name}, handlers: map[string]func(link.Stream){}}
	n.changeView(func() {
		n.members = append(n.members, m)
		slices.SortFunc(n.members, func(a, b *member) int { return strings.Compare(a.peer.Name, b.peer.Name) })
	})
	return m
}

func (n *Network) changeView(edit func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	edit()
	if n.changed == nil {
		n.pipes, n.opened = map[*pipe]bool{}, map[string]int{}
	} else {
		close(n.changed)
	}
	n.changed = make(chan struct{})
}

func (n *Network) member(name string) *member {
	return n.members[slices.IndexFunc(n.members, func(m *member) bool { return m.peer.Name == name })]
}

// Crash breaks all of a peer's streams and refuses new ones. Gossip does not notice.
func (n *Network) Crash(name string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.member(name).crashed = true
	n.breakPipes(name, "")
}

// Break breaks a peer's open streams of one protocol.
func (n *Network) Break(name, protocol string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.breakPipes(name, protocol)
}

func (n *Network) breakPipes(name, protocol string) {
	for p := range n.pipes {
		if slices.Contains(p.peers[:], name) && (protocol == "" || protocol == p.protocol) {
			p.reset()
		}
	}
}

// Part breaks the open streams between two peers.
func (n *Network) Part(a, b string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for p := range n.pipes {
		if p.peers == [2]string{a, b} || p.peers == [2]string{b, a} {
			p.reset()
		}
	}
}

// DeclareDead takes a peer out of every view but its own, and breaks no stream: so a frozen peer looks.
func (n *Network) DeclareDead(name string) { n.changeView(func() { n.member(name).dead = true }) }

// Drain has a peer ask for no new work.
func (n *Network) Drain(name string) { n.changeView(func() { n.member(name).draining = true }) }

// Opened returns how many streams of a protocol there have been.
func (n *Network) Opened(protocol string) int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.opened[protocol]
}

// Streams returns how many streams have not been reset.
func (n *Network) Streams() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return len(n.pipes)
}

func (m *member) Self() link.Peer { return m.peer }

func (m *member) Alive() (peers []link.Peer, changed <-chan struct{}) {
	m.network.mu.Lock()
	defer m.network.mu.Unlock()
	for _, other := range m.network.members {
		if !other.dead || other == m {
			peers = append(peers, other.peer)
		}
	}
	return peers, m.network.changed
}

func (m *member) Draining(peer string) bool {
	m.network.mu.Lock()
	defer m.network.mu.Unlock()
	return m.network.member(peer).draining
}

func (m *member) Handle(protocol string, serve func(link.Stream)) {
	m.network.mu.Lock()
	defer m.network.mu.Unlock()
	m.handlers[protocol] = serve
}

func (m *member) Open(_ context.Context, peer, protocol string) (link.Stream, error) {
	n := m.network
	n.mu.Lock()
	defer n.mu.Unlock()
	other := n.member(peer)
	if m.crashed || other.crashed || other.handlers[protocol] == nil {
		return nil, errors.New("connection refused")
	}
	p := &pipe{network: n, peers: [2]string{m.peer.Name, peer}, protocol: protocol}
	for side := range p.ends {
		p.ends[side].pipe, p.ends[side].side = p, side
		p.ends[side].PipeReader, p.ends[1-side].PipeWriter = io.Pipe()
	}
	n.pipes[p] = true
	n.opened[protocol]++
	go other.handlers[protocol](&p.ends[1])
	return &p.ends[0], nil
}

type pipe struct {
	network  *Network
	peers    [2]string
	protocol string
	ends     [2]end
}

// reset breaks both directions. The caller holds the network's lock.
func (p *pipe) reset() {
	delete(p.network.pipes, p)
	for _, e := range p.ends {
		e.PipeReader.CloseWithError(errReset)
	}
}

type end struct {
	*io.PipeReader
	*io.PipeWriter
	pipe *pipe
	side int
}

func (e *end) Write(data []byte) (int, error) {
	if lag := e.pipe.network.Lag; lag != nil {
		time.Sleep(lag(e.pipe.peers[e.side], e.pipe.peers[1-e.side]))
	}
	return e.PipeWriter.Write(data)
}

func (e *end) CloseWrite() error { return e.PipeWriter.Close() }

func (e *end) Reset() error {
	e.pipe.network.mu.Lock()
	defer e.pipe.network.mu.Unlock()
	e.pipe.reset()
	return nil
}
