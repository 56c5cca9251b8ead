package sqlerr

import (
	"context"
	"fmt"
	"strings"
	"testing"
)

func TestLocateShowsLineColumnCaretAndHint(t *testing.T) {
	sql := "SELECT 1,\r\n\t'é', naem\r\nFROM t"
	start := strings.Index(sql, "naem")
	err := At(Span{start, start + 4}, UndefinedColumn, "no such column").Suggest("naem", []string{"id", "Name"})
	want := "line 2, column 7: no such column\n   'é', naem\n        ^^^^\ndid you mean \"Name\"?"
	if got := Locate(err, sql).Error(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestSuggestIgnoresUnrelatedNames(t *testing.T) {
	for _, name := range []string{"x", "price"} {
		if hint := New(UndefinedColumn, "").Suggest(name, []string{"y", "order_id"}).Hint; hint != "" {
			t.Errorf("%s: got hint %q", name, hint)
		}
	}
}

func TestCodesSurviveWrappingAndPanics(t *testing.T) {
	panics := func() (err error) {
		defer Recover(&err)
		panic("boom")
	}
	for code, err := range map[Code]error{
		Syntax:        fmt.Errorf("view v: %w", New(Syntax, "bad")),
		QueryCanceled: context.Canceled,
		Internal:      panics(),
	} {
		if !Is(err, code) {
			t.Errorf("%v has code %s, want %s", err, From(err).Code, code)
		}
	}
}
