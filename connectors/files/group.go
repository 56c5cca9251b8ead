package files

import (
	"shoal/catalog/types"
	"shoal/connectors/cache"
	"shoal/connectors/formats/parquet"
	"shoal/connectors/sieve"
	"shoal/operators/eval"
	"shoal/operators/expr"
	"shoal/operators/vector"
)

// absent is the position of a column that a file lacks.
const absent = -1

// A group shows a row group of a file as the columns of a request.
type group struct {
	file      *file
	number    int
	columns   []expr.Column
	positions []int // in the file
}

// bind matches columns with those of f, and fails if one of them cannot be read.
func bind(f *file, columns []expr.Column) (group, error) {
	g := group{file: f, columns: columns, positions: make([]int, len(columns))}
	for i, column := range columns {
		position, found := f.position(column.Name)
		if !found || f.Columns[position].Untyped {
			position = absent
		} else if err := f.Columns[position].CheckReadable(f.path); err != nil {
			return g, err
		}
		g.positions[i] = position
	}
	return g, nil
}

func (g *group) Rows() int { return g.file.Groups[g.number].Rows }

func (g *group) stored(column int) (*parquet.Column, *parquet.Chunk) {
	position := g.positions[column]
	return &g.file.Columns[position], &g.file.Groups[g.number].Chunks[position]
}

func (g *group) Zone(column int) sieve.Zone {
	if g.positions[column] == absent {
		return sieve.Zone{AllNulls: true}
	}
	stored, chunk := g.stored(column)
	return chunk.Zone.Cast(stored.Type, g.columns[column].Type)
}

// An openGroup is a group that can be read. It implements [sieve.Group].
type openGroup struct {
	group
	handle    *handle
	workspace *workspace
	cache     *cache.Cache // nil if it is not to be used
}

func (g *openGroup) Pages(column int) ([]sieve.Page, error) {
	if g.positions[column] == absent {
		return nil, nil
	}
	stored, chunk := g.stored(column)
	pages, err := g.handle.Pages(stored, chunk, g.Rows())
	for i := range pages {
		pages[i].Zone = pages[i].Zone.Cast(stored.Type, g.columns[column].Type)
	}
	return pages, err
}

func (g *openGroup) Column(column int) (sieve.Column, error) {
	wanted := g.columns[column].Type
	if g.positions[column] == absent {
		return nullColumn{vector.Repeat(wanted, types.Null, 0)}, nil
	}
	stored, _ := g.stored(column)
	reader := g.read(column)
	if stored.Type == wanted {
		return reader, nil
	}
	input := expr.Column{ID: 1, Name: stored.Name, Type: stored.Type}
	cast, err := eval.NewProjection([]*expr.Expr{expr.Cast(input.Ref(), wanted)}, []expr.Column{input})
	return &widenedColumn{Column: reader, cast: cast, batch: vector.Batch{Columns: make([]*vector.Vector, 1)}}, err
}

// read returns a column in the file's own type, through the cache if it may.
func (g *openGroup) read(column int) sieve.Column {
	stored, chunk := g.stored(column)
	open := func() sieve.Column { return g.workspace.decoder.Open(&g.handle.File, stored, chunk, g.Rows()) }
	if g.cache == nil {
		return open()
	}
	key := cache.Key{File: g.handle.key, Group: g.number, Column: g.positions[column]}
	source := cache.Source{Rows: g.Rows(), Bytes: chunk.Bytes + 4*int64(g.Rows()), Open: open}
	return g.cache.Column(key, source, g.workspace.view(column))
}

type nullColumn struct{ null *vector.Vector }

func (c nullColumn) Read(rows sieve.Rows) (*vector.Vector, error) {
	c.null.Len = rows.Len()
	return c.null, nil
}

func (nullColumn) Forget(int) {}

// A widenedColumn casts a column to the wider type that other files of its table have.
type widenedColumn struct {
	sieve.Column
	cast  *eval.Projection
	flat  sieve.Flattener
	batch vector.Batch
}

func (c *widenedColumn) Read(rows sieve.Rows) (*vector.Vector, error) {
	v, err := c.Column.Read(rows)
	if err != nil {
		return nil, err
	}
	c.batch.Columns[0], c.batch.Len = c.flat.Flatten(v), v.Len
	cast, err := c.cast.Apply(&c.batch)
	if err != nil {
		return nil, err
	}
	return cast.Columns[0], nil
}
