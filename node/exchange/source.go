package exchange

import (
	"context"

	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

// A Piece is one of so many parts of a shuffle's partition. With Of below 2 it is the whole.
type Piece struct {
	Keys      []int // those of the shuffle
	Index, Of int
}

// Source returns a piece of r's pages as morsels, with the columns at the given positions.
func (r *Reader) Source(positions []int, piece Piece) pipeline.Source {
	return source{r, positions, piece}
}

type source struct {
	reader    *Reader
	positions []int
	piece     Piece
}

func (s source) Next(ctx context.Context) (pipeline.Morsel, error) {
	pages, err := s.reader.take(ctx, morselPages)
	if len(pages) == 0 {
		return nil, err
	}
	return func(_ int, out pipeline.Sink) error {
		var d divider
		b := vector.Batch{Columns: make([]*vector.Vector, len(s.positions))}
		for _, p := range pages {
			whole, err := p.load()
			if err != nil {
				return err
			}
			if b.Len = whole.Len; s.piece.Of > 1 {
				b.Sel = d.divide(whole, s.piece.Keys, s.piece.Of, pieceBits)[s.piece.Index]
			}
			for i, position := range s.positions {
				b.Columns[i] = whole.Columns[position]
			}
			if err := out.Push(&b); err != nil {
				return err
			}
		}
		return nil
	}, nil
}
