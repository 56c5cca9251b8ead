package history

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"shoal/node/link"
)

const (
	// copies is how many other peers keep a log.
	copies = 2
	// batchTime is how long changes gather before they are copied.
	batchTime = 500 * time.Millisecond
	// lastPatience is how long a peer that stops waits for its keepers.
	lastPatience = 2 * time.Second
)

// A signal wakes one goroutine, and never blocks its sender.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// awaitBatch returns some time after s is raised or also closes, and reports false as soon as ctx ends.
func (s signal) awaitBatch(ctx context.Context, also <-chan struct{}) bool {
	select {
	case <-s:
	case <-also:
	case <-ctx.Done():
	}
	select {
	case <-time.After(batchTime):
		return true
	case <-ctx.Done():
		return false
	}
}

// copyToDisk saves batches until ctx ends, and then once more. What fails goes with the next batch.
func (h *History) copyToDisk(ctx context.Context) {
	for more, failing := true, false; more; {
		more = h.toDisk.awaitBatch(ctx, nil)
		err := h.file.save(h.unsaved())
		if err != nil && !failing {
			h.Logger.Warn("the query history cannot be saved", "error", err)
		}
		failing = err != nil
	}
}

// unsaved returns how the file differs from memory.
func (h *History) unsaved() (tails []log, dropped []link.Peer) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.logs.trim(h.self)
	for origin, l := range h.logs {
		if saved := h.file.saved[origin]; saved.Version != l.Head.Version {
			tails = append(tails, h.tail(l, saved.Count))
		}
	}
	for origin := range h.file.saved {
		if h.logs[origin] == nil {
			dropped = append(dropped, origin)
		}
	}
	return tails, dropped
}

// copyToPeers sends batches until ctx ends, and then once more. It is silent while the keepers are up to date.
func (h *History) copyToPeers(ctx context.Context) {
	sending, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	context.AfterFunc(ctx, func() { time.AfterFunc(lastPatience, cancel) })

	kept := map[link.Peer]*head{}
	var alive []link.Peer
	var changed <-chan struct{}
	for more := true; more; {
		more = h.toMesh.awaitBatch(ctx, changed)
		alive, changed = h.Mesh.Alive()
		keepers := keepersOf(h.self, alive)
		maps.DeleteFunc(kept, func(p link.Peer, _ *head) bool { return !slices.Contains(keepers, p) })
		var round sync.WaitGroup
		for _, keeper := range keepers {
			if kept[keeper] == nil {
				kept[keeper] = new(head)
			}
			has := kept[keeper]
			round.Go(func() { h.send(sending, keeper, has) })
		}
		round.Wait()
	}
}

// keepersOf returns the peers that follow self in the ring of names, so that each peer keeps as many logs.
func keepersOf(self link.Peer, alive []link.Peer) []link.Peer {
	at := slices.Index(alive, self)
	others := slices.Concat(alive[at+1:], alive[:max(0, at)])
	return others[:min(copies, len(others))]
}

// send brings a keeper up to date, and notes what it has.
func (h *History) send(ctx context.Context, keeper link.Peer, has *head) {
	h.mu.Lock()
	tail := h.tail(h.own, has.Count)
	h.mu.Unlock()
	if tail.Head.Version == has.Version {
		return
	}
	version, err := h.keep.Ask(ctx, keeper.Name, tail)
	if err == nil && version == tail.Head.Version {
		*has = tail.Head
		return
	}
	if err == nil {
		*has = head{} // it has dropped its copy
	}
	h.toMesh.raise()
}

// keepHere returns the version that this peer's copy then has.
func (h *History) keepHere(tail log) (int64, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	origin := tail.Head.Origin
	l := cmp.Or(h.logs[origin], new(log))
	if l.apply(tail); l.Head.Version > 0 {
		h.logs[origin] = l
		h.logs.trim(h.self, origin)
		h.toDisk.raise()
	}
	return l.Head.Version, nil
}
