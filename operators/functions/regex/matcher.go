// Package regex matches regular expressions as Trino reads them, which is Java's syntax but for details.
//
// A pattern is translated for one of two engines. Most become a [program], which takes time linear in
// the text. Those that look around, refer back or are possessive go to a [backtracker], which gives up
// when it takes too long.
package regex

import (
	"errors"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"shoal/catalog/sqlerr"
)

const (
	maxPatternSize = 100_000  // in bytes as written, and in steps once repetitions are written out
	maxCachedSize  = 16 << 20 // bytes in one Matcher's compiled patterns, roughly
)

// A pattern has a program, a backtracker, or both once it has met a text that is too long for the program.
type pattern struct {
	source      string
	names       []string // of the groups, from group 0
	program     *program
	backtracker *backtracker
	size        int
}

func compile(source string) (*pattern, error) {
	t, err := translate(source, false)
	if err != nil {
		return nil, err
	}
	p := &pattern{source: source, names: t.names, size: 1024 + len(t.out)}
	if !t.backtracks {
		p.program, err = newProgram(string(t.out), len(t.names))
		if err == nil {
			p.size += 128 * len(p.program.steps)
			return p, nil
		}
		if known, _ := errors.AsType[*syntax.Error](err); known == nil || known.Code != syntax.ErrInvalidRepeatSize {
			return nil, errTooLarge(source)
		}
	}
	p.backtracker, err = newBacktracker(source)
	return p, err
}

func errTooLarge(source string) *sqlerr.Error {
	return sqlerr.New(sqlerr.LimitExceeded, "the regular expression %.100q is too large", source)
}

func errTooHard(source string) error {
	return sqlerr.New(sqlerr.LimitExceeded, "the regular expression %.100q takes too much backtracking", source).
		WithHint("avoid repetitions within repetitions; a pattern with no lookaround or backreference takes linear time")
}

// A Matcher walks the matches in one text at a time, and remembers the patterns that it has compiled.
// The zero Matcher is ready for use by one goroutine.
type Matcher struct {
	pattern    *pattern
	cache      map[string]*pattern
	cachedSize int
	template   template
	streak     int // texts since the pattern changed
	automaton  *automaton

	text     string
	from     int   // where the next search starts
	spans    []int // the start and the end of each group, or -1
	linear   bool
	searched bool // so the trail is for this text
	err      error

	trail   trail
	decoded decoded
}

// Begin starts the search for a pattern in a text, which is borrowed until the next Begin.
func (m *Matcher) Begin(source, text string) (err error) {
	if m.pattern == nil || m.pattern.source != source {
		if err := m.use(source); err != nil {
			return err
		}
	}
	p := m.pattern
	m.text, m.from, m.err, m.streak, m.searched = text, 0, nil, m.streak+1, false
	if m.linear = p.program != nil && p.program.takenBits(text) <= maxTakenBits; m.linear {
		return nil
	}
	if p.backtracker == nil {
		p.backtracker, err = newBacktracker(p.source)
	}
	m.decoded.reset(text)
	return err
}

func (m *Matcher) use(source string) (err error) {
	p := m.cache[source]
	if p == nil {
		if p, err = compile(strings.Clone(source)); err != nil {
			return err
		}
		if m.cachedSize += p.size; m.cache == nil || m.cachedSize > maxCachedSize {
			m.cache, m.cachedSize = map[string]*pattern{}, p.size
		}
		m.cache[p.source] = p
	}
	m.pattern, m.spans = p, append(m.spans[:0], make([]int, 2*len(p.names))...)
	m.streak, m.automaton = 0, nil
	return nil
}

// Matches is a faster first [Matcher.Next] for a caller that does not ask where the match is.
func (m *Matcher) Matches() bool {
	const streakThatPays = 16
	if p := m.pattern.program; m.streak > streakThatPays && p != nil && !p.anchored && len(p.prefix) < 2 {
		if m.automaton == nil {
			m.automaton = newAutomaton(p)
		}
		if found, ok := m.automaton.matches(p, m.text); ok {
			return found
		}
	}
	return m.Next()
}

// Skip makes the next search start at a byte offset, while what comes before it stays in sight.
func (m *Matcher) Skip(offset int) { m.from = offset }

// Next finds the next match. Once it returns false, see [Matcher.Err].
func (m *Matcher) Next() bool {
	if m.from > len(m.text) {
		return false
	}
	for i := range m.spans {
		m.spans[i] = -1
	}
	var found, ok bool
	if m.linear {
		if !m.searched {
			m.trail.reset(m.pattern.program, m.text)
		}
		m.searched = true
		found, ok = m.pattern.program.find(&m.trail, m.text, m.from, m.spans)
	} else {
		found, ok = m.pattern.backtracker.find(&m.decoded, m.from, m.spans)
	}
	if !ok {
		m.err = errTooHard(m.pattern.source)
	}
	if !found || !ok {
		m.from = len(m.text) + 1
		return false
	}
	if m.from = m.spans[1]; m.from == m.spans[0] {
		_, size := utf8.DecodeRuneInString(m.text[m.from:])
		m.from += max(size, 1)
	}
	return true
}

// Err returns the error that ended the search, if any did.
func (m *Matcher) Err() error { return m.err }

// Groups returns how many capturing groups the pattern has.
func (m *Matcher) Groups() int { return len(m.pattern.names) - 1 }

// Span returns the byte offsets of the match.
func (m *Matcher) Span() (start, end int) { return m.spans[0], m.spans[1] }

// Group returns what a group captured, and whether it took part in the match. Group 0 is the whole match.
func (m *Matcher) Group(i int) (string, bool) {
	if m.spans[2*i] < 0 {
		return "", false
	}
	return m.text[m.spans[2*i]:m.spans[2*i+1]], true
}
