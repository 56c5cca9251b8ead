package coordinator

import (
	"slices"

	"github.com/zeebo/xxh3"

	"shoal/connectors/connector"
	"shoal/node/link"
)

// place returns each peer's own splits. A split belongs to the peer that scores
// highest for its key, among those on its hosts if there are any. So it meets the
// same cache whoever coordinates, and only a peer's own splits move when it comes or goes.
func place(splits []connector.Split, peers []link.Peer) [][]connector.Split {
	if len(peers) == 1 {
		return [][]connector.Split{splits}
	}
	seeds := make([]uint64, len(peers))
	for i, peer := range peers {
		seeds[i] = xxh3.HashString(peer.Name)
	}
	shares := make([][]connector.Split, len(peers))
	for _, split := range splits {
		const nearby = 1 << 63
		owner, best := 0, uint64(0)
		for i, peer := range peers {
			score := xxh3.HashStringSeed(split.Key, seeds[i]) &^ nearby
			if slices.Contains(split.Hosts, peer.Host) || slices.Contains(split.Hosts, peer.Name) {
				score |= nearby
			}
			if score > best {
				owner, best = i, score
			}
		}
		shares[owner] = append(shares[owner], split)
	}
	return shares
}

// A deal grants each split of a scan to one task, and remembers which. A task
// gets its peer's own splits first, and then those that others have not reached.
// It is a pure state machine: events go in, and [deal.settle] says what to send.
type deal struct {
	hands []hand // by peer
	begun bool
	left  int
}

type hand struct {
	own     []connector.Split // not granted yet
	granted []connector.Split
	wanted  int
	exposed bool // others may take from own
}

type grant struct {
	peer   int
	splits []connector.Split
	last   bool
}

func newDeal(peers int) *deal { return &deal{hands: make([]hand, peers)} }

// begin gives the deal each peer's own splits.
func (d *deal) begin(shares [][]connector.Split) {
	d.begun = true
	for peer, own := range shares {
		d.hands[peer].own = own
		d.left += len(own)
	}
}

// want notes that a task has asked for splits, and so has to keep up from now on.
func (d *deal) want(peer, count int) {
	d.hands[peer].wanted = count
	d.expose(peer)
}

func (d *deal) expose(peer int) { d.hands[peer].exposed = true }

// settle returns the answers that can now be given.
func (d *deal) settle() (grants []grant) {
	for again := d.begun; again; {
		again = false
		for peer := range d.hands {
			h := &d.hands[peer]
			if h.wanted == 0 {
				continue
			}
			splits := d.draw(h)
			if d.left -= len(splits); len(splits) > 0 || d.left == 0 {
				h.granted, h.wanted, again = append(h.granted, splits...), 0, true
				grants = append(grants, grant{peer, splits, d.left == 0})
			}
		}
	}
	return grants
}

// stalled reports whether a task is waiting for splits that are being kept for another.
func (d *deal) stalled() bool {
	return d.begun && slices.ContainsFunc(d.hands, func(h hand) bool { return h.wanted > 0 })
}

func (d *deal) draw(h *hand) (splits []connector.Split) {
	if n := len(h.own); n > 0 {
		if len(d.hands) > 1 {
			n = min(n, h.wanted)
		}
		splits, h.own = h.own[:n], h.own[n:]
		return splits
	}
	behind := h
	for i := range d.hands {
		if other := &d.hands[i]; other.exposed && len(other.own) > len(behind.own) {
			behind = other
		}
	}
	// Taking from the far end picks the same splits each time, so they too stay in a cache.
	keep := len(behind.own) - min(h.wanted, (len(behind.own)+1)/2)
	splits, behind.own = behind.own[keep:], behind.own[:keep]
	return splits
}
