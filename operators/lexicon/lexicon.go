// Package lexicon replaces strings that repeat by codes while an operator
// holds them, so that they are hashed, compared and moved as integers.
//
// Codes hash as their strings do, and a [vector.Builder] takes both, so coding
// may stop at any time. Start at [Coder].
package lexicon

import (
	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// LongestWord is the most bytes that a code stands for.
const LongestWord = 256

// A lexicon closes past either of these.
const mostWords, mostBytes = 1 << 17, 8 << 20

// trialWords is how many words it takes to see that they hardly repeat.
const trialWords = 1 << 13

// A lexicon codes one worker's strings of one column.
type lexicon struct {
	*Numbering
	words  vector.Vector // the values so far
	rows   int           // that it has numbered
	closed bool

	ids   []int32
	coded vector.Buffer
}

func newLexicon(account *memory.Account, t types.Type) *lexicon {
	return &lexicon{Numbering: NewNumbering(account, t)}
}

// code returns the selected rows of v as codes, in place, or else v itself.
func (l *lexicon) code(v *vector.Vector, sel []int32) (*vector.Vector, error) {
	// Strings that come flat seldom repeat, or their source would have had a dictionary.
	if l.closed = l.closed || l.words.Len == 0 && v.Encoding == vector.Flat; l.closed {
		return v, nil
	}
	b := vector.Batch{Columns: []*vector.Vector{v}, Len: v.Len, Sel: sel}
	if v.Encoding == vector.Constant {
		b.Sel = vector.All(1)
	}
	l.ids = vector.Resized(l.ids, b.Rows())
	err := l.take(l.ids, &b)
	if l.rows += len(l.ids); l.words.Len > trialWords && 16*l.words.Len > 15*l.rows {
		l.closed = true
	}
	if err != nil || l.closed {
		return v, err
	}
	coded := l.coded.AllocCodes(&l.words, v.Len)
	switch codes := coded.Codes; {
	case v.Encoding == vector.Constant:
		vector.Fill(codes, l.ids[0])
	case sel == nil:
		copy(codes, l.ids)
	default:
		for i, row := range sel {
			codes[row] = l.ids[i]
		}
	}
	return coded, nil
}

// take numbers the rows of b, and closes the lexicon if they are too much for it.
func (l *lexicon) take(ids []int32, b *vector.Batch) error {
	known := l.words.Len
	if err := l.Number(ids, b); err != nil {
		return err
	}
	l.words = *l.values.Keys()[0]
	l.words.Hashes = l.values.Hashes()
	for word := known; word < l.words.Len; word++ {
		l.closed = l.closed || len(l.words.Bytes(word)) > LongestWord
	}
	if bytes := l.words.Size(); l.words.Len > mostWords || bytes > mostBytes || !Affords(l.account, bytes) {
		l.closed = true
	}
	return nil
}

// absorb takes in the words of other, and recodes the columns that use them. If they do not fit, it leaves the columns as they are.
func (l *lexicon) absorb(other *lexicon, columns []*vector.Vector) error {
	recoded, done := make([]int32, other.words.Len), 0
	for b := range vector.Batches(other.values.Keys(), 0, other.words.Len) {
		if err := l.take(recoded[done:done+b.Len], b); err != nil || l.closed {
			return err
		}
		done += b.Len
	}
	for _, v := range columns {
		if v.Dict == &other.words {
			vector.Gather(v.Codes, recoded, v.Codes)
			v.Dict = &l.words
		}
	}
	return nil
}
