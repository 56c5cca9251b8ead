package coordinator

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"shoal/catalog/sqlerr"
	"shoal/node/link"
)

const (
	// windDownPatience is how long a peer that has been told to stop has for its last reports.
	windDownPatience = time.Second
	// tick is how often the schedule is told the time.
	tick = 25 * time.Millisecond
)

// A remote is another peer of an execution.
type remote struct {
	orders    *link.Outbox[link.Order]
	hangUp    context.CancelFunc
	gone      chan struct{} // closed once its stream has ended
	dismissed bool
}

// enlist gives a peer its share.
func (e *Execution) enlist(peer link.Peer, adopts *link.ExecutionID) {
	ctx, hangUp := context.WithCancel(context.Background())
	r := &remote{orders: link.NewOutbox[link.Order](), hangUp: hangUp, gone: make(chan struct{})}
	e.remotes[peer] = r
	e.coordinator.supervising.Go(func() {
		defer close(r.gone)
		defer hangUp()
		err := e.supervise(ctx, e.assignmentFor(peer, adopts), r.orders)
		e.events.Post(func() {
			if failure, ours := errors.AsType[*sqlerr.Error](err); ours {
				e.schedule.Hear(peer, link.Report{Failed: failure})
			}
			e.schedule.Lose(peer, err)
		})
	})
}

// dismiss has the peer free its share, which it would otherwise keep for an adopter.
func (r *remote) dismiss() {
	if !r.dismissed {
		r.dismissed = true
		r.orders.Post(link.Order{Stop: true})
		time.AfterFunc(windDownPatience, r.hangUp)
	}
}

// supervise holds the control stream to a peer, from its assignment to its last report, and returns why it ended.
func (e *Execution) supervise(ctx context.Context, a *link.Assignment, orders *link.Outbox[link.Order]) error {
	stream, err := e.coordinator.mesh.Open(ctx, a.To.Name, link.ControlProtocol)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	defer link.Bind(ctx, stream)()
	group.Go(func() (err error) {
		defer sqlerr.Recover(&err)
		if err := link.Write(stream, a); err != nil {
			return err
		}
		return orders.Send(ctx, stream)
	})
	group.Go(func() (err error) {
		defer sqlerr.Recover(&err)
		for {
			var report link.Report
			if err := link.Read(stream, &report); errors.Is(err, io.EOF) {
				return errors.New("it gave up its tasks")
			} else if err != nil {
				return err
			}
			e.hear(a.To, report)
		}
	})
	return group.Wait()
}

// watch tells the schedule of the time, and of the peers that come, drain and go.
func (e *Execution) watch() error {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		alive, changed := e.coordinator.mesh.Alive()
		e.events.Post(func() { e.regroup(alive) })
		for same := true; same; {
			select {
			case <-ticker.C:
				e.events.Post(func() {})
			case <-changed:
				same = false
			case <-e.making.Done():
				return nil
			}
		}
	}
}

func (e *Execution) regroup(alive []link.Peer) {
	for peer := range e.remotes {
		if !slices.Contains(alive, peer) {
			e.schedule.Lose(peer, errors.New("it has left the mesh or stopped answering"))
		}
	}
	for _, peer := range alive {
		if e.coordinator.mesh.Draining(peer.Name) {
			e.schedule.Drain(peer)
		} else if e.schedule.Join(peer) {
			e.enlist(peer, nil)
		}
	}
}
