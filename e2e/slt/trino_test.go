package slt

import (
	"slices"
	"strings"
	"sync"
	"testing"
)

// TestTrino holds the expected rows, and not Shoal, against a real Trino.
func TestTrino(t *testing.T) {
	needTrino(t)
	var filled sync.Once
	t.Run("sql", func(t *testing.T) {
		forEachOwnScript(t, func(t *testing.T, path string, script *Script) {
			trino := NewTrino()
			must(t, Empty(t.Context(), trino))
			if readsLake(script) {
				filled.Do(func() { fillLake(t, trino) })
			}
			for _, r := range script.Records {
				if !r.AppliesTo("trino") {
					continue
				}
				r.Error = "" // the words are Shoal's own
				if err := r.Check(run(t, trino, r.SQL)); err != nil {
					t.Errorf("%s:%d\n%s\n%v", path, r.Line, r.SQL, err)
				}
			}
		})
	})
	t.Run("functions", reportFunctions)
}

func fillLake(t *testing.T, trino Engine) {
	mustRun(t, trino, "CREATE SCHEMA lake.main")
	tables, err := lakeTables()
	must(t, err)
	for name, query := range tables {
		mustRun(t, trino, "CREATE TABLE lake.main."+name+" AS "+query)
	}
}

func reportFunctions(t *testing.T) {
	ours, theirs := functionNames(t, single.connect(t, single.start(t))), functionNames(t, NewTrino())
	missing := slices.DeleteFunc(slices.Clone(theirs), func(name string) bool { return slices.Contains(ours, name) })
	have := len(theirs) - len(missing)
	t.Logf("Shoal has %d of the %d function names of Trino %s (%.1f%%). It lacks:\n%s", have, len(theirs),
		mustRun(t, NewTrino(), "SELECT version()")[0][0], 100*float64(have)/float64(len(theirs)), strings.Join(missing, " "))
}

func functionNames(t *testing.T, e Engine) (names []string) {
	for _, row := range mustRun(t, e, "SHOW FUNCTIONS") {
		names = append(names, strings.ToLower(row[0]))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
