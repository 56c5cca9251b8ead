package sqlerr

import (
	"strings"
	"unicode/utf8"
)

// excerptReach is how many characters an excerpt shows on each side of its caret.
const excerptReach = 60

// Locate returns err with its span resolved against sql to a line, a column
// and an excerpt with a caret. An error with no span is returned as it is.
func Locate(err error, sql string) error {
	if err == nil {
		return nil
	}
	e := *From(err)
	if e.Span == (Span{}) || e.Line > 0 || e.Span.Start > len(sql) {
		return err
	}
	head, tail := sql[:e.Span.Start], sql[e.Span.Start:]
	before := []rune(head[strings.LastIndexByte(head, '\n')+1:])
	rest, _, _ := strings.Cut(tail, "\n")
	after := []rune(strings.TrimSuffix(rest, "\r"))
	e.Line, e.Column = strings.Count(head, "\n")+1, len(before)+1

	before = before[max(0, len(before)-excerptReach):]
	after = after[:min(len(after), excerptReach)]
	width := utf8.RuneCountInString(tail[:min(len(tail), max(0, e.Span.End-e.Span.Start))])
	e.Excerpt = "  " + strings.ReplaceAll(string(before)+string(after), "\t", " ") + "\n  " +
		strings.Repeat(" ", len(before)) + strings.Repeat("^", max(1, min(width, len(after))))
	return &e
}
