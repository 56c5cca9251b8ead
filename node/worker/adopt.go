package worker

import (
	"context"
	"maps"
	"time"

	"shoal/connectors/connector"
	"shoal/node/link"
)

const (
	// Lease is how long a share that has lost its coordinator waits to be adopted.
	Lease = 10 * time.Second
	// lossPatience is how much later than an adopter a peer may notice that the coordinator is lost.
	lossPatience = time.Second
)

// offer leaves a share that has lost its coordinator to any that will adopt it,
// and reports whether one has. If so, the caller must not touch it again.
func (w *Worker) offer(s *Share, id link.ExecutionID) (adopted bool) {
	w.change(func() { s.orphaned = true })
	ctx, cancel := context.WithTimeout(w.ctx, Lease)
	defer cancel()
	_ = w.changed.Until(ctx, &w.mu, func() bool { return w.shares[id] != s })
	w.change(func() {
		if adopted = w.shares[id] != s; !adopted {
			s.orphaned = false
		}
	})
	return adopted
}

// awaitOrphan calls found, under the lock, with a share that has lost its coordinator and matches.
// It waits a little for one that matches and has not.
func (w *Worker) awaitOrphan(ctx context.Context, matches func(link.ExecutionID, *Share) bool, found func(*Share)) {
	ctx, cancel := context.WithTimeout(ctx, lossPatience)
	defer cancel()
	_ = w.changed.Until(ctx, &w.mu, func() bool {
		hopeless := true
		for id, s := range w.shares {
			if id.Coordinator == w.self || s.closing || !matches(id, s) {
				continue
			}
			if hopeless = false; s.orphaned {
				found(s)
				return true
			}
		}
		return hopeless
	})
}

// Orphan returns the assignment of an execution of query that has lost its coordinator, or nil,
// and as many of its scans' listings as this peer has been sent.
func (w *Worker) Orphan(ctx context.Context, query *link.Query) (a *link.Assignment, listings map[int][]connector.Split) {
	w.awaitOrphan(ctx,
		func(_ link.ExecutionID, s *Share) bool { return s.query.ID == query.ID && s.query.Basis == query.Basis },
		func(s *Share) {
			s.mu.Lock()
			defer s.mu.Unlock()
			a, listings = s.assignment, maps.Clone(s.listings)
		})
	return a, listings
}

// takeOver returns the share of the execution that a adopts, as a share of a; or nil if there is none.
func (w *Worker) takeOver(ctx context.Context, a *link.Assignment, report func(link.Report)) (share *Share) {
	w.awaitOrphan(ctx,
		func(id link.ExecutionID, _ *Share) bool { return id == *a.Adopts },
		func(s *Share) {
			delete(w.shares, *a.Adopts)
			share, w.shares[a.Execution], s.orphaned = s, s, false
			s.serve(a, report)
		})
	w.change(func() {}) // for the offer
	return share
}

// serve turns the share to a new coordinator, and tells that all it needs to know.
// No page flows until it has said who is still there: the old one may be too, with other peers.
func (s *Share) serve(a *link.Assignment, report func(link.Report)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.assignment, s.report, s.peers = a, report, nil
	for t := range s.transfers {
		t.cut()
	}
	inventory := &link.Inventory{Epoch: s.epoch, Generation: s.generation}
	for _, t := range s.attempts {
		// What a rival or a piece is worth depends on other attempts, which only the old coordinator knew of.
		if t.discarded || t.Rival || t.Piece.Of > 0 || t.state != Finished && !t.isLive() {
			t.discard()
		} else {
			inventory.Attempts = append(inventory.Attempts, t.handOver())
		}
	}
	report(link.Report{Inventory: inventory})
	for _, held := range inventory.Attempts {
		t := s.attempts[held.ID]
		for id := range t.parts {
			t.reportPart(id)
		}
	}
}

func (t *attempt) handOver() link.Holding {
	held := link.Holding{ID: t.ID, Stage: t.Stage, Slot: t.Slot, Round: t.Round, Finished: t.state == Finished, Draws: map[int]link.Draw{}}
	for node, in := range t.inputs {
		if in.reader.Ended() {
			held.Consumed = append(held.Consumed, node)
		}
		for _, f := range in.feeds {
			f.pause()
		}
	}
	for scan, q := range t.scans {
		held.Draws[scan] = q.handOver()
	}
	return held
}
