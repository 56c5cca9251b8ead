//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"shoal/e2e/bench/stopwatch"
)

// A scenario is something that befalls one peer, before a query or during it.
type scenario struct {
	name   string
	victim int
	moment float64 // as a part of the calm time on three peers; 0 is before the query
	strike func(r *rig, victim int) error
	// target, if any, returns the time allowed, given the calm time on two peers.
	target func(survivors time.Duration) time.Duration
}

var (
	calm      = scenario{name: "calm on three", strike: func(*rig, int) error { return nil }}
	survivors = scenario{name: "calm on two", victim: worker, strike: func(r *rig, victim int) error { return r.mesh.Peers[victim].Stop() }}
	slowdown  = scenario{
		name: "worker slowed tenfold", victim: worker,
		strike: func(r *rig, victim int) error { return r.groups[victim].limit(r.share / 10) },
		target: func(survivors time.Duration) time.Duration { return survivors * 13 / 10 },
	}
)

func losses() (all []scenario) {
	for _, victim := range []int{worker, coordinator} {
		role := map[int]string{worker: "worker", coordinator: "coordinator"}[victim]
		for _, moment := range []float64{0.2, 0.5, 0.8} {
			all = append(all, scenario{
				name: fmt.Sprintf("%s killed at %.0f%%", role, 100*moment), victim: victim, moment: moment,
				strike: func(r *rig, victim int) error { r.mesh.Peers[victim].Kill(); return nil },
				target: func(survivors time.Duration) time.Duration { return survivors*3/2 + time.Second },
			})
		}
		all = append(all, scenario{
			name: role + " frozen at 50%", victim: victim, moment: 0.5,
			strike: func(r *rig, victim int) error { return r.mesh.Peers[victim].Freeze() },
			target: func(survivors time.Duration) time.Duration { return survivors + 5*time.Second },
		})
	}
	return all
}

// A sample is one run of a scenario.
type sample struct {
	time time.Duration
	work
}

// measureFaults runs the scenarios in turn, round after round, so that a drift in the machine's speed touches all alike.
func (r *rig) measureFaults(ctx context.Context, q query, faults []scenario) error {
	if _, err := r.try(ctx, q, calm, 0); err != nil { // warms the page cache
		return fmt.Errorf("%s: %w", q.Name, err)
	}
	scenarios := slices.Concat([]scenario{calm, survivors}, faults)
	samples := make([][]sample, len(scenarios))
	for range r.runs {
		for i, s := range scenarios {
			var delay time.Duration
			if s.moment > 0 {
				delay = time.Duration(s.moment * float64(medianOf(samples[0]).time))
			}
			got, err := r.try(ctx, q, s, delay)
			for ; errors.Is(err, errTooLate); got, err = r.try(ctx, q, s, delay) {
				fmt.Printf("%s, %s: %v, and runs again with an earlier one\n", q.Name, s.name, err)
				delay = delay * 9 / 10
			}
			if err != nil {
				return fmt.Errorf("%s, %s: %w", q.Name, s.name, err)
			}
			samples[i] = append(samples[i], got)
		}
	}

	const layout = "%-26s %7v %9v %6s %12v %13v %11v\n"
	fmt.Printf("\n"+layout, q.Name, "ms", "target ms", "", "tasks again", "their splits", "all splits")
	for i, s := range scenarios {
		got, target, met := medianOf(samples[i]), "", ""
		if s.target != nil {
			allowed := s.target(medianOf(samples[1]).time)
			target, met = fmt.Sprint(allowed.Milliseconds()), verdict(got.time <= allowed)
		}
		fmt.Printf(layout, s.name, got.time.Milliseconds(), target, met, got.furtherTasks, got.furtherSplits, got.splits)
	}
	return nil
}

var errTooLate = errors.New("the query ended before its fault")

// try runs a query under a scenario, and leaves the rig whole.
func (r *rig) try(ctx context.Context, q query, s scenario, delay time.Duration) (got sample, err error) {
	struck := make(chan error, 1)
	timer := time.AfterFunc(delay, func() { struck <- s.strike(r, s.victim) })
	if s.moment == 0 {
		if err := <-struck; err != nil {
			return got, err
		}
	}
	mark := r.mark()
	got.time, err = stopwatch.Time(ctx, r.client(), strings.Replace(q.Text, " ", " "+mark+" ", 1), q.want)
	if s.moment > 0 {
		if timer.Stop() {
			return got, cmp.Or(err, errTooLate)
		}
		err = errors.Join(err, <-struck)
		r.mesh.Peers[s.victim].Kill()
	}
	if err != nil {
		return got, err
	}
	if err := r.restore(ctx, s.victim); err != nil {
		return got, err
	}
	got.work, err = r.workOf(ctx, mark)
	return got, err
}

// medianOf returns the sample with the median time, or the slower of the middle two.
func medianOf(samples []sample) sample {
	return slices.SortedFunc(slices.Values(samples), func(a, b sample) int { return cmp.Compare(a.time, b.time) })[len(samples)/2]
}
