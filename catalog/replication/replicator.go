// Package replication keeps a peer's catalog level with the rest of its mesh.
//
// A change is pushed to every reachable peer, and synced there, before its
// statement returns. Whatever that misses is repaired in rounds: each peer syncs
// with one other, and with a few whose gossiped digest differs from its own.
// The same rounds tell a peer whether it is fenced, and the time by the mesh's
// clocks. A peer starts like this:
//
//	catalog, err := store.Open(store.Config{Dir: dir, Secret: secret})
//	mesh, err := gossip.Join(ctx, gossip.Config{
//		DataDir: dir, Secret: secret, // and so on
//		MeshID:  catalog.Snapshot().MeshID(),
//		Found:   func() (string, error) { return catalog.Found(adminPassword) },
//	})
//	replicator, err := replication.Start(catalog, mesh, replication.Config{})
//	err = replicator.CatchUp(ctx)
//
// It stops by closing the three in reverse order.
package replication

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"shoal/catalog/store"
	"shoal/gossip"
)

// DigestTag is the gossip tag that carries a peer's [store.Snapshot.Digest].
const DigestTag = "catalog"

const (
	retryPause     = 100 * time.Millisecond
	reportInterval = 10 * time.Second
)

// Config describes a [Replicator]. Its zero value has the defaults.
type Config struct {
	// FenceAfter is how long a peer may go without syncing with a majority before it is fenced.
	FenceAfter time.Duration
	Clock      func() time.Time // the wall clock
	Logger     *slog.Logger
}

// A Replicator is safe for concurrent use.
type Replicator struct {
	replica
	config Config
	mesh   *gossip.Mesh

	ctx     context.Context // ends at Close
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// Start replicates catalog over mesh until [Replicator.Close].
func Start(catalog *store.Store, mesh *gossip.Mesh, config Config) (*Replicator, error) {
	config.FenceAfter = cmp.Or(config.FenceAfter, DefaultFenceAfter)
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	if config.Clock == nil {
		config.Clock = time.Now
	}
	started := time.Now()
	r := &Replicator{config: config, mesh: mesh, replica: replica{
		name: mesh.Self().Name, catalog: catalog, members: func() []gossip.Member { return mesh.View().Counted() },
		wall: config.Clock, uptime: func() time.Duration { return time.Since(started) }, fenceAfter: config.FenceAfter,
		synced: map[string]time.Duration{}, boots: map[string]int64{},
	}}
	r.count(r.members(), 0)
	r.ctx, r.cancel = context.WithCancel(context.Background())
	if err := catalog.Replicate(r); err != nil {
		r.cancel()
		return nil, fmt.Errorf("cannot write the catalog: %w", err)
	}
	mesh.Handle(protocol, r.serve)
	r.running.Go(r.repair)
	return r, nil
}

// Close stops replicating. The catalog and the mesh stay open.
func (r *Replicator) Close() {
	r.cancel()
	r.running.Wait()
}

// CatchUp returns once this peer has all that the reachable peers had when it
// was called. It does not wait for peers that are down, unless this peer has
// never received the catalog.
func (r *Replicator) CatchUp(ctx context.Context) error {
	for reported := time.Now(); ; {
		obstacle := r.tryCatchUp(ctx)
		if obstacle == nil {
			return ctx.Err()
		}
		if time.Since(reported) > reportInterval {
			r.config.Logger.Warn("waiting for the mesh's catalog", "reason", obstacle)
			reported = time.Now()
		}
		select {
		case <-time.After(retryPause):
		case <-ctx.Done():
			return fmt.Errorf("gave up waiting for the mesh's catalog (%w): %w", ctx.Err(), obstacle)
		}
	}
}

func (r *Replicator) tryCatchUp(ctx context.Context) error {
	members := r.members()
	for i, err := range r.callAll(ctx, members) {
		if err != nil && members[i].State == gossip.Alive && !errors.Is(err, gossip.ErrUnreachable) && !errors.Is(err, errNotTaken) {
			return fmt.Errorf("peer %s: %w", members[i].Name, err)
		}
	}
	if r.catalog.Snapshot().MeshID() == "" {
		return errors.New("no reachable peer has it")
	}
	return nil
}

// Publish syncs with every member that can be reached, and warns unless they are a majority.
func (r *Replicator) Publish() (warning string) { return warnOfMinority(r.callAll(r.ctx, r.members())) }

// warnOfMinority takes the outcome of a sync with each member.
func warnOfMinority(errs []error) string {
	members := len(errs)
	if have := len(slices.DeleteFunc(errs, func(err error) bool { return err != nil })); have <= members/2 {
		return fmt.Sprintf("only %d of %d peers have this change; the others get it when they are back in touch", have, members)
	}
	return ""
}

// callAll returns, for each member, nil if it is now level with this peer.
func (r *Replicator) callAll(ctx context.Context, members []gossip.Member) []error {
	errs := make([]error, len(members))
	var calls sync.WaitGroup
	for i, member := range members {
		if member.Name != r.name {
			calls.Go(func() { errs[i] = r.call(ctx, member) })
		}
	}
	calls.Wait()
	return errs
}

// repair runs the rounds. None waits for the last, so a frozen peer cannot get this one fenced.
func (r *Replicator) repair() {
	rounds := time.NewTicker(r.roundInterval())
	defer rounds.Stop()
	random := rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))
	for wasFenced := false; ; {
		if digest := r.catalog.Snapshot().Digest(); r.mesh.Self().Tags[DigestTag] != digest {
			if err := r.mesh.SetTag(DigestTag, digest); err != nil {
				r.config.Logger.Error("cannot gossip the catalog's digest", "error", err)
			}
		}
		select {
		case <-rounds.C:
		case <-r.ctx.Done():
			return
		}
		for _, member := range r.partners(random) {
			r.running.Go(func() { _ = r.call(r.ctx, member) }) // the next rounds try again
		}
		switch err := r.Fenced(); {
		case err != nil && !wasFenced:
			r.config.Logger.Warn("fenced", "reason", err)
			wasFenced = true
		case err == nil && wasFenced:
			r.config.Logger.Info("no longer fenced")
			wasFenced = false
		}
	}
}
