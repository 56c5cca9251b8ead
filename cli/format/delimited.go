package format

import (
	"strings"

	"shoal/catalog/types"
)

// delimited is CSV or TSV. In both, NULL is an empty field and the empty string is "".
// Package encoding/csv cannot tell the two apart.
type delimited struct {
	fields         types.Schema
	tabs, terminal bool
}

func (d delimited) begin(b []byte) []byte {
	for i, f := range d.fields {
		b = d.text(d.separate(b, i), f.Name)
	}
	return append(b, '\n')
}

func (d delimited) row(b []byte, values []types.Value) []byte {
	for i, v := range values {
		if b = d.separate(b, i); !v.Null {
			b = d.text(b, d.fields[i].Type.Format(v))
		}
	}
	return append(b, '\n')
}

func (d delimited) end(b []byte) []byte { return b }

func (d delimited) separator() byte {
	if d.tabs {
		return '\t'
	}
	return ','
}

func (d delimited) separate(b []byte, column int) []byte {
	if column == 0 {
		return b
	}
	return append(b, d.separator())
}

func (d delimited) text(b []byte, text string) []byte {
	if d.terminal {
		text = Printable(text)
	}
	if text != "" && strings.IndexByte(text, d.separator()) < 0 && !strings.ContainsAny(text, "\"\r\n") {
		return append(b, text...)
	}
	return append(append(append(b, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}
