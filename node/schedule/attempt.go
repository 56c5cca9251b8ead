package schedule

import (
	"slices"
	"time"

	"shoal/catalog/sqlerr"
	"shoal/node/link"
	"shoal/operators/keyfilter"
	"shoal/planner/plan"
)

// An attempt is one run of a task that has not been discarded.
type attempt struct {
	id       link.AttemptID
	stage    *stage
	slot     int
	piece    link.Piece
	member   *member
	draws    []*draw // as stage.deals
	consumed []int   // the inputs that it has had all of
	parts    map[plan.FilterID]*keyfilter.Filter

	announced, canceled, finished bool
	began, ended                  time.Time

	rival *attempt // that races this one
	races *attempt // that this one is the rival of
	raced bool     // it has had a rival, and gets no other
}

func (s *Schedule) newAttempt(id link.AttemptID, st *stage, slot int, m *member) *attempt {
	t := &attempt{id: id, stage: st, slot: slot, member: m, began: s.now, parts: map[plan.FilterID]*keyfilter.Filter{}}
	for _, d := range st.deals {
		t.draws = append(t.draws, &draw{attempt: t, deal: d})
	}
	s.attempts[id] = t
	m.running++
	return t
}

func (s *Schedule) nextID() link.AttemptID {
	s.lastID++
	return s.lastID
}

// launch adds an attempt to a stage's cover. Its peer hears of it with the next change.
func (s *Schedule) launch(st *stage, slot int, m *member) *attempt {
	t := s.newAttempt(s.nextID(), st, slot, m)
	st.cover, st.version = append(st.cover, t), st.version+1
	return t
}

// awaits reports whether t still needs the rows of an input.
func (t *attempt) awaits(e edge) bool {
	return !t.finished && !t.canceled && !slices.Contains(t.consumed, e.node)
}

func (t *attempt) draw(d *deal) *draw { return t.draws[slices.Index(t.stage.deals, d)] }

// discard forgets an attempt and all that it has made, and has its splits dealt again.
func (s *Schedule) discard(t *attempt) {
	if s.attempts[t.id] == nil {
		return
	}
	if t.stage == s.root() && s.committed {
		s.fail(sqlerr.New(sqlerr.ResultLost, "work was lost after the first rows of the result had been sent").WithHint("run the query again"))
	}
	s.forget(t)
	if t.races != nil {
		t.races.rival = nil
		return
	}
	if t.rival != nil {
		s.discard(t.rival)
	}
	st := t.stage
	st.cover = slices.DeleteFunc(st.cover, func(other *attempt) bool { return other == t })
	st.version, st.revised = st.version+1, st.revised || t.announced
	for _, d := range t.draws {
		d.deal.takeBack(d.granted, s.candidates(st))
	}
	if i := slices.IndexFunc(st.cover, func(other *attempt) bool { return other.slot == t.slot }); t.piece.Of > 0 && i >= 0 {
		s.discard(st.cover[i]) // a slot is in the cover whole or not at all
	}
}

func (s *Schedule) forget(t *attempt) {
	delete(s.attempts, t.id)
	s.unsettled = true
	if !t.finished {
		t.member.running--
	}
	if t.announced {
		t.member.discards = append(t.member.discards, t.id)
	}
}

func (s *Schedule) hearEnd(ended *link.Ended) {
	t := s.attempts[ended.Attempt]
	switch {
	case t == nil:
	case ended.Outcome == link.Finished:
		s.finish(t)
	case t.canceled, t.races != nil, ended.Outcome == link.Canceled:
		s.discard(t)
	case ended.Outcome == link.Starved:
		s.startOver()
	default:
		s.fail(s.blame(t.member, ended.Failure))
	}
}

func (s *Schedule) finish(t *attempt) {
	t.finished, t.ended, s.unsettled = true, s.now, true
	t.member.running--
	for _, d := range t.stage.deals {
		d.expose(t.member)
	}
	if t.rival != nil {
		s.discard(t.rival)
	} else if t.races != nil {
		s.promote(t)
	}
}

// startOver discards all work, for when a part of it cannot be done again on its own.
func (s *Schedule) startOver() {
	s.generation++
	for _, st := range s.stages {
		for _, t := range st.all() {
			s.discard(t)
		}
		st.revised = false
	}
	for _, f := range s.filters {
		f.known, f.keys = false, nil
	}
	for _, m := range s.members {
		clear(m.filters)
	}
}
