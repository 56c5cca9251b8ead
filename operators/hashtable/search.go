package hashtable

import (
	"bytes"
	"sync/atomic"

	"shoal/catalog/types"
	"shoal/operators/vector"
)

// A search is the state of one batch's way through a table. Rows are known by
// their rank in the selection.
type search struct {
	cursors    []uint64 // the next slot to try, for each row
	candidates []int32  // the rows that have found their tag
	refuted    []int32  // the candidates whose keys then differed

	rows, ids    []int32
	differs      []uint8
	nulls        []bool
	probe, table vector.Buffer
	warmed       uint64
}

// begin points every row at its first slot, and returns the given rows, which are those to search for.
func (s *search) begin(t *Table, hashes []uint64, rows []int32) []int32 {
	s.cursors = append(s.cursors[:0], hashes...)
	if len(t.slots) > cachedSlots {
		// A loop with no branches has many misses in flight, where the real one would have few.
		mask, sum := uint64(len(t.slots)-1), uint64(0)
		for _, i := range rows {
			sum += atomic.LoadUint64(&t.slots[hashes[i]&mask])
		}
		s.warmed = sum
	}
	return rows
}

// verify compares the candidates' keys with those of their ids, and returns the rows that must look further.
func (s *search) verify(t *Table, ids []int32, keys *vector.Batch) []int32 {
	n := len(s.candidates)
	if n == 0 {
		return nil
	}
	s.rows, s.ids, s.differs = vector.Resized(s.rows, n), vector.Resized(s.ids, n), vector.Resized(s.differs, n)
	vector.Gather(s.rows, keys.Selection(), s.candidates)
	vector.Gather(s.ids, ids, s.candidates)
	clear(s.differs)
	for k, stored := range t.Keys() {
		s.compare(keys.Columns[k], stored)
	}
	s.refuted = s.refuted[:0]
	if bytes.IndexByte(s.differs, 1) < 0 {
		return nil
	}
	for c, i := range s.candidates {
		if s.differs[c] != 0 {
			ids[i], s.refuted = Absent, append(s.refuted, i)
		}
	}
	return s.refuted
}

func (s *search) compare(key, stored *vector.Vector) {
	if stored.Dict != nil && key.Dict == stored.Dict {
		compareCodes(s.differs, key.Codes, s.rows, stored.Codes, s.ids)
		return
	}
	if key.Layout == vector.Bytes {
		compareStrings(s.differs, key, s.rows, stored, s.ids)
		return
	}
	if key.Encoding == vector.Constant && key.Nulls != nil && key.Nulls[0] {
		s.nulls = vector.Resized(s.nulls, len(s.ids))
		s.table.NullsOf(s.nulls, stored, s.ids)
		for i, null := range vector.NullBytes(s.nulls) {
			s.differs[i] |= null ^ 1
		}
		return
	}
	layout := max(key.Layout, stored.Layout)
	a, b := s.probe.Widen(key, s.rows, layout), s.table.Widen(stored, s.ids, layout)
	if layout != vector.Float64 && bytes.Equal(a.Data, b.Data) && sameNulls(a.Nulls, b.Nulls) {
		return
	}
	switch layout {
	case vector.Int8:
		compareFixed[int8](s.differs, a, b)
	case vector.Int16:
		compareFixed[int16](s.differs, a, b)
	case vector.Int32:
		compareFixed[int32](s.differs, a, b)
	case vector.Int64:
		compareFixed[int64](s.differs, a, b)
	case vector.Int128:
		compareFixed[types.Int128](s.differs, a, b)
	default:
		compareFixed[float64](s.differs, a, b)
	}
}

func sameNulls(a, b []bool) bool {
	if a == nil {
		a, b = b, a
	}
	if b == nil {
		return bytes.IndexByte(vector.NullBytes(a), 1) < 0
	}
	return bytes.Equal(vector.NullBytes(a), vector.NullBytes(b))
}

func compareCodes(differs []uint8, key, rows, stored, ids []int32) {
	for i, row := range rows[:len(ids)] {
		if key[row] != stored[ids[i]] {
			differs[i] = 1
		}
	}
}

func compareFixed[T vector.Fixed](differs []uint8, a, b *vector.Vector) {
	as, bs := vector.Values[T](a), vector.Values[T](b)
	for i, x := range as {
		y, null := bs[i], isNull(a, i)
		bothNaN := x != x && y != y // a test for NaN that every T allows
		if null != isNull(b, i) || x != y && !null && !bothNaN {
			differs[i] = 1
		}
	}
}

func compareStrings(differs []uint8, key *vector.Vector, rows []int32, stored *vector.Vector, ids []int32) {
	warm := 0
	for i, row := range rows {
		if i == warm {
			warm += stored.Warm(ids[i:])
		}
		a, aAt := key.Resolve(int(row))
		b, bAt := stored.Resolve(int(ids[i]))
		if null := isNull(a, aAt); null != isNull(b, bAt) || !null && !bytes.Equal(a.Bytes(aAt), b.Bytes(bAt)) {
			differs[i] = 1
		}
	}
}

func isNull(v *vector.Vector, i int) bool { return v.Nulls != nil && v.Nulls[i] }
