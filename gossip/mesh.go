// Package gossip tracks which peers are alive and opens secure streams to them.
//
// Serf detects failures and spreads tags; libp2p carries the streams. Both are
// closed to anyone without the cluster secret, and to peers of another mesh.
// Peers may briefly disagree about membership, so a query keeps one [View].
// Start at [Join].
package gossip

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/serf/serf"
	"github.com/libp2p/go-libp2p/core/crypto"
	"github.com/libp2p/go-libp2p/core/peer"

	"shoal/gossip/transport"
)

// Reasons why [Join] or [Mesh.Open] fails; test with [errors.Is].
var (
	ErrUnreachable   = transport.ErrUnreachable
	ErrSecretRefused = transport.ErrSecretRefused
	ErrIncompatible  = transport.ErrIncompatible
	ErrNameTaken     = errors.New("the peer name is taken")
	ErrOtherMesh     = errors.New("different meshes never merge")
)

// A Mesh is one peer's place in a mesh. It is safe for concurrent use.
type Mesh struct {
	config    Config
	endpoints endpoints
	transport *transport.Transport
	serf      *serf.Serf // set before entered is closed

	ctx     context.Context // ends at Close
	cancel  context.CancelFunc
	running sync.WaitGroup
	close   func() error
	entered chan struct{} // closed once the peer gossips
	retag   chan struct{} // asks for the tags to be published
	view    atomic.Pointer[View]

	mu       sync.Mutex
	state    peerState // without Members, which are in roster
	self     Member
	roster   roster
	circle   []string // see founder
	leaving  bool
	handlers map[string]Handler
	handled  chan struct{} // closed and replaced when a handler is added

	saving sync.Mutex // taken before mu
	file   peerFile
}

// Join starts a peer and returns once it is in a mesh and the members that it
// can reach list it as alive. The context bounds only this call.
//
// A new peer waits, until ctx ends, for a member to answer at an address in
// config.Join, or for all of them to answer and agree on a founder; with no
// addresses it founds a mesh at once. A restarted peer does not wait: it calls
// on everyone it knew, and keeps calling those who are down.
func Join(ctx context.Context, config Config) (*Mesh, error) {
	config.applyDefaults()
	if err := config.validate(); err != nil {
		return nil, err
	}
	m, err := listen(ctx, config)
	if err != nil {
		return nil, err
	}
	m.transport.Serve(m.dispatch)
	if err := m.enter(ctx); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	m.running.Go(m.reconnect)
	return m, nil
}

func listen(ctx context.Context, config Config) (_ *Mesh, err error) {
	m := &Mesh{
		config: config, file: peerFile{dir: config.DataDir}, roster: roster{}, handlers: map[string]Handler{},
		entered: make(chan struct{}), retag: make(chan struct{}, 1), handled: make(chan struct{}),
	}
	if m.endpoints, err = config.resolve(ctx); err != nil {
		return nil, err
	}
	if m.state, err = m.file.load(&config); err != nil {
		return nil, err
	}
	identity, err := crypto.UnmarshalPrivateKey(m.state.PrivateKey)
	if err != nil {
		return nil, fmt.Errorf("the key in %s of %s is damaged: %w", peerFileName, config.DataDir, err)
	}
	id, err := peer.IDFromPrivateKey(identity)
	if err != nil {
		return nil, err
	}
	m.recall(id.String())
	if err := checkTags(m.self); err != nil {
		return nil, err
	}
	m.transport, err = transport.Listen(transport.Config{
		Addr:     address{m.endpoints.bindIP.String(), config.Port}.at(StreamOffset),
		Identity: identity,
		ProofKey: deriveKey(config.Secret, "stream admission"),
		Protocol: config.Protocol,
	})
	if err != nil {
		return nil, fmt.Errorf("cannot listen for peer streams: %w", err)
	}
	m.ctx, m.cancel = context.WithCancel(context.Background())
	m.close = sync.OnceValue(m.shutDown)
	return m, nil
}

