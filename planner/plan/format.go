package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"shoal/operators/aggregate"
	"shoal/operators/expr"
	"shoal/operators/join"
	"shoal/operators/window"
)

// Format returns the tree at root with one line for each node, and its inputs indented below it.
func Format(root *Node) string {
	var lines []string
	var add func(n *Node, indent string)
	f := NewFormatter(root)
	add = func(n *Node, indent string) {
		lines = append(lines, indent+f.Describe(n))
		for _, input := range n.Inputs {
			add(input, indent+"  ")
		}
	}
	add(root, "")
	return strings.Join(lines, "\n")
}

// A Formatter describes nodes. It tells columns of one name apart: x, x#2, x#3.
type Formatter struct {
	names map[expr.ColumnID]string
	uses  map[string]int
}

// NewFormatter returns a formatter for the nodes of the given trees. It numbers columns from the leaves up.
func NewFormatter(roots ...*Node) *Formatter {
	f := &Formatter{names: map[expr.ColumnID]string{}, uses: map[string]int{}}
	for _, root := range roots {
		f.learn(root)
	}
	return f
}

func (f *Formatter) learn(n *Node) {
	for _, input := range n.Inputs {
		f.learn(input)
	}
	for _, c := range n.Defines() {
		f.Column(c)
	}
}

// Column returns the name under which c is shown.
func (f *Formatter) Column(c expr.Column) string {
	name, ok := f.names[c.ID]
	if !ok {
		name = cmp.Or(c.Name, "expr")
		if f.uses[name]++; f.uses[name] > 1 {
			name = fmt.Sprintf("%s#%d", name, f.uses[name])
		}
		f.names[c.ID] = name
	}
	return name
}

// Describe returns one line about n alone. It begins with the operator's name.
func (f *Formatter) Describe(n *Node) string {
	switch op := n.Op.(type) {
	case *Scan:
		name := nonEmpty(op.Catalog, op.Request.Table.Schema, op.Request.Table.Table)
		return words("Scan", strings.Join(name, "."), f.columns(op.Request.Columns), clause("only", neededParts(op)),
			clause("where", f.condition(expr.And(op.Request.Filters...))), clause("runtime", list(op.RuntimeFilters, f.target)))
	case *Sequence:
		return fmt.Sprintf("Sequence [%s] from %d to %d by %d", f.Column(op.Column), op.Start, op.Last(), op.Step)
	case *Values:
		return words("Values", f.columns(op.Columns), describeRows(op))
	case *With:
		return fmt.Sprint("With ", op.ID)
	case *Shared:
		return words(fmt.Sprint("Shared ", op.ID), f.columns(op.Columns), clause("runtime", list(op.RuntimeFilters, f.target)))
	case *Receive:
		return words(fmt.Sprint("Receive stage ", op.Stage), f.columns(op.Columns), clause("runtime", list(op.RuntimeFilters, f.target)))
	case *Filter:
		return "Filter " + f.expr(op.Condition)
	case *Project:
		items := make([]string, len(op.Columns))
		for i, c := range op.Columns {
			if items[i] = f.Column(c); op.Exprs[i].Column != c.ID {
				items[i] += " := " + f.expr(op.Exprs[i])
			}
		}
		return words("Project", strings.Join(items, ", "))
	case *Union:
		return words("Union", f.columns(op.Columns), "from", list(op.From, f.columns))
	case *Recursive:
		return words("Recursive", op.Name, when(op.Distinct, "distinct"), f.columns(op.Columns), "from", list(op.From, f.columns))
	case *Previous:
		return "Previous round " + f.columns(op.Columns)
	case *Sample:
		return fmt.Sprintf("Sample %.6g%% of splits", 100*op.Fraction)
	case *Expand:
		return words("Expand", f.columns(op.Columns), "from", list(op.Projections, func(exprs []*expr.Expr) string { return "(" + list(exprs, f.expr) + ")" }))
	case *Unnest:
		return f.unnest(op)
	case *Sort:
		return words("Sort", list(op.Keys, f.sortKey), when(op.Limit != 0, fmt.Sprint("limit ", op.Limit)))
	case *Limit:
		return words("Limit", when(op.Count >= 0, fmt.Sprint(op.Count)), when(op.Offset != 0, fmt.Sprint("offset ", op.Offset)))
	case *Aggregate:
		return words("Aggregate", when(op.Step != aggregate.Single, op.Step.String()),
			when(len(op.Keys) > 0, "by "+f.columns(op.Keys)), list(op.Measures, f.measure))
	case *Window:
		return words("Window", list(op.Functions, f.function),
			clause("partition by", list(op.PartitionBy, f.Column)), clause("order by", list(op.OrderBy, f.sortKey)), when(op.Top > 0, fmt.Sprint("top ", op.Top)))
	case *Join:
		line := words("Join", op.Kind.String(), when(op.Lateral, "lateral"), when(op.NullAware, "null-aware"))
		if op.Kind == join.Mark {
			line += " " + f.Column(op.Mark)
		}
		ranges := n.Ranges()
		bounds := list(ranges.Bounds, func(b join.Bound) string { return f.expr(b.Comparison()) })
		return words(line, clause("on", list(op.Keys, f.joinKey)), clause("range", bounds), clause("where", f.condition(ranges.Rest)), clause("test", f.expr(op.Test)))
	}
	panic(fmt.Sprintf("plan: unknown operator %T", n.Op))
}

