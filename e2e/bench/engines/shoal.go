package engines

import (
	"context"
	"errors"
	"fmt"

	"shoal/e2e/bench/stopwatch"
	"shoal/e2e/servers"
)

// Shoal is a running mesh, asked through Flight SQL on its first peer.
type Shoal struct {
	stopwatch.Runner
	Mesh *servers.Mesh

	client *servers.Client
	setup  Setup
}

// AnyCore leaves a peer all the cores.
const AnyCore = ""

// Shoal starts a peer on each list of cores, which is written as taskset takes it.
func (s Setup) Shoal(ctx context.Context, binary servers.Binary, cores ...string) (*Shoal, error) {
	mesh, err := binary.StartMesh(ctx, 0, "--memory", fmt.Sprint(s.Memory))
	if err != nil {
		return nil, err
	}
	shoal := &Shoal{Mesh: mesh, setup: s}
	if err := shoal.start(ctx, cores); err != nil {
		return nil, errors.Join(fmt.Errorf("%w\n%s", err, mesh.Logs()), mesh.Close())
	}
	shoal.Runner = stopwatch.Runner{Name: "Shoal", Engine: shoal.client}
	return shoal, nil
}

func (s *Shoal) start(ctx context.Context, cores []string) (err error) {
	for _, list := range cores {
		peer, err := s.Mesh.NewPeer()
		if err != nil {
			return err
		}
		if list != AnyCore {
			peer.Launcher = []string{"taskset", "--cpu-list", list}
		}
		if err := peer.Start(); err != nil {
			return err
		}
		if err := s.Mesh.Wait(ctx); err != nil {
			return err
		}
	}
	s.client, err = s.Connect(ctx, servers.CreateLake(s.setup.Dir))
	return err
}

// Connect returns one more session on the tables, which begins with the given statements.
func (s *Shoal) Connect(ctx context.Context, first ...string) (*servers.Client, error) {
	return s.Mesh.Peers[0].Connect(ctx, append(first, servers.UseLake, fmt.Sprint("SET SESSION column_cache = ", s.setup.Cache))...)
}

// Close kills the peers.
func (s *Shoal) Close() error { return errors.Join(s.client.Close(), s.Mesh.Close()) }
