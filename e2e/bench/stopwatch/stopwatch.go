// Package stopwatch times queries for the benchmarks. A time counts only with a right answer.
package stopwatch

import (
	"context"
	"slices"
	"time"

	"shoal/e2e/compare"
)

// Time measures from sending a query to holding its last row.
func Time(ctx context.Context, e compare.Engine, query string, want compare.Expected) (time.Duration, error) {
	start := time.Now()
	got, err := e.Answer(ctx, query)
	elapsed := time.Since(start)
	if err != nil {
		return 0, err
	}
	return elapsed, want.Check(got)
}

// Median returns the middle one of values, or the mean of the middle two.
func Median[T ~int64](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
