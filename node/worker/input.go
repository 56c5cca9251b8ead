package worker

import (
	"context"
	"errors"
	"sync"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/node/exchange"
	"shoal/node/link"
	"shoal/operators/pipeline"
	"shoal/planner/stages"
)

// An input is the rows of another stage that one node of an attempt reads.
type input struct {
	attempt *attempt
	node    int
	stage   *stages.Stage
	reader  *exchange.Reader
	feeds   map[link.AttemptID]*feed // nil until there is a cover; guarded by share.mu
}

// A feed brings the pages of an attempt on another peer.
type feed struct {
	inbox *exchange.Inbox
	stop  context.CancelFunc // nil before the first fetch, and while paused
	done  chan struct{}      // closed once the latest fetch has returned
}

func (f *feed) pause() {
	if f.stop != nil {
		f.stop()
		f.stop = nil
	}
}

func columnsOf(stage *stages.Stage) (columns []types.Type) {
	for _, column := range stage.Root.Columns() {
		columns = append(columns, column.Type)
	}
	return columns
}

// follow turns the input to a new cover, or cancels the attempt if that cannot be done.
func (in *input) follow(cover []source) {
	if in.reader.Ended() {
		return
	}
	t, s := in.attempt, in.attempt.share
	old, logs := in.feeds, []*exchange.Log(nil)
	in.feeds = map[link.AttemptID]*feed{}
	for _, from := range cover {
		partition, ok := in.stage.Output.Routing.Partition(from.slot, t.Slot)
		switch {
		case !ok:
		case from.peer == s.worker.self:
			logs = append(logs, s.attempts[from.id].output.Partition(partition))
		default:
			f := old[from.id]
			if delete(old, from.id); f == nil {
				f = &feed{inbox: s.pages.NewInbox(columnsOf(in.stage), len(cover))}
			}
			in.feeds[from.id], logs = f, append(logs, f.inbox.Log())
			in.resume(f, from, partition)
		}
	}
	if err := in.reader.Follow(logs...); err != nil {
		t.cancel(err)
	}
	for _, f := range old {
		f.pause()
		f.inbox.Discard()
	}
}

// resume fetches what a feed lacks, unless that is under way or has failed.
func (in *input) resume(f *feed, from source, partition int) {
	if f.stop != nil {
		return
	}
	t, s := in.attempt, in.attempt.share
	request := link.Fetch{
		Execution: s.assignment.Execution, Reader: s.worker.self, Epoch: s.epoch,
		Attempt: from.id, Partition: partition, Dictionaries: s.dictionaryRoom(),
	}
	ctx, stop := context.WithCancel(t.ctx)
	last, done := f.done, make(chan struct{})
	f.stop, f.done = stop, done
	t.fetching.Go(func() {
		defer close(done)
		if last != nil {
			<-last
		}
		if err := guard(func() error { return t.fetch(ctx, from.peer, request, f.inbox) }); err != nil {
			t.fetchFailed(ctx, from.peer, err)
		}
	})
}

func (t *attempt) fetchFailed(ctx context.Context, peer link.Peer, err error) {
	t.share.mu.Lock()
	defer t.share.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	if _, ours := errors.AsType[*sqlerr.Error](err); ours || errors.Is(err, exchange.ErrDropped) {
		t.cancel(err)
	} else {
		t.share.report(link.Report{Broken: &link.Broken{Peer: peer, Cause: err.Error()}})
	}
}

// close is called once the attempt has ended and its fetches have returned.
func (in *input) close() {
	in.reader.Close()
	for _, f := range in.feeds {
		f.inbox.Discard()
	}
}

// source returns the input's rows, and tells the coordinator when they are at an end.
func (in *input) source(positions []int) pipeline.Source {
	consumed := link.Report{Consumed: &link.Consumed{Attempt: in.attempt.ID, Input: in.node}}
	var piece exchange.Piece
	if output := in.stage.Output; output.Routing == stages.Shuffle {
		piece = exchange.Piece{Keys: output.Keys, Index: in.attempt.Piece.Index, Of: in.attempt.Piece.Of}
	}
	return endingSource{in.reader.Source(positions, piece), sync.OnceFunc(func() { in.attempt.share.tell(consumed) })}
}

type endingSource struct {
	pipeline.Source
	ended func()
}

func (s endingSource) Next(ctx context.Context) (pipeline.Morsel, error) {
	morsel, err := s.Source.Next(ctx)
	if morsel == nil && err == nil {
		s.ended()
	}
	return morsel, err
}
