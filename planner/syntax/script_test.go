package syntax

import (
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		script     string
		want       []Piece
		incomplete bool
	}{
		{"", nil, false},
		{" ;; -- nothing", nil, false},
		{"a; b c ;", []Piece{{"a", 0}, {"b c", 3}}, false},
		{"\uFEFFa;\r\nb -- ;", []Piece{{"a", 3}, {"b", 7}}, true},
		{`';' ";" /* ; */ x; -- done`, []Piece{{`';' ";" /* ; */ x`, 0}}, false},
		{"a 'it''s;", []Piece{{"a 'it''s;", 0}}, true},
		{"a; /* open;", []Piece{{"a", 0}, {"/* open;", 3}}, true},
		{"1x `; b;", []Piece{{"1x `", 0}, {"b", 6}}, false},
	} {
		if got, incomplete := Split(c.script); !slices.Equal(got, c.want) || incomplete != c.incomplete {
			t.Errorf("Split(%q) = %v, %v; want %v, %v", c.script, got, incomplete, c.want, c.incomplete)
		}
	}
}
