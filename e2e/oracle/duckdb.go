// Package oracle runs DuckDB, the independent engine whose answers and times
// Shoal is held against.
//
// DuckDB is linked in and never downloads an extension. Start at [Open].
package oracle

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	_ "github.com/duckdb/duckdb-go/v2" // registers the "duckdb" driver
)

// Config sets what a database may use. Zero fields keep DuckDB's defaults.
type Config struct {
	Threads int
	Memory  string // such as "4GiB"
}

// A DB is one DuckDB database, set to divide integers as Shoal does and to know
// regexp_like. It lives in a temporary folder, so that it can outgrow its memory.
type DB struct {
	*sql.DB
	dir string
}

// Open returns an empty database.
func Open(c Config) (*DB, error) {
	dir, err := os.MkdirTemp("", "shoal-oracle-")
	if err != nil {
		return nil, err
	}
	settings := url.Values{
		"autoinstall_known_extensions": {"false"},
		"autoload_known_extensions":    {"false"},
		"integer_division":             {"true"},
	}
	if c.Threads > 0 {
		settings.Set("threads", strconv.Itoa(c.Threads))
	}
	if c.Memory != "" {
		settings.Set("memory_limit", c.Memory)
	}
	db, err := sql.Open("duckdb", filepath.Join(dir, "oracle.duckdb")+"?"+settings.Encode())
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	opened := &DB{DB: db, dir: dir}
	if _, err := db.Exec("CREATE MACRO regexp_like(text, pattern) AS regexp_matches(text, pattern)"); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return opened, nil
}

// Close discards the database.
func (db *DB) Close() error {
	return errors.Join(db.DB.Close(), os.RemoveAll(db.dir))
}

// ViewFiles makes a view of each of the [Tables] in dir.
func (db *DB) ViewFiles(ctx context.Context, dir string) error {
	return db.createFromFiles(ctx, "VIEW", dir)
}

// LoadFiles copies each of the [Tables] in dir into a table of DuckDB's own.
func (db *DB) LoadFiles(ctx context.Context, dir string) error {
	return db.createFromFiles(ctx, "TABLE", dir)
}

func (db *DB) createFromFiles(ctx context.Context, kind, dir string) error {
	tables, err := Tables(dir)
	if err != nil {
		return err
	}
	for _, t := range tables {
		if _, err := db.ExecContext(ctx, fmt.Sprintf("CREATE %s %q AS FROM %s", kind, t.Name, t.Scan())); err != nil {
			return err
		}
	}
	return nil
}

// WriteFiles writes each table to dir as TABLE.parquet, with DuckDB's default
// writer settings.
func (db *DB) WriteFiles(ctx context.Context, dir string) error {
	tables, err := db.Strings(ctx, "SELECT table_name FROM duckdb_tables()")
	if err != nil {
		return err
	}
	for _, table := range tables {
		path := filepath.Join(dir, table+".parquet")
		if _, err := db.ExecContext(ctx, fmt.Sprintf("COPY %q TO %s (FORMAT parquet)", table, Quote(path))); err != nil {
			return err
		}
	}
	return nil
}

// Strings returns the rows of a query with one column of text.
func (db *DB) Strings(ctx context.Context, query string, args ...any) ([]string, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var values []string
	for rows.Next() {
		var s string
		if err := rows.Scan(&s); err != nil {
			return nil, err
		}
		values = append(values, s)
	}
	return values, rows.Err()
}

// Quote returns s as a SQL string literal.
func Quote(s string) string {
	return "'" + strings.ReplaceAll(s, "'", "''") + "'"
}
