package servers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// A Mesh is a set of peers, named peer1, peer2 and so on.
type Mesh struct {
	Peers []*Peer

	binary Binary
	dir    string
	flags  []string
}

// StartMesh starts n peers with the given extra flags and waits until each is
// ready and knows the others.
func (b Binary) StartMesh(ctx context.Context, n int, flags ...string) (*Mesh, error) {
	dir, err := os.MkdirTemp("", "shoal-mesh-")
	if err != nil {
		return nil, err
	}
	m := &Mesh{binary: b, dir: dir, flags: flags}
	for range n {
		if _, err := m.Join(ctx); err != nil {
			return nil, errors.Join(fmt.Errorf("%w\n%s", err, m.Logs()), m.Close())
		}
	}
	return m, nil
}

// Join starts one more peer and waits for the mesh to take it in.
func (m *Mesh) Join(ctx context.Context) (*Peer, error) {
	p, err := m.NewPeer()
	if err != nil {
		return nil, err
	}
	if err := p.Start(); err != nil {
		return nil, err
	}
	return p, m.Wait(ctx)
}

// NewPeer adds a peer that will join the earlier ones when it is started.
func (m *Mesh) NewPeer() (*Peer, error) {
	port, err := freePorts(func(port int) bool {
		return slices.ContainsFunc(m.Peers, func(p *Peer) bool { return p.port == port })
	})
	if err != nil {
		return nil, err
	}
	flags := slices.Clone(m.flags)
	if len(m.Peers) > 0 {
		flags = append(flags, "--join", m.Addresses())
	}
	p := &Peer{Name: fmt.Sprint("peer", len(m.Peers)+1), Secret: Secret, Host: "127.0.0.1", binary: m.binary, dir: m.dir, port: port, flags: flags}
	m.Peers = append(m.Peers, p)
	return p, nil
}

// Addresses lists the peers as --join and --server take them.
func (m *Mesh) Addresses() string {
	var addresses []string
	for _, p := range m.Peers {
		addresses = append(addresses, p.Address())
	}
	return strings.Join(addresses, ",")
}

// Wait returns once every peer is ready and lists all the peers.
func (m *Mesh) Wait(ctx context.Context) error {
	var died error
	err := Eventually(ctx, func(ctx context.Context) error {
		if i := slices.IndexFunc(m.Peers, func(p *Peer) bool { return !p.Running() }); i >= 0 {
			died = fmt.Errorf("%s is not running", m.Peers[i].Name)
			return nil
		}
		for _, p := range m.Peers {
			if err := p.knows(ctx, len(m.Peers)); err != nil {
				return err
			}
		}
		return nil
	})
	return errors.Join(died, err)
}

func (p *Peer) knows(ctx context.Context, peers int) error {
	if err := p.Probe(ctx, "/readyz"); err != nil {
		return err
	}
	c, err := p.Connect(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	listed, err := c.Answer(ctx, "SELECT * FROM system.runtime.nodes")
	if err == nil && len(listed.Rows) != peers {
		return fmt.Errorf("%s lists %v, want %d peers", p.Name, listed.Rows, peers)
	}
	return err
}

// Logs returns the end of each peer's log.
func (m *Mesh) Logs() string {
	const shown = 8 << 10
	var logs strings.Builder
	for _, p := range m.Peers {
		log := p.Log()
		if crash := strings.Index(log, "\npanic: "); crash >= 0 { // its cause comes first
			log = log[:min(len(log), crash+shown)]
		}
		fmt.Fprintf(&logs, "--- log of %s\n%s", p.Name, log[max(0, len(log)-shown):])
	}
	return logs.String()
}

// Close kills the peers and removes their folders.
func (m *Mesh) Close() error {
	for _, p := range m.Peers {
		p.Kill()
	}
	return os.RemoveAll(m.dir)
}

// Eventually calls check until it returns nil, or gives up with its last error.
func Eventually(ctx context.Context, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		err := check(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("gave up waiting: %w", err)
		case <-time.After(50 * time.Millisecond):
		}
	}
}
