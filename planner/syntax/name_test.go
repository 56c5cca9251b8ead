package syntax

import (
	"testing"
	"unicode/utf8"
)

// FuzzQuote checks that quoted text reads back as itself, and as nothing more.
func FuzzQuote(f *testing.F) {
	for _, s := range []string{"a", "Größe", "select", "limit", "all", "current_date", "1st", "a b", `a"b`, "'; --", "a.b"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if s == "" || !utf8.ValidString(s) {
			t.Skip()
		}
		query, err := ParseQuery("SELECT " + QuoteIdent(s) + ", " + QuoteString(s) + " AS x FROM " + QuoteName(s, s))
		if err != nil {
			t.Fatal(err)
		}
		block := query.Body.(*Select)
		for _, got := range []string{
			block.Items[0].Expr.(*Column).Name[0].Text,
			block.Items[1].Expr.(*Literal).Text,
			block.From.(*Table).Name[1].Text,
		} {
			if got != s {
				t.Errorf("%q read back as %q", s, got)
			}
		}
	})
}
