package sieve

import (
	"cmp"
	"slices"

	"shoal/connectors/connector"
	"shoal/operators/expr"
)

// MayMatch reports whether rows with the given zones, numbered as in [Group], might pass the request's filters.
func MayMatch(request *connector.Request, zoneAt func(column int) Zone) bool {
	zoneOf := zones(func(id expr.ColumnID) Zone {
		has := func(c expr.Column) bool { return c.ID == id }
		if i := slices.IndexFunc(request.Columns, has); i >= 0 {
			return zoneAt(i)
		}
		return zoneAt(len(request.Columns) + slices.IndexFunc(request.Hidden, has))
	})
	return !slices.ContainsFunc(request.Filters, func(filter *expr.Expr) bool { return zoneOf.judge(filter)&isTrue == 0 })
}

// pruneGroup finds the tests that the group's zones leave open, and reports whether any row might pass.
func (s *Sieve) pruneGroup() bool {
	s.open = s.open[:0]
	for _, t := range s.tests {
		switch outcomes := t.judge(s.input, s.group.Zone); {
		case outcomes&isTrue == 0:
			return false
		case outcomes != isTrue:
			s.open = append(s.open, t)
		}
	}
	return true
}

// prunePages returns, in order of their starts, the pages in which no row can pass.
func (s *Sieve) prunePages() (barren []Page, err error) {
	for column := range s.input {
		var (
			pages  []Page
			loaded bool
		)
		for _, t := range s.open {
			if !slices.Contains(t.columns, column) {
				continue
			}
			if !loaded {
				if pages, err = s.group.Pages(column); err != nil {
					return nil, err
				}
				loaded = true
			}
			for _, page := range pages {
				if t.judge(s.input, s.within(column, page.Zone))&isTrue == 0 {
					barren = append(barren, page)
				}
			}
		}
	}
	slices.SortFunc(barren, func(a, b Page) int { return cmp.Compare(a.Start, b.Start) })
	return barren, nil
}

// within returns the zones of the group, but for one column, which has a page's.
func (s *Sieve) within(paged int, page Zone) func(column int) Zone {
	return func(column int) Zone {
		if column == paged {
			return page
		}
		return s.group.Zone(column)
	}
}
