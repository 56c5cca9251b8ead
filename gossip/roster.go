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
	switch known := r[m.Name]; {
	case known.State == Left && known.Run == m.Run: // Serf lags behind the goodbye
	case m.State == Alive || known.State == Alive:
		r[m.Name] = m
	default:
		r.hear(m)
	}
}

// part records a member's goodbye.
func (r roster) part(m Member) {
	if known := r[m.Name]; known.ID == m.ID && known.Run == m.Run && known.State != forgotten {
		known.State = Left
		r[m.Name] = known
	}
}

// hear merges what another peer, or an earlier run of this one, knew of a
// member: the later run wins, and within a run the more final state.
func (r roster) hear(m Member) {
	if m.State == Alive {
		m.State = Failed
	}
	switch known, ok := r[m.Name]; {
	case known.State == Alive:
	case !ok || m.Run > known.Run:
		r[m.Name] = m
	case m.Run == known.Run && finality(m.State) > finality(known.State):
		known.State = m.State
		r[m.Name] = known
	}
}

// finality ranks the states of one run. Alive and Failed are level, since either may follow the other.
func finality(s State) int { return slices.Index([]State{Left, forgotten}, s) }

// sorted includes forgotten members.
func (r roster) sorted() []Member {
	return slices.SortedFunc(maps.Values(r), func(a, b Member) int { return strings.Compare(a.Name, b.Name) })
}

// view returns the roster as the named peer sees it.
func (r roster) view(self string) *View {
	members := slices.DeleteFunc(r.sorted(), func(m Member) bool { return m.State == forgotten })
	team := teamOf(r[self], (&View{Members: members}).Alive())
	for i, m := range members {
		if m.State == Alive && !team[m.Name] {
			members[i].State = Incompatible
		}
	}
	return &View{Members: members, changed: make(chan struct{})}
}
