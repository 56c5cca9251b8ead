package worker

import (
	"context"
	"errors"
	"io"
	"sync"

	"shoal/catalog/sqlerr"
	"shoal/node/link"
)

var errRestarted = errors.New("the query was meant for an earlier run of this peer")

// serveControl runs a share for another peer, until that peer stops it or is lost.
func (w *Worker) serveControl(stream link.Stream) error {
	var a link.Assignment
	err := link.Read(stream, &a)

	var helpers sync.WaitGroup
	defer helpers.Wait()
	ctx, hangUp := context.WithCancel(w.ctx)
	defer hangUp()
	defer link.Bind(ctx, stream)()
	reports := link.NewOutbox[link.Report]()
	helpers.Go(func() {
		if guard(func() error { return reports.Send(ctx, stream) }) != nil {
			hangUp()
		}
	})
	if err == nil {
		helpers.Go(func() {
			link.AwaitLoss(ctx, w.config.Mesh, a.Execution.Coordinator)
			hangUp()
		})
		err = guard(func() error { return w.follow(ctx, &a, stream, reports.Post) })
	}
	if failure, ours := errors.AsType[*sqlerr.Error](err); ours {
		reports.Post(link.Report{Failed: failure})
	}
	reports.Close()
	// A reset would discard reports, so it is left to the coordinator, which has them all by then.
	awaitReset(stream)
	return err
}

// follow runs a share and obeys orders until they end.
func (w *Worker) follow(ctx context.Context, a *link.Assignment, orders io.Reader, report func(link.Report)) error {
	share, err := w.Start(ctx, a, report)
	if err != nil {
		return err
	}
	err = guard(func() error { return share.obeyAll(orders) })
	if _, ours := errors.AsType[*sqlerr.Error](err); err == nil || ours || !a.Query.Options.Failover || !w.offer(share, a.Execution) {
		share.Close()
	}
	return err
}

func (s *Share) obeyAll(orders io.Reader) error {
	for {
		var order link.Order
		if err := link.Read(orders, &order); err != nil || order.Stop {
			return err
		}
		if order.Filter != nil && s.account.Reserve(filterBytes(order.Filter.Keys)) != nil {
			order.Filter.Keys = nil // it only saves work
		}
		s.Obey(order)
	}
}

// awaitReset discards what comes on a stream until it is reset.
func awaitReset(stream io.Reader) { _, _ = io.Copy(io.Discard, stream) }
