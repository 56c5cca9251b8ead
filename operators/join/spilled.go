package join

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"shoal/operators/expr"
	"shoal/operators/pipeline"
	"shoal/operators/spill"
	"shoal/operators/vector"
)

// spilled is a join whose inputs are on disk, in partitions by their keys.
type spilled struct {
	Spec  // with only the left columns that are read
	scope spill.Scope
	cores int

	positions   []int // of those columns in the left input
	left, right *spill.Partitions
	leftRows    func() *spill.Rows // on their way to disk

	anyRight, anyNullKey atomic.Bool
}

func newSpilled(spec Spec, scope spill.Scope) *spilled {
	s := &spilled{Spec: spec, scope: scope}
	s.Left, s.Keys = nil, slices.Clone(spec.Keys)
	read := expr.SetOf(spec.Output...).Union(expr.Reads(spec.Condition, spec.Test)).Keep(spec.Left)
	for position, column := range spec.Left {
		if slices.Contains(read, column) || slices.ContainsFunc(spec.Keys, func(key Key) bool { return key.Left == position }) {
			s.Left, s.positions = append(s.Left, column), append(s.positions, position)
		}
	}
	var leftKeys, rightKeys []int
	for k, key := range spec.Keys {
		s.Keys[k].Left = slices.Index(s.positions, key.Left)
		leftKeys, rightKeys = append(leftKeys, s.Keys[k].Left), append(rightKeys, key.Right)
	}
	s.left, s.right = scope.Space.NewPartitions(typesOf(s.Left), leftKeys), scope.Space.NewPartitions(typesOf(s.Right), rightKeys)
	s.leftRows = sync.OnceValue(func() *spill.Rows { return spill.NewPassage(scope.Account, typesOf(s.Left), s.left.Write) })
	return s
}

func (s *spilled) writeRight(rows *vector.Rows) error {
	s.anyRight.Store(true)
	if s.NullAware && rows.Columns()[s.Keys[0].Right].Nulls != nil {
		s.anyNullKey.Store(true)
	}
	return s.right.Write(rows)
}

func (s *spilled) openLeft() pipeline.Sink {
	local, columns := s.leftRows().Open(), make([]*vector.Vector, len(s.positions))
	return pipeline.SinkFunc(func(b *vector.Batch) error {
		for i, position := range s.positions {
			columns[i] = b.Columns[position]
		}
		return local.Push(&vector.Batch{Columns: columns, Len: b.Len, Sel: b.Sel})
	})
}

// source has a morsel for each partition.
func (s *spilled) source(ctx context.Context) (pipeline.Source, error) {
	if err := s.leftRows().Pin(); err != nil {
		return nil, err
	}
	morsels := new(pipeline.Morsels)
	for p := range spill.Fanout {
		morsels.Add(func(_ int, out pipeline.Sink) error { return s.join(ctx, s.left.At(p), s.right.At(p), out) })
	}
	return morsels, s.leftRows().Spill()
}

// need estimates the memory for a table of right rows.
func (s *spilled) need(rows, bytes int64) int64 { return 2*bytes + rows*s.overhead() }

// join splits two partitions alike until the right one fits, or has only one key.
func (s *spilled) join(ctx context.Context, left, right *spill.Partition, out pipeline.Sink) error {
	need, share := s.need(right.Rows, right.Bytes), s.scope.Account.Share(s.cores)
	if need <= share || right.HasOneKey() || left.Rows == 0 {
		defer left.Discard()
		defer right.Discard()
		if (left.Rows > 0 || s.Kind.TracksRight()) && (right.Rows > 0 || s.Kind.KeepsUnpairedLeft()) {
			return s.joinInPieces(ctx, &left.Run, &right.Run, share, out)
		}
		return nil
	}
	lefts, err := left.Split(ctx, s.scope.Account, need, share)
	if err != nil {
		return err
	}
	rights, err := right.Split(ctx, s.scope.Account, need, share)
	for p := 0; p < spill.Fanout && err == nil; p++ {
		err = s.join(ctx, lefts.At(p), rights.At(p), out)
	}
	return err
}
