// Package functions declares SQL's scalar functions, operators and casts, with
// Trino's semantics, and computes them over vectors.
//
// Each overload is one entry in a table, which gives its signature, its kernel
// and when it can fail. The planner asks [Resolve] and [CanFail]; package eval
// runs a [Call]. To add a function, start at textFunctions.
package functions

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/expr"
)

// A function is one overload. Of those with one name, the first that accepts the arguments wins.
type function struct {
	// is reads "name or alias(parameter, …) result"; see [form].
	is string
	// does tells users, in a sentence, what the function gives. Only a name's first overload needs it.
	does string
	run  kernel
	// refine adjusts a signature whose types depend on more than the form can say.
	refine func(s *Signature, args []types.Type) error
	// fails reports whether some values make the call fail. Nil means never, but for a limit on size.
	fails func(call *expr.Expr) bool
	// seesNulls is set if a NULL argument need not make the result NULL.
	seesNulls bool
	// volatile is set if equal arguments may give different results.
	volatile bool

	form   form
	family string
}

// A family is a section of the function reference.
type family struct {
	name      string
	functions []function
}

func families() []family {
	return []family{
		{"Comparison", slices.Concat(comparisons(), keyFunctions())},

		{"Syntax", constructors()},

		{"Conditional", conditionals()},

		{"Conversion", conversions()},

		{"Math", slices.Concat(arithmetic(), mathFunctions(), analyticFunctions(), statisticalFunctions())},

		{"Bitwise", bitwiseFunctions()},

		{"String", slices.Concat(textFunctions(), textEdits(), textSplits(), textLikenesses(), unicodeFunctions())},

		{"Regular expression", regexpFunctions()},

		{"Binary", slices.Concat(binaryFunctions(), hashFunctions())},

		{"URL", urlFunctions()},

		{"UUID", uuidFunctions()},

		{"Date and time", timeFunctions()},

		{"Array", slices.Concat(arrayFunctions(), arraySearches(), arrayOrders(), reshapers(), sequences())},

		{"Map", mapFunctions()},

		{"JSON", jsonFunctions()},

		{"Sketch", sketchFunctions()},

		{"Color", colorFunctions()},

		{"Lambda", lambdaFunctions()},
	}
}

func always(*expr.Expr) bool { return true }

var overloads = sync.OnceValue(func() map[string][]*function {
	byName := map[string][]*function{}
	for _, family := range families() {
		for _, f := range family.functions {
			names, rest, _ := strings.Cut(f.is, "(")
			f.form, f.family = parseForm(rest), family.name
			for name := range strings.SplitSeq(names, " or ") {
				byName[name] = append(byName[name], &f)
			}
		}
	}
	return byName
})

// A Signature is the types that a call takes and gives.
type Signature struct {
	Params []types.Type
	Result types.Type
}

// A Lambda is an argument whose type depends on the others. A function's lambdas come last.
type Lambda struct {
	Arity int
	// Result returns the type of the body for parameters of the given types. The last that it is given are the right ones.
	Result func(params []types.Type) types.Type

	seen []types.Type // the parameters and result, as last asked
}

func (l *Lambda) ask(params []types.Type) types.Type {
	l.seen = append(params, l.Result(params))
	return l.seen[l.Arity]
}

func (l *Lambda) String() string {
	words := slices.Repeat([]string{"_"}, l.Arity+1)
	for i, t := range l.seen {
		words[i] = t.String()
	}
	return "function(" + strings.Join(words, ", ") + ")"
}

// Resolve picks the overload for the arguments. The caller casts each to its Param, and for a lambda its body.
func Resolve(name string, args []types.Type, lambdas ...Lambda) (Signature, error) {
	_, s, err := resolve(name, args, lambdas...)
	return s, err
}

func resolve(name string, args []types.Type, lambdas ...Lambda) (*function, Signature, error) {
	candidates := overloads()[name]
	if candidates == nil {
		return nil, Signature{}, sqlerr.New(sqlerr.UndefinedFunction, "function %q does not exist", name).Suggest(name, Names())
	}
	for _, f := range candidates {
		s, ok := f.form.match(args, lambdas)
		if !ok {
			continue
		}
		if f.refine != nil {
			return f, s, f.refine(&s, args)
		}
		return f, s, nil
	}
	var given, forms []string
	for _, t := range args {
		given = append(given, t.String())
	}
	for _, l := range lambdas {
		given = append(given, l.String())
	}
	for _, f := range candidates {
		forms = append(forms, "("+f.form.arguments()+")")
	}
	return nil, Signature{}, sqlerr.New(sqlerr.TypeMismatch, "%q cannot be applied to (%s)", name, strings.Join(given, ", ")).
		WithHint("it takes %s", strings.Join(forms, " or "))
}

func resolveCall(call *expr.Expr) (*function, Signature, error) {
	values, bound := cutLambdas(call.Args)
	args, lambdas := make([]types.Type, len(values)), make([]Lambda, len(bound))
	for i, arg := range values {
		args[i] = arg.Type
	}
	for i, l := range bound {
		lambdas[i] = Lambda{Arity: len(l.Params()), Result: func([]types.Type) types.Type { return l.Type }}
	}
	return resolve(call.Name, args, lambdas...)
}

func cutLambdas(args []*expr.Expr) (values, lambdas []*expr.Expr) {
	n := len(args)
	for n > 0 && args[n-1].Op == expr.OpLambda {
		n--
	}
	return args[:n], args[n:]
}

// Names returns, in order, the functions that are called by name.
func Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(overloads())), func(name string) bool {
		return name[0] < 'a' || name[0] > 'z' ||
			slices.Contains([]string{expr.NotDistinct, expr.IsNull, expr.Not, expr.Like, expr.Negate}, name)
	})
}

// A Description presents one overload to users.
type Description struct {
	Name, Arguments, Result string
	Family, Does            string
}

// All describes every overload of every function in [Names].
func All() []Description {
	var all []Description
	for _, name := range Names() {
		for _, f := range overloads()[name] {
			all = append(all, Description{name, f.form.arguments(), f.form.result, f.family, f.does})
		}
	}
	return all
}

// Strict reports whether the named function gives NULL whenever an argument is NULL.
func Strict(name string) bool {
	candidates := overloads()[name]
	return candidates != nil && !slices.ContainsFunc(candidates, func(f *function) bool { return f.seesNulls })
}

// Deterministic reports whether e always gives the same result for the same row.
func Deterministic(e *expr.Expr) bool {
	for e := range e.All() {
		if e.Op == expr.OpCall && slices.ContainsFunc(overloads()[e.Name], func(f *function) bool { return f.volatile }) ||
			e.Op == expr.OpLambda && !Deterministic(e.Lambda.Body) {
			return false
		}
	}
	return true
}

// CanFail reports whether some row could make e raise an error.
func CanFail(e *expr.Expr) bool {
	for e := range e.All() {
		switch e.Op {
		case expr.OpCast:
			if !castOf(e.Args[0].Type, e.Type).safe {
				return true
			}
		case expr.OpLambda: // also that of a TRY, which does not catch every error
			if CanFail(e.Lambda.Body) {
				return true
			}
		case expr.OpCall:
			if f, _, err := resolveCall(e); err != nil || f.fails != nil && f.fails(e) {
				return true
			}
		}
	}
	return false
}
