//go:build unix

// Command chaos kills, freezes, restarts and partitions real peers under a TPC-DS load.
//
// Clients can always reach at least one peer, so every query must give DuckDB's answer.
// A seed fixes the faults, their timing and each client's queries, though not how they interleave.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"shoal/e2e/servers"
)

type options struct {
	seed                             uint64
	faults, peers, clients, failures int
	scale                            float64
	gap                              time.Duration
	memory                           string
}

func main() {
	var o options
	flag.Uint64Var(&o.seed, "seed", uint64(rand.Uint32()), "seed of the faults and the queries")
	flag.IntVar(&o.faults, "faults", 1000, "number of faults")
	flag.DurationVar(&o.gap, "gap", 700*time.Millisecond, "mean time from one fault to the next")
	flag.Float64Var(&o.scale, "scale", 1, "scale factor")
	flag.IntVar(&o.peers, "peers", 5, "number of peers")
	flag.IntVar(&o.clients, "clients", 4, "number of concurrent clients")
	flag.StringVar(&o.memory, "memory", "2GiB", "each peer's memory limit")
	flag.IntVar(&o.failures, "failures", 1, "number of failures that ends the run")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) error {
	if o.peers < 2 || o.peers > mostPeers || min(o.faults, o.clients, o.failures) < 1 {
		return fmt.Errorf("-peers must be from 2 to %d, and -faults, -clients and -failures at least 1", mostPeers)
	}
	binary, err := servers.Build(ctx)
	if err != nil {
		return err
	}
	net, err := isolate(binary)
	if errors.Is(err, errNoNamespaces) {
		fmt.Printf("running on loopback, with no partitions: %v\n", err)
	} else if err != nil {
		return err
	}
	dir, queries, err := prepareQueries(ctx, o.scale)
	if err != nil {
		return err
	}
	mesh, err := binary.StartMesh(ctx, 0, "--memory", o.memory, "--tls=false")
	if err != nil {
		return err
	}
	defer mesh.Close()
	if err := populate(ctx, mesh, net, o.peers, dir); err != nil {
		return fmt.Errorf("%w\n%s", err, mesh.Logs())
	}

	fmt.Printf("seed %d: %d faults on %d peers, under %d clients at scale %g\n", o.seed, o.faults, o.peers, o.clients, o.scale)
	// A failure ends the faults at once, but the clients only after the peers' stacks have shown what they wait for.
	ctx, dismiss := context.WithCancel(ctx)
	defer dismiss()
	sound, abort := context.WithCancel(ctx)
	defer abort()
	j := newJournal(o.failures, abort)
	l := &load{binary: binary, peers: mesh.Peers, queries: queries, journal: j}
	n := newNemesis(mesh.Peers, net, l, j)
	e := newEvidence(l)

	var clients sync.WaitGroup
	over := make(chan struct{})
	for i := range o.clients {
		clients.Go(func() { l.client(ctx, rand.New(rand.NewPCG(o.seed, uint64(i+1))), over) })
	}
	clients.Go(func() { e.watch(ctx, over) })
	n.run(sound, plan(rand.New(rand.NewPCG(o.seed, 0)), o.faults, o.gap, net != nil))
	close(over)
	answered := make(chan struct{})
	go func() { clients.Wait(); close(answered) }()
	select {
	case <-sound.Done():
	case <-answered:
		if sound.Err() == nil {
			j.check("settling after the last fault", settle(ctx, mesh))
			e.gather(ctx)
			j.check("the evidence of recovery", e.sufficient())
		}
	}
	verdict := errors.Join(j.close(mesh.Peers), ctx.Err())
	dismiss()
	<-answered

	n.report(os.Stdout)
	l.report(os.Stdout)
	e.report(os.Stdout)
	return verdict
}

// populate starts the peers, and gives them the files in dir.
func populate(ctx context.Context, mesh *servers.Mesh, net *network, peers int, dir string) error {
	for range peers {
		p, err := mesh.NewPeer()
		if err == nil && net != nil {
			err = net.attach(p)
		}
		if err != nil {
			return err
		}
		if err := p.Start(); err != nil {
			return err
		}
		if err := mesh.Wait(ctx); err != nil {
			return err
		}
	}
	client, err := mesh.Peers[0].Connect(ctx, servers.CreateLake(dir))
	if err != nil {
		return err
	}
	return client.Close()
}

// settle waits until the mesh is whole again, and has no work left over.
func settle(ctx context.Context, mesh *servers.Mesh) error {
	if err := mesh.Wait(ctx); err != nil {
		return err
	}
	return servers.Eventually(ctx, func(ctx context.Context) error {
		for _, p := range mesh.Peers {
			metrics, err := p.Metrics(ctx)
			if err != nil {
				return err
			}
			for _, name := range []string{"shoal_queries_running", "shoal_tasks_running"} {
				if value, ok := metrics[name]; !ok || value != 0 {
					return fmt.Errorf("%s does not have %s at 0, but at %g", p.Name, name, value)
				}
			}
		}
		return nil
	})
}
