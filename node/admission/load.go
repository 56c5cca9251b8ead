package admission

import (
	"context"
	"math/bits"
	"strconv"
	"time"
)

// LoadTag is the gossip tag with a peer's [Queue.Load] of large queries. A peer has it once it serves clients.
const LoadTag = "load"

const (
	sampleTime = 250 * time.Millisecond
	// A load is published once it has differed for so many samples in a row, so each peer gossips once a second at most.
	steadySamples = 4
)

// Load is 0 while a new query would start at once, 1 when all slots are taken, and one more each time that the demand doubles.
func (q *Queue) Load() int {
	s := q.Stats()
	return bits.Len(uint(int(s.Running+s.Queued) / q.limits.Running))
}

// Publish reports the load at once, and then each lasting change, until ctx ends.
func (q *Queue) Publish(ctx context.Context, report func(load string)) {
	ticker := time.NewTicker(sampleTime)
	defer ticker.Stop()
	published, streak := q.Load(), 0 // of samples above it, or if negative below
	report(strconv.Itoa(published))
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		load := q.Load()
		switch {
		case load > published:
			streak = max(streak, 0) + 1
		case load < published:
			streak = min(streak, 0) - 1
		default:
			streak = 0
		}
		if max(streak, -streak) == steadySamples {
			published, streak = load, 0
			report(strconv.Itoa(load))
		}
	}
}
