package window

import (
	gosort "sort"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/vector"
)

// A span is the rows of a frame. It is empty if it does not end after it starts.
type span struct{ start, end int32 }

// A framer finds the frames of one call.
type framer struct {
	*stretch
	call    *Call
	spans   []span
	edges   []int32
	scratch vector.Buffer
}

// Whether an edge is before the row that its bound names, or after it.
const (
	before = 0
	after  = 1
)

// of returns the frames of a batch of rows, valid until the next call.
func (f *framer) of(at *positions) ([]span, error) {
	f.spans, f.edges = vector.Resized(f.spans, len(at.of)), vector.Resized(f.edges, len(at.of))
	if err := f.findEdges(at, f.call.Frame.Start, f.call.Start, before); err != nil {
		return nil, err
	}
	for i, edge := range f.edges {
		f.spans[i].start = edge
	}
	err := f.findEdges(at, f.call.Frame.End, f.call.End, after)
	for i, edge := range f.edges {
		f.spans[i].end = edge
	}
	return f.spans, err
}

func (f *framer) findEdges(at *positions, bound Bound, column int, side int64) error {
	unit := f.call.Frame.Unit
	if bound == Preceding || bound == Following {
		if unit == Range {
			f.searchEdges(at, f.column(column), side)
			return nil
		}
		return f.countEdges(at, bound, f.column(column), side)
	}
	for i := range at.of {
		switch p := &at.of[i]; {
		case bound == UnboundedPreceding:
			f.edges[i] = p.partitionStart
		case bound == UnboundedFollowing:
			f.edges[i] = p.partitionEnd
		case unit == Rows:
			f.edges[i] = p.row + int32(side)
		default:
			f.edges[i] = f.peers[p.group+int32(side)]
		}
	}
	return nil
}

// countEdges goes so many rows or groups of peers from each row.
func (f *framer) countEdges(at *positions, bound Bound, column *vector.Vector, side int64) error {
	offsets, nulls := f.scratch.Int64s(column, at.order)
	for i, offset := range offsets {
		if offset < 0 || nulls != nil && nulls[i] {
			return sqlerr.New(sqlerr.InvalidArgument, "the offset of a window frame must not be negative or NULL")
		}
		if offset = min(offset, int64(len(f.order))); bound == Preceding {
			offset = -offset
		}
		if p := &at.of[i]; f.call.Frame.Unit == Rows {
			f.edges[i] = clamp(int64(p.row)+offset+side, p.partitionStart, p.partitionEnd)
		} else {
			f.edges[i] = f.peers[clamp(int64(p.group)+offset+side, p.firstGroup, p.endOfGroups)]
		}
	}
	return nil
}

func clamp(x int64, least, most int32) int32 { return int32(min(max(x, int64(least)), int64(most))) }

// searchEdges finds where each row's limit falls among its partition's keys. A row whose key is NULL has its peers.
func (f *framer) searchEdges(at *positions, limits *vector.Vector, side int64) {
	key := f.spec.OrderBy[0]
	keys, group := f.column(key.Column), int32(0)
	for i := range at.of {
		p, limit := &at.of[i], limits.Value(int(at.order[i]))
		past := func(group int32) bool {
			value := keys.Value(int(f.order[f.peers[group]]))
			order := types.Compare(value, limit)
			if null := value.Null || limit.Null; null && key.NullsFirst || !null && key.Descending {
				order = -order
			}
			return int64(order) >= side
		}
		// The edge has usually stayed where it was for the last row, or moved by one.
		if group = max(group, p.firstGroup); group < p.endOfGroups && !past(group) {
			group++
		}
		if group < p.endOfGroups && !past(group) || group > p.firstGroup && past(group-1) {
			group = p.firstGroup + int32(gosort.Search(int(p.endOfGroups-p.firstGroup), func(g int) bool { return past(p.firstGroup + int32(g)) }))
		}
		f.edges[i] = f.peers[group]
	}
}
