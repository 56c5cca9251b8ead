package binder

import (
	"shoal/catalog/sqlerr"
	"shoal/operators/expr"
	"shoal/planner/plan"
	"shoal/planner/syntax"
)

// lookups keep a statement with thousands of columns from taking time that is quadratic in their number.
type lookups struct {
	byKey    map[fieldList]map[string][]field
	computed map[*plan.Project]*expr.Index
}

// A fieldList identifies a slice of fields, which does not change once it has been searched.
type fieldList struct {
	first  *field
	length int
}

// candidates returns some of fields, among them all that have the key.
func (l *lookups) candidates(fields []field, key string) []field {
	const few = 64
	if len(fields) <= few {
		return fields
	}
	list := fieldList{&fields[0], len(fields)}
	if l.byKey[list] == nil {
		byKey := make(map[string][]field, len(fields))
		for _, f := range fields {
			byKey[f.key] = append(byKey[f.key], f)
		}
		l.byKey[list] = byKey
	}
	return l.byKey[list][key]
}

// find returns the one column among fields that name reaches.
func (l *lookups) find(fields []field, name syntax.Name) (found field, ok bool) {
	key, qualifier := name.Last().Key(), name[:len(name)-1].Keys()
	for _, f := range l.candidates(fields, key) {
		if f.key != key || !f.under(qualifier) {
			continue
		}
		if ok && f.column != found.column {
			err := sqlerr.At(name.Span(), sqlerr.AmbiguousColumn, "column %q is ambiguous", name.String())
			if first, second := found.qualified(), f.qualified(); first != second {
				err = err.WithHint("it could be %s or %s", first, second)
			}
			sqlerr.Abort(err)
		}
		found, ok = f, true
	}
	return found, ok
}

// indexIn returns where a projection, which may only grow, computes e, or -1.
func (l *lookups) indexIn(project *plan.Project, e *expr.Expr) int {
	if l.computed[project] == nil {
		l.computed[project] = new(expr.Index)
	}
	index := l.computed[project]
	index.Exprs = project.Exprs
	return index.Find(e)
}
