package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"

	"shoal/e2e/bench/engines"
	"shoal/e2e/oracle"
	"shoal/e2e/tpc"
)

// A layout writes the rows of the tables in setup.Dir to other files, in the folder to.
type layout func(ctx context.Context, setup engines.Setup, tables []oracle.Table, to string) error

// layOut returns a folder with the tables of setup in the named layout. It is kept beside them.
func layOut(ctx context.Context, setup engines.Setup, name string) (string, error) {
	write, ok := map[string]layout{"zstd": zstandard, "small": smallFiles, "pyarrow": byPyArrow, "spark": bySpark}[name]
	if !ok {
		return "", fmt.Errorf("unknown layout %q: use zstd, small, pyarrow or spark", name)
	}
	tables, err := oracle.Tables(setup.Dir)
	if err != nil {
		return "", err
	}
	dir := setup.Dir + "." + name
	return dir, tpc.FillOnce(dir, func(to string) error { return write(ctx, setup, tables, to) })
}

func zstandard(ctx context.Context, setup engines.Setup, tables []oracle.Table, to string) error {
	return runOn(ctx, setup, "duckdb", tables, func(t oracle.Table) string {
		return fmt.Sprintf("COPY %s TO %s (COMPRESSION zstd)", t.Name, oracle.Quote(filepath.Join(to, t.Name+".parquet")))
	})
}

func bySpark(ctx context.Context, setup engines.Setup, tables []oracle.Table, to string) error {
	return runOn(ctx, setup, "spark", tables, func(t oracle.Table) string {
		return fmt.Sprintf("INSERT OVERWRITE DIRECTORY %s USING parquet SELECT * FROM %s", oracle.Quote(filepath.Join(to, t.Name)), t.Name)
	})
}

// runOn has a rival run a statement for each table.
func runOn(ctx context.Context, setup engines.Setup, name string, tables []oracle.Table, statement func(oracle.Table) string) error {
	setup.Tables = false
	rival, err := setup.Start(ctx, name)
	if err != nil {
		return err
	}
	defer func() { _ = rival.Close() }()
	for _, t := range tables {
		if _, err := rival.Engine.Answer(ctx, statement(t)); err != nil {
			return err
		}
	}
	return nil
}

//go:embed rewrite.py
var rewriteProgram string

func byPyArrow(ctx context.Context, setup engines.Setup, _ []oracle.Table, to string) error {
	return engines.Python(ctx, rewriteProgram, setup.Dir, to).Run()
}

// smallFiles cuts the largest table into 2,000 files, and the others into files of about that size.
func smallFiles(ctx context.Context, setup engines.Setup, tables []oracle.Table, to string) error {
	const mostFiles = 2000
	db, err := oracle.Open(setup.Limits())
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.ExecContext(ctx, "SET parquet_metadata_cache = true"); err != nil {
		return err
	}
	const measure = `SELECT num_rows, ceil(? * file_size_bytes::double / largest)::bigint
		FROM parquet_file_metadata(?), (SELECT max(file_size_bytes) AS largest FROM parquet_file_metadata(?))`
	for _, t := range tables {
		var rows, files int64
		if err := db.QueryRowContext(ctx, measure, mostFiles, t.Path, filepath.Join(setup.Dir, "*.parquet")).Scan(&rows, &files); err != nil {
			return err
		}
		if err := os.Mkdir(filepath.Join(to, t.Name), 0o755); err != nil {
			return err
		}
		files = max(1, min(files, rows))
		for i := range files {
			path := filepath.Join(to, t.Name, fmt.Sprintf("%04d.parquet", i))
			part := fmt.Sprintf("FROM %s WHERE file_row_number >= %d AND file_row_number < %d", t.Scan(), rows*i/files, rows*(i+1)/files)
			if _, err := db.ExecContext(ctx, fmt.Sprintf("COPY (%s) TO %s", part, oracle.Quote(path))); err != nil {
				return err
			}
		}
	}
	return nil
}
