package sort

import (
	"shoal/operators/lexicon"
	"shoal/operators/spill"
	"shoal/operators/vector"
)

// A keeper keeps all of one worker's rows, with codes for the strings that repeat.
type keeper struct {
	*Sort
	local *spill.Local
	coder *lexicon.Coder
	plain bool // it has stopped coding
}

func (s *Sort) openKeeper() *keeper {
	return s.keepers.Add(&keeper{Sort: s, local: s.rows.Open(), coder: lexicon.NewCoder(s.scope.Account, len(s.spec.Columns))})
}

func (k *keeper) Push(b *vector.Batch) error {
	return k.rows.Do(func() (err error) {
		// Codes may have to become strings all at once, for which there must be room.
		k.plain = k.plain || k.rows.Spilled() || int64(k.local.CodedBytes()) > k.rows.Share(k.rows.Workers())
		if k.plain && k.local.Len() == 0 {
			k.coder.Free()
		}
		if !k.plain {
			if b, err = k.coder.Code(b); err != nil {
				return err
			}
		}
		return k.local.Keep(b)
	})
}

func (s *Sort) coders() (coders []*lexicon.Coder) {
	for _, k := range s.keepers.All {
		coders = append(coders, k.coder)
	}
	return coders
}

func (s *Sort) held(keeper, column int) []*vector.Vector {
	return s.keepers.All[keeper].local.Columns()[column : column+1]
}
