package tpc

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"shoal/e2e/compare"
	"shoal/e2e/oracle"
)

// answersVersion names the kept answers. Raise it when [oracle.DB.Expect] or
// DuckDB changes what they hold.
const answersVersion = 1

// A Workload is a suite at one scale.
type Workload struct {
	Dir     string     // holds a Parquet file for each table
	Queries []Query    // query n is at index n-1
	DuckDB  *oracle.DB // has a view of each file
	suite   Suite
}

// A Query is one of a suite's queries.
type Query struct {
	Name string // such as "q07"
	Text string
}

// Open returns the suite at a scale factor, generating its data if need be.
func (s Suite) Open(ctx context.Context, scale float64, c oracle.Config) (*Workload, error) {
	dir, err := s.Data(ctx, scale)
	if err != nil {
		return nil, err
	}
	db, err := oracle.Open(c)
	if err != nil {
		return nil, err
	}
	texts, err := s.queries(ctx, db, scale)
	if err := errors.Join(err, db.ViewFiles(ctx, dir)); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	w := &Workload{Dir: dir, DuckDB: db, suite: s}
	for i, text := range texts {
		w.Queries = append(w.Queries, Query{fmt.Sprintf("q%02d", i+1), text})
	}
	return w, nil
}

// Close releases the workload's DuckDB. The data stays.
func (w *Workload) Close() error { return w.DuckDB.Close() }

func (w *Workload) nameOf(q Query) string { return string(w.suite) + "/" + q.Name }

// OracleText returns the text by which DuckDB is asked for q, so that both engines have the same right answers.
func (w *Workload) OracleText(q Query) string { return compare.ForOracle(w.nameOf(q), q.Text) }

// Expect returns the right answers to q. They are kept beside the data, so
// DuckDB computes them once.
func (w *Workload) Expect(ctx context.Context, q Query) (compare.Expected, error) {
	text := w.OracleText(q)
	digest := sha256.Sum256([]byte(text))
	path := filepath.Join(w.Dir+".answers", fmt.Sprintf("%s-%x.v%d", q.Name, digest[:4], answersVersion))
	want, err := load(path)
	if err != nil { // never kept, or cut short by an interrupted run
		if want, err = w.DuckDB.Expect(ctx, text); err != nil {
			return want, fmt.Errorf("DuckDB: %w", err)
		}
		err = keep(path, want)
	}
	return want.WithExceptions(w.nameOf(q)), err
}

func load(path string) (want compare.Expected, err error) {
	encoded, err := os.ReadFile(path)
	if err != nil {
		return want, err
	}
	err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(&want)
	return want, err
}

func keep(path string, want compare.Expected) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(want); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, encoded.Bytes(), 0o644)
}
