package node

import (
	"context"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"

	"shoal/catalog/sqlerr"
	"shoal/gossip"
	"shoal/node/ask"
	"shoal/node/history"
	"shoal/node/link"
)

const (
	// noticeTime is how long the other peers get to hear that one is draining, before it believes that it is idle.
	noticeTime = time.Second
	// closingTime is the last part of a drain's timeout, in which even a busy peer takes no more calls.
	closingTime = 5 * time.Second
	// farewellTime lets the last answers out after the timeout.
	farewellTime = 100 * time.Millisecond
)

// A drain takes a peer out of its mesh without failing a query.
type drain struct {
	mesh   *gossip.Mesh
	engine *engine
	front  *grpc.Server

	requests *ask.Service[struct{}, struct{}]
	request  func()        // closes asked
	asked    chan struct{} // by an administrator
	done     chan struct{}
}

func newDrain(mesh *gossip.Mesh, e *engine) *drain {
	d := &drain{mesh: mesh, engine: e, asked: make(chan struct{}), done: make(chan struct{})}
	d.request = sync.OnceFunc(func() { close(d.asked) })
	d.requests = ask.Serve(link.Gossip(mesh), "drain/1", func(struct{}) (_ struct{}, _ error) { d.request(); return })
	return d
}

// member has a peer drain, and returns once that has left. If it is this one, it returns just before.
func (d *drain) member(ctx context.Context, name string) error {
	mesh := link.Gossip(d.mesh)
	alive, _ := mesh.Alive()
	at := slices.IndexFunc(alive, func(p link.Peer) bool { return p.Name == name })
	if at < 0 {
		return sqlerr.New(sqlerr.UndefinedObject, "no live peer is named %q", name).WithHint("`shoal members` lists the peers")
	}
	if _, err := d.requests.Ask(ctx, name, struct{}{}); err != nil {
		return err
	}
	if alive[at] != mesh.Self() {
		link.AwaitLoss(ctx, mesh, alive[at])
		return ctx.Err()
	}
	select {
	case <-d.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Drain hands the peer's work over, once. It returns when none is left, after the timeout or when ctx ends.
// The peer is then to be closed, and other peers take up what that interrupts.
func (p *Peer) Drain(ctx context.Context, timeout time.Duration) error {
	d, logger := p.drain, p.config.Logger
	logger.Info("draining", "timeout", timeout)
	if err := p.mesh.SetTag(link.DrainingTag, "1"); err != nil {
		return err
	}
	working, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	serving, cancel := context.WithTimeout(ctx, timeout-min(closingTime, timeout/2))
	defer cancel()

	// The port stays open for clients that can go nowhere else, and for those that check that the peer lives.
	if len(p.mesh.View().Alive()) > 1 {
		sleep(serving, noticeTime)
	}
	_ = d.awaitIdle(serving)
	shut := make(chan struct{})
	p.serving.Go(func() { d.front.GracefulStop(); close(shut) })
	if d.awaitIdle(working) != nil {
		logger.Warn("leaving before all queries have ended")
	}

	close(d.done)
	select {
	case <-shut:
	case <-working.Done():
		sleep(ctx, farewellTime)
	}
	return nil
}

// awaitIdle waits until the peer has no statement under way and no task, or until ctx ends.
func (d *drain) awaitIdle(ctx context.Context) error {
	for {
		if err := d.engine.Coordinator.AwaitIdle(ctx); err != nil {
			return err
		}
		counts := d.engine.History.Counts()
		if counts[history.Planning]+counts[history.Queued]+counts[history.Running] == 0 {
			return nil
		}
		if sleep(ctx, 20*time.Millisecond); ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
