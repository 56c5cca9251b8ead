// Package layout tests that the repository's imports follow its architecture.
package layout

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// mayImport reports whether the package in one folder may import that in another.
func mayImport(from, to string) bool {
	// A folder imports only those after it.
	order := []string{"e2e", "cli", "clients", "node", "planner", "connectors", "operators", "catalog", "gossip"}
	rank := func(folder string) int {
		return slices.IndexFunc(order, func(top string) bool { return within(folder, top) })
	}
	if within(from, "clients/go") { // users link it, so it must not drag the engine along
		return within(to, "clients/go") || to == "catalog/types" || to == "catalog/sqlerr"
	}
	return rank(from) >= 0 && rank(from) <= rank(to)
}

func within(folder, parent string) bool { return strings.HasPrefix(folder+"/", parent+"/") }

// Files are parsed one by one, so tests and every build tag are covered.
func TestImportOrder(t *testing.T) {
	repository, checked := os.DirFS("../.."), 0
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name()[0] == '.' || entry.Name() == "testdata"):
			return fs.SkipDir
		case path.Ext(name) != ".go":
			return nil
		}
		source, err := fs.ReadFile(repository, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			if to, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "shoal/"); ours {
				checked++
				if !mayImport(path.Dir(name), to) {
					t.Errorf("%s may not import %s", name, to)
				}
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}

func TestTheRule(t *testing.T) {
	for edge, want := range map[[2]string]bool{
		{"planner/binder", "operators/expr"}:   true,
		{"planner/binder", "planner/syntax"}:   true,
		{"operators/expr", "planner/syntax"}:   false,
		{"gossip", "catalog/sqlerr"}:           false,
		{"clients/zeppelin", "cli/shell"}:      false,
		{"clients/go/driver", "catalog/types"}: true,
		{"clients/go", "catalog/store"}:        false,
		{"util", "catalog/types"}:              false,
		{"node", "util"}:                       false,
	} {
		if got := mayImport(edge[0], edge[1]); got != want {
			t.Errorf("mayImport(%q, %q) = %t", edge[0], edge[1], got)
		}
	}
}
