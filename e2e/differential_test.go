package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shoal/e2e/compare"
	"shoal/e2e/oracle"
)

// The queries keep to SQL on which Trino's dialect and DuckDB's agree.
func TestDifferential(t *testing.T) {
	db, dir := differentialTables(t)
	inEveryModeAndSpilling(t, dir, 64, func(t *testing.T, e compare.Engine) {
		checkDifferential(t, db, e)
		forEachLine(t, "testdata/failing.sql", func(t *testing.T, line string) {
			query, message, _ := strings.Cut(line, " -- ")
			refusal(t, db, query)
			wantError(t, e, query, message)
		})
	})
}

func differentialTables(t *testing.T) (db *oracle.DB, dir string) {
	t.Helper()
	script, err := os.ReadFile("testdata/tables.sql")
	must(t, err)
	db = openDuckDB(t, string(script))
	return db, writeFiles(t, db)
}

func checkDifferential(t *testing.T, db *oracle.DB, e compare.Engine) {
	files, err := filepath.Glob("testdata/differential/*.sql")
	if len(files) == 0 {
		t.Fatalf("found no queries: %v", err)
	}
	for _, file := range files {
		forEachLine(t, file, func(t *testing.T, query string) {
			want, err := db.Expect(t.Context(), query)
			if err != nil {
				t.Fatalf("%s\nDuckDB: %v", query, err)
			}
			if err := want.Check(answer(t, e, query)); err != nil {
				t.Errorf("%s\n%v", query, err)
			}
		})
	}
}

// forEachLine runs a subtest, named like joins/012, for each line that is not blank or a comment.
func forEachLine(t *testing.T, file string, test func(t *testing.T, line string)) {
	text, err := os.ReadFile(file)
	must(t, err)
	t.Run(strings.TrimSuffix(filepath.Base(file), ".sql"), func(t *testing.T) {
		for i, line := range strings.Split(string(text), "\n") {
			if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "--") {
				t.Run(fmt.Sprintf("%03d", i+1), func(t *testing.T) { test(t, line) })
			}
		}
	})
}
