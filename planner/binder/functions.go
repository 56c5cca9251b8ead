package binder

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"shoal/operators/aggregate"
	"shoal/operators/functions"
	"shoal/operators/window"
)

// A Function is one way to call a function, as SHOW FUNCTIONS and the reference present it.
type Function struct {
	Name   string
	Kind   string // "scalar", "aggregate" or "window"
	Family string
	Usage  string // as in "length(varchar) → bigint"
	Does   string
}

// specialForms are the functions that the binder itself provides, as family, usage and what they do.
var specialForms = [][3]string{
	{"Conditional", "coalesce(T...) → T", "Gives the first argument that is not NULL, and computes none after it."},
	{"Conditional", "if(boolean, T[, T]) → T", "Gives the second argument if the first is true, and otherwise the third, or NULL."},
	{"Conditional", "nullif(T, T) → T", "Gives the first argument, or NULL if it equals the second."},
	{"Aggregate", "grouping(any...) → integer", "Gives a bit for each key, the first one highest, which is set if the row's grouping set lacks the key."},
	{"JSON", "json_array(any...) → varchar", "Writes a JSON array of the values."},
	{"JSON", "json_exists(varchar, path) → boolean", "Tells whether an SQL/JSON path finds anything."},
	{"JSON", "json_object(varchar : any...) → varchar", "Writes a JSON object of the keys and values."},
	{"JSON", "json_query(varchar, path) → varchar", "Gives what an SQL/JSON path finds, as JSON text."},
	{"JSON", "json_value(varchar, path) → T", "Gives the scalar that an SQL/JSON path finds, as the type in RETURNING or as varchar."},
	{"Session", "current_catalog → varchar", "Gives the catalog that completes partial names."},
	{"Session", "current_date → date", "Gives the day on which the statement began, in the session's time zone."},
	{"Session", "current_schema → varchar", "Gives the schema that completes partial names."},
	{"Session", "current_time[(precision)] → time with time zone", "Gives the time at which the statement began."},
	{"Session", "current_timestamp[(precision)] → timestamp with time zone", "Gives the instant at which the statement began."},
	{"Session", "current_timezone() → varchar", "Gives the session's time zone."},
	{"Session", "current_user → varchar", "Gives the name of the session's user."},
	{"Session", "localtime[(precision)] → time", "Is current_time without its zone."},
	{"Session", "localtimestamp[(precision)] → timestamp", "Is current_timestamp without its zone."},
	{"Session", "now() → timestamp with time zone", "Is another name for current_timestamp."},
	{"Session", "version() → varchar", "Gives the release of Shoal that coordinates the statement."},
}

// nameIn returns the name with which a usage begins.
func nameIn(usage string) string { return usage[:strings.IndexAny(usage, "([ ")] }

// Functions returns every way to call a function, in the order of their names. Callers must not change it.
var Functions = sync.OnceValue(func() (all []Function) {
	for _, f := range functions.All() {
		if last := len(all) - 1; last >= 0 && all[last].Name == f.Name && all[last].Family == f.Family {
			f.Does = cmp.Or(f.Does, all[last].Does)
		}
		all = append(all, Function{f.Name, "scalar", f.Family, f.Name + "(" + f.Arguments + ") → " + f.Result, f.Does})
	}
	for _, form := range specialForms {
		all = append(all, Function{nameIn(form[1]), "scalar", form[0], form[1], form[2]})
	}
	for _, name := range aggregate.Names() {
		for _, usage := range aggregate.Forms(name) {
			all = append(all, Function{name, "aggregate", "Aggregate", usage, aggregate.Does(name)})
		}
	}
	for _, name := range window.Names() {
		all = append(all, Function{name, "window", "Window", window.Usage(name), window.Does(name)})
	}
	slices.SortStableFunc(all, func(a, b Function) int { return strings.Compare(a.Name, b.Name) })
	return all
})

var (
	scalarNames = sync.OnceValue(func() []string {
		names := functions.Names()
		for _, form := range specialForms {
			names = append(names, nameIn(form[1]))
		}
		slices.Sort(names)
		return slices.Compact(names)
	})
	windowNames = sync.OnceValue(window.Names)
)
