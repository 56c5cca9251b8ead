package transport

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/sec"
	"github.com/libp2p/go-yamux/v5"

	"shoal/gossip/frame"
)

// Reasons why a peer that answered was not connected to.
var (
	ErrSecretRefused = errors.New("the cluster secret was refused")
	ErrIncompatible  = errors.New("the peers have no protocol version in common")
)

// Versions is the range of peer protocol versions that a peer speaks.
type Versions struct{ Oldest, Newest int }

// A role is a side of a connection. It is part of a proof, so that a proof
// cannot be sent back to its author.
type role string

const (
	dialing   role = "dialing"
	listening role = "listening"
)

const maxCredentialsSize = 1 << 10

// credentials are the first message each way. A listener that refuses sends empty ones.
type credentials struct {
	Protocol Versions
	Proof    []byte
}

// ownedSocket is closed along with its transport.
type ownedSocket struct {
	net.Conn
	release func() bool
}

func (s ownedSocket) Close() error {
	s.release()
	return s.Conn.Close()
}

// upgrade turns a socket into an admitted, multiplexed connection, or closes it.
func (t *Transport) upgrade(raw net.Conn, as role) (_ *conn, err error) {
	socket := &listenedSocket{Conn: ownedSocket{raw, context.AfterFunc(t.ctx, func() { _ = raw.Close() })}}
	defer func() {
		if err != nil {
			_ = socket.Close()
		}
	}()
	secure, admit := t.tls.SecureOutbound, t.admitListener
	if as == listening {
		secure, admit = t.tls.SecureInbound, t.admitDialer
	}
	if err := socket.SetDeadline(time.Now().Add(admissionTimeout)); err != nil {
		return nil, err
	}
	secured, err := secure(t.ctx, socket, "") // any id will do; the proof is bound to it
	if err != nil {
		return nil, fmt.Errorf("%w: %s failed the handshake: %w", ErrUnreachable, raw.RemoteAddr(), err)
	}
	if err := admit(secured); err != nil {
		return nil, err
	}
	if err := socket.SetDeadline(time.Time{}); err != nil {
		return nil, err
	}
	muxed, err := t.muxer.NewConn(secured, as == listening, nil)
	if err != nil {
		return nil, err
	}
	var session *yamux.Session
	muxed.As(&session)
	go breakOnSilence(session, socket) // it ends with the session
	return &conn{muxed, secured.RemotePeer()}, nil
}

func (t *Transport) admitListener(c sec.SecureConn) error {
	if err := frame.Write(c, credentials{t.config.Protocol, t.proof(dialing, c.LocalPeer(), c.RemotePeer())}); err != nil {
		return err
	}
	var theirs credentials
	if err := frame.Read(c, &theirs, maxCredentialsSize); err != nil {
		return err
	}
	if !hmac.Equal(theirs.Proof, t.proof(listening, c.RemotePeer(), c.LocalPeer())) {
		return ErrSecretRefused
	}
	return t.config.Protocol.overlap(theirs.Protocol)
}

// admitDialer reveals nothing, not even a version, before the dialer has proved the secret.
func (t *Transport) admitDialer(c sec.SecureConn) error {
	var theirs credentials
	if err := frame.Read(c, &theirs, maxCredentialsSize); err != nil {
		return err
	}
	if !hmac.Equal(theirs.Proof, t.proof(dialing, c.RemotePeer(), c.LocalPeer())) {
		return errors.Join(ErrSecretRefused, frame.Write(c, credentials{}))
	}
	if err := frame.Write(c, credentials{t.config.Protocol, t.proof(listening, c.LocalPeer(), c.RemotePeer())}); err != nil {
		return err
	}
	return t.config.Protocol.overlap(theirs.Protocol)
}

// proof is worthless to anyone but its author and reader, whose keys TLS has verified.
func (t *Transport) proof(as role, author, reader peer.ID) []byte {
	mac := hmac.New(sha256.New, t.config.ProofKey)
	mac.Write([]byte(string(as) + " " + author.String() + " " + reader.String()))
	return mac.Sum(nil)
}

func (v Versions) overlap(theirs Versions) error {
	if theirs.Newest < v.Oldest || v.Newest < theirs.Oldest {
		return fmt.Errorf("%w: this one speaks %d to %d, the other %d to %d",
			ErrIncompatible, v.Oldest, v.Newest, theirs.Oldest, theirs.Newest)
	}
	return nil
}
