package worker

import (
	"context"
	"errors"
	"io"

	"golang.org/x/sync/errgroup"

	"shoal/catalog/sqlerr"
	"shoal/node/link"
)

// serveControl runs a share for another peer, for as long as that peer is there to coordinate it.
func (w *Worker) serveControl(stream link.Stream) error {
	group, ctx := errgroup.WithContext(w.ctx)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer link.Bind(ctx, stream)()

	reports := link.NewOutbox[link.Report]()
	group.Go(func() error { return guard(func() error { return reports.Send(ctx, stream) }) })
	err := guard(func() error {
		var a link.Assignment
		if err := link.Read(stream, &a); err != nil {
			return err
		}
		group.Go(func() error { return link.Watch(ctx, w.config.Mesh, a.Execution.Coordinator) })
		return w.follow(ctx, &a, stream, reports)
	})
	if err != nil {
		reports.Post(link.Report{Failed: sqlerr.From(err)})
	}
	reports.Close()
	// A reset would discard reports, so it is left to the coordinator, which has them all by then.
	awaitReset(stream)
	cancel()
	return errors.Join(err, group.Wait())
}

// follow runs a share and obeys orders until they end.
func (w *Worker) follow(ctx context.Context, a *link.Assignment, orders io.Reader, reports *link.Outbox[link.Report]) error {
	share, err := w.Start(ctx, a, reports.Post)
	if err != nil {
		return err
	}
	defer share.Close()
	share.Run()
	for {
		var order link.Order
		if err := link.Read(orders, &order); err != nil || order.Stop {
			return err
		}
		if order.Filter != nil {
			share.fail(share.account.Reserve(filterBytes(order.Filter.Keys)))
		}
		share.Obey(order)
	}
}

// awaitReset discards what comes on a stream until it ends.
func awaitReset(stream io.Reader) { _, _ = io.Copy(io.Discard, stream) }
