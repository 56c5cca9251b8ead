// Package connector is the contract between the engine and the places where tables live.
//
// The peer that plans a query looks up a [Table] and asks it for [Split] values.
// Any peer may then read a split, knowing only the catalog's properties and the
// [Request]. All else is optional: see the capability interfaces.
package connector

import (
	"context"

	"shoal/catalog/types"
	"shoal/operators/pipeline"
)

// A Factory opens a catalog from the properties of its CREATE CATALOG.
// It refuses properties that it does not know, and does not touch the source.
type Factory func(properties map[string]string) (Connector, error)

// A Name names a table within its catalog.
type Name struct{ Schema, Table string }

// A Connector is one catalog on one peer. It is safe for concurrent use.
// Names are matched without regard to case, and listed in order.
type Connector interface {
	Schemas(ctx context.Context) ([]string, error)
	// Tables fails with sqlerr.UndefinedSchema if there is no such schema.
	Tables(ctx context.Context, schema string) ([]string, error)
	// Table fails with sqlerr.UndefinedSchema or sqlerr.UndefinedTable if there is no such table.
	Table(ctx context.Context, name Name) (Table, error)
	// NewReader returns one worker's reader.
	NewReader(scan *Scan) (Reader, error)
}

// A Table is one query's view of a table, fixed when it was looked up.
// It is safe for concurrent use.
type Table interface {
	// Schema returns the columns, whose names differ even without regard to case.
	Schema() types.Schema
	// Statistics returns what is cheap to know about the table and the named columns.
	Statistics(ctx context.Context, columns []string) (Statistics, error)
	// Splits returns disjoint parts that hold every row that the request wants.
	Splits(ctx context.Context, request *Request) ([]Split, error)
}

// A Split is a part of a table that any peer can read. It names the exact
// version of its data: a peer that sees another fails with sqlerr.SourceChanged.
type Split struct {
	// Key is the same for the same data in every query, so that it meets the same peer's cache.
	Key string
	// Hosts, if any, hold the data and so read it fastest.
	Hosts []string
	// Rows is an estimate.
	Rows int64
	// Data is the connector's own description of the split.
	Data []byte
}

// A Reader reads splits for one worker, one at a time.
type Reader interface {
	// Read pushes the request's Columns of the split's rows to out, and returns
	// out's error unchanged. It holds nothing open once it has returned.
	Read(ctx context.Context, split Split, out pipeline.Sink) error
}

// Statistics describe a table for the optimizer. They never decide an answer.
type Statistics struct {
	// Rows is negative if it is not known.
	Rows float64
	// Columns holds, by name, the columns about which anything is known.
	Columns map[string]ColumnStatistics
}

// ColumnStatistics describe a column.
type ColumnStatistics struct {
	Distinct     float64 // values other than NULL; 0 if not known
	NullFraction float64
	Bytes        float64 // in an average value; 0 if not known
	HasBounds    bool
	Min, Max     types.Value
}
