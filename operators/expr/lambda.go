package expr

import (
	"slices"
	"strings"
)

// A Lambda is a closed function. What it needs from the row around it are the Args of its
// [Expr], so that whatever moves, prunes or replaces columns need not look into it.
type Lambda struct {
	// Inputs are all that Body reads, numbered from 1: the parameters, then one for each of Args.
	Inputs []Column
	Body   *Expr
}

// Close returns the lambda that computes body from params. It captures the other columns that
// body reads, or the largest parts around them that read no parameter and that hoist allows.
func Close(params []Column, body *Expr, hoist func(*Expr) bool) *Expr {
	e := &Expr{Op: OpLambda, Type: body.Type, Lambda: &Lambda{}}
	l, own := e.Lambda, SetOf(params...)
	declare := func(name string, value *Expr) {
		l.Inputs = append(l.Inputs, Column{ID: ColumnID(len(l.Inputs) + 1), Name: name, Type: value.Type})
	}
	for _, param := range params {
		declare(param.Name, param.Ref())
	}
	known := Index{Exprs: Refs(params)}
	var enclose func(part *Expr) *Expr
	enclose = func(part *Expr) *Expr {
		switch reads := Reads(part); {
		case reads.Empty():
			return part
		case part.Op == OpColumn, part.Op != OpLambda && reads.Intersect(own).Empty() && hoist(part):
			i, isNew := known.Add(part)
			if isNew {
				declare("captured", part)
			}
			return l.Inputs[i].Ref()
		}
		args := make([]*Expr, len(part.Args))
		for i, arg := range part.Args {
			args[i] = enclose(arg)
		}
		return part.WithArgs(args...)
	}
	l.Body = enclose(body)
	e.Args = known.Exprs[len(params):]
	return e
}

// Params returns the parameters of e, a lambda.
func (e *Expr) Params() []Column { return e.Lambda.Inputs[:len(e.Lambda.Inputs)-len(e.Args)] }

// Open is the inverse of [Close]: it returns the body of e, reading params for its parameters.
func (e *Expr) Open(params []Column) *Expr {
	with := map[ColumnID]*Expr{}
	for i, value := range append(Refs(params), e.Args...) {
		with[e.Lambda.Inputs[i].ID] = value
	}
	return e.Lambda.Body.Substitute(with)
}

// WithBody returns a copy of e, a lambda, with another body of the same inputs.
func (e *Expr) WithBody(body *Expr) *Expr {
	clone := *e
	clone.Type, clone.Lambda = body.Type, &Lambda{e.Lambda.Inputs, body}
	return &clone
}

// IsGiven reports whether e is a literal, or a lambda that captures only literals.
func (e *Expr) IsGiven() bool {
	return e.Op == OpLiteral || e.Op == OpLambda && !slices.ContainsFunc(e.Args, func(arg *Expr) bool { return !arg.IsGiven() })
}

// formatLambda shows what e captures, whose text is in args, where the body reads it.
func (e *Expr) formatLambda(args []string) string {
	var names []string
	for _, param := range e.Params() {
		names = append(names, param.Name)
	}
	head := strings.Join(names, ", ")
	for i, arg := range args {
		if e.Args[i].binding() < bindsAtom {
			arg = "(" + arg + ")"
		}
		names = append(names, arg)
	}
	body := e.Lambda.Body.Format(func(c Column) string { return names[c.ID-1] })
	switch len(e.Params()) {
	case 0:
		return body
	case 1:
		return head + " -> " + body
	}
	return "(" + head + ") -> " + body
}
