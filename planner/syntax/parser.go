package syntax

import (
	"fmt"
	"slices"
	"strings"

	"shoal/catalog/sqlerr"
)

// Limits on one statement. Text past them is refused with [sqlerr.LimitExceeded].
const (
	MaxLength = 8 << 20 // bytes
	MaxDepth  = 1000    // levels of nesting; each link of a chain such as a + b + c is one
)

// Parse parses one statement, which may end in a semicolon, and counts its parameters.
func Parse(sql string) (stmt Statement, parameters int, err error) {
	return parse(sql, (*parser).statement)
}

// ParseQuery parses text that must be a query, such as the definition of a view.
func ParseQuery(sql string) (*Query, error) {
	query, _, err := parse(sql, (*parser).query)
	return query, err
}

// ParseType parses the name of a type.
func ParseType(sql string) (TypeName, error) {
	name, _, err := parse(sql, (*parser).typeName)
	return name, err
}

// A parser descends recursively over the tokens of one statement and never
// backtracks. It gives up at the first error, by [sqlerr.Abort].
type parser struct {
	sql     string
	tokens  []token     // the last is an endToken
	closing map[int]int // for each "(" right after another, the index of its ")"
	pos     int

	parameters int

	depth   int // of the node being parsed
	deepest int // of any node below it so far

	tried     []string // the keywords that would have been accepted at pos
	bareAlias int      // pos after the latest alias that had no AS
}

func parse[T any](sql string, rule func(*parser) T) (result T, parameters int, err error) {
	if len(sql) > MaxLength {
		return result, 0, sqlerr.At(sqlerr.Span{End: 1}, sqlerr.LimitExceeded, "the statement is longer than %d MiB", MaxLength>>20)
	}
	p := &parser{sql: sql, closing: map[int]int{}}
	var parsed T
	if failed := sqlerr.Attempt(func() {
		p.tokenize()
		parsed = rule(p)
		p.end()
	}); failed != nil {
		return result, 0, failed
	}
	return parsed, p.parameters, nil
}

// end parses what may follow a statement.
func (p *parser) end() {
	terminated := false
	for p.accept(";") {
		terminated = true
	}
	if p.peek().kind != endToken {
		if terminated {
			p.fail(p.peek(), sqlerr.Syntax, "only one statement can be run at a time")
		}
		p.expected("the end of the statement")
	}
}

func (p *parser) tokenize() {
	var open []int
	t := nextToken(p.sql, 0)
	for ; t.kind != endToken; t = nextToken(p.sql, t.End) {
		switch {
		case t.kind == badToken:
			p.fail(t, sqlerr.Syntax, "%s", t.text)
		case t.text == "(":
			open = append(open, len(p.tokens))
			p.limitDepth(len(open), t)
		case t.text == ")" && len(open) > 0:
			if i := open[len(open)-1]; i > 0 && p.tokens[i-1].text == "(" {
				p.closing[i] = len(p.tokens)
			}
			open = open[:len(open)-1]
		}
		p.tokens = append(p.tokens, t)
	}
	// What is missing at the end belongs right after the last token, not after the comments that follow it.
	t.At = At{End: 1}
	if n := len(p.tokens); n > 0 {
		t.At = At{p.tokens[n-1].End, p.tokens[n-1].End}
	}
	p.tokens = append(p.tokens, t)
}

func (p *parser) peek() token { return p.tokens[p.pos] }

// ahead returns the token n places after the next one.
func (p *parser) ahead(n int) token { return p.tokens[min(p.pos+n, len(p.tokens)-1)] }

func (p *parser) next() token {
	p.pos++
	p.tried = p.tried[:0]
	return p.tokens[p.pos-1]
}

// at reports whether the next tokens are the given keywords or symbols.
func (p *parser) at(texts ...string) bool {
	for i, text := range texts {
		if p.ahead(i).text != text {
			if i == 0 {
				p.tried = append(p.tried, text)
			}
			return false
		}
	}
	return true
}

// accept consumes the given keywords or symbols if all of them come next.
func (p *parser) accept(texts ...string) bool {
	if !p.at(texts...) {
		return false
	}
	for range texts {
		p.next()
	}
	return true
}

