//go:build unix

// Command faults measures what a lost, frozen or slow peer costs a query, and what failover costs with no fault.
//
// Three peers have the same fixed share of a core, so a survivor gains nothing from
// another's death, as on separate machines. Every answer is checked.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"shoal/e2e/compare"
	"shoal/e2e/oracle"
	"shoal/e2e/tpc"
)

type options struct {
	scale, share    float64
	runs            int
	memory, cgroups string
}

type query struct {
	tpc.Query
	want compare.Expected
}

var (
	scanHeavy = tpc.Query{Name: "scan", Text: `SELECT ss_store_sk, count(*), sum(ss_quantity),
		sum(ss_wholesale_cost), sum(ss_list_price), sum(ss_sales_price), sum(ss_ext_discount_amt), sum(ss_ext_sales_price),
		sum(ss_ext_wholesale_cost), sum(ss_ext_list_price), sum(ss_ext_tax), sum(ss_coupon_amt), sum(ss_net_paid),
		sum(ss_net_paid_inc_tax), sum(ss_net_profit) FROM store_sales GROUP BY 1`}
	shuffleHeavy = tpc.Query{Name: "shuffle", Text: `SELECT count(*), count(sr_item_sk), sum(ss_quantity), sum(sr_return_quantity)
		FROM store_sales LEFT JOIN store_returns ON ss_item_sk = sr_item_sk AND ss_ticket_number = sr_ticket_number`}
	// ordinary are the TPC-DS queries on which failover is also timed with no fault.
	ordinary = []int{7, 15, 19, 26, 43, 55, 84, 91}
)

func main() {
	var o options
	flag.Float64Var(&o.scale, "scale", 10, "scale factor of TPC-DS")
	flag.Float64Var(&o.share, "share", 0.2, "each peer's share of one core")
	flag.IntVar(&o.runs, "runs", 3, "timed runs of each case")
	flag.StringVar(&o.memory, "memory", "2GiB", "each peer's memory limit")
	flag.StringVar(&o.cgroups, "cgroup", cgroupRoot(), "folder of a cgroup in which to make the peers' own")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) (err error) {
	if o.runs < 1 || o.share <= 0 || o.share > 1 {
		return errors.New("-runs must be at least 1, and -share above 0 and at most 1")
	}
	dir, queries, err := prepareQueries(ctx, o.scale)
	if err != nil {
		return err
	}
	r := &rig{options: o}
	defer func() { err = errors.Join(err, r.close()) }()
	if err := r.start(ctx, dir); err != nil {
		return err
	}
	fmt.Printf("TPC-DS at scale %g, three peers with %g of a core and %s each, column cache off, median of %d\n", o.scale, o.share, o.memory, o.runs)
	err = r.measure(ctx, queries)
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w\n%s", err, r.mesh.Logs())
	}
	return err
}

func (r *rig) measure(ctx context.Context, queries []query) error {
	if err := r.measureFaults(ctx, queries[0], append(losses(), slowdown)); err != nil {
		return err
	}
	if err := r.measureFaults(ctx, queries[1], losses()); err != nil {
		return err
	}
	return r.measureOverhead(ctx, queries[:2], queries[2:])
}

// prepareQueries returns the folder of the data, and the two heavy queries followed by the ordinary ones.
func prepareQueries(ctx context.Context, scale float64) (dir string, queries []query, err error) {
	w, err := tpc.DS.Open(ctx, scale, oracle.Config{Memory: "2GiB"})
	if err != nil {
		return "", nil, err
	}
	defer w.Close()
	queries = []query{{Query: scanHeavy}, {Query: shuffleHeavy}}
	for _, n := range ordinary {
		queries = append(queries, query{Query: w.Queries[n-1]})
	}
	for i, q := range queries {
		if queries[i].want, err = w.Expect(ctx, q.Query); err != nil {
			return "", nil, err
		}
	}
	return w.Dir, queries, nil
}
