package worker

import (
	"slices"

	"shoal/node/link"
)

// A source is an attempt in a cover.
type source struct {
	id   link.AttemptID
	slot int
	peer link.Peer
}

// apply carries out a change as one step. Once it is reported, no reader here
// will end on an old cover, and no peer that is gone will get another page.
func (s *Share) apply(change *link.Change) {
	s.epoch, s.peers = change.Epoch, change.Peers
	for t := range s.transfers {
		if !slices.Contains(s.peers, t.reader) {
			t.cut()
		}
	}
	if change.Generation != s.generation {
		s.generation, s.filters = change.Generation, newFilters(s.query.Plan)
	}
	for _, id := range change.Discard {
		s.attempts[id].discard()
	}
	for _, launch := range change.Launch {
		s.attempts[launch.ID] = s.newAttempt(launch)
	}
	renewed := make([]bool, len(s.covers))
	for _, cover := range change.Covers {
		s.covers[cover.Stage], renewed[cover.Stage] = nil, true
		for _, at := range cover.Attempts {
			s.covers[cover.Stage] = append(s.covers[cover.Stage], source{at.ID, at.Slot, change.Peers[at.Peer]})
		}
	}
	for _, t := range s.attempts {
		for _, in := range t.inputs {
			if t.isLive() && (renewed[in.stage.ID] || in.feeds == nil) {
				in.follow(s.covers[in.stage.ID])
			}
		}
	}
	for _, launch := range change.Launch {
		s.running.Go(s.attempts[launch.ID].run)
	}
	s.report(link.Report{Applied: change.Epoch})
}
