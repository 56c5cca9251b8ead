package rules

import (
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"shoal/planner/plan"
	"shoal/planner/plantest"
	"shoal/planner/plantest/golden"
)

// tables are those of the golden files. Only s and d take filters into their scans.
const tables = `
a(k integer, x integer, y integer)
b(bk integer, bx integer, by_ integer)
c(ck bigint, cx integer)
s(sk integer, sx smallint, price decimal(7,2), day date, tag char(4), note varchar(10), f double) filterer
e(ek integer, at timestamp(3), day date, zoned timestamptz)
n(nk integer, ints array(integer), reals array(real), pairs array(row(p integer, q date)))
d(dk integer, r row(p row(u integer, v varchar), q integer), items array(row(id integer, tags array(varchar), size row(w integer, h integer))),
  m map(varchar, row(lo integer, hi integer))) dissector
`

// TestRules shows what the rule that each file is named for makes of a plan that has been through
// the rules before it. The cases in normalize.txt go through all of them.
func TestRules(t *testing.T) {
	catalog := plantest.NewCatalog(t, tables)
	golden.Run(t, "testdata", func(t *testing.T, sql string) string {
		rules, q := ordered(), catalog.MustBind(t, sql)
		file := path.Base(path.Dir(t.Name()))
		if file == "normalize" {
			return show(t, run(q, rules...))
		}
		if late := map[string]func(*plan.Node) *plan.Node{"prune_parts": PruneParts, "limit_ranks": LimitRanks}[file]; late != nil {
			return show(t, &plan.Query{Root: late(run(q, rules...).Root)})
		}
		at := slices.IndexFunc(rules, func(r rule) bool { return isFileOf(r, file) })
		before := run(q, rules[:at]...)
		after := run(before, rules[at])
		if plan.Format(before.Root) == plan.Format(after.Root) {
			return "unchanged"
		}
		return show(t, Prune(after))
	})
}

func isFileOf(r rule, file string) bool {
	return strings.HasPrefix(strings.ReplaceAll(file, "_", ""), strings.ToLower(r.name))
}

func show(t *testing.T, q *plan.Query) string {
	if err := plan.Validate(q.Root); err != nil {
		t.Error(err)
	}
	return strings.ReplaceAll(plan.Format(q.Root), "test.main.", "")
}

func TestEveryRuleHasAGoldenFile(t *testing.T) {
	files, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range ordered() {
		if !slices.ContainsFunc(files, func(file os.DirEntry) bool { return isFileOf(r, file.Name()) }) {
			t.Errorf("%s has none", r.name)
		}
	}
}
