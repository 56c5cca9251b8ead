// Package stopwatch times queries for the benchmarks. A time counts only with a right answer.
package stopwatch

import (
	"context"
	"slices"
	"time"

	"shoal/e2e/compare"
)

// patience is how long one query may take.
const patience = 5 * time.Minute

// Time measures from sending a query to holding its last row.
func Time(ctx context.Context, e compare.Engine, query string, want compare.Expected) (time.Duration, error) {
	return Runner{Engine: e}.Time(ctx, query, want)
}

// A Runner is an engine in a race.
type Runner struct {
	Name   string
	Engine compare.Engine
	Coarse bool // its dialect rounds decimal quotients to fewer than six digits
}

// Time measures from sending a query to holding its last row.
func (r Runner) Time(ctx context.Context, query string, want compare.Expected) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	start := time.Now()
	got, err := r.Engine.Answer(ctx, query)
	elapsed := time.Since(start)
	if err != nil {
		return 0, err
	}
	if r.Coarse {
		want = want.RoundedAs(got)
	}
	return elapsed, want.Check(got)
}

// An Outcome is a runner's median time, or why it has none.
type Outcome struct {
	Time time.Duration
	Err  error
}

// Race has the runners take turns at a query, in a round that only warms them up and then in
// the timed ones. A runner drops out when it fails.
func Race(ctx context.Context, runners []Runner, query string, want compare.Expected, rounds int) []Outcome {
	outcomes, times := make([]Outcome, len(runners)), make([][]time.Duration, len(runners))
	for round := range 1 + rounds {
		for i, r := range runners {
			if outcomes[i].Err != nil {
				continue
			}
			if elapsed, err := r.Time(ctx, query, want); err != nil {
				outcomes[i] = Outcome{Err: err}
			} else if round > 0 {
				times[i] = append(times[i], elapsed)
				outcomes[i].Time = Median(times[i])
			}
		}
	}
	return outcomes
}

// Median returns the middle one of values, or the mean of the middle two.
func Median[T ~int64](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// Verdict is the word for a target that was met, or was not.
func Verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}
