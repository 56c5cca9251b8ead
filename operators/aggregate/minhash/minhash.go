// Package minhash summarizes a set by its least hashes, as Broder does in
// "On the resemblance and containment of documents". Its estimates and its stored form are those of Trino's SetDigest.
package minhash

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"shoal/catalog/sqlerr"
	"shoal/operators/aggregate/hyperloglog"
)

// MostEntries is how many hashes a digest keeps. It knows a smaller set exactly.
const MostEntries = 8192

const version, precision = 1, 11

// An Entry is a hash, and how often it was seen.
type Entry struct{ Hash, Count int64 }

// A Digest summarizes a set. Its methods need it to be [Digest.Settled].
type Digest struct {
	Entries []Entry
	// Rest is dense, and has seen at least the hashes that Entries had no room for. It may be nil if there were none.
	Rest hyperloglog.Sketch
}

// Settled returns d with its entries in order, different and few enough. It reuses the memory of d.
func (d Digest) Settled() Digest {
	slices.SortFunc(d.Entries, func(a, b Entry) int { return cmp.Compare(a.Hash, b.Hash) })
	kept := d.Entries[:0]
	for _, e := range d.Entries {
		if last := len(kept) - 1; last >= 0 && kept[last].Hash == e.Hash {
			kept[last].Count = min(kept[last].Count+e.Count, math.MaxInt16)
		} else {
			kept = append(kept, e)
		}
	}
	if len(kept) > MostEntries {
		return Digest{kept[:MostEntries], with(d.Rest, kept[MostEntries:]).Dense()}
	}
	return Digest{kept, d.Rest}
}

// with returns a copy of a sketch, which may be nil, that has also seen the entries.
func with(s hyperloglog.Sketch, entries []Entry) hyperloglog.Sketch {
	if s = slices.Clone(s); len(s) == 0 {
		s = hyperloglog.Empty(nil, precision)
	}
	for _, e := range entries {
		s = s.With(hyperloglog.Coupon(uint64(e.Hash)))
	}
	return s
}

func (d Digest) isExact() bool { return len(d.Entries) < MostEntries }

// Cardinality estimates the size of the set.
func (d Digest) Cardinality() int64 {
	if d.isExact() {
		return int64(len(d.Entries))
	}
	return with(d.Rest, d.Entries).Estimate()
}

// shared counts the hashes that both have, among the least of their union.
func shared(a, b []Entry, among int) (n int64) {
	for ; among > 0 && len(a) > 0 && len(b) > 0; among-- {
		switch cmp.Compare(a[0].Hash, b[0].Hash) {
		case -1:
			a = a[1:]
		case +1:
			b = b[1:]
		default:
			a, b, n = a[1:], b[1:], n+1
		}
	}
	return n
}

// Jaccard estimates the share of the union of two sets that is in both.
func Jaccard(a, b Digest) float64 {
	sample := min(len(a.Entries), len(b.Entries))
	return float64(shared(a.Entries, b.Entries, sample)) / float64(sample)
}

// Intersection estimates how many values are in both sets.
func Intersection(a, b Digest) int64 {
	if a.isExact() && b.isExact() {
		return shared(a.Entries, b.Entries, math.MaxInt)
	}
	union := with(a.Rest, a.Entries).Dense()
	union.Unite(with(b.Rest, b.Entries).Dense())
	return min(int64(math.Round(Jaccard(a, b)*float64(union.Estimate()))), a.Cardinality(), b.Cardinality())
}

// Append appends the stored form of d. That is a version and then, little-endian: a 32-bit length, a HyperLogLog
// of the whole set, MostEntries and the number of entries in 32 bits each, the hashes, and their 16-bit counts.
func (d Digest) Append(to []byte) []byte {
	whole := with(d.Rest, d.Entries).Append(nil)
	to = append(binary.LittleEndian.AppendUint32(append(to, version), uint32(len(whole))), whole...)
	to = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(to, MostEntries), uint32(len(d.Entries)))
	for _, e := range d.Entries {
		to = binary.LittleEndian.AppendUint64(to, uint64(e.Hash))
	}
	for _, e := range d.Entries {
		to = binary.LittleEndian.AppendUint16(to, uint16(e.Count))
	}
	return to
}

const badLength = "its length is not what its header says"

func invalid(format string, args ...any) error {
	return sqlerr.New(sqlerr.InvalidCast, "not a valid SetDigest: "+format, args...)
}

// Parse is the inverse of [Digest.Append]. It checks every byte, and keeps none.
func Parse(stored []byte) (d Digest, _ error) {
	number := func(at int64) int64 { return int64(binary.LittleEndian.Uint32(stored[at:])) }
	if len(stored) > 0 && stored[0] != version {
		return d, invalid("its format %d is unknown", stored[0])
	}
	if len(stored) < 5 || int64(len(stored)) < 5+number(1)+8 {
		return d, invalid(badLength)
	}
	end := 5 + number(1)
	whole, err := hyperloglog.Parse(stored[5:end])
	count, entries := number(end+4), stored[end+8:]
	switch {
	case err != nil:
		return d, err
	case int64(len(entries)) != 10*count:
		return d, invalid(badLength)
	case whole.Precision() != precision || number(end) != MostEntries || count == 0 || count > MostEntries:
		return d, invalid("it is not of the size that make_set_digest gives")
	}
	d.Entries = make([]Entry, count)
	for i := range count {
		e := Entry{int64(binary.LittleEndian.Uint64(entries[8*i:])), int64(binary.LittleEndian.Uint16(entries[8*count+2*i:]))}
		if d.Entries[i] = e; e.Count < 1 || e.Count > math.MaxInt16 || i > 0 && e.Hash <= d.Entries[i-1].Hash {
			return d, invalid("its entries are out of order, or their counts out of range")
		}
	}
	if !d.isExact() {
		d.Rest = whole.Dense()
	}
	return d, nil
}
