package history

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"shoal/catalog/sqlerr"
	"shoal/node/link"
)

// All returns the statements in every log that a live peer has, oldest first.
func (h *History) All(ctx context.Context) []Query {
	type source struct {
		peer    string
		version int64
	}
	sources := map[link.Peer][]source{}
	for peer, heads := range h.heads.All(ctx, struct{}{}) {
		for _, head := range heads {
			if peer == head.Origin.Name {
				head.Version++ // it alone lists what is only planned
			}
			sources[head.Origin] = append(sources[head.Origin], source{peer, head.Version})
		}
	}

	var (
		mu      sync.Mutex
		reading sync.WaitGroup
		queries []Query
	)
	alive, _ := h.Mesh.Alive()
	for origin, from := range sources {
		slices.SortFunc(from, func(a, b source) int { return cmp.Compare(b.version, a.version) })
		reading.Go(func() {
			for _, s := range from {
				if l, err := h.read.Ask(ctx, s.peer, origin); err == nil {
					mu.Lock()
					defer mu.Unlock()
					queries = append(queries, l.queries(slices.Contains(alive, origin))...)
					return
				}
			}
		})
	}
	reading.Wait()
	return numberAttempts(queries)
}

func (h *History) headsHere(struct{}) (heads []head, _ error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, l := range h.logs {
		heads = append(heads, l.Head)
	}
	return heads, nil
}

func (h *History) readHere(origin link.Peer) (log, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	l := h.logs[origin]
	if l == nil {
		return log{}, sqlerr.New(sqlerr.UndefinedObject, "the log of %s has been dropped", origin.Name)
	}
	whole := l.since(0)
	if l == h.own {
		whole.Open = h.openQueries(func(State) bool { return true })
	}
	return whole, nil
}

// queries returns all of a log. What its origin left under way is lost, as of the last that was heard from it.
func (l *log) queries(originAlive bool) []Query {
	queries := slices.Concat(l.Open, l.Ended)
	if !originAlive {
		cause := errLost(l.Head.Origin.Name, "was lost")
		for i := range l.Open {
			q := &queries[i]
			q.State, q.Ended, q.ErrorCode, q.Error = Lost, l.Head.Changed, string(cause.Code), cause.Msg
		}
	}
	return queries
}

// numberAttempts sorts queries and links those of one id. It drops a plan that another attempt has made needless.
func numberAttempts(queries []Query) []Query {
	// Peers' clocks differ, so what was lost is taken to precede what was not.
	const lost, ran, onlyPlanned = 0, 1, 2
	rank := func(q Query) int {
		switch {
		case q.State == Lost:
			return lost
		case q.State == Planned || q.Unclaimed:
			return onlyPlanned
		}
		return ran
	}
	slices.SortFunc(queries, func(a, b Query) int {
		if a.ID != b.ID {
			return cmp.Compare(a.ID, b.ID)
		}
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Created, b.Created))
	})
	kept := queries[:0]
	for _, q := range queries {
		if q.Attempt = 1; len(kept) > 0 && kept[len(kept)-1].ID == q.ID {
			if rank(q) == onlyPlanned {
				continue
			}
			before := &kept[len(kept)-1]
			before.ContinuedOn, q.Attempt = q.Peer, before.Attempt+1
		}
		kept = append(kept, q)
	}
	slices.SortStableFunc(kept, func(a, b Query) int { return cmp.Compare(a.Created, b.Created) })
	return kept
}
