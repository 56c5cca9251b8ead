// Package e2e proves Shoal from outside: real processes and stock clients,
// with DuckDB as the judge of answers.
//
// The tests import nothing from the product. docs/testing.md says how to run them.
package e2e

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"shoal/e2e/compare"
	"shoal/e2e/oracle"
	"shoal/e2e/servers"
)

// hang is how long a statement or command may take before it counts as stuck.
const hang = 3 * time.Minute

var build = sync.OnceValues(func() (servers.Binary, error) { return servers.Build(context.Background()) })

func shoal(t *testing.T) servers.Binary {
	t.Helper()
	binary, err := build()
	must(t, err)
	return binary
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func bounded(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), hang)
	t.Cleanup(cancel)
	return ctx
}

// startMesh starts peers that last as long as the test, and shows their logs if it fails.
func startMesh(t *testing.T, peers int, flags ...string) *servers.Mesh {
	t.Helper()
	mesh, err := shoal(t).StartMesh(t.Context(), peers, append([]string{"--memory", "4GiB"}, flags...)...)
	must(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(mesh.Logs())
		}
		must(t, mesh.Close())
	})
	return mesh
}

// startLake starts three peers whose catalog lake holds the files in dir.
func startLake(t *testing.T, dir string) *servers.Mesh {
	t.Helper()
	mesh := startMesh(t, 3)
	connect(t, mesh.Peers[0], servers.CreateLake(dir))
	return mesh
}

func connect(t *testing.T, p *servers.Peer, statements ...string) *servers.Client {
	t.Helper()
	client, err := p.Connect(bounded(t), statements...)
	must(t, err)
	t.Cleanup(func() { must(t, client.Close()) })
	return client
}

func openDuckDB(t *testing.T, script string) *oracle.DB {
	t.Helper()
	db, err := oracle.Open(oracle.Config{})
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	_, err = db.ExecContext(t.Context(), script)
	must(t, err)
	return db
}

// writeFiles returns a folder with a Parquet file for each of db's tables.
func writeFiles(t *testing.T, db *oracle.DB) string {
	t.Helper()
	dir := t.TempDir()
	must(t, db.WriteFiles(t.Context(), dir))
	return dir
}

// shop returns a folder with the two small tables that most tests use.
func shop(t *testing.T) string {
	t.Helper()
	return writeFiles(t, openDuckDB(t, `
		CREATE TABLE orders (id bigint, customer varchar, total decimal(7, 2), placed date);
		INSERT INTO orders VALUES (1, 'ann', 10.50, '2026-01-01'), (2, 'bo', 4.25, '2026-01-02'), (3, 'ann', NULL, NULL);
		CREATE TABLE numbers AS SELECT n FROM range(100000) t(n);`))
}

func answer(t *testing.T, e compare.Engine, statement string) compare.Result {
	t.Helper()
	result, err := e.Answer(bounded(t), statement)
	if err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
	return result
}

// wantEqual checks how got prints.
func wantEqual(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("\n got %q\nwant %q", text, want)
	}
}

// wantRows checks a result against rows written as [compare.Value] prints them.
func wantRows(t *testing.T, e compare.Engine, query, want string) {
	t.Helper()
	if got := fmt.Sprint(answer(t, e, query).Rows); got != want {
		t.Errorf("%s\n got %s\nwant %s", query, got, want)
	}
}

// refusal returns the error text of a statement that must fail.
func refusal(t *testing.T, e compare.Engine, statement string) string {
	t.Helper()
	result, err := e.Answer(bounded(t), statement)
	if err == nil {
		t.Fatalf("%s: got %d rows, want an error", statement, len(result.Rows))
	}
	return err.Error()
}

// wantError checks an error's own words. Its indented excerpt of the statement does not count.
func wantError(t *testing.T, e compare.Engine, statement string, patterns ...string) {
	t.Helper()
	wantText(t, regexp.MustCompile(`\n  .*`).ReplaceAllString(refusal(t, e, statement), ""), patterns...)
}

// wantText checks that text matches each pattern, in any letter case.
func wantText(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?i)" + pattern).MatchString(text) {
			t.Errorf("want a match for %#q in:\n%s", pattern, text)
		}
	}
}

// wantCells checks that each text fills some cell of the result.
func wantCells(t *testing.T, result compare.Result, texts ...string) {
	t.Helper()
	cells := slices.Concat(result.Rows...)
	for _, text := range texts {
		if !slices.ContainsFunc(cells, func(v compare.Value) bool { return v.Text == text }) {
			t.Errorf("want %q among %v", text, result.Rows)
		}
	}
}