func (p *parser) expect(texts ...string) {
	for _, text := range texts {
		if !p.accept(text) {
			p.expected(display(text))
		}
	}
}

// acceptOne consumes and returns the choice that comes next, or returns "".
func acceptOne[T ~string](p *parser, choices ...T) T {
	for _, choice := range choices {
		if p.accept(string(choice)) {
			return choice
		}
	}
	return ""
}

// expectOne is like acceptOne, but insists.
func expectOne[T ~string](p *parser, choices ...T) T {
	choice := acceptOne(p, choices...)
	if choice == "" {
		names := make([]string, len(choices))
		for i, c := range choices {
			names[i] = display(string(c))
		}
		last := len(names) - 1
		p.expected(strings.Join(names[:last], ", ") + " or " + names[last])
	}
	return choice
}

// list parses one or more items with commas between them.
func list[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

// enclosed parses an item in parentheses.
func enclosed[T any](p *parser, item func() T) T {
	p.expect("(")
	result := item()
	p.expect(")")
	return result
}

// enclosedList parses a list in parentheses.
func enclosedList[T any](p *parser, item func() T) []T {
	return enclosed(p, func() []T { return list(p, item) })
}

// since returns the stretch from the start of first to the end of the last token consumed.
func (p *parser) since(first token) At { return At{first.Start, p.tokens[p.pos-1].End} }

func (p *parser) source(at At) string { return p.sql[at.Start:min(at.End, len(p.sql))] }

// descend enters a level of the tree. Its result is for the matching ascend.
func (p *parser) descend() (deepestBefore int) {
	deepestBefore = p.deepest
	p.depth++
	p.deepest = p.depth
	p.limitDepth(p.depth, p.peek())
	return deepestBefore
}

func (p *parser) ascend(deepestBefore int) {
	p.depth--
	p.deepest = max(p.deepest, deepestBefore)
}

// wrap notes that all of the current level has become the child of a new node.
// That is how a loop deepens the tree without any recursion.
func (p *parser) wrap() {
	p.deepest++
	p.limitDepth(p.deepest, p.peek())
}

func (p *parser) limitDepth(depth int, at Node) {
	if depth > MaxDepth {
		p.fail(at, sqlerr.LimitExceeded, "the statement is nested more than %d levels deep", MaxDepth)
	}
}

func (p *parser) fail(at Node, code sqlerr.Code, format string, args ...any) {
	sqlerr.Abort(sqlerr.At(at.Span(), code, format, args...))
}

// refuse fails if the given tokens, which begin a feature that Shoal lacks, come next.
func (p *parser) refuse(feature string, texts ...string) {
	if p.peek().text == texts[0] && p.at(texts...) {
		p.fail(p.peek(), sqlerr.NotSupported, "%s is not supported", feature)
	}
}

// expected fails at the next token, and looks for the slip that led there.
func (p *parser) expected(what string) {
	found := p.peek()
	description := "the end of the statement"
	if found.kind != endToken {
		description = fmt.Sprintf("%.40q", p.source(found.At))
	}
	err := sqlerr.At(found.Span(), sqlerr.Syntax, "expected %s, found %s", what, description)
	keywords := slices.DeleteFunc(p.tried, func(text string) bool { return wordLength(text) == 0 })
	if p.pos > 0 && p.pos == p.bareAlias {
		// In "SELECT a FORM t" the misspelt keyword has passed for an alias.
		alias := p.tokens[p.pos-1]
		if err.Suggest(alias.text, keywords).Hint != "" {
			err.Span, err.Msg = alias.Span(), fmt.Sprintf("%q is not a keyword", p.source(alias.At))
			sqlerr.Abort(err)
		}
	}
	if found.kind == wordToken && !isReserved(found.text) {
		err = err.Suggest(found.text, keywords)
	}
	sqlerr.Abort(err)
}

// display shows a keyword or a symbol in a message.
func display(text string) string {
	if wordLength(text) > 0 {
		return text
	}
	return `"` + text + `"`
}
