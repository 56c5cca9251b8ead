package regex

import (
	"errors"
	"regexp/syntax"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A program runs what package regexp/syntax compiles. It searches depth first, but takes no branch
// twice at one position, so finding all matches takes time linear in the text.
//
// Package regexp cannot run it: it allocates for every match, cannot resume within a text,
// and means something else by $ and \b.
type program struct {
	steps    []step
	start    uint32
	branches int

	// What every match begins with.
	anchored bool
	prefix   string
	first    [256]bool
}

// A step is an instruction with its ASCII characters at hand: those it takes,
// or for a branch that repeats one character, those it repeats.
type step struct {
	syntax.Inst
	ascii  [4]uint64
	branch int
}

func (s *step) takes(b byte) bool { return s.ascii[b>>6]>>(b&63)&1 != 0 }

func (s *step) consumes() bool { return s.Op >= syntax.InstRune }

// lastLineEnd is the assertion of $ and \Z: the end of the text, or just before a newline that ends it.
const lastLineEnd = syntax.EmptyNoWordBoundary << 1

func newProgram(source string, groups int) (*program, error) {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	markLastLineEnds(tree, groups)
	code, err := syntax.Compile(tree.Simplify())
	if err != nil || len(code.Inst) > maxPatternSize {
		return nil, errors.ErrUnsupported
	}
	p := &program{steps: make([]step, len(code.Inst)), start: uint32(code.Start), anchored: code.StartCond()&syntax.EmptyBeginText != 0}
	p.prefix, _ = code.Prefix()
	for i, inst := range code.Inst {
		s := &p.steps[i]
		if s.Inst = inst; s.Op == syntax.InstCapture && int(s.Arg) >= 2*groups {
			s.Op, s.Arg = syntax.InstEmptyWidth, uint32(lastLineEnd)
		}
		for r := rune(0); r < utf8.RuneSelf && s.consumes(); r++ {
			if s.MatchRune(r) {
				s.ascii[r>>6] |= 1 << (r & 63)
			}
		}
	}
	for i := range p.steps {
		if s := &p.steps[i]; s.Op == syntax.InstAlt {
			s.branch, p.branches = p.branches, p.branches+1
			if body := &p.steps[s.Out]; body.consumes() && int(body.Out) == i {
				s.ascii = body.ascii
			}
		}
	}
	p.findFirstBytes(p.start, make([]bool, len(p.steps)))
	return p, nil
}

// markLastLineEnds carries each $ through the compiler as an empty group with a spare number.
func markLastLineEnds(tree *syntax.Regexp, spare int) {
	for _, sub := range tree.Sub {
		markLastLineEnds(sub, spare)
	}
	if tree.Op == syntax.OpEndText && tree.Flags&syntax.WasDollar != 0 {
		*tree = syntax.Regexp{Op: syntax.OpCapture, Cap: spare, Sub: []*syntax.Regexp{{Op: syntax.OpEmptyMatch}}}
	}
}

func (p *program) findFirstBytes(at uint32, seen []bool) {
	for ; !seen[at]; at = p.steps[at].Out {
		s := &p.steps[at]
		if seen[at] = true; s.Op == syntax.InstAlt {
			p.findFirstBytes(s.Arg, seen)
		} else if s.consumes() || s.Op == syntax.InstMatch {
			for b := range p.first {
				p.first[b] = p.first[b] || b >= utf8.RuneSelf || s.takes(byte(b)) || s.Op == syntax.InstMatch
			}
			return
		}
	}
}

// A trail is the memory of a program's searches in one text.
type trail struct {
	taken   []uint64 // a bit for each position and branch
	choices []choice
}

// A choice is a step yet to be tried at each position from last down to first.
// If the step is negative, it is instead the complement of an index in the spans, where last is to be restored.
type choice struct{ step, first, last int }

const (
	maxTakenBits = 1 << 28
	maxChoices   = 1 << 21
)

// reset is for a text that takes no more than maxTakenBits.
func (t *trail) reset(p *program, text string) {
	t.taken = append(t.taken[:0], make([]uint64, (p.takenBits(text)+63)/64)...)
}

func (p *program) takenBits(text string) int { return p.branches * (len(text) + 1) }

// find puts the first match at or after from in spans. It is not ok if there are too many choices to remember.
func (p *program) find(t *trail, text string, from int, spans []int) (found, ok bool) {
	// Branches past the last match have failed for good, but those at its end may have led to it.
	for bit := from * p.branches; from > 0 && bit < (from+1)*p.branches; bit++ {
		t.taken[bit>>6] &^= 1 << (bit & 63)
	}
	for start := from; start <= len(text) && (start == 0 || !p.anchored); {
		switch {
		case p.anchored:
		case p.prefix != "":
			i := strings.Index(text[start:], p.prefix)
			if i < 0 {
				return false, true
			}
			start += i
		default:
			for start < len(text) && !p.first[text[start]] {
				start++
			}
		}
		if found, ok = p.matchAt(t, text, start, spans); found || !ok {
			return found, ok
		}
		_, size := utf8.DecodeRuneInString(text[start:])
		start += max(size, 1)
	}
	return false, true
}

func (p *program) matchAt(t *trail, text string, start int, spans []int) (found, ok bool) {
	t.choices = t.choices[:0]
	for at, pos := int(p.start), start; ; {
		s, alive := &p.steps[at], true
		at = int(s.Out)
		switch s.Op {
		case syntax.InstMatch:
			spans[0], spans[1] = start, pos
			return true, true
		case syntax.InstFail:
			alive = false
		case syntax.InstNop:
		case syntax.InstEmptyWidth:
			alive = holds(syntax.EmptyOp(s.Arg), text, pos)
		case syntax.InstCapture:
			t.choices = append(t.choices, choice{step: ^int(s.Arg), last: spans[s.Arg]})
			spans[s.Arg] = pos
		case syntax.InstAlt:
			first := pos
			for bit := pos*p.branches + s.branch; ; bit, pos = bit+p.branches, pos+1 {
				word, mask := &t.taken[bit>>6], uint64(1)<<(bit&63)
				if *word&mask != 0 {
					alive, pos = false, pos-1
					break
				}
				if *word |= mask; pos == len(text) || !s.takes(text[pos]) {
					break
				}
			}
			if pos >= first {
				t.choices = append(t.choices, choice{int(s.Arg), first, pos})
			}
		default:
			if pos == len(text) {
				alive = false
			} else if b := text[pos]; b < utf8.RuneSelf {
				alive, pos = s.takes(b), pos+1
			} else {
				r, size := utf8.DecodeRuneInString(text[pos:])
				alive, pos = s.MatchRune(r), pos+size
			}
		}
		if len(t.choices) > maxChoices {
			return false, false
		}
		for !alive {
			if len(t.choices) == 0 {
				return false, true
			}
			c := &t.choices[len(t.choices)-1]
			if at, pos, alive = c.step, c.last, c.step >= 0; !alive {
				spans[^at] = pos
			}
			if c.last--; !alive || c.last < c.first {
				t.choices = t.choices[:len(t.choices)-1]
			}
		}
	}
}

func holds(assertion syntax.EmptyOp, text string, pos int) bool {
	switch assertion {
	case syntax.EmptyBeginText:
		return pos == 0
	case syntax.EmptyEndText:
		return pos == len(text)
	case syntax.EmptyBeginLine:
		return pos == 0 || text[pos-1] == '\n' && pos < len(text)
	case syntax.EmptyEndLine:
		return pos == len(text) || text[pos] == '\n'
	case lastLineEnd:
		return pos == len(text) || text[pos:] == "\n"
	}
	before, _ := utf8.DecodeLastRuneInString(text[:pos])
	after, _ := utf8.DecodeRuneInString(text[pos:])
	return (isWord(before) != isWord(after)) == (assertion == syntax.EmptyWordBoundary)
}

// isWord is the notion of \b, which unlike \w knows all of Unicode.
func isWord(r rune) bool {
	if r < utf8.RuneSelf {
		return syntax.IsWordChar(r)
	}
	return unicode.In(r, wordTables...)
}
