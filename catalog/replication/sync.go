package replication

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"time"

	"shoal/catalog/store"
	"shoal/gossip"
	"shoal/gossip/frame"
)

const (
	protocol    = "catalog/1"
	turnTimeout = 5 * time.Second
	// A peer that gossip has given up on may only be slow, so it is tried too, but briefly.
	failedPatience = 250 * time.Millisecond
	maxMessageSize = 4 * (changeBudget + store.MaxChangeSize)
)

// call syncs with a member over a stream.
func (r *Replicator) call(ctx context.Context, member gossip.Member) (err error) {
	defer func() { r.report(member, err) }()
	patience := turnTimeout
	if member.State != gossip.Alive {
		patience = failedPatience
	}
	opening, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	s, err := r.mesh.Open(opening, member.Name, protocol)
	if err != nil {
		return err
	}
	defer s.Close()
	defer context.AfterFunc(ctx, func() { _ = s.Reset() })()
	return r.sync(member.Name, func(m message) (answer message, err error) {
		_ = s.SetDeadline(time.Now().Add(patience))
		patience = turnTimeout
		if err = frame.Write(s, m); err == nil {
			err = frame.Read(s, &answer, maxMessageSize)
		}
		return answer, err
	})
}

// serve answers each turn of another peer's sync.
func (r *Replicator) serve(s gossip.Stream, from gossip.Member) {
	defer s.Close()
	defer context.AfterFunc(r.ctx, func() { _ = s.Reset() })()
	var err error
	for err == nil && r.ctx.Err() == nil {
		var m message
		_ = s.SetDeadline(time.Now().Add(turnTimeout))
		if err = frame.Read(s, &m, maxMessageSize); err == nil {
			m, err = r.answer(m)
		}
		if err == nil {
			_ = s.SetDeadline(time.Now().Add(turnTimeout))
			err = frame.Write(s, m)
		}
	}
	if !errors.Is(err, io.EOF) {
		r.report(from, err)
	}
}

func (r *Replicator) report(member gossip.Member, err error) {
	level := slog.LevelDebug
	if errors.Is(err, errNotApplied) {
		level = slog.LevelError
	}
	if err != nil {
		r.config.Logger.Log(r.ctx, level, "cannot sync the catalog", "peer", member.Name, "error", err)
	}
}
