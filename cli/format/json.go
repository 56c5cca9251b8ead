package format

import (
	"fmt"
	"math"
	"unicode/utf8"

	"shoal/catalog/types"
)

// objects writes a JSON object for each row, one to a line, and perhaps an array around them.
type objects struct {
	fields  types.Schema
	keys    [][]byte
	inArray bool
	started bool
}

// newObjects numbers repeated names, since a reader would keep only one of their values.
func newObjects(fields types.Schema, inArray bool) *objects {
	o, taken, given := &objects{fields: fields, inArray: inArray}, map[string]bool{}, map[string]int{}
	for _, f := range fields {
		taken[f.Name] = true
	}
	for _, f := range fields {
		name := f.Name
		for given[f.Name]++; given[f.Name] > 1; given[f.Name]++ {
			if name = fmt.Sprint(f.Name, "_", given[f.Name]); !taken[name] {
				break
			}
		}
		taken[name], o.keys = true, append(o.keys, append(appendString(nil, name), ':'))
	}
	return o
}

func (o *objects) begin(b []byte) []byte {
	if o.inArray {
		return append(b, '[')
	}
	return b
}

func (o *objects) row(b []byte, values []types.Value) []byte {
	if o.inArray && o.started {
		b = append(b, ",\n"...)
	}
	o.started, b = true, append(b, '{')
	for i, v := range values {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendValue(append(b, o.keys[i]...), o.fields[i].Type, v)
	}
	if o.inArray {
		return append(b, '}')
	}
	return append(b, "}\n"...)
}

func (o *objects) end(b []byte) []byte {
	if o.inArray {
		return append(b, "]\n"...)
	}
	return b
}

func appendValue(b []byte, t types.Type, v types.Value) []byte {
	switch {
	case v.Null:
		return append(b, "null"...)
	case t == types.Boolean, t.IsNumeric() && !math.IsNaN(v.Float) && !math.IsInf(v.Float, 0):
		return append(b, t.Format(v)...)
	}
	return appendString(b, t.Format(v))
}

// appendString escapes more than package encoding/json does: all that a terminal would obey.
func appendString(b []byte, text string) []byte {
	b = append(b, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r == '\n':
			b = append(b, `\n`...)
		case unsafe(r):
			b = fmt.Appendf(b, `\u%04x`, r)
		default:
			b = utf8.AppendRune(b, r)
		}
	}
	return append(b, '"')
}
