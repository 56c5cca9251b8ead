//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"time"
)

// signs lists what the mesh remembers of recoveries, each with a name that is the same whenever it is seen.
const signs = `
	SELECT 'moved', query_id FROM system.runtime.queries WHERE attempt > 1 AND query NOT LIKE '%system.runtime%'
	UNION ALL
	SELECT 'redone', concat(query_id, ' ', CAST(stage AS varchar), ' ', peer, ' ', CAST(attempt AS varchar))
	FROM system.runtime.tasks WHERE attempt > 0`

// evidence shows that the faults made the mesh recover. Peers forget, so it is gathered all along, and its counts are lower bounds.
type evidence struct {
	load *load
	seen map[string]map[string]bool // by sign and name
}

func newEvidence(l *load) *evidence {
	return &evidence{l, map[string]map[string]bool{"moved": {}, "redone": {}}}
}

func (e *evidence) watch(ctx context.Context, over <-chan struct{}) {
	for ; going(ctx, over); pause(ctx, 2*time.Second) {
		e.gather(ctx)
	}
}

func (e *evidence) gather(ctx context.Context) {
	result, err := e.load.ask(ctx, rand.Perm(len(e.load.peers)), signs)
	if ctx.Err() == nil {
		e.load.journal.check("reading system.runtime", err)
	}
	for _, row := range result.Rows {
		e.seen[row[0].Text][row[1].Text] = true
	}
}

func (e *evidence) sufficient() error {
	if len(e.seen["moved"])+len(e.seen["redone"]) == 0 {
		return errors.New("no query had to recover")
	}
	return nil
}

func (e *evidence) report(out io.Writer) {
	_, _ = fmt.Fprintf(out, "at least %d queries changed their coordinator, and %d tasks were further attempts\n", len(e.seen["moved"]), len(e.seen["redone"]))
}
