package functions

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/functions/javafmt"
	"shoal/operators/functions/jsonvalue"
	"shoal/operators/vector"
)

// jsonCast converts to or from json, one level at a time. An array, a map or a row passes through one that holds
// json, and a scalar through text, so that the other casts do the rest.
func jsonCast(from, to types.Type) cast {
	switch {
	case from == types.Varbinary || to == types.Varbinary || to == types.Unknown:
		return cast{}
	case from.IsNested():
		if middle := holdingJSON(from, types.JSON); CanCast(from, middle) && (from.Kind != types.KindMap || !from.Child(0).IsNested()) {
			return cast{run: chain(castOf(from, middle).run, middle, build1(joinJSON))}
		}
	case to.IsNested():
		if middle := holdingJSON(to, types.Varchar); CanCast(middle, to) {
			return cast{run: chain(build1(splitJSON), middle, castOf(middle, to).run)}
		}
	case to == types.JSON:
		return cast{run: build1(scalarToJSON), safe: true}
	case to.Kind != types.KindTimestampTZ && to.Kind != types.KindTimeTZ: // they would need the session's zone
		text := func(c *Call, s string) (string, error) { return jsonToText(c, s, to) }
		return cast{run: chain(map1(text), types.Varchar, castOf(types.Varchar, to).run)}
	}
	return cast{}
}

// holdingJSON returns t with json for each of its children but the keys of a map.
func holdingJSON(t, key types.Type) types.Type {
	return t.MapChildren(func(i int, _ types.Type) types.Type {
		if t.Kind == types.KindMap && i == 0 {
			return key
		}
		return types.JSON
	})
}

// chain makes one cast of two.
func chain(first kernel, middle types.Type, second kernel) kernel {
	step := func(c *Call, run kernel, from, to types.Type) *Call {
		e := c.source.WithArgs(expr.Column{Type: from}.Ref())
		e.Type = to
		call := newCall(e)
		call.fn, call.params, call.try = &function{run: run}, []types.Type{from}, c.try
		return call
	}
	return func(c *Call) (v *vector.Vector, err error) {
		if c.memo == nil {
			c.memo = []*Call{step(c, first, c.params[0], middle), step(c, second, middle, c.result)}
		}
		v = &c.args[0].Vector
		for _, call := range c.memo.([]*Call) {
			if v, err = call.Run([]*vector.Vector{v}, c.n); err != nil {
				return nil, err
			}
		}
		v = c.out.Flat(v, nil)
		c.nulls = v.Nulls
		return v, nil
	}
}

func scalarToJSON(c *Call, out []byte, element types.Element) ([]byte, error) {
	switch t := c.params[0]; {
	case t.IsInteger():
		return strconv.AppendInt(out, element.Int(), 10), nil
	case t.IsFloat():
		return jsonvalue.AppendFloat(out, element.Float(), bitSize(t)), nil
	case t.Kind == types.KindVarchar:
		return jsonvalue.AppendString(out, element.Bytes()), nil
	case isExact(t):
		return append(out, t.Format(element.Value())...), nil
	default:
		return jsonvalue.AppendString(out, t.Format(element.Value())), nil
	}
}

// joinJSON spells an array, a map or a row of json. The keys of a map are sorted.
func joinJSON(c *Call, out []byte, value string) ([]byte, error) {
	t, memory := c.params[0], c.json()
	if t.Kind == types.KindArray {
		return buildJSONArray(c, out, 0, value)
	}
	out, memory.members = append(out, '{'), memory.members[:0]
	if t.Kind == types.KindRow {
		for i, field := range c.split(value) {
			out = appendJSONChild(append(jsonvalue.AppendString(out, t.Fields()[i].Name), ':'), field)
		}
		return jsonvalue.Close(out, '}'), nil
	}
	for key, item := range types.Entries(value) {
		written, err := readJSON(key.Bytes())
		if err != nil {
			return nil, err
		}
		name, start := written.Text(), len(out)
		out = appendJSONChild(append(jsonvalue.AppendString(out, name), ':'), item)
		memory.members = append(memory.members, jsonvalue.Member{Key: name, Start: start, End: len(out)})
	}
	return jsonvalue.Close(memory.writer.Sort(out, memory.members), '}'), nil
}

