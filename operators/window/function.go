package window

import (
	"maps"
	"slices"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/aggregate"
	"shoal/operators/vector"
)

// A Signature gives the types to which a call's arguments must be cast, and its result.
type Signature struct {
	Params []types.Type
	Result types.Type
}

// An evaluator returns one call's results for a batch of rows, valid until its next use.
type evaluator func(at *positions) (*vector.Vector, error)

type definition struct {
	usage   string
	resolve func(args []types.Type) (Signature, bool)
	open    func(s *stretch, call *Call) (evaluator, error)
}

var definitions = map[string]definition{
	"row_number":   {"row_number()", returns(types.BigInt), ranking(types.BigInt, rowNumber)},
	"rank":         {"rank()", returns(types.BigInt), ranking(types.BigInt, rank)},
	"dense_rank":   {"dense_rank()", returns(types.BigInt), ranking(types.BigInt, denseRank)},
	"percent_rank": {"percent_rank()", returns(types.Double), ranking(types.Double, percentRank)},
	"cume_dist":    {"cume_dist()", returns(types.Double), ranking(types.Double, cumulativeShare)},
	"ntile":        {"ntile(integer)", resolveTiles, openTiles},
	"lag":          {"lag(x[, integer[, default]])", resolvePick(1, 3), picking(0, lag)},
	"lead":         {"lead(x[, integer[, default]])", resolvePick(1, 3), picking(0, lead)},
	"first_value":  {"first_value(x)", resolvePick(1, 1), picking(1, nthInFrame)},
	"nth_value":    {"nth_value(x, integer)", resolvePick(2, 2), picking(1, nthInFrame)},
	"last_value":   {"last_value(x)", resolvePick(1, 1), picking(1, lastInFrame)},
}

// Names returns, in order, the names of the functions that exist only over windows.
func Names() []string { return slices.Sorted(maps.Keys(definitions)) }

// Usage returns how the named function of [Names] is called, or "" if there is none.
func Usage(name string) string { return definitions[name].usage }

// Resolve returns the signature of a window or aggregate function for arguments of the given types.
func Resolve(name string, args []types.Type) (Signature, error) {
	d, ok := definitions[name]
	if !ok {
		f, err := aggregate.Resolve(name, args)
		if sqlerr.Is(err, sqlerr.UndefinedFunction) {
			err = sqlerr.New(sqlerr.UndefinedFunction, "window function %q does not exist", name).Suggest(name, append(Names(), aggregate.Names()...))
		}
		return Signature{f.Params, f.Result}, err
	}
	signature, ok := d.resolve(args)
	if !ok {
		return signature, sqlerr.New(sqlerr.TypeMismatch, "%s cannot take %v", name, args).WithHint("expected %s", d.usage)
	}
	return signature, nil
}

func returns(result types.Type) func([]types.Type) (Signature, bool) {
	return func(args []types.Type) (Signature, bool) { return Signature{Result: result}, len(args) == 0 }
}

func isCount(t types.Type) bool { return t.IsInteger() || t == types.Unknown }

func resolveTiles(args []types.Type) (Signature, bool) {
	return Signature{[]types.Type{types.BigInt}, types.BigInt}, len(args) == 1 && isCount(args[0])
}

// resolvePick serves the functions of a value, then a count, then a default.
func resolvePick(fewest, most int) func([]types.Type) (Signature, bool) {
	return func(args []types.Type) (Signature, bool) {
		if len(args) < fewest || len(args) > most || len(args) > 1 && !isCount(args[1]) {
			return Signature{}, false
		}
		t, ok := args[0], true
		if len(args) == 3 {
			t, ok = types.Common(t, args[2])
		}
		return Signature{[]types.Type{t, types.BigInt, t}[:len(args)], t}, ok
	}
}
