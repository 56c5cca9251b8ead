package schedule

import (
	"slices"

	"shoal/node/link"
	"shoal/operators/keyfilter"
	"shoal/planner/plan"
)

// A filter is a runtime filter, which is sent to the members that need it and cannot make it alone.
type filter struct {
	id    plan.FilterID
	maker *stage
	users []*stage
	// whole says that each attempt makes all of it. Only those on the coordinator report it.
	whole bool

	known bool
	keys  *keyfilter.Filter
}

func (s *Schedule) hearPart(part *link.Filter) {
	if t := s.attempts[part.Attempt]; t != nil {
		t.parts[part.ID], s.unsettled = part.Keys, true
	}
}

func (s *Schedule) deliverFilters() {
	for _, f := range s.filters {
		f.unite()
		makers := map[*member]bool{} // that have it or will
		for _, t := range f.maker.cover {
			makers[t.member] = makers[t.member] || f.whole && (t.finished || !t.canceled)
		}
		// A filter that is not on its way passes everything.
		coming := !f.known && f.maker.needed && (!f.whole || makers[s.members[0]])
		if coming {
			continue
		}
		for _, st := range f.users {
			for _, t := range st.all() {
				if m := t.member; !t.finished && !t.canceled && !makers[m] && !m.filters[f.id] {
					m.filters[f.id] = true
					s.send(m, link.Order{Filter: &link.Filter{ID: f.id, Keys: f.keys}})
				}
			}
		}
	}
}

// unite makes the filter known once the parts of a whole cover are. One part that passes everything is enough.
func (f *filter) unite() {
	if f.known {
		return
	}
	var parts []*keyfilter.Filter
	for _, t := range f.maker.cover {
		if part, made := t.parts[f.id]; made {
			parts = append(parts, part)
		}
	}
	switch {
	case slices.Contains(parts, nil):
		f.known = true
	case f.whole && len(parts) > 0:
		f.known, f.keys = true, parts[0]
	case !f.whole && len(parts) == len(f.maker.cover) && len(f.maker.missingSlots()) == 0:
		f.known, f.keys = true, keyfilter.Union(parts...)
	}
}
