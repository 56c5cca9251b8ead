package gossip

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"

	"shoal/gossip/frame"
	"shoal/gossip/transport"
)

const (
	maxHeaderSize = 4 << 10
	// handlerPatience lets a peer that has just joined register its handlers.
	handlerPatience = 5 * time.Second
)

// A Stream is an ordered, flow-controlled, encrypted byte stream between two
// peers. One goroutine may read while another writes. Each side must end it
// with Close or Reset; all streams break when either peer closes or dies,
// and a read from a broken stream never gives io.EOF.
type Stream interface {
	io.ReadWriter
	// CloseWrite gives the other side io.EOF after all that was written.
	CloseWrite() error
	// Close is CloseWrite and stops reading. It does not stop the other side
	// from writing: to give up on unread data, use Reset.
	Close() error
	// Reset aborts the stream: reads and writes on both sides fail at once.
	Reset() error

	SetDeadline(time.Time) error
	SetReadDeadline(time.Time) error
	SetWriteDeadline(time.Time) error
}

// A Handler serves one stream, on a goroutine of its own. It owns the stream,
// which stays open after it returns.
type Handler func(s Stream, from Member)

// header opens every stream.
type header struct {
	Protocol string
	MeshID   string
	From     Member
}

// Handle serves the streams that peers open for protocol. A stream that comes
// early waits a few seconds for its handler, and is then reset.
func (m *Mesh) Handle(protocol string, handler Handler) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.handlers[protocol] = handler
	close(m.handled)
	m.handled = make(chan struct{})
}

// Open returns a stream to the handler of protocol on the named member, which
// may be this peer. On a warm connection it costs no round trip. The context
// bounds only this call.
func (m *Mesh) Open(ctx context.Context, name, protocol string) (Stream, error) {
	member, ok := m.View().Member(name)
	if !ok {
		return nil, fmt.Errorf("%w: no member is named %q", ErrUnreachable, name)
	}
	s, id, err := m.open(ctx, member.Addr, protocol)
	if err != nil {
		return nil, fmt.Errorf("peer %s at %s: %w", name, member.Addr, err)
	}
	if id.String() != member.ID {
		_ = s.Reset()
		return nil, fmt.Errorf("peer %s at %s: %w: another has taken its address", name, member.Addr, ErrUnreachable)
	}
	return s, nil
}

// Streams returns how many streams with other peers are open.
func (m *Mesh) Streams() int64 { return m.transport.Streams() }

func (m *Mesh) open(ctx context.Context, addr, protocol string) (Stream, peer.ID, error) {
	target, err := parseAddress(addr)
	if err != nil {
		return nil, "", err
	}
	s, id, err := m.transport.Open(ctx, target.at(StreamOffset))
	if err != nil {
		return nil, "", err
	}
	defer context.AfterFunc(ctx, func() { _ = s.Reset() })()
	if err := frame.Write(s, header{protocol, m.ID(), m.Self()}); err != nil {
		_ = s.Reset()
		return nil, "", err
	}
	return s, id, nil
}

// dispatch hands an inbound stream to its handler. Only greetings, which are
// how a peer learns the mesh id, may come from outside the mesh.
func (m *Mesh) dispatch(s transport.Stream, id peer.ID) {
	var h header
	if err := frame.Read(s, &h, maxHeaderSize); err != nil || h.From.ID != id.String() {
		_ = s.Reset()
		return
	}
	if h.Protocol == greetProtocol {
		m.answerGreeting(s, h)
		return
	}
	var handler Handler
	if h.MeshID == m.ID() {
		handler = m.awaitHandler(h.Protocol)
	}
	if handler == nil {
		m.config.Logger.Debug("refused a stream", "peer", h.From.Name, "mesh", h.MeshID, "protocol", h.Protocol)
		_ = s.Reset()
		return
	}
	if member, _ := m.View().Member(h.From.Name); member.ID == h.From.ID {
		h.From.Tags = member.Tags
	}
	handler(s, h.From)
}

func (m *Mesh) awaitHandler(protocol string) Handler {
	deadline := time.Now().Add(handlerPatience)
	for {
		m.mu.Lock()
		handler, added := m.handlers[protocol], m.handled
		m.mu.Unlock()
		if handler != nil {
			return handler
		}
		select {
		case <-added:
		case <-time.After(time.Until(deadline)):
			return nil
		case <-m.ctx.Done():
			return nil
		}
	}
}
