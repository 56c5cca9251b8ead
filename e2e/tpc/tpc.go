// Package tpc supplies the TPC-DS and TPC-H queries and data, as DuckDB
// generates them, and two suites of our own for work that those lack.
//
// Data is generated once and kept under the folder named by SHOAL_TEST_DATA,
// or under the user's cache folder. A data folder that exists is complete.
// Start at [Suite.Open].
package tpc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"shoal/e2e/oracle"
)

// A Suite is a benchmark: its tables and its queries.
type Suite string

// The suites. The first two are named as DuckDB names their extensions.
const (
	DS    Suite = "tpcds"
	H     Suite = "tpch"
	Logs  Suite = "logs"  // strings: patterns, distinct counts, groups and joins
	Order Suite = "order" // sorts, top-N and windows
)

// Data returns a folder that holds one Parquet file for each of the suite's
// tables at the given scale factor, generating it if need be.
func (s Suite) Data(ctx context.Context, scale float64) (string, error) {
	if suites := []Suite{DS, H, Logs, Order}; !slices.Contains(suites, s) {
		return "", fmt.Errorf("unknown suite %q: use one of %v", s, suites)
	}
	root, err := dataRoot()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, fmt.Sprintf("%s-sf%g", s, scale))
	return dir, FillOnce(dir, func(partial string) error { return s.generate(ctx, scale, partial) })
}

// FillOnce makes dir, unless it exists, from a folder that fill has filled. So dir is never seen incomplete.
func FillOnce(dir string, fill func(partial string) error) error {
	if exists(dir) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	partial, err := os.MkdirTemp(filepath.Dir(dir), ".partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	if err := fill(partial); err != nil {
		return fmt.Errorf("generating %s: %w", dir, err)
	}
	// The rename fails if another process got there first, with the same data.
	if err := os.Rename(partial, dir); err != nil && !exists(dir) {
		return err
	}
	return nil
}

func (s Suite) generate(ctx context.Context, scale float64, dir string) (err error) {
	db, err := oracle.Open(oracle.Config{Memory: "3GiB"})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if _, err := db.ExecContext(ctx, s.generator(scale)); err != nil {
		return err
	}
	return db.WriteFiles(ctx, dir)
}

func dataRoot() (string, error) {
	if root := os.Getenv("SHOAL_TEST_DATA"); root != "" {
		return filepath.Abs(root)
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "shoal", "test-data"), err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
