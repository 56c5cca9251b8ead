package lexicon

import (
	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

// A Coder codes the first columns of one worker's batches.
type Coder struct {
	account  *memory.Account
	lexicons []*lexicon // by column; nil until it has had strings
	coded    vector.Batch
}

// NewCoder returns a coder for so many columns.
func NewCoder(account *memory.Account, columns int) *Coder {
	return &Coder{account: account, lexicons: make([]*lexicon, columns)}
}

// Code returns b with codes for as many of its strings as are worth them. It is valid until the next call.
func (c *Coder) Code(b *vector.Batch) (_ *vector.Batch, err error) {
	c.coded = vector.Batch{Columns: append(c.coded.Columns[:0], b.Columns...), Len: b.Len, Sel: b.Sel}
	for i, v := range b.Columns[:len(c.lexicons)] {
		if v.Layout != vector.Bytes || b.Rows() == 0 {
			continue
		}
		if c.lexicons[i] == nil {
			c.lexicons[i] = newLexicon(c.account, v.Type)
		}
		if c.coded.Columns[i], err = c.lexicons[i].code(v, b.Sel); err != nil {
			return nil, err
		}
	}
	return &c.coded, nil
}

// Free gives the memory back, once no codes are left. The coder then starts afresh.
func (c *Coder) Free() {
	for _, l := range c.lexicons {
		if l != nil {
			l.Free()
		}
	}
	clear(c.lexicons)
}

// Share has all coders' rows use the same codes, as far as those fit one lexicon, after the last
// call of Code. It asks held for the vectors in which a coder's owner keeps a column, and recodes them.
func Share(coders []*Coder, held func(coder, column int) []*vector.Vector) error {
	for column := 0; len(coders) > 0 && column < len(coders[0].lexicons); column++ {
		var shared *lexicon
		for i, c := range coders {
			if l := c.lexicons[column]; shared == nil {
				shared = l
			} else if l != nil && !shared.closed {
				if err := shared.absorb(l, held(i, column)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// Loans are the dictionaries that stand for lexicons outside their operator.
type Loans map[*vector.Vector]*vector.Vector

// Lend returns the loans for coders that have coded their last.
func Lend(coders []*Coder) Loans {
	loans := Loans{}
	for _, c := range coders {
		for _, l := range c.lexicons {
			if l != nil {
				lent := l.words
				lent.Hashes, lent.Lent = nil, true
				loans[&l.words] = &lent
			}
		}
	}
	return loans
}

// View returns v, or if it has a lexicon, its rows over the loan of that.
func (ls Loans) View(v *vector.Vector) *vector.Vector {
	if dict := ls[v.Dict]; dict != nil {
		return new(vector.Encoded(dict, v.Codes))
	}
	return v
}

// To returns the sink that passes batches on to out, with no lexicon in them.
func (ls Loans) To(out pipeline.Sink) pipeline.Sink {
	if len(ls) == 0 {
		return out
	}
	var lent vector.Batch
	return pipeline.SinkFunc(func(b *vector.Batch) error {
		lent = vector.Batch{Columns: lent.Columns[:0], Len: b.Len, Sel: b.Sel}
		for _, v := range b.Columns {
			lent.Columns = append(lent.Columns, ls.View(v))
		}
		return out.Push(&lent)
	})
}
