package schedule

import (
	"slices"

	"shoal/node/link"
	"shoal/planner/stages"
)

// announce tells all members what has changed, if anything has, as a new epoch.
func (s *Schedule) announce() {
	launches := s.takeLaunches()
	if len(launches) == 0 && !s.regrouped && !slices.ContainsFunc(s.members, s.isBehind) {
		return
	}
	s.epoch, s.regrouped = s.epoch+1, false
	peers, positions := make([]link.Peer, len(s.members)), map[*member]int{}
	for i, m := range s.members {
		peers[i], positions[m] = m.Peer, i
	}
	covers := make([][]link.Placement, len(s.stages))
	for _, st := range s.stages {
		for _, t := range st.cover {
			covers[st.ID] = append(covers[st.ID], link.Placement{ID: t.id, Slot: t.slot, Peer: positions[t.member]})
		}
	}
	for _, m := range s.members {
		change := &link.Change{Epoch: s.epoch, Generation: s.generation, Peers: peers, Discard: m.discards, Launch: launches[m]}
		for _, st := range s.stages {
			if m.lacksCover(st) {
				change.Covers, m.covers[st.ID] = append(change.Covers, link.Cover{Stage: st.ID, Attempts: covers[st.ID]}), st.version
			}
		}
		if m.discards = nil; m.applied == 0 {
			m.applied = s.epoch // it has no old cover to give up, so no grant waits for it
		}
		s.send(m, link.Order{Change: change})
	}
}

func (m *member) lacksCover(st *stage) bool { return st.needed && m.covers[st.ID] != st.version }

func (s *Schedule) isBehind(m *member) bool {
	return len(m.discards) > 0 || slices.ContainsFunc(s.stages, m.lacksCover)
}

// isInForce reports whether every member has applied the last change.
func (s *Schedule) isInForce() bool {
	return !slices.ContainsFunc(s.members, func(m *member) bool { return m.applied < s.epoch })
}

func (s *Schedule) takeLaunches() map[*member][]link.Launch {
	launches := map[*member][]link.Launch{}
	for _, st := range s.stages {
		round := st.rounds
		for _, t := range st.all() {
			if !t.announced {
				t.announced, st.rounds = true, round+1
				launches[t.member] = append(launches[t.member], link.Launch{
					ID: t.id, Stage: st.ID, Slot: t.slot, Piece: t.piece, Round: round, Readers: s.readersOf(t), Rival: t.races != nil,
				})
			}
		}
	}
	return launches
}

// readersOf counts, for each partition of t's output, the inputs that are waiting for it.
func (s *Schedule) readersOf(t *attempt) []int {
	routing := t.stage.Output.Routing
	readers := []int{0}
	if t.stage == s.root() {
		return []int{1}
	} else if routing == stages.Shuffle {
		readers = make([]int, s.assignment.Slots)
	}
	for _, e := range t.stage.readers {
		for _, reader := range e.consumer.cover {
			if partition, ok := routing.Partition(t.slot, reader.slot); ok && reader.awaits(e) {
				readers[partition]++
			}
		}
	}
	return readers
}
