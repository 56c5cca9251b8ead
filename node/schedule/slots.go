package schedule

import (
	"cmp"
	"slices"

	"shoal/node/link"
)

// mostPieces is how many members may share a slot. Each is sent all of its rows.
const mostPieces = 4

// A home is where a slot's tasks run, so that the rows that stay need not travel.
type home struct {
	member *member
	guest  bool // the member had a slot already
}

// fillSlot launches the attempts of a slot that has none. A member with two slots
// would take twice as long as the others, so where they can, they share the second.
func (s *Schedule) fillSlot(st *stage, slot int) {
	if !st.Spread {
		s.launch(st, slot, s.members[0])
		return
	}
	home := s.home(st, slot)
	if !home.guest || !st.divisible {
		s.launch(st, slot, home.member)
		return
	}
	members := slices.SortedStableFunc(slices.Values(s.candidates(st)), func(a, b *member) int { return cmp.Compare(a.running, b.running) })
	members = members[:min(len(members), mostPieces)]
	for i, m := range members {
		s.launch(st, slot, m).piece = link.Piece{Index: i, Of: len(members)}
	}
}

// home gives a slot that has no home to a member with the fewest.
func (s *Schedule) home(st *stage, slot int) home {
	if s.homes[slot].member == nil {
		slots := map[*member]int{}
		for _, home := range s.homes {
			slots[home.member]++
		}
		m := slices.MinFunc(s.candidates(st), func(a, b *member) int { return cmp.Compare(slots[a], slots[b]) })
		s.homes[slot] = home{member: m, guest: slots[m] > 0}
	}
	return s.homes[slot]
}
