package worker

import (
	"context"
	"errors"
	"slices"
	"sync"

	"shoal/catalog/sqlerr"
	"shoal/node/link"
)

// fetch pulls a partition of another peer's output into this peer's inbox.
func (s *Share) fetch(stage, producer, partition int) error {
	e, peer := s.exchanges[stage], s.assignment.Peers[producer]
	stream, err := s.worker.config.Mesh.Open(s.ctx, peer.Name, link.PageProtocol)
	if err != nil {
		return link.Lost(peer, err)
	}
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	defer link.Bind(ctx, stream)()

	request := link.Fetch{Execution: s.assignment.Execution, Task: link.TaskID{Stage: stage}, Partition: partition}
	if err := link.Write(stream, request); err != nil {
		return link.Lost(peer, err)
	}
	s.running.Go(func() {
		select {
		case <-e.Fetching().Done():
			_, _ = stream.Write([]byte{0}) // the producer answers by resetting the stream
		case <-ctx.Done():
		}
	})
	if err := e.Fill(ctx, stream, request.Sequence); err != nil && e.Fetching().Err() == nil {
		return link.Lost(peer, err)
	}
	return nil
}

// servePages answers a fetch. A broken stream is for its reader to report.
func (w *Worker) servePages(stream link.Stream) error {
	var request link.Fetch
	if err := link.Read(stream, &request); err != nil {
		return err
	}
	var watching sync.WaitGroup
	defer watching.Wait()
	connected, disconnect := context.WithCancel(w.ctx)
	defer disconnect()
	defer link.Bind(connected, stream)()
	wanted, satisfy := context.WithCancel(connected)
	defer satisfy()
	watching.Go(func() {
		defer disconnect()
		if n, _ := stream.Read(make([]byte, 1)); n > 0 {
			satisfy()
			awaitReset(stream)
		}
	})

	// Even a reader that wants nothing more must be counted, or the task would wait for it.
	share, err := w.enter(connected, request.Execution)
	if err != nil {
		return err
	}
	defer share.running.Done()
	defer link.Bind(share.ctx, stream)()
	defer link.Bind(wanted, stream)()
	err = guard(func() error { return share.send(wanted, request, stream) })
	if _, ours := errors.AsType[*sqlerr.Error](err); ours {
		share.fail(err)
	} else if err != nil {
		return err
	}
	<-wanted.Done() // a reset would discard pages that are on their way
	return err
}

func (s *Share) send(ctx context.Context, request link.Fetch, stream link.Stream) error {
	if !slices.ContainsFunc(s.tasks, func(t *attempt) bool { return t.id == request.Task }) {
		return sqlerr.New(sqlerr.Internal, "attempt %d of stage %d does not run here", request.Task.Attempt, request.Task.Stage)
	}
	reader, err := s.exchanges[request.Task.Stage].Read(request.Partition, request.Sequence)
	if err != nil {
		return err
	}
	defer reader.Close()
	return reader.Send(ctx, stream)
}
