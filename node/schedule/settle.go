package schedule

import (
	"slices"

	"shoal/node/link"
	"shoal/planner/stages"
)

// settle gives every stage that the result needs a whole cover, and cancels the others. It works
// down from the result, and begins again whenever it has discarded something on the way.
func (s *Schedule) settle() {
	for s.unsettled && s.failure == nil {
		s.unsettled = false
		for _, st := range slices.Backward(s.stages) {
			if st.needed = st == s.root() || isAwaited(st); !st.needed {
				s.cancel(st)
				continue
			}
			if s.discardStale(st); s.unsettled {
				break
			}
			s.fill(st)
		}
	}
}

func isAwaited(st *stage) bool {
	return slices.ContainsFunc(st.readers, func(e edge) bool {
		return slices.ContainsFunc(e.consumer.cover, func(t *attempt) bool { return t.awaits(e) || t.rival != nil && t.rival.awaits(e) })
	})
}

func (s *Schedule) cancel(st *stage) {
	for _, t := range st.all() {
		switch {
		case !t.announced:
			s.discard(t)
		case !t.finished && !t.canceled:
			t.canceled = true
			s.send(t.member, link.Order{Cancel: t.id})
		}
	}
}

// discardStale removes the work that would not agree with a new cover of st.
func (s *Schedule) discardStale(st *stage) {
	for _, t := range st.all() {
		if t.canceled && !t.finished {
			s.discard(t)
		}
	}
	if !st.revised {
		return
	}
	st.revised = false
	switch {
	case st.fragile:
		s.startOver()
	case st.Varies:
		s.discardDependents(st)
	case len(st.deals) > 0:
		s.discardStaying(st, st.missingSlots())
	}
}

// discardDependents removes all that was made of st's rows, however indirectly.
func (s *Schedule) discardDependents(st *stage) {
	stale := map[*stage]bool{st: true}
	for _, later := range s.stages[st.ID+1:] {
		if stale[later] = slices.ContainsFunc(later.inputs, func(e edge) bool { return stale[e.producer] }); stale[later] {
			s.discardWhere(later, func(*attempt) bool { return true })
		}
	}
}

// discardStaying removes what was made of the rows that stayed in the given slots. Their splits
// may now go to other slots, and only all slots together are sure to have the same rows again.
func (s *Schedule) discardStaying(st *stage, slots []int) {
	if st.Output.Routing != stages.Stay {
		return
	}
	for _, e := range st.readers {
		s.discardWhere(e.consumer, func(t *attempt) bool { return slices.Contains(slots, t.slot) })
		s.discardStaying(e.consumer, slots)
	}
}

func (s *Schedule) discardWhere(st *stage, stale func(*attempt) bool) {
	for _, t := range st.all() {
		if t.announced && stale(t) {
			s.discard(t)
		}
	}
}

// fill launches attempts until each slot has one, and each split one that can take it.
func (s *Schedule) fill(st *stage) {
	for _, slot := range st.missingSlots() {
		s.fillSlot(st, slot)
	}
	for _, d := range st.deals {
		if st.elastic {
			s.spread(st, d)
		}
		s.rescue(st, d)
	}
	if len(st.cover) == 0 {
		s.launch(st, 0, s.members[0])
	}
}

// spread launches an attempt on each idle member while there are more splits than attempts to take them.
// That starts a stage, shares a lost peer's splits among the rest, and gives work to a peer that joins.
func (s *Schedule) spread(st *stage, d *deal) {
	if d.listed && d.owned == 0 {
		return
	}
	takers := d.takers()
	for _, m := range s.candidates(st) {
		if !takers[m] && (!d.listed || d.owned > len(takers)) {
			takers[m] = true
			s.launch(st, 0, m)
		}
	}
}

// rescue sees to it that each declined split has a taker that has not declined it, or fails the query.
func (s *Schedule) rescue(st *stage, d *deal) {
	if len(d.declined) == 0 && (st.elastic || d.owned == 0) {
		return
	}
	takers := d.takers()
	if d.owned > 0 && len(takers) == 0 {
		s.discard(st.cover[0]) // only a new attempt takes more
		return
	}
	for _, split := range d.declined {
		able := func(m *member) bool { return !d.hasRefused(m, split) }
		if slices.ContainsFunc(s.members, func(m *member) bool { return takers[m] && able(m) }) {
			continue
		}
		if i := slices.IndexFunc(s.candidates(st), able); st.elastic && i >= 0 {
			m := s.candidates(st)[i]
			takers[m] = true
			s.launch(st, 0, m)
		} else if i := slices.IndexFunc(st.cover, func(t *attempt) bool { return able(t.member) && !t.member.draining }); !st.elastic && i >= 0 {
			s.discard(st.cover[i])
			return
		} else {
			s.fail(d.refusals[split].cause)
			return
		}
	}
}
