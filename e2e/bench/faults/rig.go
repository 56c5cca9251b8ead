//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"shoal/e2e/compare"
	"shoal/e2e/servers"
)

// The peers' roles, by their places in the mesh.
const (
	coordinator = iota
	bystander
	worker
	peers
)

// A rig is three peers, each in a cgroup of its own.
type rig struct {
	options
	binary   servers.Binary
	mesh     *servers.Mesh
	groups   []cgroup
	observer *servers.Client // of the bystander, which no fault strikes
	serial   int             // of the last query that was marked
}

// start must be followed by close, even if it fails.
func (r *rig) start(ctx context.Context, dir string) (err error) {
	if r.binary, err = servers.Build(ctx); err != nil {
		return err
	}
	if r.mesh, err = r.binary.StartMesh(ctx, 0, "--memory", r.memory); err != nil {
		return err
	}
	for i := range peers {
		group, err := os.MkdirTemp(r.cgroups, "shoal-bench-")
		if err != nil {
			return fmt.Errorf("the benchmark needs root, or a -cgroup that it may write: %w", err)
		}
		r.groups = append(r.groups, cgroup(group))
		p, err := r.mesh.NewPeer()
		if err != nil {
			return err
		}
		p.Launcher = r.groups[i].launcher()
		if err := r.restore(ctx, i); err != nil {
			return err
		}
	}
	r.observer, err = r.mesh.Peers[bystander].Connect(ctx, servers.CreateLake(dir), "SET SESSION distribute = 'never'")
	return err
}

// restore gives a peer its full share, and starts it if it is not running.
func (r *rig) restore(ctx context.Context, peer int) error {
	if err := r.groups[peer].limit(r.share); err != nil {
		return err
	}
	if p := r.mesh.Peers[peer]; !p.Running() {
		if err := p.Start(); err != nil {
			return err
		}
	}
	return r.mesh.Wait(ctx)
}

func (r *rig) close() (err error) {
	if r.observer != nil {
		err = r.observer.Close()
	}
	if r.mesh != nil {
		err = errors.Join(err, r.mesh.Close())
	}
	for _, g := range r.groups {
		err = errors.Join(err, os.Remove(string(g)))
	}
	return err
}

// client is `shoal sql`, which asks the coordinator first. With the cache off, a peer that has restarted is as fast as the others.
func (r *rig) client() servers.Remote {
	return servers.Remote{Binary: r.binary, Servers: r.mesh.Addresses(), Flags: []string{
		"--catalog", "lake", "--set", "column_cache=false", "--set", "distribute=always", "--set", "broadcast_limit=0",
	}}
}

// mark returns a comment that tells one run of a query from all others.
func (r *rig) mark() string {
	r.serial++
	return fmt.Sprintf("/* run %d */", r.serial)
}

// work is what some tasks of a query have done.
type work struct {
	splits  int64 // that they have begun
	further int64 // those that were not first attempts
}

// workOf sums the tasks of a marked query that meet a condition. A peer's tasks are forgotten when it dies.
func workOf(ctx context.Context, e compare.Engine, mark, condition string) (w work, _ error) {
	result, err := e.Answer(ctx, `
		SELECT coalesce(sum(splits), 0), count(CASE WHEN attempt > 0 THEN 1 END)
		FROM system.runtime.tasks WHERE `+condition+` AND query_id IN (
			SELECT query_id FROM system.runtime.queries WHERE query LIKE '%`+mark+`%' AND query NOT LIKE '%system.runtime%')`)
	if err != nil {
		return w, err
	}
	_, err = fmt.Sscan(result.Rows[0][0].Text+" "+result.Rows[0][1].Text, &w.splits, &w.further)
	return w, err
}
