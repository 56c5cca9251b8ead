package parquet

import (
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/parquet-go/parquet-go/format"

	"shoal/connectors/sieve"
)

// A Footer describes a file. It is immutable.
type Footer struct {
	Columns []Column
	Groups  []RowGroup
}

// A RowGroup has a chunk for each of the footer's columns. Those of unreadable columns are zero.
type RowGroup struct {
	Rows   int
	Chunks []Chunk
}

// A Chunk is one column of a row group.
type Chunk struct {
	Zone sieve.Zone
	// Nulls and Distinct count values, and are 0 if the writer did not.
	Nulls, Distinct int64
	// Bytes is the size of its pages before compression.
	Bytes int64

	codec                           format.CompressionCodec
	pages, columnIndex, offsetIndex extent
}

type extent struct{ offset, length int64 }

// Size estimates the memory that f takes.
func (f *Footer) Size() int {
	size := len(f.Columns) * int(unsafe.Sizeof(Column{}))
	for _, group := range f.Groups {
		for i := range group.Chunks {
			zone := &group.Chunks[i].Zone
			size += int(unsafe.Sizeof(Chunk{})) + len(zone.Min.Bytes) + len(zone.Max.Bytes)
		}
	}
	return size
}

// ParseFooter decodes what [File.ReadFooter] returned. Row groups without rows are left out.
func (f *File) ParseFooter(raw []byte) (*Footer, error) {
	var meta fileMetaData
	if _, err := new(thriftReader).decode(raw, &meta); err != nil {
		return nil, f.blame(fmt.Errorf("its footer cannot be decoded: %w", err))
	}
	columns, leaves, err := columnsOf(&meta)
	if err != nil {
		return nil, f.blame(err)
	}
	footer, scratch := &Footer{Columns: columns}, new(valueDecoder)
	for _, group := range meta.RowGroups {
		if group.Rows < 0 || group.Rows > math.MaxInt32 || len(group.Columns) != leaves {
			return nil, f.blame(errors.New("a row group has an impossible number of rows or columns"))
		}
		if group.Rows == 0 {
			continue
		}
		chunks := make([]Chunk, len(columns))
		for i := range columns {
			c := &columns[i]
			if c.Unreadable != "" {
				continue
			}
			if chunks[i], err = f.chunkOf(c, &group.Columns[c.leaf], group.Rows, scratch); err != nil {
				return nil, f.blameColumn(c, err)
			}
		}
		footer.Groups = append(footer.Groups, RowGroup{Rows: int(group.Rows), Chunks: chunks})
	}
	return footer, nil
}

func (f *File) chunkOf(c *Column, raw *columnChunk, rows int64, scratch *valueDecoder) (Chunk, error) {
	meta := &raw.Meta
	// Writers say 0 for "no dictionary", and some say 0 for the data of a chunk that has one.
	start := meta.DataOffset
	if meta.DictionaryOffset > 0 && (meta.DictionaryOffset < start || start == 0) {
		start = meta.DictionaryOffset
	}
	switch {
	case raw.Encryption.Valid:
		return Chunk{}, unsupported("encryption")
	case raw.FilePath != "":
		return Chunk{}, unsupported("a column that is kept in another file")
	case meta.Type != c.physical || meta.Values != rows:
		return Chunk{}, errors.New("a chunk disagrees with its row group or with the schema")
	case !f.holds(start, meta.CompressedSize) || meta.UncompressedSize < 0:
		return Chunk{}, errors.New("a chunk lies outside the file")
	}
	return Chunk{
		Zone:        c.zone(&meta.Statistics, rows, scratch),
		Nulls:       min(max(meta.Statistics.Nulls.V, 0), rows),
		Distinct:    min(max(meta.Statistics.Distinct, 0), rows),
		Bytes:       meta.UncompressedSize,
		codec:       meta.Codec,
		pages:       extent{start, meta.CompressedSize},
		columnIndex: extent{raw.ColumnIndexOffset, int64(raw.ColumnIndexLength)},
		offsetIndex: extent{raw.OffsetIndexOffset, int64(raw.OffsetIndexLength)},
	}, nil
}
