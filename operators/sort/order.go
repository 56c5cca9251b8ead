package sort

import (
	"cmp"
	"context"
	"errors"
	"math/bits"
	"slices"

	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

// fewRows is the size of run up to which insertion beats another radix pass.
const fewRows = 32

// Overhead is the bytes that ordering takes for each row.
const Overhead = 24

// Order returns the positions of rows in the order of keys, in a slice from [memory.Make].
func Order(ctx context.Context, cores *pipeline.Scheduler, account *memory.Account, rows *vector.Rows, keys []Key) ([]int32, error) {
	var s *sorter
	err := cores.Each(ctx, 1, func(int) (err error) {
		s, err = newSorter(account, rows.Columns(), rows.Len(), keys)
		return err
	})
	if err != nil {
		return nil, err
	}
	// Long runs are split a step at a time, until they are short enough to be shared out.
	share := max(rows.Len()/(4*cores.Workers()), vector.BatchRows)
	for runs := []run{s.all()}; len(runs) > 0 && err == nil; {
		for i := 0; i < len(runs) && err == nil; i++ {
			if runs[i].to-runs[i].from > share {
				err = s.loadOn(ctx, cores, &runs[i])
			}
		}
		parts := make([][]run, len(runs))
		err = cmp.Or(err, cores.Each(ctx, len(runs), func(i int) error {
			if r := runs[i]; r.to-r.from > share {
				parts[i] = s.split(r, nil)
			} else {
				s.sort(r)
			}
			return nil
		}))
		runs = slices.Concat(parts...)
	}
	if err != nil {
		return nil, err
	}
	return s.finish(), nil
}

// loadOn loads the words of a run on all cores.
func (s *sorter) loadOn(ctx context.Context, cores *pipeline.Scheduler, r *run) error {
	if r.loaded || r.level == len(s.levels) {
		return nil
	}
	r.loaded = true
	return cores.Each(ctx, (r.to-r.from-1)/pipeline.MorselRows+1, func(i int) error {
		from := r.from + i*pipeline.MorselRows
		to := min(from+pipeline.MorselRows, r.to)
		s.levels[r.level].load(s.words[from:to], s.rows[from:to], r.depth)
		return nil
	})
}

// OrderHere is [Order] for the n rows of flat or coded columns, on the caller's core alone.
func OrderHere(account *memory.Account, columns []*vector.Vector, n int, keys []Key) ([]int32, error) {
	s, err := newSorter(account, columns, n, keys)
	if err != nil {
		return nil, err
	}
	s.sort(s.all())
	return s.finish(), nil
}

// A sorter permutes rows, and beside them the words on which they are being compared.
type sorter struct {
	account           *memory.Account
	levels            []level
	rows, spareRows   []int32
	words, spareWords []uint64
}

// A run is a stretch of rows that tie on everything before its word.
type run struct {
	from, to     int
	level, depth int
	loaded       bool
}

func newSorter(account *memory.Account, columns []*vector.Vector, n int, keys []Key) (*sorter, error) {
	s := &sorter{account: account}
	var errs [5]error
	if n > 1 {
		s.levels, errs[4] = levelsOf(account, columns, keys)
	}
	s.rows, errs[0] = memory.Grow[int32](account, nil, n)
	s.spareRows, errs[1] = memory.Grow[int32](account, nil, n)
	s.words, errs[2] = memory.Grow[uint64](account, nil, n)
	s.spareWords, errs[3] = memory.Grow[uint64](account, nil, n)
	for i := range s.rows {
		s.rows[i] = int32(i)
	}
	return s, errors.Join(errs[:]...)
}

func (s *sorter) all() run { return run{to: len(s.rows)} }

func (s *sorter) finish() []int32 {
	memory.Free(s.account, s.spareRows)
	memory.Free(s.account, s.words)
	memory.Free(s.account, s.spareWords)
	return s.rows
}

func (s *sorter) sort(r run) {
	for runs := []run{r}; len(runs) > 0; {
		runs = s.split(runs[len(runs)-1], runs[:len(runs)-1])
	}
}

// split brings r closer to its order, and appends to runs the parts of it that need more.
func (s *sorter) split(r run, runs []run) []run {
	if r.level == len(s.levels) {
		return runs
	}
	words, rows := s.words[r.from:r.to], s.rows[r.from:r.to]
	if !r.loaded {
		s.levels[r.level].load(words, rows, r.depth)
	}
	if len(words) <= fewRows {
		insertionSort(words, rows)
		for start, i := 0, 1; i <= len(words); i++ {
			if i == len(words) || words[i] != words[start] {
				runs, start = s.appendTie(runs, r, r.from+start, r.from+i), i
			}
		}
		return runs
	}
	var differing uint64
	for _, word := range words {
		differing |= word ^ words[0]
	}
	if differing == 0 {
		return s.appendTie(runs, r, r.from, r.to)
	}
	start := r.from
	for _, end := range s.distribute(r, max(bits.Len64(differing)-8, 0)) {
		if end-start > 1 {
			runs = append(runs, run{start, end, r.level, r.depth, true})
		}
		start = end
	}
	return runs
}

// appendTie appends the run that decides among rows of r whose words are equal.
func (s *sorter) appendTie(runs []run, r run, from, to int) []run {
	switch {
	case to-from < 2:
		return runs
	case s.levels[r.level].continues(s.words[from]):
		return append(runs, run{from, to, r.level, r.depth + textStep, false})
	}
	return append(runs, run{from, to, r.level + 1, 0, false})
}

// distribute orders r by the byte of its words at shift, and returns where each byte's rows end.
func (s *sorter) distribute(r run, shift int) (ends [256]int) {
	words, rows := s.words[r.from:r.to], s.rows[r.from:r.to]
	for _, word := range words {
		ends[uint8(word>>(shift&63))]++
	}
	start := r.from
	for digit, count := range ends {
		ends[digit], start = start, start+count
	}
	for i, word := range words {
		at := &ends[uint8(word>>(shift&63))]
		s.spareWords[*at], s.spareRows[*at] = word, rows[i]
		*at++
	}
	copy(words, s.spareWords[r.from:])
	copy(rows, s.spareRows[r.from:])
	return ends
}

func insertionSort(words []uint64, rows []int32) {
	for i := 1; i < len(words); i++ {
		word, row, at := words[i], rows[i], i
		for ; at > 0 && words[at-1] > word; at-- {
			words[at], rows[at] = words[at-1], rows[at-1]
		}
		words[at], rows[at] = word, row
	}
}
