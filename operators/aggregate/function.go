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

// A Function is an aggregate function, resolved for its arguments. All ignore states that are NULL.
type Function struct {
	Name string
	// Params are the types to which the arguments must be cast. count(*) has none.
	Params []types.Type
	Result types.Type
	// State is the columns in which partial results travel.
	State  []types.Type
	Traits Traits
	// Order has a direction for each of the last Params, which only order the rows; see [Function.OrderedBy].
	Order []Direction
}

// Same reports whether f and g are one function, given that they have the same arguments.
func (f Function) Same(g Function) bool { return f.Name == g.Name && slices.Equal(f.Order, g.Order) }

// Traits are what planners and operators may assume of a function.
type Traits uint8

// The traits.
const (
	// SeesNulls is for a function to which a row may matter though its first argument is NULL.
	SeesNulls Traits = 1 << iota
	// Counts is for one that gives 0 for no rows, where the others give NULL.
	Counts
	// Idempotent is for one of a single argument that may be applied to its own results, and ignores repeats.
	Idempotent
	// IgnoresOrder is for one that gives the very same result for its rows in any order.
	IgnoresOrder
	// Gathers is for one whose state is a string that is as costly to merge as it is long.
	Gathers
	// KeepsAll is for one that gathers, and whose state is no smaller than its rows.
	KeepsAll
)

// Is reports whether f has any of the traits.
func (f Function) Is(traits Traits) bool { return f.Traits&traits != 0 }

// OfNothing returns f's result for no rows.
func (f Function) OfNothing() types.Value {
	if f.Is(Counts) {
		return types.IntValue(0)
	}
	return types.Null
}

// A definition declares a function once, for the binder, the operator and SHOW FUNCTIONS.
type definition struct {
	// forms are the ways to call it, each like "(T) → array(T)", with "; " between them.
	forms, does string
	// resolve fills in all but the name, or reports that the arguments do not suit.
	resolve func(args []types.Type) (Function, bool)
	open    func(f Function, account *memory.Account) Accumulator
}

// Names returns the names of the aggregate functions, in order.
func Names() []string { return slices.Sorted(maps.Keys(definitions)) }

// Exists reports whether there is an aggregate function of that name.
func Exists(name string) bool { return definitions[name].resolve != nil }

// Forms returns the ways to call the named function, as in "array_agg(T) → array(T)".
func Forms(name string) (forms []string) {
	for form := range strings.SplitSeq(definitions[name].forms, "; ") {
		forms = append(forms, name+form)
	}
	return forms
}

// Does returns a sentence that says what the named function computes.
func Does(name string) string { return definitions[name].does }

// Resolve returns the named function for arguments of the given types.
func Resolve(name string, args []types.Type) (Function, error) {
	d, ok := definitions[name]
	if !ok {
		return Function{}, sqlerr.New(sqlerr.UndefinedFunction, "aggregate function %q does not exist", name).Suggest(name, Names())
	}
	f, ok := d.resolve(args)
	if ok && f.Result.Depth() > types.MaxDepth {
		return f, types.ErrTooDeep()
	}
	if !ok || f.Result.Kind == types.KindMap && !f.Result.Child(0).Comparable() {
		names := make([]string, len(args))
		for i, t := range args {
			names[i] = t.String()
		}
		return f, sqlerr.New(sqlerr.TypeMismatch, "%s cannot take (%s)", name, strings.Join(names, ", ")).WithHint("expected %s", strings.Join(Forms(name), "; "))
	}
	f.Name = name
	return f, nil
}

// NewAccumulator returns an accumulator for f with no groups.
func (f Function) NewAccumulator(account *memory.Account) Accumulator {
	if len(f.Order) > 0 {
		return openOrdered(f, account)
	}
	return definitions[f.Name].open(f, account)
}
