package schedule

import (
	"cmp"
	"slices"
	"time"
)

// An attempt is a straggler once it has outlasted half of its stage, and all of its
// inputs, by leastLag and by a quarter of the time that those took.
const leastLag = 300 * time.Millisecond

// race gives each straggler a rival on another member. Whichever finishes first counts.
func (s *Schedule) race() {
	if !s.assignment.Query.Options.Failover || s.committed || s.unsettled {
		return
	}
	for _, st := range s.stages {
		if !st.needed || !st.Spread || st.fragile {
			continue
		}
		since, due := st.dueSince()
		for i := 0; due && i < len(st.cover); i++ {
			t := st.cover[i]
			if !t.finished && !t.raced && s.now.Sub(latest(since, t.began)) >= max(leastLag, since.Sub(t.began)/4) {
				s.launchRival(t)
			}
		}
	}
}

// dueSince returns the time since which the stage's running attempts have had nothing else to wait for.
func (st *stage) dueSince() (since time.Time, due bool) {
	finished := 0
	for _, t := range st.cover {
		if t.finished {
			finished, since = finished+1, latest(since, t.ended)
		}
	}
	if 2*finished < len(st.cover) || finished == len(st.cover) {
		return since, false
	}
	for _, e := range st.inputs {
		if !e.producer.isWhole() {
			return since, false
		}
		for _, t := range e.producer.cover {
			since = latest(since, t.ended)
		}
	}
	// While splits are left for running attempts to take, none of them is behind.
	return since, !slices.ContainsFunc(st.deals, func(d *deal) bool { return d.owned+len(d.declined) > 0 && !st.endedEarly(d) })
}

func (st *stage) endedEarly(d *deal) bool {
	return slices.ContainsFunc(st.cover, func(t *attempt) bool { return t.finished && !t.draw(d).closed })
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func (s *Schedule) launchRival(t *attempt) {
	others := slices.DeleteFunc(s.candidates(t.stage), func(m *member) bool { return m == t.member })
	if len(others) == 0 {
		return
	}
	idlest := slices.MinFunc(others, func(a, b *member) int { return cmp.Compare(a.running, b.running) })
	t.rival, t.raced, s.unsettled = s.newAttempt(s.nextID(), t.stage, t.slot, idlest), true, true
	t.rival.races, t.rival.piece = t, t.piece
	for _, d := range t.draws {
		d.closed = true // both are to read the same splits
	}
}

// promote puts a rival that has finished in the place of the attempt that it raced.
func (s *Schedule) promote(rival *attempt) {
	loser, st := rival.races, rival.stage
	s.forget(loser)
	for i, d := range rival.draws {
		d.granted = loser.draws[i].granted
	}
	rival.races, st.cover[slices.Index(st.cover, loser)] = nil, rival
	st.version, st.revised = st.version+1, true
}
