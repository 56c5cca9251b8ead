package coordinator

import (
	"time"

	"shoal/node/link"
	"shoal/planner/plan"
)

// headStart is how long a peer that has not begun a scan keeps its splits from an idle one.
// Its task has to end before the stage does, so little is lost by leaving it work.
const headStart = 100 * time.Millisecond

// A scan is a node of the plan and the dealing of its splits.
type scan struct {
	*deal
	node, stage int
	op          *plan.Scan
	waiting     bool // for the head start to pass, or it has
}

func scansOf(a *link.Assignment) map[int]*scan {
	scans := map[int]*scan{}
	for _, stage := range a.Query.Plan.Stages {
		for n := range stage.Root.All() {
			if op, ok := n.Op.(*plan.Scan); ok {
				scans[n.ID] = &scan{deal: newDeal(len(a.PeersOf(stage))), node: n.ID, stage: stage.ID, op: op}
			}
		}
	}
	return scans
}

// list asks a table for its splits. This listing alone defines what the query reads.
func (e *Execution) list(s *scan) error {
	splits, err := s.op.Table.Splits(e.ctx, &s.op.Request)
	if err != nil {
		return err
	}
	shares := place(splits, e.assignment.Peers[:len(s.hands)])
	e.mu.Lock()
	defer e.mu.Unlock()
	s.begin(shares)
	e.grant(s)
	return nil
}

// grant answers the tasks that want splits of s, as far as it can. The caller holds the lock.
func (e *Execution) grant(s *scan) {
	for _, g := range s.settle() {
		e.orders[g.peer](link.Order{Grant: &link.Grant{Scan: s.node, Splits: g.splits, Last: g.last}})
	}
	if s.waiting || !s.stalled() {
		return
	}
	s.waiting = true
	e.spawn(&e.helpers, func() error {
		select {
		case <-time.After(headStart):
		case <-e.ctx.Done():
			return nil
		}
		e.mu.Lock()
		defer e.mu.Unlock()
		for peer := range s.hands {
			s.expose(peer)
		}
		e.grant(s)
		return nil
	})
}
