package parquet

import (
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/parquet-go/parquet-go/format"

	"shoal/catalog/sqlerr"
	"shoal/connectors/sieve"
	"shoal/operators/memory"
	"shoal/operators/vector"
)

// A Decoder reads chunks for one worker, in memory that it reuses for any file
// and any query. The zero Decoder is ready for use.
type Decoder struct {
	// Account is charged for the pages that are held, until [Decoder.Close].
	Account *memory.Account

	readers []*chunkReader
	open    int // of readers
	spare   []*body

	// The rest lasts for one step of one reader.
	thrift       thriftReader
	header       pageHeader
	compressed   []byte
	decompressor decompressor
	levels       hybrid
	bitmap       []uint64
	indexes      []int32
	codes        []int32
	scratch      vector.Buffer
	parts        []*vector.Vector
}

// Open returns a reader of a chunk of a readable column, valid until [Decoder.Close]. It reads nothing yet.
// Pages of codes come out as dictionary vectors, whatever their type.
func (d *Decoder) Open(file *File, column *Column, chunk *Chunk, rows int) sieve.Column {
	if d.open == len(d.readers) {
		d.readers = append(d.readers, &chunkReader{decoder: d})
	}
	r := d.readers[d.open]
	d.open++
	r.file, r.column, r.chunk, r.rows = file, column, chunk, rows
	r.next, r.rowsFound, r.ahead = chunk.pages.offset, 0, r.ahead[:0]
	r.dictionary.found, r.dictionary.entries = false, nil
	return r
}

// Close ends the life of all readers. The decoder can then be used again.
func (d *Decoder) Close() {
	for _, r := range d.readers[:d.open] {
		r.Forget(r.rows)
	}
	d.open = 0
}

func (d *Decoder) newBody() (b *body) {
	if len(d.spare) == 0 {
		return new(body)
	}
	b, d.spare = d.spare[len(d.spare)-1], d.spare[:len(d.spare)-1]
	return b
}

func (d *Decoder) charge(b *body, bytes int) error {
	if err := d.Account.Reserve(int64(bytes)); err != nil {
		return err
	}
	b.charged += int64(bytes)
	return nil
}

func (d *Decoder) recycle(b *body) {
	d.Account.Release(b.charged)
	b.charged, d.spare = 0, append(d.spare, b)
}

// A chunkReader finds a chunk's pages as rows are asked for, and keeps them until they are forgotten.
type chunkReader struct {
	decoder *Decoder
	file    *File
	column  *Column
	chunk   *Chunk
	rows    int

	dictionary dictionary
	pages      []page
	rowsFound  int
	next       int64 // where the next page's header is

	ahead       []byte // the bytes of the file from aheadOffset on
	aheadOffset int64

	outputs []*output // one for each page that a read touches
	joined  vector.Buffer
}

// Read implements [sieve.Column].
func (r *chunkReader) Read(rows sieve.Rows) (*vector.Vector, error) {
	v, err := r.read(rows)
	if err != nil {
		return nil, r.file.blameColumn(r.column, err)
	}
	return v, nil
}

func (r *chunkReader) read(rows sieve.Rows) (*vector.Vector, error) {
	parts := r.decoder.parts[:0]
	for rows.Len() > 0 {
		p, err := r.pageOf(rows.At(0))
		if err != nil {
			return nil, err
		}
		if len(parts) == len(r.outputs) {
			r.outputs = append(r.outputs, new(output))
		}
		var head sieve.Rows
		head, rows = rows.Cut(rows.Before(p.end))
		part, err := r.readPage(r.outputs[len(parts)], p, head)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	if r.decoder.parts = parts; len(parts) == 1 {
		return parts[0], nil
	}
	if err := checkJoinable(parts); err != nil {
		return nil, err
	}
	return r.joined.Concat(parts), nil
}

// checkJoinable refuses strings that would overflow the offsets of one flat vector.
func checkJoinable(parts []*vector.Vector) error {
	if parts[0].Layout != vector.Bytes || !slices.ContainsFunc(parts, func(v *vector.Vector) bool { return v.Dict != parts[0].Dict || v.Dict == nil }) {
		return nil
	}
	size := 0
	for _, part := range parts {
		size += part.Size()
		for _, code := range part.Codes {
			size += len(part.Dict.Bytes(int(code)))
		}
	}
	if size > math.MaxUint32 {
		return sqlerr.New(sqlerr.LimitExceeded, "its strings take more than 4 GiB in one batch of rows")
	}
	return nil
}

// pageOf returns the loaded page that holds row. Of the pages before it, only headers are read.
func (r *chunkReader) pageOf(row int) (*page, error) {
	for r.rowsFound <= row {
		p, err := r.nextPage()
		if err != nil {
			return nil, err
		}
		rows := int(p.header.Data.Values)
		switch p.header.Type {
		case format.DictionaryPage:
			if r.dictionary.found {
				return nil, errors.New("a chunk has two dictionaries")
			}
			r.dictionary.page, r.dictionary.found = p, true
			continue
		case format.IndexPage:
			continue
		case format.DataPageV2:
			rows = int(p.header.DataV2.Values)
		case format.DataPage:
		default:
			return nil, errors.New("a page is of no known kind")
		}
		if rows < 0 || rows > r.rows-r.rowsFound {
			return nil, errors.New("its pages have more rows than their row group")
		}
		p.start, p.end = r.rowsFound, r.rowsFound+rows
		r.rowsFound, r.pages = p.end, append(r.pages, p)
	}
	p := &r.pages[r.pagesBefore(row)]
	if p.body != nil {
		return p, nil
	}
	return p, r.load(p)
}

func (r *chunkReader) pagesBefore(row int) int {
	return sort.Search(len(r.pages), func(i int) bool { return r.pages[i].end > row })
}

// Forget implements [sieve.Column].
func (r *chunkReader) Forget(before int) {
	n := r.pagesBefore(before)
	for i := range n {
		if b := r.pages[i].body; b != nil {
			r.decoder.recycle(b)
		}
	}
	r.pages = slices.Delete(r.pages, 0, n)
}
