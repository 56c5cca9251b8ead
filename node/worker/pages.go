package worker

import (
	"context"
	"errors"
	"slices"
	"sync"

	"shoal/catalog/sqlerr"
	"shoal/node/exchange"
	"shoal/node/link"
)

// fetch pulls the rest of a partition of another peer's output into an inbox.
func (t *attempt) fetch(ctx context.Context, peer link.Peer, request link.Fetch, inbox *exchange.Inbox) error {
	sequence, more := inbox.Missing()
	if !more {
		return nil
	}
	stream, err := t.share.worker.config.Mesh.Open(ctx, peer.Name, link.PageProtocol)
	if err != nil {
		return err
	}
	defer link.Bind(ctx, stream)()
	request.Sequence = sequence
	if err := link.Write(stream, request); err != nil {
		return err
	}
	var reply link.FetchReply
	if err := link.Read(stream, &reply); err != nil {
		return err
	}
	if reply.Dropped {
		return exchange.ErrDropped
	}
	return inbox.Fill(ctx, t.account, stream)
}

// A transfer is a fetch that is being served.
type transfer struct {
	reader link.Peer
	cut    context.CancelFunc
}

// servePages answers a fetch. A broken stream is for its reader to report.
// That of a discarded attempt stays silent, until the reader hears of it too.
func (w *Worker) servePages(stream link.Stream) error {
	var request link.Fetch
	if err := link.Read(stream, &request); err != nil {
		return err
	}
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, cut := context.WithCancel(w.ctx)
	defer cut()
	defer link.Bind(ctx, stream)()
	watching.Go(func() {
		awaitReset(stream)
		cut()
	})

	t := &transfer{reader: request.Reader, cut: cut}
	s, pages, err := w.enter(ctx, request, t)
	if err != nil {
		return err
	}
	defer s.leave(t)
	defer context.AfterFunc(s.ctx, cut)()
	err = guard(func() error { return send(ctx, pages, request, stream) })
	if _, ours := errors.AsType[*sqlerr.Error](err); ours {
		s.tell(link.Report{Failed: s.describe(err)})
	} else if err != nil {
		return err
	}
	<-ctx.Done() // a reset would discard pages that are on their way
	return err
}

func send(ctx context.Context, pages *exchange.Log, request link.Fetch, stream link.Stream) error {
	reader, err := pages.Read(request.Sequence)
	if err != nil {
		return link.Write(stream, link.FetchReply{Dropped: true})
	}
	defer reader.Close()
	if err := link.Write(stream, link.FetchReply{}); err != nil {
		return err
	}
	return reader.Send(ctx, stream, request.Dictionaries)
}

// enter waits until this peer has heard as much of an execution as the reader has,
// and returns the pages that it asks for. The share stays open until [Share.leave].
func (w *Worker) enter(ctx context.Context, request link.Fetch, t *transfer) (s *Share, pages *exchange.Log, err error) {
	err = w.changed.Until(ctx, &w.mu, func() bool {
		if s = w.shares[request.Execution]; s == nil || s.closing {
			return false
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.epoch < request.Epoch || !slices.Contains(s.peers, request.Reader) {
			return false
		}
		if made := s.attempts[request.Attempt]; made != nil {
			pages, s.transfers[t] = made.output.Partition(request.Partition), true
			s.running.Add(1)
		}
		return true
	})
	if err == nil && pages == nil {
		err = errRestarted
	}
	return s, pages, err
}

func (s *Share) leave(t *transfer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.transfers, t)
	s.running.Done()
}
