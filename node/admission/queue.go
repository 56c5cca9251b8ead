// Package admission bounds how many queries a peer runs at once, and keeps the others waiting fairly.
//
// Users take turns, and each user's queries start in the order that they came. Start at [New].
package admission

import (
	"context"
	"slices"
	"sync"

	"shoal/catalog/sqlerr"
)

// DefaultQueued is the usual [Limits.Queued].
const DefaultQueued = 1000

// Limits bound the queries that run and those that wait. Both are at least 1.
type Limits struct{ Running, Queued int }

// DefaultRunning returns the [Limits.Running] that suits a peer. Any one query can use all workers,
// so a few fill the gaps that each leaves, and more would only split the memory finer.
func DefaultRunning(workers int, memory int64) int {
	const leastShare = 256 << 20
	return max(2, min(max(4, workers), int(memory/leastShare)))
}

// A Queue hands out slots. It is safe for concurrent use.
type Queue struct {
	limits Limits

	mu    sync.Mutex
	lines []*line // in the order of their turns; none is empty
	stats Stats
}

// A line is one user's waiting slots, oldest first.
type line struct {
	user  string
	slots []*Slot
}

// Stats count a queue's slots.
type Stats struct{ Running, Paused, Queued, Refused int64 }

// New returns an empty queue.
func New(limits Limits) *Queue { return &Queue{limits: limits} }

// Stats returns the present counts. Refused only grows.
func (q *Queue) Stats() Stats {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.stats
}

type state uint8

const (
	waiting state = iota
	running
	paused
	over
)

// A Slot is one query's claim to run. It must be released.
type Slot struct {
	queue   *Queue
	user    string
	state   state
	refusal error
	decided chan struct{} // closed once it no longer waits
}

// Enter claims a slot without waiting. A full queue refuses the newest claim of the user who has most in it.
func (q *Queue) Enter(user string) *Slot {
	s := &Slot{queue: q, user: user, decided: make(chan struct{})}
	q.change(func() {
		at := q.lineOf(user)
		if at < 0 {
			at, q.lines = len(q.lines), append(q.lines, &line{user: user})
		}
		longest := q.lines[at]
		longest.slots = append(longest.slots, s)
		if q.stats.Queued++; q.stats.Queued <= int64(q.limits.Queued) {
			return
		}
		for _, l := range q.lines {
			if len(l.slots) > len(longest.slots) {
				longest = l
			}
		}
		refused := longest.slots[len(longest.slots)-1]
		refused.refusal = sqlerr.New(sqlerr.QueueFull, "the peer's queue is full: %d queries run and %d wait", q.stats.Running, q.limits.Queued).
			WithHint("try again later, add peers, or raise --max-queued")
		refused.move(over)
		q.stats.Refused++
	})
	return s
}

func (q *Queue) lineOf(user string) int {
	return slices.IndexFunc(q.lines, func(l *line) bool { return l.user == user })
}

// change edits the queue under its lock, and then starts all that there is room for.
func (q *Queue) change(edit func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	edit()
	for len(q.lines) > 0 && q.stats.Running < int64(q.limits.Running) {
		next := q.lines[0]
		q.lines = append(q.lines[1:], next)
		next.slots[0].move(running)
	}
}

func (s *Slot) move(to state) {
	q := s.queue
	if s.state == waiting {
		at := q.lineOf(s.user)
		l := q.lines[at]
		if l.slots = slices.DeleteFunc(l.slots, func(other *Slot) bool { return other == s }); len(l.slots) == 0 {
			q.lines = slices.Delete(q.lines, at, at+1)
		}
		close(s.decided)
	}
	counts := [...]*int64{waiting: &q.stats.Queued, running: &q.stats.Running, paused: &q.stats.Paused, over: new(int64)}
	*counts[s.state]--
	*counts[to]++
	s.state = to
}

// Waiting reports whether [Slot.Wait] would block.
func (s *Slot) Waiting() bool {
	s.queue.mu.Lock()
	defer s.queue.mu.Unlock()
	return s.state == waiting
}

// Wait returns nil when the query may run, [sqlerr.QueueFull] if it is refused, or the cause of ctx's end.
func (s *Slot) Wait(ctx context.Context) error {
	select {
	case <-s.decided:
		return s.refusal
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Pause lends the slot to another query, while this one waits for its client and so uses no core.
// Since it keeps its memory, only so many may pause; for the rest this does nothing.
func (s *Slot) Pause() {
	const pausedPerSlot = 4
	q := s.queue
	q.change(func() {
		if s.state == running && q.stats.Paused < int64(pausedPerSlot*q.limits.Running) {
			s.move(paused)
		}
	})
}

// Resume takes a lent slot back at once, over the limit if need be: to finish is how the query frees its memory.
func (s *Slot) Resume() {
	s.queue.change(func() {
		if s.state == paused {
			s.move(running)
		}
	})
}

// Release gives up the slot, or its place in the queue. It may be called again.
func (s *Slot) Release() { s.queue.change(func() { s.move(over) }) }
