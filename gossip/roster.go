package gossip

import (
	"maps"
	"slices"
	"strings"
)

// A roster is everyone who has ever been in the mesh, by name. Serf knows only
// of peers that it has seen alive since it started; the roster outlives
// restarts, so that peers find each other again and agree on what a majority is.
type roster map[string]Member

// observe records what Serf reports, which alone can make a member alive.
func (r roster) observe(m Member) {
	if known := r[m.Name]; m.State == Alive || known.State == Alive {
		r[m.Name] = m
		return
	}
	r.hear(m)
}

// hear merges what another peer, or an earlier run of this one, knew of a
// member: the later run wins, and within a run the more final state.
func (r roster) hear(m Member) {
	if m.State == Alive {
		m.State = Failed
	}
	finality := func(s State) int { return slices.Index([]State{Failed, Left, forgotten}, s) }
	switch known, ok := r[m.Name]; {
	case known.State == Alive:
	case !ok || m.Run > known.Run:
		r[m.Name] = m
	case m.Run == known.Run && finality(m.State) > finality(known.State):
		known.State = m.State
		r[m.Name] = known
	}
}

// sorted includes forgotten members.
func (r roster) sorted() []Member {
	return slices.SortedFunc(maps.Values(r), func(a, b Member) int { return strings.Compare(a.Name, b.Name) })
}

func (r roster) view() *View {
	members := slices.DeleteFunc(r.sorted(), func(m Member) bool { return m.State == forgotten })
	return &View{Members: members, changed: make(chan struct{})}
}
