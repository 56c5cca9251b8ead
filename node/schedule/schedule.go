// Package schedule decides who runs what in one execution of a query, whatever befalls its peers.
//
// A [Schedule] is a pure state machine. Reports, changes of membership and the time go
// in, and [Schedule.Orders] says what to send. It has no recovery procedure: a loss only
// removes attempts, and one rule, applied after every event, launches what the result
// still needs and cancels what it does not.
//
// Each row counts once because of three invariants.
//
//   - A stage's cover, its live attempts, holds each slot and each split at most once.
//   - A reader ends only on a whole cover. One that has used an attempt which then
//     leaves the cover is canceled by its own peer, and so runs again.
//   - After a change no split is granted until every peer has applied it. So no reader
//     ends on an old cover whose attempts have since been given a lost one's splits.
//
// Readers may thus have read different covers of a stage. That is sound where all
// covers give the same rows; settle.go deals with the stages where they do not.
package schedule

import (
	"errors"
	"slices"
	"time"

	"shoal/catalog/sqlerr"
	"shoal/connectors/connector"
	"shoal/node/link"
	"shoal/planner/plan"
)

// mostLosses, with a further one for each slot, is how many lost peers a query outlives.
const mostLosses = 8

// A Schedule is the state of one execution. It is not safe for concurrent use.
type Schedule struct {
	assignment *link.Assignment
	stages     []*stage
	deals      map[int]*deal // by scan
	filters    []*filter
	now        time.Time

	members []*member // the coordinator first
	lost    []link.Peer
	homes   []home // by slot

	attempts map[link.AttemptID]*attempt
	lastID   link.AttemptID
	asking   []*draw

	epoch, generation int
	unsettled         bool               // something has happened that may change what should run
	regrouped         bool               // the members have changed since the last epoch
	legacies          map[*member]legacy // nil unless an adoption is under way
	orders            []Dispatch

	committed bool
	failure   *sqlerr.Error
}

// A Dispatch is an order and the peer that it is for.
type Dispatch struct {
	To link.Peer
	link.Order
}

// A member is a peer that has a share in the execution.
type member struct {
	link.Peer
	draining bool
	applied  int // the last epoch that it is known to have applied, or 0 if it has had none
	running  int // attempts
	discards []link.AttemptID
	covers   []int // by stage, the version that it has been sent
	filters  map[plan.FilterID]bool
}

// New returns the schedule of an execution on peers, of which the first is its coordinator. Its attempts
// are numbered on from firstID. It refuses a plan that would send rows to a slot where nothing reads them.
func New(a *link.Assignment, peers []link.Peer, firstID link.AttemptID) (*Schedule, error) {
	s := &Schedule{
		assignment: a, deals: map[int]*deal{}, homes: make([]home, a.Slots),
		attempts: map[link.AttemptID]*attempt{}, lastID: firstID,
	}
	if err := s.outline(); err != nil {
		return nil, err
	}
	for _, peer := range peers {
		s.Join(peer)
	}
	if a.Adopts != nil {
		s.legacies, s.lost = map[*member]legacy{}, []link.Peer{a.Adopts.Coordinator}
		for _, m := range s.members {
			m.applied = anotherEpoch
		}
	}
	return s, nil
}

func (s *Schedule) member(peer link.Peer) *member {
	if i := slices.IndexFunc(s.members, func(m *member) bool { return m.Peer == peer }); i >= 0 {
		return s.members[i]
	}
	return nil
}

// Has reports whether a peer has a share in the execution.
func (s *Schedule) Has(peer link.Peer) bool { return s.member(peer) != nil }

// Join adds a peer, and reports whether it did. A peer that has been lost stays out.
func (s *Schedule) Join(peer link.Peer) bool {
	if s.Has(peer) || slices.Contains(s.lost, peer) {
		return false
	}
	s.members = append(s.members, &member{Peer: peer, covers: make([]int, len(s.stages)), filters: map[plan.FilterID]bool{}})
	s.unsettled, s.regrouped = true, true
	return true
}

// Drain gives a peer no more work than it needs to finish what it has begun.
func (s *Schedule) Drain(peer link.Peer) {
	if m := s.member(peer); m != nil && m != s.members[0] && !m.draining {
		m.draining, s.unsettled = true, true
		s.release(m)
	}
}

