package schedule

import (
	"math"
	"slices"
	"time"

	"shoal/node/link"
)

// headStart is how long a peer that has not begun a scan keeps its splits from an idle one.
// Its task has to end before the stage does, so little is lost by leaving it work.
const headStart = 100 * time.Millisecond

// A draw is one attempt's part in a deal.
type draw struct {
	attempt *attempt
	deal    *deal
	granted []int // recorded before they are sent
	closed  bool  // it gets no more

	wants, count int // that are unanswered, and the splits that they ask for
}

// isLeaving reports whether t should end as soon as it can, and leave its stage's splits
// to others. A rival cannot: if it wins, it stands for all splits of the attempt that it raced.
func (t *attempt) isLeaving() bool { return t.member.draining && t.stage.elastic && t.races == nil }

func (s *Schedule) hearWant(want *link.Want) {
	t := s.attempts[want.Attempt]
	if t == nil {
		return
	}
	d := t.draw(s.deals[want.Scan])
	if d.wants == 0 {
		s.asking = append(s.asking, d)
	}
	d.wants, d.count = d.wants+1, d.count+want.Count
	d.deal.expose(t.member) // it has to keep up from now on
	if want.Declined != nil {
		s.decline(d, want.Declined)
	}
}

func (s *Schedule) decline(d *draw, declined *link.Declined) {
	t := d.attempt
	if t.races != nil {
		s.discard(t)
		return
	}
	if t.rival != nil {
		s.discard(t.rival) // it has the split too
	}
	d.granted = slices.DeleteFunc(d.granted, func(split int) bool { return split == declined.Split })
	d.deal.refuse(t.member, declined.Split, s.blame(t.member, declined.Cause))
	d.deal.takeBack([]int{declined.Split}, nil)
	s.unsettled = true
}

// grant answers the attempts that want splits, as far as it can.
func (s *Schedule) grant() {
	if !s.isInForce() {
		return
	}
	for waiting := -1; waiting != len(s.asking); { // taking the last split lets the others be told so
		waiting = len(s.asking)
		s.asking = slices.DeleteFunc(s.asking, s.answer)
	}
}

// answer reports whether d no longer waits.
func (s *Schedule) answer(d *draw) bool {
	t := d.attempt
	if s.attempts[t.id] == nil || t.finished || t.canceled {
		return true
	}
	var splits []int
	switch {
	case !d.deal.listed:
		return false
	case d.closed || t.isLeaving():
		d.closed = true
	case t.races != nil:
		splits, d.closed = t.races.draw(d.deal).granted, true
	default:
		if splits = s.take(d); len(splits) == 0 && !d.closed {
			return false
		}
	}
	grant := &link.Grant{Attempt: t.id, Scan: d.deal.scan, Answers: d.wants, Last: d.closed, Splits: make([]link.Split, len(splits))}
	for i, index := range splits {
		grant.Splits[i] = link.Split{Index: index, Split: d.deal.splits[index]}
	}
	d.granted, d.wants, d.count = append(d.granted, splits...), 0, 0
	s.send(t.member, link.Order{Grant: grant})
	return true
}

func (s *Schedule) take(d *draw) []int {
	deal, most := d.deal, max(d.count, 1)
	if !deal.stage.Spread {
		most = math.MaxInt
	}
	if !deal.stalled.IsZero() && s.now.Sub(deal.stalled) >= headStart {
		deal.open = true
	}
	splits, more := deal.draw(d.attempt.member, most)
	if d.closed = !more; more && len(splits) == 0 && deal.stalled.IsZero() {
		deal.stalled = s.now
	}
	return splits
}
