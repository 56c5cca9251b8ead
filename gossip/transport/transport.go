// Package transport carries streams between peers that hold the cluster secret.
//
// A connection is libp2p's TLS and yamux over TCP. Between the two, each side
// proves the secret, so a stranger never reaches the multiplexer. There is no
// libp2p host, hence no relay, NAT mapping, discovery or second listener.
// Start at [Listen].
package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/crypto"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/p2p/muxer/yamux"
	libp2ptls "github.com/libp2p/go-libp2p/p2p/security/tls"
	goyamux "github.com/libp2p/go-yamux/v5"
	"golang.org/x/sync/singleflight"
)

const (
	admissionTimeout = 5 * time.Second
	maxAdmissions    = 256     // inbound connections that have yet to prove the secret
	maxStreams       = 1 << 16 // per connection
	acceptPause      = 50 * time.Millisecond
	idleProbe        = time.Hour // only to free, some day, the connections of hosts that have vanished
)

// ErrUnreachable means that no peer answered at an address.
var ErrUnreachable = errors.New("no peer is listening")

var errConnectionLost = errors.New("the connection to the peer was lost")

// A Stream is an ordered, flow-controlled, two-way byte stream.
type Stream = network.MuxedStream

// stream keeps a lost connection from passing for the end of the data: yamux
// wraps the socket's io.EOF, and readers that use errors.Is would stop short.
type stream struct{ Stream }

func (s stream) Read(p []byte) (int, error) {
	n, err := s.Stream.Read(p)
	if errors.Is(err, io.EOF) && errors.Is(err, network.ErrReset) {
		err = errConnectionLost
	}
	return n, err
}

// Config describes one end of all connections.
type Config struct {
	Addr     string // HOST:PORT to listen on
	Identity crypto.PrivKey
	ProofKey []byte // derived from the cluster secret
	Protocol Versions
}

// A Transport keeps one outbound connection per address. It is safe for concurrent use.
type Transport struct {
	config   Config
	tls      *libp2ptls.Transport
	muxer    yamux.Transport
	listener net.Listener

	ctx     context.Context // ends at Close, and every connection with it
	cancel  context.CancelFunc
	running sync.WaitGroup

	dials    singleflight.Group
	outbound sync.Map // address → *conn
	inbound  sync.Map // of *conn
}

type conn struct {
	network.MuxedConn
	remote peer.ID
}

// Listen binds the address. Connections wait until [Transport.Serve] is called.
func Listen(config Config) (*Transport, error) {
	tls, err := libp2ptls.New(libp2ptls.ID, config.Identity, nil)
	if err != nil {
		return nil, err
	}
	t := &Transport{config: config, tls: tls, muxer: *yamux.DefaultTransport}
	t.muxer.MaxIncomingStreams = maxStreams
	// Each peer may be connected to all others, so nothing is sent to those that it is not working with.
	t.muxer.EnableKeepAlive, t.muxer.MeasureRTTInterval = false, 24*time.Hour
	t.ctx, t.cancel = context.WithCancel(context.Background())
	if t.listener, err = (&net.ListenConfig{KeepAlive: idleProbe}).Listen(t.ctx, "tcp", config.Addr); err != nil {
		t.cancel()
		return nil, err
	}
	return t, nil
}

// Serve starts to admit peers, and calls handle on a new goroutine for each
// stream that they open. The handler owns the stream.
func (t *Transport) Serve(handle func(s Stream, from peer.ID)) {
	admissions := make(chan struct{}, maxAdmissions)
	t.running.Go(func() {
		for t.ctx.Err() == nil {
			socket, err := t.listener.Accept()
			if err != nil { // closed, or out of file descriptors for now
				select {
				case <-t.ctx.Done():
				case <-time.After(acceptPause):
				}
				continue
			}
			admissions <- struct{}{}
			t.running.Go(func() {
				c, err := t.upgrade(socket, listening)
				<-admissions
				if err == nil {
					t.inbound.Store(c, c)
					defer t.inbound.Delete(c)
					acceptStreams(c, handle)
				}
			})
		}
	})
}

func acceptStreams(c *conn, handle func(Stream, peer.ID)) {
	defer c.Close()
	for {
		s, err := c.AcceptStream()
		if err != nil {
			return
		}
		go handle(stream{s}, c.remote)
	}
}

// Open returns a new stream to whichever peer listens at addr, and that peer's id.
func (t *Transport) Open(ctx context.Context, addr string) (Stream, peer.ID, error) {
	c := t.connected(addr)
	if c == nil {
		select {
		case dialed := <-t.dials.DoChan(addr, func() (any, error) { return t.dial(addr) }):
			if dialed.Err != nil {
				return nil, "", dialed.Err
			}
			c = dialed.Val.(*conn)
		case <-ctx.Done():
			return nil, "", fmt.Errorf("%w: %w", ErrUnreachable, ctx.Err())
		}
	}
	s, err := c.open(ctx)
	if err != nil {
		return nil, "", fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	return stream{s}, c.remote, nil
}

// open keeps ctx from yamux, which holds a stream for ever if its context ends while it opens.
func (c *conn) open(ctx context.Context) (Stream, error) {
	var s Stream
	opened := make(chan error)
	go func() {
		var err error
		s, err = c.OpenStream(context.WithoutCancel(ctx)) // it ends with the connection
		select {
		case opened <- err:
		case <-ctx.Done():
			if err == nil {
				_ = s.Reset()
			}
		}
	}()
	select {
	case err := <-opened:
		return s, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (t *Transport) connected(addr string) *conn {
	if c, ok := t.outbound.Load(addr); ok && !c.(*conn).IsClosed() {
		return c.(*conn)
	}
	return nil
}

// dial is shared by all who wait for addr, so no caller's context may end it.
func (t *Transport) dial(addr string) (*conn, error) {
	if c := t.connected(addr); c != nil {
		return c, nil
	}
	dialer := net.Dialer{Timeout: admissionTimeout, KeepAlive: idleProbe}
	socket, err := dialer.DialContext(t.ctx, "tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	c, err := t.upgrade(socket, dialing)
	if err != nil {
		return nil, err
	}
	t.outbound.Store(addr, c)
	return c, nil
}

// Streams returns how many streams are open, in either direction.
func (t *Transport) Streams() (open int64) {
	count := func(_, c any) bool {
		if session := new(*goyamux.Session); c.(*conn).As(session) {
			open += int64((*session).NumStreams())
		}
		return true
	}
	t.inbound.Range(count)
	t.outbound.Range(count)
	return open
}

// Close stops listening and breaks every stream. It does not wait for handlers.
func (t *Transport) Close() error {
	t.cancel()
	err := t.listener.Close()
	t.running.Wait()
	return err
}
