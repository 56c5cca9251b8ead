package parquet

import (
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/parquet-go/parquet-go/format"

	"shoal/operators/vector"
)

// headerBytes is how much is read to find a page's header. It often brings small pages along.
const headerBytes = 4 << 10

// A page is the rows of a chunk from start up to but not including end.
type page struct {
	start, end int
	header     pageHeader
	offset     int64 // of what follows the header
	body       *body // nil until a row is read
}

// A body is a decompressed page, indexed so that any of its rows can be read.
type body struct {
	data    []byte
	valid   validity
	codes   hybrid
	values  *vector.Vector // nil if the page has codes, or only NULLs
	decoder valueDecoder
	charged int64
}

// nextPage reads the header of the page that follows the last one found.
func (r *chunkReader) nextPage() (page, error) {
	d, end := r.decoder, r.chunk.pages.offset+r.chunk.pages.length
	if r.next >= end {
		return page{}, errors.New("its pages end before its rows do")
	}
	ahead := r.buffered(r.next)
	for size := int64(headerBytes); ; size *= 16 {
		d.header = pageHeader{}
		used, err := d.thrift.decode(ahead, &d.header)
		if err == nil {
			p := page{header: d.header, offset: r.next + int64(used)}
			r.next = p.offset + int64(p.header.CompressedSize)
			// Old writers left headers out of a chunk's size, so its last page may overhang.
			if !r.file.holds(p.offset, int64(p.header.CompressedSize)) || p.header.UncompressedSize < 0 ||
				int64(p.header.UncompressedSize) > r.chunk.Bytes {
				return page{}, errPageSize
			}
			return p, nil
		}
		if int64(len(ahead)) >= min(r.file.Size-r.next, headerBytes<<12) {
			return page{}, fmt.Errorf("a page header cannot be decoded: %w", err)
		}
		r.aheadOffset, r.ahead = r.next, padded(r.ahead, int(min(size, r.file.Size-r.next)))
		if err := r.file.read(r.ahead, r.next); err != nil {
			return page{}, err
		}
		ahead = r.ahead
	}
}

func padded(reuse []byte, size int) []byte { return vector.Resized(reuse, size+padding)[:size] }

// buffered returns what has already been read from offset on.
func (r *chunkReader) buffered(offset int64) []byte {
	if skip := offset - r.aheadOffset; skip >= 0 && skip < int64(len(r.ahead)) {
		return r.ahead[skip:]
	}
	return nil
}

// fetch checks and decompresses p into b.data, but for its first plain bytes, which are stored as they are.
func (r *chunkReader) fetch(b *body, p *page, plain int, codec format.CompressionCodec) error {
	d, size, stored := r.decoder, int(p.header.UncompressedSize), int(p.header.CompressedSize)
	if plain > min(size, stored) {
		return errPageSize
	}
	if err := d.charge(b, max(size, stored)); err != nil {
		return err
	}
	raw := r.buffered(p.offset)
	if len(raw) < stored {
		d.compressed = padded(d.compressed, stored)
		if err := r.file.read(d.compressed, p.offset); err != nil {
			return err
		}
		raw = d.compressed
	}
	if crc, ok := p.header.CRC.Get(); ok && crc32.ChecksumIEEE(raw[:stored]) != uint32(crc) {
		return errors.New("a page fails its checksum")
	}
	b.data = padded(b.data, size)
	copy(b.data, raw[:plain])
	return d.decompressor.decompress(codec, b.data[plain:], raw[plain:stored])
}

// load fills the body of p, a data page.
func (r *chunkReader) load(p *page) error {
	b, load, encoding := r.decoder.newBody(), r.loadV1, p.header.Data.Encoding
	if p.header.Type == format.DataPageV2 {
		load, encoding = r.loadV2, p.header.DataV2.Encoding
	}
	rows := p.end - p.start
	p.body, b.values, b.valid.rows, b.valid.values = b, nil, rows, rows
	data, err := load(p)
	switch {
	case err != nil || b.valid.values == 0:
		return err
	case encoding != format.RLEDictionary && encoding != oldDictionary:
		b.values, err = r.decodeValues(b, encoding, data, b.valid.values)
		return err
	case len(data) == 0:
		return errRuns
	}
	if err := b.codes.parse(data[1:], uint(data[0]), b.valid.values); err != nil {
		return err
	}
	return r.loadDictionary(!b.valid.full())
}

// loadV1 reads a page of the first version up to its values, which it returns.
func (r *chunkReader) loadV1(p *page) ([]byte, error) {
	b := p.body
	if err := r.fetch(b, p, 0, r.chunk.codec); err != nil || !r.column.optional {
		return b.data, err
	}
	switch encoding := p.header.Data.LevelEncoding; encoding {
	case format.RLE:
		levels, values, err := cutPrefixed(b.data)
		if err != nil {
			return nil, err
		}
		return values, r.loadLevels(b, levels)
	case format.BitPacked:
		size := (b.valid.rows + 7) / 8
		if size > len(b.data) {
			return nil, errRuns
		}
		b.valid.loadBitPacked(b.data[:size], b.valid.rows)
		return b.data[size:], nil
	default:
		return nil, unsupported("the encoding %v of levels", encoding)
	}
}

// loadV2 is like loadV1 for the second version, whose levels are not compressed.
func (r *chunkReader) loadV2(p *page) ([]byte, error) {
	b, h, codec := p.body, &p.header.DataV2, r.chunk.codec
	if h.RepetitionBytes < 0 || h.DefinitionBytes < 0 {
		return nil, errPageSize
	}
	if h.Compressed.Valid && !h.Compressed.V {
		codec = format.Uncompressed
	}
	levelsEnd := int(h.RepetitionBytes) + int(h.DefinitionBytes)
	if err := r.fetch(b, p, levelsEnd, codec); err != nil {
		return nil, err
	}
	if !r.column.optional {
		return b.data[levelsEnd:], nil
	}
	return b.data[levelsEnd:], r.loadLevels(b, b.data[h.RepetitionBytes:levelsEnd])
}

func (r *chunkReader) loadLevels(b *body, data []byte) error {
	levels := &r.decoder.levels
	if err := levels.parse(data, 1, b.valid.rows); err != nil {
		return err
	}
	if err := r.decoder.charge(b, b.valid.rows/4); err != nil {
		return err
	}
	b.valid.load(levels, b.valid.rows)
	return nil
}

func (r *chunkReader) decodeValues(b *body, encoding format.Encoding, data []byte, count int) (*vector.Vector, error) {
	if err := r.decoder.charge(b, footprint(r.column, encoding, len(data), count)); err != nil {
		return nil, err
	}
	return b.decoder.decode(r.column, encoding, data, count)
}
