package worker

import (
	"context"
	"slices"
	"sync"
	"time"

	"shoal/connectors/connector"
	"shoal/node/link"
)

// The lookahead is how much work a task keeps in hand: enough to cover a few round
// trips to the coordinator, and so little that a slow peer holds nothing back.
const (
	lookaheadTrips = 4
	minLookahead   = 5 * time.Millisecond
	maxLookahead   = 50 * time.Millisecond
)

// A splitQueue holds the splits that a task has been granted of one scan and not begun.
type splitQueue struct {
	scan   int
	report func(link.Report)

	mu      sync.Mutex
	splits  []connector.Split
	last    bool          // no more will be granted
	granted chan struct{} // closed at the next grant; nil unless one is due
	asked   time.Time
	trip    time.Duration // that the latest grant took to come
	demands []time.Time   // the calls of next within the lookahead
}

func newSplitQueue(scan int, report func(link.Report)) *splitQueue {
	return &splitQueue{scan: scan, report: report}
}

func (q *splitQueue) next(ctx context.Context) (*connector.Split, error) {
	q.noteDemand()
	for {
		split, want, granted := q.take()
		if want > 0 {
			q.report(link.Report{Want: &link.Want{Scan: q.scan, Count: want}})
		}
		if split != nil || granted == nil {
			return split, nil
		}
		select {
		case <-granted:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (q *splitQueue) noteDemand() {
	q.mu.Lock()
	defer q.mu.Unlock()
	now, lookahead := time.Now(), min(max(lookaheadTrips*q.trip, minLookahead), maxLookahead)
	old, _ := slices.BinarySearchFunc(q.demands, now.Add(-lookahead), time.Time.Compare)
	q.demands = append(q.demands[old:], now)
}

// take returns a split if there is one, how many more to ask for, and what to wait on for them.
// The pace of the last lookahead is taken for that of the next.
func (q *splitQueue) take() (split *connector.Split, want int, granted <-chan struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.splits) > 0 {
		split, q.splits = &q.splits[0], q.splits[1:]
	}
	if pace := len(q.demands); !q.last && q.granted == nil && len(q.splits) <= pace/2 {
		want, q.asked, q.granted = pace-len(q.splits), time.Now(), make(chan struct{})
	}
	return split, want, q.granted
}

func (q *splitQueue) fill(grant *link.Grant) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.splits, q.last, q.trip = append(q.splits, grant.Splits...), grant.Last, time.Since(q.asked)
	close(q.granted)
	q.granted = nil
}
