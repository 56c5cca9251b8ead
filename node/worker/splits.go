package worker

import (
	"context"
	"slices"
	"time"

	"shoal/catalog/sqlerr"
	"shoal/node/await"
	"shoal/node/link"
	"shoal/node/task"
)

// The lookahead is how much work a task keeps in hand: enough to cover a few round
// trips to the coordinator, and so little that a slow peer holds nothing back.
const (
	lookaheadTrips = 4
	minLookahead   = 5 * time.Millisecond
	maxLookahead   = 50 * time.Millisecond
)

// A splitQueue holds the splits that an attempt has been granted of one scan and not begun. It is guarded by share.mu.
type splitQueue struct {
	attempt *attempt
	scan    int

	splits  []link.Split
	granted []int // all that it has been, and has not declined
	last    bool  // no more will be granted
	wants   int   // that have not been answered
	changed await.Signal
	asked   time.Time
	trip    time.Duration // that the latest grant took to come
	demands []time.Time   // the calls of next within the lookahead
}

func (q *splitQueue) next(ctx context.Context) (split *task.Split, err error) {
	newDemand := true
	err = q.changed.Until(ctx, &q.attempt.share.mu, func() bool {
		split, newDemand = q.take(newDemand), false
		return split != nil || q.wants == 0
	})
	return split, err
}

// take returns a split if there is one. It asks for more in time:
// the pace of the last lookahead is taken for that of the next.
func (q *splitQueue) take(newDemand bool) (split *task.Split) {
	if newDemand {
		now, lookahead := time.Now(), min(max(lookaheadTrips*q.trip, minLookahead), maxLookahead)
		old, _ := slices.BinarySearchFunc(q.demands, now.Add(-lookahead), time.Time.Compare)
		q.demands = append(q.demands[old:], now)
	}
	if len(q.splits) > 0 {
		taken := q.splits[0]
		split = &task.Split{Split: taken.Split, Decline: func(cause *sqlerr.Error, begun bool) { q.decline(taken.Index, cause, begun) }}
		q.splits = q.splits[1:]
		q.attempt.splits++
	}
	if pace := len(q.demands); !q.last && q.wants == 0 && len(q.splits) <= pace/2 {
		q.ask(pace-len(q.splits), nil)
	}
	return split
}

func (q *splitQueue) ask(count int, declined *link.Declined) {
	q.wants, q.asked = q.wants+1, time.Now()
	q.attempt.share.report(link.Report{Want: &link.Want{Attempt: q.attempt.ID, Scan: q.scan, Count: count, Declined: declined}})
}

// decline gives a split back. The attempt cannot finish until the coordinator
// has answered, by when its readers know of whichever attempt is to take it.
func (q *splitQueue) decline(index int, cause *sqlerr.Error, begun bool) {
	q.attempt.share.mu.Lock()
	defer q.attempt.share.mu.Unlock()
	q.granted = slices.DeleteFunc(q.granted, func(other int) bool { return other == index })
	q.attempt.splits--
	if q.ask(0, &link.Declined{Split: index, Cause: cause}); begun {
		q.attempt.cancel(nil)
	}
}

func (q *splitQueue) fill(grant *link.Grant) {
	for _, split := range grant.Splits {
		q.granted = append(q.granted, split.Index)
	}
	q.splits, q.last, q.wants, q.trip = append(q.splits, grant.Splits...), grant.Last, q.wants-grant.Answers, time.Since(q.asked)
	q.changed.Wake()
}

// handOver returns what the queue has been granted, and has it ask anew for what it was waiting for.
func (q *splitQueue) handOver() link.Draw {
	q.last, q.wants = q.last && q.wants == 0, 0
	q.changed.Wake()
	return link.Draw{Splits: slices.Clone(q.granted), Closed: q.last}
}
