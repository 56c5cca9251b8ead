package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"golang.org/x/sync/errgroup"

	"shoal/cli/shell"
	"shoal/node"
)

const (
	// longQuery compares tens of millions of pairs of sales, which leaves time to kill its coordinator.
	longQuery = `SELECT a.ss_store_sk AS store, count(*) AS cheaper_that_day
FROM store_sales a JOIN date_dim ON a.ss_sold_date_sk = d_date_sk
JOIN store_sales b ON a.ss_store_sk = b.ss_store_sk AND a.ss_sold_date_sk = b.ss_sold_date_sk
WHERE d_year = 2001 AND b.ss_net_paid < a.ss_net_paid
GROUP BY store ORDER BY store`

	longQueryPeer = "SELECT peer FROM system.runtime.queries WHERE query = ? AND state = ? ORDER BY started DESC LIMIT 1"
)

// showFailover runs a query twice, kills its coordinator the second time, and then starts that peer again.
func (d *demo) showFailover(ctx context.Context, console *shell.Console) error {
	run := func(ctx context.Context) (string, error) {
		var table strings.Builder
		shown := *console
		shown.Out, shown.Timing = io.MultiWriter(console.Out, &table), true
		err := shown.Script(ctx, longQuery)
		return table.String(), err
	}
	fmt.Fprintf(d.Log, "\n%s;\n", longQuery)
	calm, err := run(ctx)
	if err != nil {
		return err
	}

	fmt.Fprintln(d.Log, "\nNow the same query, and its coordinator is killed while it runs.")
	var again string
	both, running := errgroup.WithContext(ctx)
	answered := make(chan struct{})
	both.Go(func() (err error) {
		defer close(answered)
		again, err = run(running)
		return err
	})
	victim := -1
	both.Go(func() (err error) {
		victim, err = d.killCoordinator(running, answered)
		return err
	})
	if err := both.Wait(); err != nil {
		return err
	}
	if again != calm {
		return errors.New("the two answers differ")
	}
	heir, err := d.text(ctx, longQueryPeer, longQuery, "FINISHED")
	if err != nil {
		return err
	}
	config := d.configs[victim]
	fmt.Fprintf(d.Log, "The demo killed %s in mid-query, and the same answer arrived from %s.\n", config.Name, heir)

	config.Join = d.servers
	restarted, err := node.Start(ctx, config)
	if err == nil {
		d.peers[victim] = restarted
		fmt.Fprintf(d.Log, "%s has started again.\n", config.Name)
	}
	return err
}

// killCoordinator waits until a peer runs the long query, kills it and returns its position.
func (d *demo) killCoordinator(ctx context.Context, answered <-chan struct{}) (int, error) {
	for {
		select {
		case <-answered:
			return -1, errors.New("the query ended before its coordinator could be killed")
		case <-time.After(20 * time.Millisecond):
		}
		name, err := d.text(ctx, longQueryPeer, longQuery, "RUNNING")
		if err != nil {
			return -1, err
		}
		if i := slices.IndexFunc(d.configs, func(c node.Config) bool { return c.Name == name }); i >= 0 {
			d.peers[i].Kill()
			return i, nil
		}
	}
}

// text returns the one value of a query.
func (d *demo) text(ctx context.Context, query string, parameters ...string) (string, error) {
	var v lastValue
	_, err := d.client.Run(ctx, query, parameters, &v)
	return string(v), err
}

// lastValue receives a result.
type lastValue string

func (*lastValue) Begin(*arrow.Schema) error { return nil }

func (v *lastValue) Write(record arrow.RecordBatch) error {
	*v = lastValue(record.Column(0).ValueStr(int(record.NumRows()) - 1))
	return nil
}
