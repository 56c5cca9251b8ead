package sort

import (
	"slices"

	"shoal/operators/memory"
	"shoal/operators/vector"
)

// topRows keeps at least the best Limit of one worker's rows.
type topRows struct {
	*Sort
	rows *vector.Rows
	// cutoff repeats the position in rows of the worst one that is still needed. It is nil until Limit rows have come.
	cutoff []int32

	comparer     Comparer
	better, tied []int32
}

func (t *topRows) Push(b *vector.Batch) error {
	contenders := *b
	if t.cutoff != nil {
		contenders.Sel = t.beatCutoff(b)
	}
	if err := t.rows.Append(&contenders); err != nil {
		return err
	}
	if spare := int64(t.rows.Len()) - t.spec.Limit; spare < max(t.spec.Limit, vector.BatchRows) {
		return nil
	}
	return t.trim()
}

func (t *topRows) beatCutoff(b *vector.Batch) []int32 {
	t.better, t.tied = vector.Resized(t.better, 0), append(t.tied[:0], b.Selection()...)
	for _, key := range t.spec.Keys {
		results := t.comparer.Compare(key, b.Columns[key.Column], t.tied, t.rows.Columns()[key.Column], t.cutoff[:len(t.tied)])
		tied := t.tied[:0]
		for i, row := range t.tied {
			if results[i] < 0 {
				t.better = append(t.better, row)
			} else if results[i] == 0 {
				tied = append(tied, row)
			}
		}
		if t.tied = tied; len(tied) == 0 {
			break
		}
	}
	return t.better
}

// trim keeps only the best Limit rows, in order.
func (t *topRows) trim() error {
	s, err := newSorter(t.account, t.rows, t.spec.Keys)
	if err != nil {
		return err
	}
	s.sort(s.all())
	order := s.finish()
	defer memory.Free(t.account, order)

	best := vector.NewRows(t.account, t.spec.Columns)
	if err := best.Append(&vector.Batch{Columns: t.rows.Columns(), Len: t.rows.Len(), Sel: order[:t.spec.Limit]}); err != nil {
		return err
	}
	t.rows.Free()
	if t.cutoff == nil {
		t.cutoff = slices.Repeat([]int32{int32(t.spec.Limit - 1)}, vector.BatchRows)
	}
	return t.rows.Absorb(best)
}
