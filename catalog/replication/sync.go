package replication

import (
	"context"
	"errors"
	"io"
	"time"

	"shoal/catalog/merge"
	"shoal/catalog/store"
	"shoal/gossip"
	"shoal/gossip/frame"
)

const (
	protocol       = "catalog/1"
	roundTimeout   = 5 * time.Second
	changeBudget   = 1 << 20 // bytes of changes in a message, give or take one change
	maxMessageSize = 4 * (changeBudget + store.MaxChangeSize)
)

// A message is one turn of a sync. Have is synced to the sender's disk, so it
// also acknowledges the changes of the turn before.
type message struct {
	Have    merge.Vector
	Changes [][]byte
}

// sync takes turns with a member until each has all that the other had at the start.
func (r *Replicator) sync(ctx context.Context, member gossip.Member) error {
	patience := roundTimeout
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

	mine := r.catalog.Snapshot().Vector()
	_ = s.SetDeadline(time.Now().Add(patience))
	if err := frame.Write(s, message{Have: mine}); err != nil {
		return err
	}
	theirs, err := r.receive(s)
	for latest := theirs; err == nil; latest, err = r.receive(s) {
		if latest.Covers(mine) && r.catalog.Snapshot().Vector().Covers(theirs) {
			return nil
		}
		if err := r.send(s, latest); err != nil {
			return err
		}
	}
	return err
}

// serve answers each turn of another peer's sync.
func (r *Replicator) serve(s gossip.Stream, from gossip.Member) {
	defer s.Close()
	defer context.AfterFunc(r.ctx, func() { _ = s.Reset() })()
	_ = s.SetDeadline(time.Now().Add(roundTimeout))
	for r.ctx.Err() == nil {
		theirs, err := r.receive(s)
		if err == nil {
			err = r.send(s, theirs)
		}
		if err != nil {
			if !errors.Is(err, io.EOF) {
				r.logger.Debug("a catalog sync broke off", "peer", from.Name, "error", err)
			}
			return
		}
	}
}

// send starts a round with what a peer that has seen theirs lacks.
func (r *Replicator) send(s gossip.Stream, theirs merge.Vector) error {
	_ = s.SetDeadline(time.Now().Add(roundTimeout))
	return frame.Write(s, message{r.catalog.Snapshot().Vector(), r.catalog.Missing(theirs, changeBudget)})
}

// receive applies the other peer's turn and returns what that peer has seen.
func (r *Replicator) receive(s gossip.Stream) (merge.Vector, error) {
	var m message
	if err := frame.Read(s, &m, maxMessageSize); err != nil {
		return nil, err
	}
	if err := r.catalog.Receive(m.Changes); err != nil {
		r.logger.Error("cannot apply another peer's changes to the catalog", "error", err)
		return nil, err
	}
	return m.Have, nil
}