// recall builds the first view, from what the last run stored.
func (m *Mesh) recall(id string) {
	for _, member := range m.state.Members {
		m.roster.hear(member)
	}
	last := m.roster[m.state.Name]
	if m.state.Name != m.config.Name { // renamed: the old name must not count as a failed member
		last.State = forgotten
		m.roster.hear(last)
	}
	m.state.Name, m.state.Members = m.config.Name, nil
	m.self = Member{
		Name: m.config.Name, ID: id, Addr: m.endpoints.advertised.at(0), State: Alive, Version: m.config.Version,
		Protocol: m.config.Protocol, Run: max(time.Now().UnixNano(), last.Run+1), Tags: map[string]string{},
	}
	maps.Copy(m.self.Tags, m.config.Tags)
	m.update(func() {})
}

// ID returns the id of the mesh.
func (m *Mesh) ID() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.state.MeshID
}

// Self returns this peer.
func (m *Mesh) Self() Member {
	self, _ := m.View().Member(m.config.Name)
	return self
}

// View returns the current membership, without locking.
func (m *Mesh) View() *View { return m.view.Load() }

// update runs edit under the lock and publishes a new view.
func (m *Mesh) update(edit func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	edit()
	m.roster[m.self.Name] = m.self // a peer is the authority on itself
	view := m.roster.view(m.self.Name)
	if old := m.view.Swap(view); old != nil {
		close(old.changed)
		m.warnOfIncompatible(old, view)
	}
}

// await waits for a view that satisfies ok.
func (m *Mesh) await(ctx context.Context, ok func(*View) bool) bool {
	for view := m.View(); !ok(view); view = m.View() {
		select {
		case <-view.Changed():
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// save stores the peer's state, unless it is closed, when its successor may own the file, or
// leaving: two peers that each recorded the other's goodbye could each restart as a majority.
func (m *Mesh) save() error {
	m.saving.Lock()
	defer m.saving.Unlock()
	m.mu.Lock()
	state, leaving := m.state, m.leaving
	state.Members = m.roster.sorted()
	m.mu.Unlock()
	if m.ctx.Err() != nil || leaving {
		return nil
	}
	if err := m.file.save(state); err != nil {
		return fmt.Errorf("cannot store the peer's identity and members: %w", err)
	}
	return nil
}

// saveOrLog is for callers that can go on; the next change tries again.
func (m *Mesh) saveOrLog() {
	if err := m.save(); err != nil {
		m.config.Logger.Error("membership is not saved", "error", err)
	}
}

// Forget drops a member that is gone for good from the view of every peer.
// If it does start again, it is a member again.
func (m *Mesh) Forget(ctx context.Context, name string) error {
	member, ok := m.View().Member(name)
	if !ok {
		return fmt.Errorf("no peer is named %q", name)
	}
	if member.running() {
		return fmt.Errorf("peer %q is alive; stop it before forgetting it", name)
	}
	member.State = forgotten
	m.update(func() { m.roster.hear(member) })
	if err := m.save(); err != nil {
		return err
	}
	m.greetAll(ctx, addresses(m.View().Alive()), false) // whoever misses this hears it from reconnect
	return nil
}

// Leave tells the other members that this peer is going, then closes it.
func (m *Mesh) Leave() error {
	if m.ctx.Err() != nil {
		return m.Close()
	}
	err := m.save()
	m.update(func() { m.leaving = true })
	ctx, cancel := context.WithTimeout(m.ctx, goodbyePatience)
	defer cancel()
	m.greetAll(ctx, addresses(m.View().Alive()), false)
	if err := m.serf.Leave(); err != nil { // the others then find it gone by their probes
		m.config.Logger.Debug("gossip is slow to spread the goodbye", "error", err)
	}
	return errors.Join(err, m.Close())
}

// Close stops the peer without a word, so that the others find it [Failed].
// It breaks all streams, and does not wait for their handlers.
func (m *Mesh) Close() error { return m.close() }

func (m *Mesh) shutDown() error {
	var err error
	if m.serf != nil {
		err = errors.Join(m.serf.Shutdown(), m.save())
	}
	m.saving.Lock()
	m.cancel()
	m.saving.Unlock()
	err = errors.Join(err, m.transport.Close())
	m.running.Wait()
	return err
}
