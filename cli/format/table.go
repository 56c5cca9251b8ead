package format

import (
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"shoal/catalog/types"
)

const (
	// sampleRows are held back to size the columns. Later rows stream, and may widen them.
	sampleRows = 1000
	// maxWidth is the most that a value can make others pad. It is never cut.
	maxWidth = 120
)

// table aligns columns for people to read.
type table struct {
	fields types.Schema
	widths []int
	held   [][]string // the header first; nil once it is printed
}

func newTable(fields types.Schema) *table {
	t, header := &table{fields: fields, widths: make([]int, len(fields))}, make([]string, len(fields))
	for i, f := range fields {
		header[i] = Printable(f.Name)
	}
	t.held = [][]string{header}
	t.fit(header)
	return t
}

func (t *table) fit(cells []string) {
	for i, cell := range cells {
		t.widths[i] = max(t.widths[i], min(maxWidth, runewidth.StringWidth(cell)))
	}
}

func (t *table) begin(b []byte) []byte { return b }

func (t *table) row(b []byte, values []types.Value) []byte {
	cells := make([]string, len(values))
	for i, v := range values {
		cells[i] = t.fields[i].Type.Format(v)
	}
	// A result of one column has nothing to align, so its lines, a definition's for one, stay lines.
	lines := [][]string{cells}
	if len(cells) == 1 {
		lines = slices.Collect(slices.Chunk(strings.Split(cells[0], "\n"), 1))
	}
	for _, line := range lines {
		for i := range line {
			line[i] = Printable(line[i])
		}
		if t.fit(line); t.held == nil {
			b = t.line(b, line)
		} else if t.held = append(t.held, line); len(t.held) > sampleRows {
			b = t.end(b)
		}
	}
	return b
}

// end prints the rows that are held.
func (t *table) end(b []byte) []byte {
	for n, cells := range t.held {
		if b = t.line(b, cells); n == 0 {
			rules := make([]string, len(t.widths))
			for i, width := range t.widths {
				rules[i] = strings.Repeat("─", width+2)
			}
			b = append(b, strings.Join(rules, "┼")+"\n"...)
		}
	}
	t.held = nil
	return b
}

func (t *table) line(b []byte, cells []string) []byte {
	for i, cell := range cells {
		if i > 0 {
			b = append(b, " │"...)
		}
		if t.fields[i].Type.IsNumeric() {
			cell = runewidth.FillLeft(cell, t.widths[i])
		} else if i < len(cells)-1 {
			cell = runewidth.FillRight(cell, t.widths[i])
		}
		b = append(append(b, ' '), cell...)
	}
	return append(b, '\n')
}
