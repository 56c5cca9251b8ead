// Package engines starts Shoal and its rivals on the same files, with the same threads and memory.
//
// SHOAL_TRINO names a conda environment that has trino-server, and SHOAL_PYTHON a Python
// that has the rivals of ../pyproject.toml. The tasks install both. Start at [Setup].
package engines

import (
	"context"
	"errors"
	"fmt"

	"shoal/e2e/bench/stopwatch"
	"shoal/e2e/oracle"
)

// A Setup is what an engine is given.
type Setup struct {
	Dir     string // holds TABLE.parquet, or a folder TABLE, for each table
	Threads int    // of a rival; Shoal has one for each core that it may run on
	Memory  uint64 // in bytes
	Cache   bool   // Shoal's column cache is on
	Tables  bool   // DuckDB reads its own tables in place of the files
}

// A Rival is a running engine other than Shoal.
type Rival struct {
	stopwatch.Runner
	Close func() error
}

// Start starts the rival named duckdb, datafusion, trino or spark.
func (s Setup) Start(ctx context.Context, name string) (Rival, error) {
	switch name {
	case "duckdb":
		return s.duckDB(ctx)
	case "datafusion":
		return s.python(ctx, "DataFusion")
	case "spark":
		return s.python(ctx, "Spark")
	case "trino":
		return s.trino(ctx)
	}
	return Rival{}, fmt.Errorf("unknown rival %q: use duckdb, datafusion, trino or spark", name)
}

// Limits returns the threads and memory as DuckDB takes them.
func (s Setup) Limits() oracle.Config {
	return oracle.Config{Threads: s.Threads, Memory: fmt.Sprint(s.Memory, "B")}
}

func (s Setup) duckDB(ctx context.Context) (Rival, error) {
	db, err := oracle.Open(s.Limits())
	if err != nil {
		return Rival{}, err
	}
	create := db.ViewFiles
	if s.Tables {
		create = db.LoadFiles
	}
	if err := create(ctx, s.Dir); err != nil {
		return Rival{}, errors.Join(err, db.Close())
	}
	return Rival{stopwatch.Runner{Name: "DuckDB", Engine: db}, db.Close}, nil
}
