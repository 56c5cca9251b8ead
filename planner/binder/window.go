package binder

import (
	"cmp"
	"maps"
	"slices"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/aggregate"
	"shoal/operators/expr"
	"shoal/operators/functions"
	"shoal/operators/window"
	"shoal/planner/plan"
	"shoal/planner/syntax"
)

// windows gathers the window functions of one SELECT.
type windows struct {
	named map[string]syntax.Window
	steps steps          // for the functions' keys and arguments
	ops   []*plan.Window // one for each distinct partitioning and ordering
}

func newWindows(definitions []syntax.NamedWindow) *windows {
	w := &windows{named: map[string]syntax.Window{}}
	for _, d := range definitions {
		if _, ok := w.named[d.Name.Key()]; ok {
			fail(d.Name, sqlerr.DuplicateObject, "WINDOW names %q twice", d.Name.Key())
		}
		w.named[d.Name.Key()] = w.complete(*d.Window)
	}
	return w
}

// complete returns spec with the parts that it takes from a named window.
func (w *windows) complete(spec syntax.Window) syntax.Window {
	name := spec.Base.Key()
	if name == "" {
		return spec
	}
	base, ok := w.named[name]
	switch {
	case !ok:
		sqlerr.Abort(sqlerr.At(spec.Base.Span(), sqlerr.Windowing, "window %q does not exist", name).Suggest(name, slices.Sorted(maps.Keys(w.named))))
	case spec.PartitionBy != nil:
		fail(spec, sqlerr.Windowing, "a window that extends %q cannot have its own PARTITION BY", name)
	case spec.OrderBy != nil && base.OrderBy != nil:
		fail(spec, sqlerr.Windowing, "window %q already has an ORDER BY", name)
	case base.Frame != nil && (spec.OrderBy != nil || spec.Frame != nil):
		fail(spec, sqlerr.Windowing, "window %q has a frame, so it cannot be extended", name)
	}
	spec.PartitionBy, spec.Frame = base.PartitionBy, cmp.Or(spec.Frame, base.Frame)
	if spec.OrderBy == nil {
		spec.OrderBy = base.OrderBy
	}
	return spec
}

// windowCall binds a call with OVER, and returns its result.
func (c *clause) windowCall(call *syntax.Call) *expr.Expr {
	if c.windows == nil {
		fail(call, sqlerr.Windowing, "window functions are not allowed in %s", c.name)
	}
	within := *c
	within.name, within.steps, within.windows, within.outputs = "a window function", &c.windows.steps, nil, nil

	f := plan.WindowFunction{Name: call.Name.Key(), Frame: window.DefaultFrame}
	signature := within.windowArguments(call, &f)
	if call.IgnoreNulls && !signature.Picks {
		fail(call, sqlerr.Windowing, "%s does not take IGNORE NULLS", f.Name)
	}
	for i, arg := range f.Args {
		f.Args[i] = within.grouped(arg)
	}

	spec := c.windows.complete(*call.Over)
	key := func(e syntax.Expr) expr.Column { return within.materialize("key", within.expr(e)) }
	op := &plan.Window{OrderBy: orderBy(spec.OrderBy, key)}
	for _, e := range spec.PartitionBy {
		if column := key(e); !slices.Contains(op.PartitionBy, column) {
			check(e, functions.RequireEquality(column.Type))
			op.PartitionBy = append(op.PartitionBy, column)
		}
	}
	if spec.Frame != nil {
		within.frame(spec.Frame, op, &f)
	}

	op = c.windows.share(op)
	for _, known := range op.Functions {
		if known.Same(f) {
			return known.Output.Ref()
		}
	}
	f.Output = c.newColumn(f.Name, signature.Result)
	op.Functions = append(op.Functions, f)
	return f.Output.Ref()
}

// windowArguments gives f the arguments and the options of a call.
func (c *clause) windowArguments(call *syntax.Call, f *plan.WindowFunction) (signature window.Signature) {
	if aggregate.Exists(f.Name) {
		return window.Signature{Result: c.windowMeasure(call, f).Result}
	}
	if call.Filter != nil || call.Distinct {
		fail(call, sqlerr.Windowing, "FILTER and DISTINCT are only for aggregate functions")
	}
	f.Options.IgnoreNulls = call.IgnoreNulls
	f.Args = c.resolve(call, c.exprs(call.Args), func(argTypes []types.Type) (params []types.Type, err error) {
		signature, err = window.Resolve(f.Name, argTypes)
		return signature.Params, err
	})
	return signature
}

func (c *clause) windowMeasure(call *syntax.Call, f *plan.WindowFunction) aggregate.Function {
	m := c.measure(call)
	f.Args, f.Options = m.Args, window.Options{Distinct: m.Distinct && !m.Function.Is(aggregate.Idempotent), Order: m.Function.Order}
	if m.Function.Order != nil && !m.Function.Plain().Is(aggregate.KeepsAll) { // it would sort each frame for a single value
		fail(call, sqlerr.NotSupported, "%s does not take an ORDER BY of its own in a window", f.Name)
	}
	if m.Filter == nil {
		return m.Function
	}
	for i, arg := range f.Args {
		if functions.CanFail(arg) { // a row that the filter rejects must not raise an error
			m.Filter = c.repeatable(m.Filter, 1)
			f.Args[i] = expr.If(m.Filter, arg, nil)
		}
	}
	f.Args, f.Options.Filtered = append(f.Args, m.Filter), true
	return m.Function
}

// share returns the operator that partitions and orders as op does, which is op if it is the first.
func (w *windows) share(op *plan.Window) *plan.Window {
	for _, known := range w.ops {
		if slices.Equal(known.PartitionBy, op.PartitionBy) && slices.Equal(known.OrderBy, op.OrderBy) {
			return known
		}
	}
	w.ops = append(w.ops, op)
	return op
}

func (b *binder) applyWindows(w *windows, input *plan.Node) *plan.Node {
	input = b.apply(&w.steps, input)
	for _, op := range w.ops {
		input = b.node(op, input)
	}
	return input
}

// rank adds to input the result of a ranking function that takes no arguments.
func (b *binder) rank(input *plan.Node, function string, partitionBy []expr.Column, keys []plan.SortKey) (*plan.Node, expr.Column) {
	f := plan.WindowFunction{Name: function, Frame: window.DefaultFrame, Output: b.newColumn(function, types.BigInt)}
	return b.node(&plan.Window{PartitionBy: partitionBy, OrderBy: keys, Functions: []plan.WindowFunction{f}}, input), f.Output
}
