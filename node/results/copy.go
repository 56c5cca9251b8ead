package results

import (
	"context"
	"errors"
	"io"
	"time"

	"shoal/gossip/frame"
	"shoal/node/link"
)

const (
	// copyProtocol carries a heading, then its messages. The copy is kept while the stream is open.
	// A clean end says that the client has the result; after any other, the client may come for it.
	copyProtocol = "result/1"
	// orphanLife is how long a copy waits for the client of a lost coordinator.
	orphanLife = 30 * time.Second
	// goodbyePatience is the longest that a silent standby keeps a stream open.
	goodbyePatience = time.Second
)

type heading struct {
	ID       ID
	Messages int
}

// Copy has a standby keep the result until delivered is closed, or for a while after ctx ends or this peer is lost.
// It returns when either happens, or when the standby is lost or refuses.
func (r *Result) Copy(ctx context.Context, standby string, delivered <-chan struct{}) {
	stream, err := r.store.mesh.Open(ctx, standby, copyProtocol)
	if err != nil {
		return
	}
	reset := func() { _ = stream.Reset() }
	defer reset()
	defer context.AfterFunc(ctx, reset)()
	err = frame.Write(stream, heading{r.ID, len(r.Messages)})
	for i := 0; err == nil && i < len(r.Messages); i++ {
		select {
		case <-delivered:
			return
		default:
			err = frame.Write(stream, r.Messages[i])
		}
	}
	if err != nil {
		return
	}
	select {
	case <-ctx.Done():
	case <-delivered:
		defer time.AfterFunc(goodbyePatience, reset).Stop()
		if stream.CloseWrite() == nil {
			_, _ = io.Copy(io.Discard, stream) // a reset before the standby's would hide the clean end
		}
	}
}

func (s *Store) receive(stream link.Stream) {
	defer func() { _ = stream.Reset() }()
	var h heading
	if frame.Read(stream, &h, MaxBytes) != nil {
		return
	}
	r := s.Begin(h.ID)
	for range h.Messages {
		var m Message
		if frame.Read(stream, &m, MaxBytes) != nil || !r.Add(m) {
			r.Release()
			return
		}
	}
	s.mu.Lock()
	s.copies[r.ID] = r
	s.mu.Unlock()

	life := orphanLife
	if _, err := stream.Read(make([]byte, 1)); errors.Is(err, io.EOF) {
		life = 0
	}
	time.AfterFunc(life, func() {
		s.mu.Lock()
		delete(s.copies, r.ID)
		s.mu.Unlock()
		r.Release()
	})
}

// Find returns this peer's copy of a result, held by the caller, or nil.
func (s *Store) Find(id ID) *Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.copies[id]
	if r != nil {
		r.holders++
	}
	return r
}
