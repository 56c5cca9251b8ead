package e2e

import (
	"cmp"
	"os"
	"strconv"
	"testing"

	"shoal/e2e/compare"
	"shoal/e2e/oracle"
	"shoal/e2e/servers"
	"shoal/e2e/tpc"
)

func TestTPCDS(t *testing.T) { testSuite(t, tpc.DS, 99) }

func TestTPCH(t *testing.T) { testSuite(t, tpc.H, 22) }

func testSuite(t *testing.T, suite tpc.Suite, queries int) {
	scale, err := strconv.ParseFloat(cmp.Or(os.Getenv("SHOAL_TEST_SCALE"), "1"), 64)
	must(t, err)
	w := openWorkload(t, suite, scale)
	if len(w.Queries) != queries {
		t.Fatalf("DuckDB gave %d queries, want %d", len(w.Queries), queries)
	}
	inEveryModeAndSpilling(t, w.Dir, int(scale*(2<<20)), func(t *testing.T, e compare.Engine) { checkWorkload(t, w, e) })
}

// The benchmark's own suites, at a size that only shows them to work.
func TestLogsAndOrder(t *testing.T) {
	for suite, queries := range map[tpc.Suite]int{tpc.Logs: 15, tpc.Order: 12} {
		w := openWorkload(t, suite, 0.01)
		if len(w.Queries) != queries {
			t.Fatalf("%s has %d queries, want %d", suite, len(w.Queries), queries)
		}
		t.Run(string(suite), func(t *testing.T) { checkWorkload(t, w, servers.Embedded{Binary: shoal(t), Files: w.Dir}) })
	}
}

// The oracle rewrites queries to find their ties. DuckDB's answer to the
// original must still be a right one.
func TestOracleAcceptsItsOwnAnswers(t *testing.T) {
	for _, suite := range []tpc.Suite{tpc.DS, tpc.H} {
		w := openWorkload(t, suite, 0.01)
		t.Run(string(suite), func(t *testing.T) { checkWorkload(t, w, w.DuckDB) })
	}
	db, _ := differentialTables(t)
	t.Run("differential", func(t *testing.T) { checkDifferential(t, db, db) })
}

func openWorkload(t *testing.T, suite tpc.Suite, scale float64) *tpc.Workload {
	t.Helper()
	w, err := suite.Open(t.Context(), scale, oracle.Config{})
	must(t, err)
	t.Cleanup(func() { must(t, w.Close()) })
	return w
}

func checkWorkload(t *testing.T, w *tpc.Workload, e compare.Engine) {
	for _, q := range w.Queries {
		t.Run(q.Name, func(t *testing.T) {
			want, err := w.Expect(t.Context(), q)
			must(t, err)
			got, err := e.Answer(bounded(t), q.Text)
			must(t, err)
			must(t, want.Check(got))
		})
	}
}

// The built-in generator invents its own values, except in the calendar.
func TestGeneratedCalendarIsExact(t *testing.T) {
	const query = "SELECT d_date_sk, d_date, d_year, d_qoy, d_moy, d_dom, d_month_seq, d_week_seq FROM date_dim"
	want, err := openWorkload(t, tpc.DS, 0.01).DuckDB.Expect(t.Context(), query)
	must(t, err)
	client := connect(t, startMesh(t, 1).Peers[0], "CREATE CATALOG generated USING tpcds", "USE generated.sf1")
	must(t, want.Check(answer(t, client, query)))
}
