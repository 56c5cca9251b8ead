package parquet

import (
	"errors"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"shoal/operators/kernels"
	"shoal/operators/vector"
)

// oldDictionary is the first version's name for the encodings of both a dictionary and its codes.
const oldDictionary = format.PlainDictionary //nolint:staticcheck // Files still use it.

// A dictionary is a chunk's dictionary page.
type dictionary struct {
	page  page
	found bool
	// entries is nil until a page of codes is read. If it has a NULL, that is one entry more than size.
	entries *vector.Vector
	size    int
	numbers vector.Buffer
}

// loadDictionary makes sure of the chunk's dictionary, and that it has a NULL if one is wanted.
func (r *chunkReader) loadDictionary(withNull bool) error {
	dict := &r.dictionary
	if dict.entries != nil && (!withNull || dict.entries.Nulls != nil) {
		return nil
	}
	header := dict.page.header.Dictionary
	switch {
	case !dict.found || header.Values <= 0:
		return errors.New("a page refers to a dictionary that is missing")
	case header.Encoding != format.Plain && header.Encoding != oldDictionary:
		return unsupported("the encoding %v of a dictionary", header.Encoding)
	}
	b := r.decoder.newBody()
	defer r.decoder.recycle(b)
	if err := r.fetch(b, &dict.page, 0, r.chunk.codec); err != nil {
		return err
	}
	if int(header.Values) > 8*len(b.data) {
		return errTooFewValues
	}
	values, err := r.decodeValues(b, format.Plain, b.data, int(header.Values))
	if err == nil {
		values, err = r.narrow(&r.decoder.scratch, values)
	}
	if err != nil {
		return err
	}
	// Statistics foretell the NULL, so that one dictionary serves the whole chunk unless they lie.
	dict.keep(values, withNull || !r.chunk.Zone.NoNulls)
	return nil
}

// keep copies values into a vector with a new address. Strings get new memory too: they leave the scan encoded.
func (d *dictionary) keep(values *vector.Vector, withNull bool) {
	n := values.Len
	if withNull {
		n++
	}
	var entries vector.Vector
	if values.Layout == vector.Bytes {
		entries = vector.Vector{Type: values.Type, Layout: vector.Bytes, Len: n, Data: slices.Clone(values.Data)}
		entries.Offsets = slices.Concat(values.Offsets, values.Offsets[values.Len:])[:n+1]
		if withNull {
			entries.Nulls = make([]bool, n)
		}
	} else {
		entries = *d.numbers.Alloc(values.Type, values.Layout, n)
		clear(entries.Data[copy(entries.Data, values.Data):])
		if withNull {
			entries.Nulls = d.numbers.AllocNulls()
			clear(entries.Nulls)
		}
	}
	if withNull {
		entries.Nulls[n-1] = true
	}
	d.entries, d.size = &entries, values.Len
}

func (d *dictionary) nullCode() int32 { return int32(d.size) }

func (d *dictionary) check(codes []int32) error {
	if kernels.Greatest(codes) >= uint32(d.size) {
		return errors.New("a page refers to a value that its dictionary lacks")
	}
	return nil
}
