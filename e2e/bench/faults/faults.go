//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"shoal/e2e/bench/stopwatch"
	"shoal/e2e/oracle"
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
			for ; errors.Is(err, errTooLate) && delay > time.Millisecond; got, err = r.try(ctx, q, s, delay) {
				fmt.Printf("%s, %s: %v, and runs again with an earlier one\n", q.Name, s.name, err)
				delay = delay * 9 / 10
			}
			if err != nil {
				return fmt.Errorf("%s, %s: %w", q.Name, s.name, err)
			}
			samples[i] = append(samples[i], got)
		}
	}

	const layout = "%-26s %7v %9v %6s %12v %7v %7v\n"
	fmt.Printf("\n"+layout, q.Name, "ms", "target ms", "", "tasks again", "splits", "redone")
	for i, s := range scenarios {
		got, target, met := medianOf(samples[i]), "", ""
		if s.target != nil {
			allowed := s.target(medianOf(samples[1]).time)
			target, met = fmt.Sprint(allowed.Milliseconds()), stopwatch.Verdict(got.time <= allowed)
		}
		redone := fmt.Sprintf("%.0f%%", 100*(float64(got.splits)/float64(medianOf(samples[0]).splits)-1))
		fmt.Printf(layout, s.name, got.time.Milliseconds(), target, met, got.further, got.splits, redone)
	}
	return nil
}

var errTooLate = errors.New("the query ended before its fault")

// try runs a query under a scenario, and leaves the rig whole.
func (r *rig) try(ctx context.Context, q query, s scenario, delay time.Duration) (got sample, err error) {
	if s.moment == 0 {
		if err := s.strike(r, s.victim); err != nil {
			return got, err
		}
	}
	var (
		mark     = r.mark()
		lost     work
		faultErr error
		striking sync.WaitGroup
	)
	running, ended := context.WithCancel(ctx)
	if s.moment > 0 {
		striking.Go(func() { lost, faultErr = r.strikeAfter(running, delay, s, mark) })
	}
	got.time, err = stopwatch.Time(ctx, r.client(), strings.Replace(q.Text, " ", " "+mark+" ", 1), q.want)
	ended()
	striking.Wait()
	if err = cmp.Or(err, faultErr); err != nil {
		return got, err
	}
	if s.moment > 0 {
		r.mesh.Peers[s.victim].Kill()
	}
	if err := r.restore(ctx, s.victim); err != nil {
		return got, err
	}
	if got.work, err = workOf(ctx, r.observer, mark, "true"); err == nil && got.splits == 0 {
		err = errors.New("system.runtime.tasks does not show the query")
	}
	got.splits += lost.splits
	return got, err
}

// strikeAfter inflicts a fault unless ctx ends first, and returns what the victim had done just before.
func (r *rig) strikeAfter(ctx context.Context, delay time.Duration, s scenario, mark string) (work, error) {
	select {
	case <-ctx.Done():
	case <-time.After(delay):
	}
	lost, err := workOf(ctx, r.observer, mark, "peer = "+oracle.Quote(r.mesh.Peers[s.victim].Name))
	if ctx.Err() != nil {
		return lost, errTooLate
	}
	return lost, errors.Join(err, s.strike(r, s.victim))
}

// medianOf returns the sample with the median time, or the slower of the middle two.
func medianOf(samples []sample) sample {
	return slices.SortedFunc(slices.Values(samples), func(a, b sample) int { return cmp.Compare(a.time, b.time) })[len(samples)/2]
}
