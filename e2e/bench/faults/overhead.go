//go:build unix

package main

import (
	"context"
	"fmt"
	"time"

	"shoal/e2e/bench/stopwatch"
	"shoal/e2e/servers"
)

// measureOverhead times queries with failover on and off. It keeps one session, since a login for each would hide the difference.
func (r *rig) measureOverhead(ctx context.Context, heavy, ordinary []query) error {
	client, err := r.mesh.Peers[coordinator].Connect(ctx, servers.UseLake, "SET SESSION column_cache = false", "SET SESSION distribute = 'always'")
	if err != nil {
		return err
	}
	defer client.Close()
	const layout = "%-26s %7v %9v %8s %s\n"
	line := func(name string, on, off time.Duration, judged bool) {
		cost, met := float64(on)/float64(off)-1, ""
		if judged {
			met = stopwatch.Verdict(cost < 0.05)
		}
		fmt.Printf(layout, name, on.Milliseconds(), off.Milliseconds(), fmt.Sprintf("%+.1f%%", 100*cost), met)
	}
	fmt.Printf("\n"+layout, "failover with no fault", "on ms", "off ms", "cost", "")

	var totalOn, totalOff time.Duration
	for _, q := range ordinary {
		on, off, err := r.alternate(ctx, client, q)
		if err != nil {
			return err
		}
		line(q.Name, on, off, false)
		totalOn, totalOff = totalOn+on, totalOff+off
	}
	line("those together", totalOn, totalOff, true)

	if _, err := client.Answer(ctx, "SET SESSION broadcast_limit = 0"); err != nil {
		return err
	}
	for _, q := range heavy {
		on, off, err := r.alternate(ctx, client, q)
		if err != nil {
			return err
		}
		line(q.Name, on, off, true)
	}
	return nil
}

// alternate returns a query's median times. After a run to warm up they go off, on, on, off, off and so on, so that neither is always first.
func (r *rig) alternate(ctx context.Context, client *servers.Client, q query) (on, off time.Duration, _ error) {
	times := map[bool][]time.Duration{}
	for i := range 1 + 2*r.runs {
		failover := i/2%2 == 1
		if _, err := client.Answer(ctx, fmt.Sprint("SET SESSION failover = ", failover)); err != nil {
			return 0, 0, err
		}
		elapsed, err := stopwatch.Time(ctx, client, q.Text, q.want)
		if err != nil {
			return 0, 0, fmt.Errorf("%s with failover = %t: %w", q.Name, failover, err)
		}
		if i > 0 {
			times[failover] = append(times[failover], elapsed)
		}
	}
	return stopwatch.Median(times[true]), stopwatch.Median(times[false]), nil
}
