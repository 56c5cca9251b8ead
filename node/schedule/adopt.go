package schedule

import (
	"slices"

	"shoal/node/link"
)

// anotherEpoch is what a member has applied that may have covers from the execution being adopted.
const anotherEpoch = -1

// A legacy is what a member has said before the adoption: its inventory, and then what has happened since.
type legacy []link.Report

// adopt reports whether the schedule knows what its members are running. An execution that
// adopts another must wait for all their inventories, and takes its first state from those.
func (s *Schedule) adopt() bool {
	if s.legacies == nil {
		return true
	}
	if slices.ContainsFunc(s.members, func(m *member) bool { return m.applied == anotherEpoch && s.legacies[m] == nil }) {
		return false
	}
	legacies, heirs := s.legacies, slices.DeleteFunc(slices.Clone(s.members), func(m *member) bool { return m.applied == 0 })
	s.legacies = nil
	for _, m := range heirs {
		inventory := legacies[m][0].Inventory
		s.epoch, s.generation = max(s.epoch, inventory.Epoch), max(s.generation, inventory.Generation)
	}
	// Each change went to all, so those that have the latest agree, and to them the rest are as good as lost.
	for _, m := range heirs {
		inventory := legacies[m][0].Inventory
		for _, holding := range inventory.Attempts {
			if inventory.Epoch == s.epoch {
				s.inherit(m, holding)
			} else {
				m.discards = append(m.discards, holding.ID)
			}
		}
	}
	for _, st := range s.stages {
		st.version, st.revised = st.version+1, true
		for _, d := range st.deals {
			d.withhold()
		}
	}
	for _, m := range heirs {
		for _, report := range legacies[m][1:] {
			s.Hear(m.Peer, report)
		}
	}
	return s.failure == nil
}

func (s *Schedule) inherit(m *member, h link.Holding) {
	st := s.stages[h.Stage]
	t := s.newAttempt(h.ID, st, h.Slot, m)
	t.announced, t.consumed = true, h.Consumed
	for _, d := range t.draws {
		d.granted, d.closed = h.Draws[d.deal.scan].Splits, h.Draws[d.deal.scan].Closed
	}
	st.cover, st.rounds = append(st.cover, t), max(st.rounds, h.Round+1)
	if st.Spread && !st.elastic && !m.draining {
		s.homes[h.Slot].member = m
	}
	if h.Finished {
		s.finish(t)
	}
}

// withhold takes the splits that the stage's attempts have out of the deal.
func (d *deal) withhold() {
	granted := make([]bool, len(d.splits))
	for _, t := range d.stage.cover {
		for _, split := range t.draw(d).granted {
			granted[split] = true
		}
	}
	d.open, d.owned = true, 0
	for _, h := range d.hands {
		h.own = slices.DeleteFunc(h.own, func(split int) bool { return granted[split] })
		d.owned += len(h.own)
	}
}