// splitJSON makes an array of an array, a map of an object, and a row of either.
func splitJSON(c *Call, out []byte, text string) ([]byte, error) {
	v, err := readJSON(text)
	if err != nil || v == "null" {
		return nil, cmp.Or(err, errNull)
	}
	switch t, kind := c.result, v.Kind(); {
	case t.Kind == types.KindRow && kind == jsonvalue.Object && t.Fields()[0].Name != "":
		return objectToRow(c, out, v)
	case t.Kind == types.KindMap && kind == jsonvalue.Object:
		c.index.Reset(types.Varchar)
		for key, member := range v.Children() {
			start := len(out)
			out = types.AppendString(out, key)
			if err := c.addKey(types.Element(types.Borrow(out[start:]))); err != nil {
				return nil, err
			}
			out = types.AppendString(out, string(member))
		}
		return out, nil
	case kind == jsonvalue.Array && (t.Kind == types.KindArray || t.Kind == types.KindRow && v.Len() == int64(len(t.Fields()))):
		for _, item := range v.Children() {
			out = types.AppendString(out, string(item))
		}
		return out, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidCast, "the JSON %s %s does not have the shape of the %s that it is cast to",
		v.Kind(), clip(types.StringValue(text)).Bytes, strings.Split(c.result.String(), "(")[0])
}

// objectToRow matches keys with fields whatever their case. Other keys are ignored, and other fields are NULL.
func objectToRow(c *Call, out []byte, object jsonvalue.Value) ([]byte, error) {
	fields, memory := c.result.Fields(), c.json()
	if memory.fields == nil {
		memory.fields = map[string]int{}
		for i, field := range fields {
			memory.fields[strings.ToLower(field.Name)] = i
		}
	}
	memory.values = vector.Resized(memory.values, len(fields))
	defer clear(memory.values)
	for key, member := range object.Children() {
		if i, ok := memory.fields[strings.ToLower(key)]; ok && memory.values[i] != "" {
			return nil, sqlerr.New(sqlerr.InvalidCast, "the JSON object gives the field %q twice", fields[i].Name)
		} else if ok {
			memory.values[i] = member
		}
	}
	for _, v := range memory.values {
		out = types.JSON.AppendElement(out, types.Value{Null: v == "", Bytes: string(v)})
	}
	return out, nil
}

// jsonToText spells a JSON scalar so that its cast from text to a type is its cast from json.
func jsonToText(c *Call, text string, to types.Type) (string, error) {
	v, err := readJSON(text)
	if err != nil || v == "null" {
		return "", cmp.Or(err, errNull)
	}
	switch kind := v.Kind(); {
	case !v.IsScalar():
		return "", sqlerr.New(sqlerr.InvalidCast, "cannot cast the JSON %s %s to %s", kind, clip(types.StringValue(text)).Bytes, to)
	case kind == jsonvalue.Boolean && !to.IsText():
		return strconv.FormatInt(truth(v == "true"), 10), nil
	case kind == jsonvalue.Number && to == types.Boolean:
		return strconv.FormatBool(v.Float() != 0), nil
	case kind == jsonvalue.Number && !v.IsInteger() && to.IsInteger():
		return c.built(strconv.AppendFloat(c.text[:0], math.Round(v.Float()), 'f', 0, 64))
	case kind == jsonvalue.Number && !v.IsInteger() && to.IsText() && isFinite(v.Float()):
		return c.built(javafmt.AppendScientific(c.text[:0], v.Float(), 64))
	}
	return v.Text(), nil
}
