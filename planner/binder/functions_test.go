package binder_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"shoal/planner/binder"
	"shoal/planner/plantest/golden"
)

const referenceIntroduction = `# Functions

` + "`task golden`" + ` writes this page from the declarations that ` + "`SHOW FUNCTIONS`" + ` also lists. Names and meanings are Trino's; a few [differ](differences.md), and some are [left out](sql.md#left-out).

A capital letter stands for any one type, ` + "`any` for any type at all, `int` for the four integer types and `float` for `real` and `double`. `...`" + ` repeats an argument.
A scalar function gives NULL for a NULL argument, and an aggregate skips NULLs, unless it says otherwise.
`

func TestFunctionReference(t *testing.T) {
	families := map[string][]binder.Function{}
	for _, f := range binder.Functions() {
		if !strings.HasSuffix(f.Does, ".") {
			t.Errorf("%s needs a sentence that says what it does", f.Usage)
		}
		families[f.Family] = append(families[f.Family], f)
	}
	page, cell := referenceIntroduction, strings.NewReplacer("|", `\|`).Replace
	for _, family := range slices.Sorted(maps.Keys(families)) {
		page += fmt.Sprintf("\n## %s\n\n| Function | Does |\n|---|---|\n", family)
		for rest := families[family]; len(rest) > 0; {
			first, usages := rest[0], []string(nil)
			for ; len(rest) > 0 && rest[0].Name == first.Name && rest[0].Does == first.Does; rest = rest[1:] {
				usages = append(usages, "`"+rest[0].Usage+"`")
			}
			page += fmt.Sprintf("| %s | %s |\n", cell(strings.Join(slices.Compact(usages), "<br>")), cell(first.Does))
		}
	}
	golden.File(t, "../../docs/functions.md", page)
}
