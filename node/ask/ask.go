// Package ask puts one question to another peer and waits for its answer. Start at [Serve].
package ask

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"shoal/catalog/sqlerr"
	"shoal/gossip/frame"
	"shoal/node/link"
)

const (
	patience       = 5 * time.Second
	maxMessageSize = 64 << 20
)

// A Service answers questions of type Q on this peer, and asks them of the others.
// Strings in questions and answers must be valid UTF-8.
type Service[Q, A any] struct {
	mesh     link.Mesh
	protocol string
	answer   func(Q) (A, error)
}

type reply[A any] struct {
	Answer A
	Error  *sqlerr.Error `cbor:",omitempty"`
}

// Serve has answer called, concurrently, for each question that a peer asks by protocol.
func Serve[Q, A any](mesh link.Mesh, protocol string, answer func(Q) (A, error)) *Service[Q, A] {
	mesh.Handle(protocol, func(s link.Stream) {
		defer func() { _ = s.Reset() }()
		var question Q
		if frame.Read(s, &question, maxMessageSize) != nil {
			return
		}
		a, err := answer(question)
		r := reply[A]{Answer: a}
		if err != nil {
			r.Error = sqlerr.From(err)
		}
		if frame.Write(s, r) == nil {
			_, _ = io.Copy(io.Discard, s) // a reset before the asker's would discard the reply
		}
	})
	return &Service[Q, A]{mesh, protocol, answer}
}

// Ask returns the answer of a peer, which may be this one. A peer that gives none is [sqlerr.PeerLost].
func (s *Service[Q, A]) Ask(ctx context.Context, peer string, question Q) (A, error) {
	if peer == s.mesh.Self().Name {
		return s.answer(question)
	}
	r, err := s.exchange(ctx, peer, question)
	switch {
	case ctx.Err() != nil:
		return r.Answer, context.Cause(ctx)
	case err != nil:
		return r.Answer, link.Lost(link.Peer{Name: peer}, err)
	case r.Error != nil:
		return r.Answer, r.Error
	}
	return r.Answer, nil
}

func (s *Service[Q, A]) exchange(ctx context.Context, peer string, question Q) (r reply[A], err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("it does not answer"))
	defer cancel()
	stream, err := s.mesh.Open(ctx, peer, s.protocol)
	if err != nil {
		return r, err
	}
	context.AfterFunc(ctx, func() { _ = stream.Reset() })
	if err = frame.Write(stream, question); err == nil {
		err = frame.Read(stream, &r, maxMessageSize)
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return r, err
}

// All asks every live peer at once, and returns the answers by peer. A peer that fails has none.
func (s *Service[Q, A]) All(ctx context.Context, question Q) map[string]A {
	alive, _ := s.mesh.Alive()
	peers := make([]string, len(alive))
	for i, peer := range alive {
		peers[i] = peer.Name
	}
	return s.Each(ctx, peers, question)
}

// Each is [Service.All] for the named peers.
func (s *Service[Q, A]) Each(ctx context.Context, peers []string, question Q) map[string]A {
	var (
		mu      sync.Mutex
		asking  sync.WaitGroup
		answers = map[string]A{}
	)
	for _, peer := range peers {
		asking.Go(func() {
			if a, err := s.Ask(ctx, peer, question); err == nil {
				mu.Lock()
				defer mu.Unlock()
				answers[peer] = a
			}
		})
	}
	asking.Wait()
	return answers
}