// Lose removes a peer other than the coordinator, and all that it has made.
func (s *Schedule) Lose(peer link.Peer, cause error) {
	m := s.member(peer)
	if m == nil || m == s.members[0] {
		return
	}
	if !s.assignment.Query.Options.Failover || len(s.lost) == mostLosses+s.assignment.Slots {
		s.fail(link.Lost(peer, cause))
	}
	s.members, s.lost = slices.DeleteFunc(s.members, func(other *member) bool { return other == m }), append(s.lost, peer)
	s.unsettled, s.regrouped = true, true
	for _, st := range s.stages {
		for _, t := range st.all() {
			if t.member == m {
				s.discard(t)
			}
		}
	}
	s.release(m)
}

// release finds others for the slots and splits that were waiting for m.
func (s *Schedule) release(m *member) {
	for slot, home := range s.homes {
		if home.member == m {
			s.homes[slot].member = nil
		}
	}
	for _, st := range s.stages {
		for _, d := range st.deals {
			d.disown(m, s.candidates(st))
		}
	}
}

// List gives a scan its splits. This listing alone defines what the query reads.
func (s *Schedule) List(scan int, splits []connector.Split) {
	d := s.deals[scan]
	d.begin(splits, s.candidates(d.stage))
	s.unsettled = true
}

// Hear takes a peer's report. What a lost peer says, or is said of a discarded attempt, no longer matters.
func (s *Schedule) Hear(from link.Peer, r link.Report) {
	m := s.member(from)
	switch {
	case m == nil:
	case s.legacies != nil && (r.Inventory != nil || s.legacies[m] != nil):
		s.legacies[m] = append(s.legacies[m], r)
	case r.Applied > 0:
		m.applied = max(m.applied, r.Applied)
	case r.Want != nil:
		s.hearWant(r.Want)
	case r.Filter != nil:
		s.hearPart(r.Filter)
	case r.Consumed != nil:
		if t := s.attempts[r.Consumed.Attempt]; t != nil {
			t.consumed, s.unsettled = append(t.consumed, r.Consumed.Input), true
		}
	case r.Ended != nil:
		s.hearEnd(r.Ended)
	case r.Broken != nil && r.Broken.Peer == s.members[0].Peer:
		s.Lose(from, errors.New(r.Broken.Cause))
	case r.Broken != nil:
		s.Lose(r.Broken.Peer, errors.New(r.Broken.Cause))
	case r.Failed != nil:
		s.fail(s.blame(m, r.Failed))
	}
}

// blame names the peer in an error that another might not have met.
func (s *Schedule) blame(m *member, failure *sqlerr.Error) *sqlerr.Error {
	switch failure.Code {
	case sqlerr.SourceFailed, sqlerr.FileNotFound, sqlerr.SourceChanged, sqlerr.CorruptData, sqlerr.OutOfMemory, sqlerr.DiskFull, sqlerr.Internal:
		if s.assignment.Slots > 1 {
			named := *failure
			named.Msg += " (on peer " + m.Name + ")"
			return &named
		}
	}
	return failure
}

func (s *Schedule) fail(failure *sqlerr.Error) {
	if s.failure == nil && !s.Done() {
		s.failure = failure
	}
}

// Orders returns what is to be sent, in order, after the events so far. It should be called after
// each, and a few times in each tenth of a second. An error is the query's, and ends the schedule.
func (s *Schedule) Orders(now time.Time) (orders []Dispatch, failure error) {
	s.now = now
	if s.failure == nil && !s.Done() && s.adopt() {
		s.race()
		if s.unsettled {
			s.settle()
			s.announce()
			s.deliverFilters()
		}
		s.grant()
	}
	if s.failure != nil {
		return nil, s.failure
	}
	orders, s.orders = s.orders, nil
	return orders, nil
}

func (s *Schedule) send(m *member, order link.Order) {
	s.orders = append(s.orders, Dispatch{m.Peer, order})
}

func (s *Schedule) root() *stage { return s.stages[len(s.stages)-1] }

// Result returns the attempt, on the coordinator, whose output is the result; or 0 while there is none.
func (s *Schedule) Result() link.AttemptID {
	if cover := s.root().cover; len(cover) > 0 {
		return cover[0].id
	}
	return 0
}

// Commit notes that rows of the result are on their way to the client, so its attempt can no longer run again.
// All races are called off, since a rival that won would spoil those rows.
func (s *Schedule) Commit() {
	s.committed = true
	for _, t := range s.attempts {
		if t.races != nil {
			s.discard(t)
		}
	}
}

// Done reports whether all of the result has been made.
func (s *Schedule) Done() bool {
	cover := s.root().cover
	return len(cover) > 0 && cover[0].finished
}
