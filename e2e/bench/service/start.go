package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"shoal/e2e/bench/stopwatch"
	"shoal/e2e/compare"
	"shoal/e2e/tpc"
	"shoal/e2e/trino"
)

// settle is how long a server is left alone before it counts as idle.
const settle = 5 * time.Second

var selectOne = tpc.Case{
	Query: tpc.Query{Name: "SELECT 1", Text: "SELECT 1"},
	Want:  compare.Exactly(compare.Result{Columns: []string{"_col0"}, Rows: []compare.Row{{{Kind: compare.Exact, Text: "1"}}}}, true),
}

// starts holds the figures of each start of one engine.
type starts struct {
	ready []time.Duration
	idle  []int64
}

// start times each engine from an empty folder to its first answer, and then weighs it.
func (r rig) start(ctx context.Context) error {
	var ours, theirs starts
	for range r.runs {
		if err := errors.Join(r.startShoal(ctx, &ours), r.startTrino(ctx, &theirs)); err != nil {
			return err
		}
	}
	const idleTarget = 60e6
	idle := stopwatch.Median(ours.idle)
	heading("A server's start", "Trino", "Shoal")
	speedup("To its first answer", stopwatch.Median(theirs.ready), stopwatch.Median(ours.ready), 50)
	fmt.Printf("  %-42s %12s %12s %9s  under %s: %s\n", "Resident when idle", megabytes(stopwatch.Median(theirs.idle)), megabytes(idle), "",
		megabytes(idleTarget), stopwatch.Verdict(idle < idleTarget))
	return nil
}

func (r rig) startShoal(ctx context.Context, s *starts) error {
	mesh, err := r.binary.StartMesh(ctx, 0, "--memory", fmt.Sprint(r.setup.Memory))
	if err != nil {
		return err
	}
	defer mesh.Close()
	peer, err := mesh.NewPeer()
	if err != nil {
		return err
	}
	began := time.Now()
	if err := peer.Start(); err != nil {
		return err
	}
	return s.record(ctx, began, peer.Resident, func(ctx context.Context) error {
		if err := peer.Probe(ctx, "/readyz"); err != nil {
			return err
		}
		client, err := peer.Connect(ctx)
		if err != nil {
			return err
		}
		defer client.Close()
		return askOne(ctx, client)
	})
}

func (r rig) startTrino(ctx context.Context, s *starts) error {
	dir, err := os.MkdirTemp("", "shoal-trino-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	began := time.Now()
	server, err := r.setup.Trino(ctx, dir)
	if err != nil {
		return err
	}
	defer server.Kill()
	return s.record(ctx, began, server.Resident, func(ctx context.Context) error { return askOne(ctx, trino.NewSession()) })
}

func askOne(ctx context.Context, e compare.Engine) error {
	_, err := stopwatch.Time(ctx, e, selectOne.Text, selectOne.Want)
	return err
}

// record asks until there is an answer. It asks more often than [servers.Eventually], whose pause would hide a peer's start.
func (s *starts) record(ctx context.Context, began time.Time, resident func() (int64, error), ask func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for err := ask(ctx); err != nil; err = ask(ctx) {
		if ctx.Err() != nil {
			return err
		}
		time.Sleep(2 * time.Millisecond)
	}
	s.ready = append(s.ready, time.Since(began))
	time.Sleep(settle)
	idle, err := resident()
	s.idle = append(s.idle, idle)
	return err
}
