//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"shoal/e2e/compare"
	"shoal/e2e/oracle"
	"shoal/e2e/servers"
	"shoal/e2e/tpc"
)

// hang is how long a query may take before it counts as stuck.
const hang = 3 * time.Minute

// Most of TPC-DS keeps a hundred rows of a narrow selection. These queries show any one row
// that is lost or doubled, or have a result that takes a while to deliver.
var telltales = []tpc.Query{
	{Name: "scan", Text: `SELECT ss_store_sk, count(*), sum(ss_ticket_number), sum(ss_net_paid) FROM store_sales GROUP BY 1`},
	{Name: "join", Text: `SELECT count(*), count(sr_item_sk), sum(ss_quantity), sum(sr_return_quantity)
		FROM store_sales FULL JOIN store_returns ON ss_item_sk = sr_item_sk AND ss_ticket_number = sr_ticket_number`},
	{Name: "groups", Text: `SELECT items, count(*), sum(paid)
		FROM (SELECT count(*) AS items, sum(cs_net_paid) AS paid FROM catalog_sales GROUP BY cs_order_number) GROUP BY 1`},
	{Name: "rows", Text: `SELECT ws_order_number, ws_item_sk, ws_net_paid FROM web_sales WHERE ws_order_number % 16 = 0 AND ws_order_number < 60000`},
}

type query struct {
	tpc.Query
	want compare.Expected
}

// prepareQueries returns the folder of the data, and queries of which about a quarter are telltales.
func prepareQueries(ctx context.Context, scale float64) (dir string, queries []query, _ error) {
	w, err := tpc.DS.Open(ctx, scale, oracle.Config{Memory: "2GiB"})
	if err != nil {
		return "", nil, err
	}
	defer w.Close()
	for _, q := range slices.Concat(w.Queries, slices.Repeat(telltales, 8)) {
		want, err := w.Expect(ctx, q)
		if err != nil {
			return "", nil, err
		}
		queries = append(queries, query{q, want})
	}
	return w.Dir, queries, nil
}

// A load is the clients' work. It is safe for concurrent use.
type load struct {
	binary  servers.Binary
	peers   []*servers.Peer
	queries []query
	journal *journal

	mu    sync.Mutex
	asked []int           // the first server of each running query
	times []time.Duration // of the right answers
}

// client runs one query after another, and ends the one that it has when over is closed.
func (l *load) client(ctx context.Context, random *rand.Rand, over <-chan struct{}) {
	for going(ctx, over) {
		q, order := l.queries[random.IntN(len(l.queries))], random.Perm(len(l.peers))
		settings := []string{"--set", "distribute=always"}
		if random.IntN(2) == 0 {
			settings = append(settings, "--set", "broadcast_limit=0")
		}
		what := fmt.Sprintf("%s sent to %s with %s", q.Name, l.peers[order[0]].Name, strings.Join(settings, " "))
		start := l.begin(order[0])
		got, err := l.ask(ctx, order, q.Text, settings...)
		if err == nil {
			err = q.want.Check(got)
		}
		l.end(order[0], start, err == nil)
		if what = fmt.Sprintf("%s, after %s", what, time.Since(start).Round(ms)); ctx.Err() == nil {
			l.journal.check(what, err)
		}
	}
}

func going(ctx context.Context, over <-chan struct{}) bool {
	select {
	case <-over:
		return false
	default:
		return ctx.Err() == nil
	}
}

// ask runs `shoal sql` with the peers as its servers, in the given order.
func (l *load) ask(ctx context.Context, order []int, text string, flags ...string) (compare.Result, error) {
	var addresses []string
	for _, i := range order {
		addresses = append(addresses, l.peers[i].Address())
	}
	stuck := time.AfterFunc(hang, func() { l.journal.fatal("a query hangs", errors.New(text)) })
	defer stuck.Stop()
	client := servers.Remote{Binary: l.binary, Servers: strings.Join(addresses, ","), Flags: append([]string{"--tls=false", "--catalog", "lake"}, flags...)}
	return client.Answer(ctx, text)
}

func (l *load) begin(peer int) time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.asked = append(l.asked, peer)
	return time.Now()
}

func (l *load) end(peer int, start time.Time, right bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.Index(l.asked, peer)
	l.asked = slices.Delete(l.asked, i, i+1)
	if right {
		l.times = append(l.times, time.Since(start))
	}
}

func (l *load) askedPeers() []int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.asked)
}

func (l *load) answered() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.times)
}

func (l *load) report(out io.Writer) {
	_, _ = fmt.Fprintf(out, "\n%d right answers in %s", len(l.times), l.journal.elapsed())
	if times := slices.Sorted(slices.Values(l.times)); len(times) > 0 {
		_, _ = fmt.Fprintf(out, "; half within %s, all within %s", times[len(times)/2].Round(ms), times[len(times)-1].Round(ms))
	}
	_, _ = fmt.Fprintln(out)
}
