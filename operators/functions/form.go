package functions

import (
	"slices"
	"strings"

	"shoal/catalog/types"
)

// A form is the declared parameters and result of an overload. Each is a type,
// which takes whatever converts to it implicitly, or one of these families:
//
//	T          any type
//	int        the four integer types
//	float      real and double
//	decimal    any decimal
//	timestamp  a timestamp of any precision
//
// Parameters of one family, and a result of it, have the arguments' common type;
// only decimals keep their own. A final "..." repeats the last parameter.
type form struct {
	params   []string
	variadic bool
	result   string
}

func parseForm(text string) form {
	list, result, _ := strings.Cut(text, ") ")
	f := form{result: result}
	if list, f.variadic = strings.CutSuffix(list, "..."); list != "" {
		f.params = strings.Split(list, ", ")
	}
	return f
}

func (f form) arguments() string {
	if f.variadic {
		return strings.Join(f.params, ", ") + "..."
	}
	return strings.Join(f.params, ", ")
}

func (f form) param(i int) string { return f.params[min(i, len(f.params)-1)] }

func (f form) match(args []types.Type) (Signature, bool) {
	if len(args) < len(f.params) || len(args) > len(f.params) && !f.variadic {
		return Signature{}, false
	}
	s := Signature{Params: slices.Clone(args)}
	bound := map[string]types.Type{}
	for i, arg := range args {
		word := f.param(i)
		t, ok := admit(word, arg)
		if !ok {
			return Signature{}, false
		}
		s.Params[i] = t
		if bound[word], ok = types.Common(bound[word], t); !ok {
			return Signature{}, false
		}
	}
	for i := range args {
		if word := f.param(i); isFamily(word) && word != "decimal" {
			s.Params[i] = bound[word]
		}
	}
	if s.Result = bound[f.result]; !isFamily(f.result) {
		s.Result = mustParse(f.result)
	}
	return s, true
}

func isFamily(word string) bool {
	return slices.Contains([]string{"T", "int", "float", "decimal", "timestamp"}, word)
}

// admit returns the type in which a parameter takes arg, and whether it does.
func admit(word string, arg types.Type) (types.Type, bool) {
	switch word {
	case "T":
		return arg, true
	case "int":
		if arg == types.Unknown {
			return types.Integer, true
		}
		return arg, arg.IsInteger()
	case "float":
		return types.Common(arg, types.Real)
	case "decimal":
		if arg == types.Unknown {
			return types.Decimal(1, 0), true
		}
		return arg.AsDecimal(), arg.AsDecimal().Kind == types.KindDecimal
	case "timestamp":
		return types.Common(arg, types.TimestampOf(0))
	}
	param := mustParse(word)
	if arg.IsText() && param.IsText() || arg.IsInteger() && param == types.BigInt {
		return arg, true // kernels read these alike, and a cast would hide a column from its connector
	}
	common, ok := types.Common(arg, param)
	return param, ok && common == param
}

func mustParse(name string) types.Type {
	t, err := types.Parse(name)
	if err != nil {
		panic(err)
	}
	return t
}
