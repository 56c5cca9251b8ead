package join

import (
	"context"

	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/spill"
	"shoal/operators/vector"
)

// A pass takes all left rows of a partition past one piece of its right rows. What has been
// learnt of them goes from pass to pass on disk, in a block for each of their own.
type pass struct {
	left          *spill.Run
	before, after *spill.Run // nil in the first pass, and in the last
}

// joinInPieces joins partitions that cannot be split. Unless a key is skewed, the right one is a single piece.
func (s *spilled) joinInPieces(ctx context.Context, left, right *spill.Run, share int64, out pipeline.Sink) error {
	account, blocks := s.scope.Account.Part(), right.Blocks
	defer account.Close()
	rows, buffers := vector.NewRows(account, typesOf(s.Right)), make([]vector.Buffer, len(s.Right))
	for current := (pass{left: left}); ; current = (pass{left: left, before: current.after}) {
		for ; len(blocks) > 0 && s.need(int64(rows.Len()), int64(rows.Size())) <= share; blocks = blocks[1:] {
			b, err := right.File.ReadInto(blocks[0], buffers)
			if err == nil {
				err = rows.Append(b)
			}
			if err != nil {
				return err
			}
		}
		if len(blocks) > 0 {
			current.after = &spill.Run{File: s.scope.Space.NewFile([]types.Type{types.TinyInt})}
		}
		if err := s.joinPiece(ctx, current, account.Part(), rows, out); err != nil || len(blocks) == 0 {
			return err
		}
		rows.Free()
	}
}

func (s *spilled) joinPiece(ctx context.Context, current pass, account *memory.Account, right *vector.Rows, out pipeline.Sink) error {
	defer account.Close()
	t, err := newTable(&s.Spec, account, right)
	if err != nil {
		return err
	}
	t.anyRight, t.anyNullKey = s.anyRight.Load(), s.anyNullKey.Load()
	p, err := newProbe(t, out)
	if err == nil {
		err = current.run(ctx, p)
	}
	if err != nil || !s.Kind.TracksRight() {
		return err
	}
	return t.pushRight(0, right.Len(), out)
}

func (c pass) run(ctx context.Context, p *probe) error {
	if c.before != nil {
		defer c.before.File.Close()
	}
	block, buffers := -1, make([]vector.Buffer, 1)
	return c.left.Each(ctx, func(b *vector.Batch) error {
		block++
		if p.resetOutcomes(b.Len); p.outcomes == nil {
			return p.pair(b)
		}
		if c.before != nil {
			known, err := c.before.File.ReadInto(c.before.Blocks[block], buffers)
			if err != nil {
				return err
			}
			copy(p.outcomes, known.Columns[0].Data)
		}
		if err := p.pair(b); err != nil {
			return err
		}
		if c.after == nil {
			return p.pushLeft(b)
		}
		outcomes := &vector.Vector{Type: types.TinyInt, Layout: vector.Int8, Len: b.Len, Data: p.outcomes}
		return c.after.Append([]*vector.Vector{outcomes}, vector.All(b.Len))
	})
}
