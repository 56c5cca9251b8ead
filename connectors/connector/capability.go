package connector

import (
	"context"

	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/operators/pipeline"
)

// A Filterer is a [Table] whose readers apply filters and runtime filters themselves.
type Filterer interface {
	// Accepts reports whether readers apply the filter exactly as the engine would.
	Accepts(filter *expr.Expr) bool
}

// A Dissector is a [Table] that stores the parts of nested values apart, and so reads some without the others.
type Dissector interface {
	// FieldColumn returns the name under which a field of a row can be requested like a column, if it can.
	// The row is a column of the table, or has itself been named in this way. The field is NULL where the row is.
	FieldColumn(row string, field int) (name string, ok bool)
}

// A Local is a [Table] that only the peer that looked it up can read, or a [Connector] whose tables are all such.
type Local interface{ Local() }

// A Pinned is a [Table] each of whose splits has the same rows however often it is read.
// The work that follows from a split of any other table is all done again if a part of it is lost.
type Pinned interface{ Pinned() }

// A Versioned is a [Table] that can prove that it has not changed. Only results of such tables are cached.
// It must be comparable, as a pointer is.
type Versioned interface {
	// Version returns what the table's name will never stand for again with other rows.
	// It describes what the splits would give if they were read now, and is not ok if that is in doubt.
	Version(ctx context.Context) (version []byte, ok bool)
}

// A Checker is a [Connector] that can tell, when its catalog is created, whether its source is there.
type Checker interface {
	Check(ctx context.Context) error
}

// A Definer is a [Connector] in which schemas and tables can be made and dropped.
// It fails with sqlerr.DuplicateObject, UndefinedSchema or UndefinedTable as befits.
type Definer interface {
	CreateSchema(ctx context.Context, schema string) error
	// DropSchema refuses a schema that has tables.
	DropSchema(ctx context.Context, schema string) error
	// CreateTable begins a table, which appears, or replaces another, when the write commits.
	CreateTable(ctx context.Context, name Name, columns types.Schema, replace bool) (Write, error)
	DropTable(ctx context.Context, name Name) error
}

// An Inserter is a [Table] that takes new rows.
type Inserter interface {
	Insert(ctx context.Context) (Write, error)
}

// A Write takes batches of all of a table's columns, from one goroutine.
// Nothing is visible until Commit.
type Write interface {
	pipeline.Sink
	Commit(ctx context.Context) error
	// Abort discards the rows. After Commit it does nothing, so it can be deferred.
	Abort()
}
