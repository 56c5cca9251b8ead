package regex

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// An automaton tells whether a program matches, with one look-up for each character.
// It makes its states as texts call for them.
type automaton struct {
	states  []state
	byKey   map[string]int32
	table   []int32           // for each state, which is known by its offset here, where each symbol leads
	others  map[[2]rune]int32 // the same for a state and a character beyond ASCII
	size    int               // in bytes, roughly
	seen    []bool
	asserts bool // the program looks at the character before a position
}

// A state is the steps that wait at some position.
type state []uint32

// The symbols after ASCII's.
const (
	lastNewline = utf8.RuneSelf + iota
	endOfText
	symbols
)

// Where a symbol may lead, other than to a state. The first state has no way back to it, so 0 is free.
const (
	unexplored = -iota
	matched
	overgrown
)

const maxAutomatonSize = 2 << 20

func newAutomaton(p *program) *automaton {
	return &automaton{
		states: []state{nil}, byKey: map[string]int32{}, table: make([]int32, symbols),
		others: map[[2]rune]int32{}, seen: make([]bool, len(p.steps)),
		asserts: slices.ContainsFunc(p.steps, func(s step) bool { return s.Op == syntax.InstEmptyWidth }),
	}
}

// matches is not ok if the text needs more states than there is room for.
func (a *automaton) matches(p *program, text string) (found, ok bool) {
	at := int32(0)
	for pos := 0; pos <= len(text); {
		at, pos = run(a.table, at, text[:max(len(text)-1, 0)], pos)
		r, size := utf8.DecodeRuneInString(text[pos:])
		if at = a.follow(p, at, text, pos, r); at < 0 {
			return at == matched, at == matched
		}
		pos += max(size, 1)
	}
	return false, true
}

// run follows the ways that are known, over ASCII, and returns the state and the position at which it stopped.
func run(table []int32, at int32, text string, pos int) (int32, int) {
	for ; pos < len(text) && text[pos] < utf8.RuneSelf; pos++ {
		// Most characters leave the state as it is, and with a branch for that their look-ups do not wait for each other.
		if next := table[int(at)+int(text[pos])]; next != at || next == unexplored {
			if next <= unexplored {
				break
			}
			at = next
		}
	}
	return at, pos
}

// follow returns where r, the character at pos, leads from a state.
func (a *automaton) follow(p *program, from int32, text string, pos int, r rune) int32 {
	symbol := r
	switch {
	case pos == len(text):
		symbol = endOfText
	case text[pos:] == "\n":
		symbol = lastNewline
	case r >= utf8.RuneSelf:
		to := a.others[[2]rune{from, r}]
		if to == unexplored {
			if to = a.explore(p, from, text, pos, r); to != overgrown {
				a.others[[2]rune{from, r}], a.size = to, a.size+32
			}
		}
		return to
	}
	if a.table[from+symbol] == unexplored {
		to := a.explore(p, from, text, pos, r)
		a.table[from+symbol] = to
	}
	return a.table[from+symbol]
}

// explore runs the steps of a state, and those of a new match, up to and over r.
func (a *automaton) explore(p *program, from int32, text string, pos int, r rune) int32 {
	if a.size > maxAutomatonSize {
		return overgrown
	}
	clear(a.seen)
	var next state
	for pending := append(slices.Clone(a.states[from/symbols]), p.start); len(pending) > 0; pending = pending[1:] {
		if a.seen[pending[0]] {
			continue
		}
		a.seen[pending[0]] = true
		switch s := &p.steps[pending[0]]; {
		case s.Op == syntax.InstMatch:
			return matched
		case s.Op == syntax.InstAlt:
			pending = append(pending, s.Out, s.Arg)
		case s.consumes():
			if s.MatchRune(r) {
				next = append(next, s.Out)
			}
		case s.Op != syntax.InstFail && (s.Op != syntax.InstEmptyWidth || holds(syntax.EmptyOp(s.Arg), text, pos)):
			pending = append(pending, s.Out)
		}
	}
	slices.Sort(next)
	return a.intern(slices.Compact(next), r)
}

// intern keeps equal steps apart if assertions can tell the characters before them apart.
func (a *automaton) intern(steps state, before rune) int32 {
	key := []byte{' '}
	if a.asserts && before == '\n' {
		key[0] = '\n'
	} else if a.asserts && isWord(before) {
		key[0] = 'w'
	}
	for _, step := range steps {
		key = binary.LittleEndian.AppendUint32(key, step)
	}
	id, known := a.byKey[string(key)]
	if !known {
		id = int32(len(a.table))
		a.byKey[string(key)], a.states, a.table = id, append(a.states, steps), append(a.table, make([]int32, symbols)...)
		a.size += 4*symbols + 2*len(key)
	}
	return id
}
