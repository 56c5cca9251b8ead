package window

import (
	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/vector"
)

// ranking serves the functions of nothing but a row's position.
func ranking[T int64 | float64](t types.Type, f func(p *position) T) func(*stretch, *Call) (evaluator, error) {
	return func(*stretch, *Call) (evaluator, error) {
		var buffer vector.Buffer
		return func(at *positions) (*vector.Vector, error) {
			v, results := vector.Alloc[T](&buffer, t, len(at.of))
			for i := range results {
				results[i] = f(&at.of[i])
			}
			return v, nil
		}, nil
	}
}

func (p *position) partitionRows() int64 { return int64(p.partitionEnd - p.partitionStart) }

func rowNumber(p *position) int64 { return int64(p.row-p.partitionStart) + 1 }

func rank(p *position) int64 { return int64(p.peersStart-p.partitionStart) + 1 }

func denseRank(p *position) int64 { return int64(p.group-p.firstGroup) + 1 }

func percentRank(p *position) float64 {
	return float64(rank(p)-1) / float64(max(p.partitionRows()-1, 1))
}

func cumulativeShare(p *position) float64 {
	return float64(p.peersEnd-p.partitionStart) / float64(p.partitionRows())
}

func openTiles(_ *stretch, call *Call) (evaluator, error) {
	var buffer vector.Buffer
	return func(at *positions) (*vector.Vector, error) {
		v := buffer.Widen(at.columns[call.Args[0]], at.order, vector.Int64)
		for i, tiles := 0, vector.Values[int64](v); i < len(tiles); i++ {
			if v.Nulls != nil && v.Nulls[i] {
				continue
			}
			if tiles[i] < 1 {
				return nil, sqlerr.New(sqlerr.InvalidArgument, "the argument of ntile must be at least 1, not %d", tiles[i])
			}
			tiles[i] = tile(&at.of[i], tiles[i])
		}
		return v, nil
	}, nil
}

// tile shares the rows out evenly, with one more in each of the first tiles.
func tile(p *position, tiles int64) int64 {
	row, size, larger := rowNumber(p)-1, p.partitionRows()/tiles, p.partitionRows()%tiles
	if row < larger*(size+1) {
		return row/(size+1) + 1
	}
	return (row-larger)/size + 1
}
