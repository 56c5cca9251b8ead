package sieve

import (
	"cmp"
	"slices"
)

const (
	// fading is the share of its record that a test keeps each time that it runs.
	fading = 0.875
	// A runtime filter that passes more than idleShare of trialRows rests for restWindows.
	// It is then tried again, since data often comes in clusters.
	idleShare   = 0.9
	trialRows   = WindowRows / 4
	restWindows = 64
)

// A record is how a test has done of late. Costs come from a model and not from
// the clock, which would charge a test for pages that are to be loaded anyway.
type record struct {
	seen, kept, cost float64
	resting          int // windows
}

// note counts a window of which the test kept so many rows.
func (t *test) note(seen, kept int) {
	t.seen, t.kept = t.seen+float64(seen), t.kept+float64(kept)
	if t.keys != nil && t.seen >= trialRows && t.kept > idleShare*t.seen {
		t.record = record{resting: restWindows}
	}
	t.seen, t.kept, t.cost = t.seen*fading, t.kept*fading, t.cost*fading
}

// price is what it costs the test to drop a row. An untried test is taken to drop half.
func (t *test) price() float64 {
	const prior = 16 // rows
	return (t.cost + prior*(1+t.weight)) / (t.seen - t.kept + prior/2)
}

func order(tests []*test) {
	slices.SortStableFunc(tests, func(a, b *test) int {
		switch {
		case a.fallible && b.fallible:
			return 0
		case a.fallible:
			return +1
		case b.fallible:
			return -1
		}
		return cmp.Compare(a.price(), b.price())
	})
}
