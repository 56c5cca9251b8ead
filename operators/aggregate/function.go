package aggregate

import (
	"maps"
	"slices"
	"strings"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/memory"
)

// A Step is the part of an aggregation that one operator does.
type Step uint8

// The steps. Splitting is always sound: Single is Partial, any number of Intermediate, then Final.
const (
	Single       Step = iota // from arguments to results
	Partial                  // from arguments to states; it may put out a group more than once
	Intermediate             // from states to states, likewise
	Final                    // from states to results
)

func (s Step) String() string { return [...]string{"single", "partial", "intermediate", "final"}[s] }

// Merges reports whether the step's input is states.
func (s Step) Merges() bool { return s == Intermediate || s == Final }

// Finishes reports whether the step's output is results.
func (s Step) Finishes() bool { return s == Single || s == Final }

// A Function is an aggregate function, resolved for its arguments.
// All ignore rows in which an argument is NULL, and states that are NULL.
type Function struct {
	Name string
	// Params are the types to which the arguments must be cast. count(*) has none.
	Params []types.Type
	Result types.Type
	// State is the columns in which partial results travel.
	State []types.Type
}

// A definition declares a function once, for the binder, the operator and SHOW FUNCTIONS.
type definition struct {
	usage string
	// resolve fills in all but the name, or reports that the arguments do not suit.
	resolve func(args []types.Type) (Function, bool)
	open    func(f Function, account *memory.Account) Accumulator
}

var definitions = map[string]definition{
	"count":       {"count(*), count(x)", resolveCount, openCount},
	"count_if":    {"count_if(boolean)", resolveCountIf, openCountIf},
	"sum":         {"sum(number or interval)", resolveSum, openSum},
	"avg":         {"avg(number)", resolveAverage, openSum},
	"min":         {"min(x)", resolveChoice, openChoice(keepLeast)},
	"max":         {"max(x)", resolveChoice, openChoice(keepGreatest)},
	"any_value":   {"any_value(x)", resolveChoice, openChoice(keepFirst)},
	"arbitrary":   {"arbitrary(x)", resolveChoice, openChoice(keepFirst)},
	"bool_and":    {"bool_and(boolean)", resolveLogical, openChoice(keepLeast)},
	"every":       {"every(boolean)", resolveLogical, openChoice(keepLeast)},
	"bool_or":     {"bool_or(boolean)", resolveLogical, openChoice(keepGreatest)},
	"variance":    {"variance(number)", resolveSpread, openSpread(sample, false)},
	"var_samp":    {"var_samp(number)", resolveSpread, openSpread(sample, false)},
	"var_pop":     {"var_pop(number)", resolveSpread, openSpread(population, false)},
	"stddev":      {"stddev(number)", resolveSpread, openSpread(sample, true)},
	"stddev_samp": {"stddev_samp(number)", resolveSpread, openSpread(sample, true)},
	"stddev_pop":  {"stddev_pop(number)", resolveSpread, openSpread(population, true)},
}

// Names returns the names of the aggregate functions, in order.
func Names() []string { return slices.Sorted(maps.Keys(definitions)) }

// Usage returns how the named function is called, or "" if there is none.
func Usage(name string) string { return definitions[name].usage }

// Resolve returns the named function for arguments of the given types.
func Resolve(name string, args []types.Type) (Function, error) {
	d, ok := definitions[name]
	if !ok {
		return Function{}, sqlerr.New(sqlerr.UndefinedFunction, "aggregate function %q does not exist", name).Suggest(name, Names())
	}
	f, ok := d.resolve(args)
	if !ok {
		names := make([]string, len(args))
		for i, t := range args {
			names[i] = t.String()
		}
		return f, sqlerr.New(sqlerr.TypeMismatch, "%s cannot take (%s)", name, strings.Join(names, ", ")).WithHint("expected %s", d.usage)
	}
	f.Name = name
	return f, nil
}

// NewAccumulator returns an accumulator for f with no groups.
func (f Function) NewAccumulator(account *memory.Account) Accumulator {
	return definitions[f.Name].open(f, account)
}
