package oracle

import (
	"os"
	"path/filepath"
	"strings"
)

// A Table is a file TABLE.parquet, or a folder TABLE of such files.
type Table struct {
	Name, Path string
	Folder     bool
}

// Tables lists the tables in dir.
func Tables(dir string) ([]Table, error) {
	entries, err := os.ReadDir(dir)
	var tables []Table
	for _, e := range entries {
		if name, ok := strings.CutSuffix(e.Name(), ".parquet"); ok || e.IsDir() {
			tables = append(tables, Table{name, filepath.Join(dir, e.Name()), e.IsDir()})
		}
	}
	return tables, err
}

// Scan returns the call by which DuckDB reads t.
func (t Table) Scan() string {
	if t.Folder {
		return "read_parquet(" + Quote(filepath.Join(t.Path, "*.parquet")) + ")"
	}
	return "read_parquet(" + Quote(t.Path) + ")"
}
