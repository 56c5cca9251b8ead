// Package replication keeps a peer's catalog level with the rest of its mesh.
//
// A change is pushed to every reachable peer, and synced there, before its
// statement returns. Whatever that misses is repaired in the background: each
// peer gossips a digest of its catalog, and peers whose digests differ swap
// changes. A peer starts like this:
//
//	catalog, err := store.Open(store.Config{Dir: dir, Secret: secret})
//	mesh, err := gossip.Join(ctx, gossip.Config{
//		DataDir: dir, Secret: secret, // and so on
//		MeshID:  catalog.Snapshot().MeshID(),
//		Found:   func() (string, error) { return catalog.Found(adminPassword) },
//	})
//	replicator := replication.Start(catalog, mesh, logger)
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
	"slices"
	"sync"
	"time"

	"shoal/catalog/store"
	"shoal/gossip"
)

// DigestTag is the gossip tag that carries a peer's [store.Snapshot.Digest].
const DigestTag = "catalog"

const (
	// A peer that gossip has given up on may only be slow, so it is tried too, but briefly.
	failedPatience = 250 * time.Millisecond
	repairPause    = 100 * time.Millisecond
	repairInterval = 2 * time.Second
)

// A Replicator is safe for concurrent use.
type Replicator struct {
	catalog *store.Store
	mesh    *gossip.Mesh
	logger  *slog.Logger

	ctx     context.Context // ends at Close
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// Start replicates catalog over mesh until [Replicator.Close]. A nil logger logs nothing.
func Start(catalog *store.Store, mesh *gossip.Mesh, logger *slog.Logger) *Replicator {
	r := &Replicator{catalog: catalog, mesh: mesh, logger: cmp.Or(logger, slog.New(slog.DiscardHandler))}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	catalog.Replicate(r.publish)
	mesh.Handle(protocol, r.serve)
	r.running.Go(r.repair)
	return r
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
	for {
		obstacle := r.tryCatchUp(ctx)
		if obstacle == nil {
			return ctx.Err()
		}
		select {
		case <-time.After(repairPause):
		case <-ctx.Done():
			return fmt.Errorf("gave up waiting for the mesh's catalog (%w): %w", ctx.Err(), obstacle)
		}
	}
}

func (r *Replicator) tryCatchUp(ctx context.Context) error {
	members := r.members()
	for i, err := range r.syncAll(ctx, members) {
		if err != nil && members[i].State == gossip.Alive && !errors.Is(err, gossip.ErrUnreachable) {
			return fmt.Errorf("peer %s: %w", members[i].Name, err)
		}
	}
	if r.catalog.Snapshot().MeshID() == "" {
		return errors.New("no reachable peer has it")
	}
	return nil
}

// publish ignores the statement's cancellation: the change is made, so the
// promise about the next statement still holds.
func (r *Replicator) publish(context.Context) (warning string) {
	members := r.members()
	have := len(slices.DeleteFunc(r.syncAll(r.ctx, members), func(err error) bool { return err != nil }))
	if have <= len(members)/2 {
		return fmt.Sprintf("only %d of %d peers have this change; the others get it when they are back in touch", have, len(members))
	}
	return ""
}

// members returns those that count towards a majority, this peer included.
func (r *Replicator) members() []gossip.Member {
	return slices.DeleteFunc(slices.Clone(r.mesh.View().Members), func(m gossip.Member) bool { return m.State == gossip.Left })
}

// syncAll returns, for each member, nil if it is now level with this peer.
func (r *Replicator) syncAll(ctx context.Context, members []gossip.Member) []error {
	errs := make([]error, len(members))
	var syncs sync.WaitGroup
	for i, member := range members {
		if member.Name == r.mesh.Self().Name {
			continue
		}
		syncs.Go(func() {
			if errs[i] = r.sync(ctx, member); errs[i] != nil {
				r.logger.Debug("cannot sync the catalog", "peer", member.Name, "error", errs[i])
			}
		})
	}
	syncs.Wait()
	return errs
}

// repair gossips this peer's digest and syncs with running peers that gossip another.
func (r *Replicator) repair() {
	for {
		snapshot := r.catalog.Snapshot()
		digest := snapshot.Digest()
		if r.mesh.Self().Tags[DigestTag] != digest {
			if err := r.mesh.SetTag(DigestTag, digest); err != nil {
				r.logger.Error("cannot gossip the catalog's digest", "error", err)
			}
		}
		// The pause lets pushes and tags that are on their way arrive.
		select {
		case <-time.After(repairPause):
		case <-r.ctx.Done():
			return
		}
		view := r.mesh.View()
		r.syncAll(r.ctx, slices.DeleteFunc(view.Alive(), func(m gossip.Member) bool { return m.Tags[DigestTag] == digest }))
		select {
		case <-snapshot.Changed():
		case <-view.Changed():
		case <-time.After(repairInterval):
		case <-r.ctx.Done():
			return
		}
	}
}
