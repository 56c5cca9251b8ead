package schedule

import (
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"shoal/catalog/sqlerr"
	"shoal/connectors/connector"
	"shoal/node/link"
)

// A deal holds the splits of a scan that no attempt has. They are known by their index in its listing.
// A member takes its own first, then those that others have declined, then those that others have not reached.
type deal struct {
	scan   int
	stage  *stage
	listed bool
	splits []connector.Split

	hands    []*hand
	owned    int // in all hands
	declined []int
	refusals map[int]*refusal // by split

	open    bool      // any hand may be taken from
	stalled time.Time // since when an attempt has waited for splits that are kept for another
}

// A hand is a member's own splits.
type hand struct {
	member  *member
	own     []int
	exposed bool // others may take from it
}

type refusal struct {
	by    []link.Peer
	cause *sqlerr.Error // the first
}

func newDeal(scan int, st *stage) *deal {
	return &deal{scan: scan, stage: st, refusals: map[int]*refusal{}}
}

func (d *deal) hand(m *member) *hand {
	i := slices.IndexFunc(d.hands, func(h *hand) bool { return h.member == m })
	if i < 0 {
		i, d.hands = len(d.hands), append(d.hands, &hand{member: m})
	}
	return d.hands[i]
}

func (d *deal) expose(m *member) { d.hand(m).exposed = true }

func (d *deal) begin(splits []connector.Split, members []*member) {
	d.listed, d.splits = true, splits
	all := make([]int, len(splits))
	for i := range all {
		all[i] = i
	}
	d.place(all, members)
}

// place gives each split to the member that scores highest for its key, among those on its hosts if there
// are any. So it meets the same cache whoever coordinates, and only a peer's own splits move when it comes or goes.
func (d *deal) place(splits []int, members []*member) {
	const nearby = 1 << 63
	hands, seeds := make([]*hand, len(members)), make([]uint64, len(members))
	for i, m := range members {
		hands[i], seeds[i] = d.hand(m), xxh3.HashString(m.Name)
	}
	for _, index := range splits {
		split, owner, best := &d.splits[index], hands[0], uint64(0)
		for i, m := range members {
			score := xxh3.HashStringSeed(split.Key, seeds[i]) &^ nearby
			if slices.Contains(split.Hosts, m.Host) || slices.Contains(split.Hosts, m.Name) {
				score |= nearby
			}
			if score > best {
				owner, best = hands[i], score
			}
		}
		owner.own = append(owner.own, index)
	}
	d.owned += len(splits)
}

// takeBack has splits dealt again. Their new owners may have no attempt to take them, so none is kept for anyone.
func (d *deal) takeBack(splits []int, members []*member) {
	var sound []int
	for _, split := range splits {
		if d.refusals[split] != nil {
			d.declined = append(d.declined, split)
		} else {
			sound = append(sound, split)
		}
	}
	d.open = true
	d.place(sound, members)
}

// disown gives a member's own splits to the others.
func (d *deal) disown(m *member, others []*member) {
	h := d.hand(m)
	own := h.own
	h.own, d.owned = nil, d.owned-len(own)
	d.takeBack(own, others)
}

func (d *deal) refuse(m *member, split int, cause *sqlerr.Error) {
	if d.refusals[split] == nil {
		d.refusals[split] = &refusal{cause: cause}
	}
	d.refusals[split].by = append(d.refusals[split].by, m.Peer)
}

func (d *deal) hasRefused(m *member, split int) bool {
	return slices.Contains(d.refusals[split].by, m.Peer)
}

// takers returns the members with an attempt that has not been told of its last split. One that has
// finished all the same counts: it has shown, by a limit or a filter, that the rest are not needed.
func (d *deal) takers() map[*member]bool {
	takers := map[*member]bool{}
	for _, t := range d.stage.cover {
		if !t.draw(d).closed && !t.isLeaving() {
			takers[t.member] = true
		}
	}
	return takers
}

// draw takes up to so many splits for a member, and reports whether any is left that it could take.
func (d *deal) draw(m *member, most int) (splits []int, more bool) {
	h, able := d.hand(m), func(split int) bool { return !d.hasRefused(m, split) }
	if n := min(len(h.own), most); n > 0 {
		splits, h.own, d.owned = h.own[:n:n], h.own[n:], d.owned-n
	} else if slices.ContainsFunc(d.declined, able) {
		d.declined = slices.DeleteFunc(d.declined, func(split int) bool {
			if len(splits) == most || !able(split) {
				return false
			}
			splits = append(splits, split)
			return true
		})
	} else {
		splits = d.steal(h, most)
	}
	return splits, d.owned > 0 || slices.ContainsFunc(d.declined, able)
}

// steal takes up to half of what the member furthest behind has left. Taking from
// the far end picks the same splits each time, so they too stay in a cache.
func (d *deal) steal(behind *hand, most int) (splits []int) {
	for _, other := range d.hands {
		if (d.open || other.exposed) && len(other.own) > len(behind.own) {
			behind = other
		}
	}
	keep := len(behind.own) - min(most, (len(behind.own)+1)/2)
	splits, behind.own = slices.Clone(behind.own[keep:]), behind.own[:keep]
	d.owned -= len(splits)
	return splits
}