func (f *Formatter) expr(e *expr.Expr) string {
	if e == nil {
		return ""
	}
	return e.Format(f.Column)
}

func (f *Formatter) condition(e *expr.Expr) string {
	return when(e != nil && !e.IsBool(true), f.expr(e))
}

func (f *Formatter) columns(columns []expr.Column) string { return "[" + list(columns, f.Column) + "]" }

func (f *Formatter) target(t FilterTarget) string {
	return fmt.Sprintf("%s in filter %d", f.names[t.Column], t.ID)
}

func (f *Formatter) sortKey(k SortKey) string {
	return words(f.Column(k.Column), when(k.Descending, "desc"), when(k.NullsFirst, "nulls first"))
}

func (f *Formatter) joinKey(k JoinKey) string {
	return words(f.expr(k.Equality()), when(k.Filter != 0, fmt.Sprintf("(makes filter %d)", k.Filter)))
}

func (f *Formatter) measure(m Measure) string {
	outputs := list(m.Outputs, f.Column)
	if len(m.Outputs) != 1 {
		outputs = "(" + outputs + ")"
	}
	args := cmp.Or(f.arguments(m.Distinct, m.Args, m.Function.Order), "*")
	return words(outputs, ":=", m.Function.Name+"("+args+")", clause("filter", f.expr(m.Filter)))
}

// arguments spells those of a function, of which the last are the keys of its order unless it merges states.
func (f *Formatter) arguments(distinct bool, args []*expr.Expr, order []aggregate.Direction) string {
	if len(args) <= len(order) {
		order = nil
	}
	own, keys := len(args)-len(order), make([]string, len(order))
	for i, d := range order {
		keys[i] = words(f.expr(args[own+i]), when(d.Descending, "desc"), when(d.NullsFirst, "nulls first"))
	}
	return words(when(distinct, "distinct"), list(args[:own], f.expr), clause("order by", strings.Join(keys, ", ")))
}

func (f *Formatter) function(w WindowFunction) string {
	units := [...]string{"rows", "range", "groups"}
	bounds := [...]string{"unbounded preceding", "preceding", "current row", "following", "unbounded following"}
	frame := words(units[w.Frame.Unit], "between", f.expr(w.Start), bounds[w.Frame.Start], "and", f.expr(w.End), bounds[w.Frame.End])
	args, filter := w.Args, ""
	if w.Options.Filtered {
		args, filter = args[:len(args)-1], f.expr(args[len(args)-1])
	}
	call := w.Name + "(" + f.arguments(w.Options.Distinct, args, w.Options.Order) + ")"
	return words(f.Column(w.Output), ":=", call, clause("filter", filter), when(w.Options.IgnoreNulls, "ignore nulls"), when(w.Frame != window.DefaultFrame, frame))
}

func describeRows(v *Values) string {
	const shown = 8
	rows := make([]string, min(len(v.Rows), shown))
	for r := range rows {
		values := make([]*expr.Expr, len(v.Columns))
		for i, c := range v.Columns {
			values[i] = expr.Literal(c.Type, v.Rows[r][i])
		}
		rows[r] = "(" + list(values, (*expr.Expr).String) + ")"
	}
	return words(cmp.Or(strings.Join(rows, ", "), "empty"), when(len(v.Rows) > shown, fmt.Sprintf("and %d more", len(v.Rows)-shown)))
}

func list[T any](items []T, format func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = format(item)
	}
	return strings.Join(texts, ", ")
}

func nonEmpty(parts ...string) []string {
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}

func words(parts ...string) string { return strings.Join(nonEmpty(parts...), " ") }

func clause(keyword, text string) string { return when(text != "", keyword+" "+text) }

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
