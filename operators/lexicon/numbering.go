package lexicon

import (
	"shoal/catalog/types"
	"shoal/operators/hashtable"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// Clearing a memo for each new dictionary is worth it for freeCodes, and codesPerRow more for each row.
const freeCodes, codesPerRow = 1 << 22, 32

// A Numbering gives distinct values the numbers 0, 1, 2 and so on. They are rows of one
// column, or of several that share their codes. It hashes each code of a dictionary only once.
type Numbering struct {
	account *memory.Account
	values  *hashtable.Table
	hasher  vector.Hasher

	memo      Memo
	dicts     []*vector.Vector // of the last batch
	remembers bool             // the memo is for dicts
	credit    int              // codes that may be forgotten
	codes     []int32
}

// NewNumbering returns a numbering for columns of the given types.
func NewNumbering(account *memory.Account, columns ...types.Type) *Numbering {
	return &Numbering{account: account, values: hashtable.New(account, columns), dicts: make([]*vector.Vector, len(columns)), credit: freeCodes}
}

// Number is a [FindFunc].
func (n *Numbering) Number(ids []int32, b *vector.Batch) error {
	first := b.Columns[0]
	if first.Dict == nil {
		return n.hash(ids, b)
	}
	for i, v := range b.Columns {
		n.remembers, n.dicts[i] = n.remembers && v.Dict == n.dicts[i], v.Dict
	}
	if n.credit += codesPerRow * len(ids); !n.remembers {
		if n.credit < first.Dict.Len || !Affords(n.account, first.Dict.Len) {
			return n.hash(ids, b)
		}
		if err := n.memo.Reset(n.account, first.Dict.Len); err != nil {
			return err
		}
		n.remembers, n.credit = true, n.credit-first.Dict.Len
	}
	codes := first.Codes
	if b.Sel != nil {
		n.codes = vector.Resized(n.codes, len(ids))
		vector.Gather(n.codes, codes, b.Sel)
		codes = n.codes
	}
	return n.memo.Lookup(ids, codes, b, n.hash)
}

func (n *Numbering) hash(ids []int32, b *vector.Batch) error {
	return n.values.Insert(ids, b, n.hasher.Hash(b))
}

// Len returns how many values have a number.
func (n *Numbering) Len() int { return n.values.Len() }

// Remembers reports whether the last dictionary was worth a [Memo].
func (n *Numbering) Remembers() bool { return n.remembers }

// Free gives the memory back.
func (n *Numbering) Free() {
	n.values.Free()
	n.memo.Free(n.account)
}
