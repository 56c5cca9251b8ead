package vector

import (
	"math"
	"slices"
	"unsafe"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/memory"
)

// A Builder keeps rows in one long flat vector, charged to a query. Its layout
// is the widest that it has been given. While all rows come from one lexicon, it keeps their codes instead.
type Builder struct {
	account  *memory.Account
	vec      Vector
	words    []uint64 // the memory behind vec.Data, so that it is aligned
	expected int      // rows
	coded    int      // bytes in the strings that codes stand for
	scratch  Buffer
}

// NewBuilder returns an empty builder.
func NewBuilder(account *memory.Account, t types.Type) *Builder {
	b := &Builder{account: account, vec: Vector{Type: t}}
	if widest := Widest(t); widest > Int128 {
		b.vec.Layout = widest
	}
	return b
}

// Vector returns all rows so far. An append changes the vector in place and
// may move its memory, so it can be a dictionary only after the last one.
func (b *Builder) Vector() *Vector { return &b.vec }

// Append copies the given rows of v, or all if rows is nil.
func (b *Builder) Append(v *Vector, rows []int32) error {
	n := Count(v.Len, rows)
	if n == 0 {
		return nil
	}
	if b.vec.Len+n > math.MaxInt32 {
		return sqlerr.New(sqlerr.LimitExceeded, "an operator cannot hold more than %d rows on one peer", math.MaxInt32)
	}
	if lexicon := v.Lexicon(); lexicon != nil && (b.vec.Len == 0 || b.vec.Dict == lexicon) {
		return b.appendCodes(v, rows, n)
	}
	if err := b.flatten(); err != nil {
		return err
	}
	v, rows = b.scratch.resolve(v, rows)
	var err error
	if v.Layout == Bytes {
		err = b.appendBytes(v, rows, n)
	} else {
		err = b.appendFixed(v, rows, n)
	}
	if err == nil {
		err = b.appendNulls(v.Nulls, rows, n)
	}
	b.vec.Len += n
	return err
}

func (b *Builder) appendCodes(v *Vector, rows []int32, n int) error {
	codes, err := grow(b, b.vec.Codes, b.vec.Len+n, n)
	if err != nil {
		return err
	}
	added, offsets, size := codes[b.vec.Len:], v.Dict.Offsets, 0
	Gather(added, v.Codes, rows)
	for _, code := range added {
		size += int(offsets[code+1] - offsets[code])
	}
	b.vec, b.coded = Encoded(v.Dict, codes), b.coded+size
	return nil
}

// flatten replaces any codes by their values.
func (b *Builder) flatten() error {
	coded := b.vec
	if coded.Dict == nil {
		return nil
	}
	defer memory.Free(b.account, coded.Codes)
	b.vec, b.coded = Vector{Type: coded.Type, Layout: coded.Layout}, 0
	return b.Append(coded.Dict, coded.Codes)
}

// grow lengthens s to size for n more rows. If it has to move s, it leaves room for all that
// are expected, provided that a wrong guess would cost little: the first rows may be far from typical.
func grow[T any](b *Builder, s []T, size, n int) ([]T, error) {
	room := size
	if rows := b.vec.Len + n; size > cap(s) && rows < b.expected {
		guess := int64(size) * int64(b.expected) / int64(rows)
		if guess*int64(unsafe.Sizeof(*new(T))) <= b.account.Slack()/32 {
			room = int(guess)
		}
	}
	s, err := memory.Grow(b.account, s, room-len(s))
	return s[:min(size, len(s))], err
}

// extend adds size bytes to the data, for n more rows, and returns them.
func (b *Builder) extend(size, n int) (added []byte, err error) {
	used := len(b.vec.Data)
	if b.words, err = grow(b, b.words, (used+size+7)/8, n); err != nil {
		return nil, err
	}
	b.vec.Data = reinterpret[byte](b.words)[:used+size]
	return b.vec.Data[used:], nil
}

func (b *Builder) appendFixed(v *Vector, rows []int32, n int) error {
	if v.Layout > b.vec.Layout {
		narrow, narrowWords := b.vec, b.words
		b.vec.Layout, b.vec.Data, b.words = v.Layout, nil, nil
		data, err := b.extend(narrow.Len*v.Layout.Width(), n)
		if err != nil {
			return err
		}
		convert(data, v.Layout, &narrow, nil)
		memory.Free(b.account, narrowWords)
	}
	data, err := b.extend(n*b.vec.Layout.Width(), n)
	if err == nil {
		convert(data, b.vec.Layout, v, rows)
	}
	return err
}

func (b *Builder) appendBytes(v *Vector, rows []int32, n int) (err error) {
	size, start := 0, len(b.vec.Data)
	if rows == nil {
		size = int(v.Offsets[n] - v.Offsets[0])
	}
	for _, row := range rows {
		size += int(v.Offsets[row+1] - v.Offsets[row])
	}
	if start+size > math.MaxUint32 {
		return sqlerr.New(sqlerr.LimitExceeded, "an operator cannot hold more than 4 GiB of one column's text on one peer")
	}
	if b.vec.Offsets, err = grow(b, b.vec.Offsets, b.vec.Len+n+1, n); err != nil {
		return err
	}
	added, err := b.extend(size, n)
	if err != nil {
		return err
	}
	offsets := b.vec.Offsets[b.vec.Len:]
	offsets[0] = uint32(start)
	if rows != nil {
		copyStrings(b.vec.Data, offsets, v, rows)
		return nil
	}
	copy(added, v.Data[v.Offsets[0]:])
	for i := range offsets {
		offsets[i] = v.Offsets[i] - v.Offsets[0] + uint32(start)
	}
	return nil
}

// appendNulls starts a mask only when a NULL really arrives.
func (b *Builder) appendNulls(nulls []bool, rows []int32, n int) (err error) {
	if nulls != nil && rows != nil {
		b.scratch.nulls = Resized(b.scratch.nulls, n)
		Gather(b.scratch.nulls, nulls, rows)
		nulls = b.scratch.nulls
	}
	if b.vec.Nulls == nil && !slices.Contains(nulls, true) {
		return nil
	}
	known := len(b.vec.Nulls)
	if b.vec.Nulls, err = grow(b, b.vec.Nulls, b.vec.Len+n, n); err != nil {
		return err
	}
	clear(b.vec.Nulls[known:])
	copy(b.vec.Nulls[b.vec.Len:], nulls)
	return nil
}

// Reset leaves a flat builder empty, but keeps its layout and its memory for the next rows.
func (b *Builder) Reset() {
	memory.Free(b.account, b.vec.Nulls)
	b.words = b.words[:0]
	b.vec.Len, b.vec.Data, b.vec.Offsets, b.vec.Nulls = 0, nil, b.vec.Offsets[:0], nil
}

// Free gives the memory back and leaves the builder empty.
func (b *Builder) Free() {
	memory.Free(b.account, b.words)
	memory.Free(b.account, b.vec.Offsets)
	memory.Free(b.account, b.vec.Nulls)
	memory.Free(b.account, b.vec.Codes)
	*b = *NewBuilder(b.account, b.vec.Type)
}
