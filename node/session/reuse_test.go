package session_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	pq "github.com/parquet-go/parquet-go"

	"shoal/catalog/sqlerr"
	"shoal/connectors/formats/parquet/parquettest"
	"shoal/node/session"
	"shoal/operators/pipeline"
	"shoal/operators/vector"
)

// settle waits until the files just written are old enough to be cached.
func settle() { time.Sleep(2100 * time.Millisecond) }

func connectCaching(t *testing.T) *client {
	c := connect(t)
	c.run(t, "CREATE CATALOG gen USING tpcds; USE gen.tiny; SET SESSION result_cache = true")
	return c
}

// want runs a script, and checks its rows and how many of its queries the cache answered.
func (c *client) want(t *testing.T, script, rows string, hits int64) {
	t.Helper()
	before := c.Engine.Results.Stats().Hits
	got := strings.TrimSpace(c.run(t, script))
	if gotHits := c.Engine.Results.Stats().Hits - before; got != rows || gotHits != hits {
		t.Errorf("%s\ngot %.200q with %d hits, want %.200q with %d", script, got, gotHits, rows, hits)
	}
}

// wantKept checks that a query has to run, and that its result is then reused.
func (c *client) wantKept(t *testing.T, query, rows string) {
	t.Helper()
	c.want(t, query, rows, 0)
	c.want(t, query, rows, 1)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writeNumbers writes a file whose size and footer depend only on the count and the bounds of the numbers.
func writeNumbers(t *testing.T, path string, numbers ...int64) {
	parquettest.Write(t, path, []parquettest.Column{parquettest.Ints("n", numbers...)}, pq.Compression(&pq.Uncompressed))
}

func TestAChangedFileIsNeverAnsweredFromTheResultCache(t *testing.T) {
	t.Parallel()
	add := func(dir string) { writeNumbers(t, dir+"/c.parquet", 100) }
	rewrite := func(dir string) {
		old, err := os.Stat(dir + "/a.parquet")
		must(t, err)
		writeNumbers(t, dir+"/a.parquet", 1, 5, 9)
		must(t, os.Chtimes(dir+"/a.parquet", old.ModTime(), old.ModTime()))
	}
	cases := map[string]struct {
		query, before, after string
		change               func(dir string)
	}{
		"added":     {"SELECT sum(n) FROM %s", "32", "132", add},
		"counted":   {"SELECT count(*) FROM %s", "4", "5", add},
		"pruned":    {"SELECT max(n) FROM %s WHERE n > 50", "NULL", "100", add},
		"removed":   {"SELECT sum(n) FROM %s", "32", "12", func(dir string) { must(t, os.Remove(dir+"/b.parquet")) }},
		"rewritten": {"SELECT sum(n) FROM %s", "32", "35", rewrite},
		"replaced": {"SELECT sum(n) FROM %s", "32", "35", func(dir string) {
			must(t, os.Rename(dir+"/_next", dir+"/a.parquet"))
		}},
		"globbed":  {"SELECT sum(n) FROM 'LAKE/%s/*.parquet'", "32", "132", add},
		"subquery": {"SELECT 5 IN (SELECT n FROM %s)", "false", "true", rewrite},
	}
	c, lake := connectCaching(t), t.TempDir()
	for name := range cases {
		writeNumbers(t, filepath.Join(lake, name, "a.parquet"), 1, 2, 9)
		writeNumbers(t, filepath.Join(lake, name, "b.parquet"), 20)
		writeNumbers(t, filepath.Join(lake, name, "_next"), 1, 5, 9)
	}
	c.run(t, "CREATE CATALOG lake USING files WITH (location = '"+lake+"'); USE lake")
	query := func(name string) string {
		return strings.Replace(fmt.Sprintf(cases[name].query, name), "LAKE", lake, 1)
	}
	settle()
	for name, test := range cases {
		c.wantKept(t, query(name), test.before)
		test.change(filepath.Join(lake, name))
		c.want(t, query(name), test.after, 0)
	}
	settle()
	for name, test := range cases {
		hits := int64(0)
		if name == "removed" { // what was left had settled
			hits = 1
		}
		c.want(t, query(name), test.after, hits)
		c.want(t, query(name), test.after, 1)
	}
}

func TestTheResultOfANewFileIsNotKept(t *testing.T) {
	c, path := connectCaching(t), filepath.Join(t.TempDir(), "t.parquet")
	for n := range int64(3) {
		writeNumbers(t, path, 0, n, 9)
		c.want(t, "SELECT sum(n) FROM '"+path+"'", fmt.Sprint(n+9), 0)
	}
	if bytes := c.Engine.Results.Stats().Bytes; bytes != 0 {
		t.Errorf("%d bytes are kept", bytes)
	}
}

// Turning a link leaves the identity of both files alone, so a result that was kept under the wrong one would be found.
func TestAFileThatChangesUnderAQueryLeavesNoWrongResult(t *testing.T) {
	t.Parallel()
	c, dir := connectCaching(t), t.TempDir()
	writeNumbers(t, dir+"/old", 1, 2, 9)
	writeNumbers(t, dir+"/new", 1, 5, 9)
	turn := func(to string) {
		must(t, os.Symlink(dir+"/"+to, dir+"/link"))
		must(t, os.Rename(dir+"/link", dir+"/t.parquet"))
	}
	turn("old")
	settle()

	sum := "SELECT sum(n) FROM '" + dir + "/t.parquet'"
	planned := c.plan(t, sum)
	turn("new")
	_, err := planned.Run(t.Context(), session.Discard())
	must(t, err)
	c.want(t, sum, "15", 1)
	turn("old")
	c.wantKept(t, sum, "12")

	mean := "SELECT avg(n) FROM '" + dir + "/t.parquet'"
	_, err = c.plan(t, mean).Run(t.Context(), pipeline.SinkFunc(func(*vector.Batch) error { turn("new"); return nil }))
	must(t, err)
	turn("old")
	c.wantKept(t, mean, "4.0")
}

func TestAResultIsKeptForOneMeaningOfItsText(t *testing.T) {
	const instant = "SELECT to_unixtime(CAST(d_date AS timestamp with time zone)) = 86400 FROM date_dim WHERE d_date = DATE '1970-01-02'"
	for name, test := range map[string]struct{ setup, query, before, change, after string }{
		"view":         {"CREATE VIEW v AS SELECT 1 AS n", "SELECT * FROM v", "1", "CREATE OR REPLACE VIEW v AS SELECT 2 AS n", "2"},
		"any object":   {"", "SELECT count(*) FROM income_band", "20", "CREATE CATALOG other USING memory", "20"},
		"schema":       {"", "SELECT count(*) > 20000 FROM customer", "false", "USE sf1", "true"},
		"its name":     {"", "VALUES current_schema", "tiny", "USE sf1", "sf1"},
		"catalog name": {"", "SELECT current_catalog", "gen", "USE memory.default", "memory"},
		"zone":         {"", instant, "true", "SET TIME ZONE 'Asia/Tokyo'", "false"},
		"setting":      {"", "SELECT count(*) FROM income_band", "20", "SET SESSION optimize = false", "20"},
		"prepared":     {"PREPARE p FROM SELECT 1", "EXECUTE p", "1", "PREPARE p FROM SELECT 2", "2"},
	} {
		t.Run(name, func(t *testing.T) {
			c := connectCaching(t)
			c.want(t, test.setup, "", 0)
			c.wantKept(t, test.query, test.before)
			c.want(t, test.change, "", 0)
			c.wantKept(t, test.query, test.after)
		})
	}
}

func TestAResultIsKeptForOneUserAndOneSetOfParameters(t *testing.T) {
	c := connectCaching(t)
	c.run(t, "PREPARE p FROM SELECT 1 / ? FROM income_band LIMIT 1")
	for _, user := range []string{"ann", "bo"} {
		c.Session.User = user
		c.wantKept(t, "SELECT current_user", user)
		for value, want := range map[string]string{"1": "1", "2": "0", "2e0": "0.5", "0e0": "Infinity", "-0e0": "-Infinity"} {
			c.wantKept(t, "EXECUTE p USING "+value, want)
		}
	}
}

func TestTheDateIsReusedOnlyThatDay(t *testing.T) {
	c := connectCaching(t)
	for _, test := range []struct {
		hour int64
		want string
		hits int64
	}{{1, "1970-01-01", 0}, {23, "1970-01-01", 1}, {24, "1970-01-02", 1}} {
		request := session.NewRequest(c.Session, "SELECT d_date FROM date_dim WHERE d_date = current_date")
		request.Now = test.hour * time.Hour.Microseconds()
		s, err := c.Engine.Plan(t.Context(), request)
		must(t, err)
		var got string
		_, err = s.Run(t.Context(), pipeline.SinkFunc(func(b *vector.Batch) error {
			got += s.Schema[0].Type.Format(b.Columns[0].Value(0))
			return nil
		}))
		if hits := c.Engine.Results.Stats().Hits; err != nil || got != test.want || hits != test.hits {
			t.Errorf("at hour %d: got %s and %v, with %d hits so far", test.hour, got, err, hits)
		}
	}
}

func TestWhatMayVaryIsNeverKept(t *testing.T) {
	c := connectCaching(t)
	c.run(t, "CREATE TABLE memory.default.t AS SELECT 1 AS n; CREATE VIEW dice AS SELECT random() AS n; CREATE VIEW clock AS SELECT now() AS n")
	for _, statement := range []string{
		"SELECT now()",
		"VALUES year(localtimestamp)",
		"SELECT * FROM clock",
		"SELECT CAST(TIME '10:00' AS timestamp)",
		"SELECT parse_datetime('50', 'yy')",
		"SELECT random()",
		"VALUES uuid()",
		"SELECT * FROM dice",
		"SELECT shuffle(ARRAY[1, 2])",
		"SELECT transform(ARRAY[1], x -> x + random())",
		"SELECT sum(random()), max(1) FROM income_band",
		"SELECT count(*) FILTER (WHERE random() < 0.5) FROM income_band",
		"SELECT sum(random()) OVER () FROM income_band",
		"SELECT ib_lower_bound FROM income_band ORDER BY random()",
		"SELECT * FROM UNNEST(ARRAY[random()])",
		"SELECT count(*) FROM income_band a JOIN income_band b ON random() < 0.5",
		"SELECT * FROM income_band TABLESAMPLE BERNOULLI (50)",
		"SELECT * FROM income_band TABLESAMPLE SYSTEM (50)",
		"SELECT * FROM memory.default.t",
		"SELECT * FROM income_band WHERE EXISTS (SELECT * FROM memory.default.t)",
		"SELECT count(*) FROM system.runtime.queries",
		"SELECT count(*) FROM information_schema.tables",
		"EXPLAIN ANALYZE SELECT * FROM income_band",
		"INSERT INTO memory.default.t SELECT 1 FROM income_band",
		"SET SESSION result_cache = false; SELECT * FROM income_band",
	} {
		if got := c.run(t, statement); strings.Contains(got, "error") {
			t.Errorf("%s: %s", statement, got)
		}
		if stats := c.Engine.Results.Stats(); stats.Bytes+stats.Hits+stats.Misses != 0 {
			t.Fatalf("%s left %+v", statement, stats)
		}
	}
}

const manyRows = "SELECT * FROM TABLE(sequence(1, 10000)) ORDER BY 1"

func TestAnUnfinishedResultIsNotKept(t *testing.T) {
	c := connectCaching(t)
	gone := errors.New("the client has gone")
	_, left := c.plan(t, manyRows).Run(t.Context(), pipeline.SinkFunc(func(*vector.Batch) error { return gone }))
	ctx, cancel := context.WithCancel(t.Context())
	_, canceled := c.plan(t, manyRows).Run(ctx, pipeline.SinkFunc(func(*vector.Batch) error { cancel(); return nil }))
	_, failed := c.plan(t, "SELECT 1 / (ib_income_band_sk - 20) FROM income_band").Run(t.Context(), session.Discard())
	if stats := c.Engine.Results.Stats(); left == nil || canceled == nil || failed == nil || stats.Bytes != 0 || stats.Misses != 3 {
		t.Errorf("%v, %v and %v left %+v", left, canceled, failed, stats)
	}
}

func TestAHitIsInTheHistoryAndCanBeKilled(t *testing.T) {
	c := connectCaching(t)
	c.run(t, manyRows+";"+manyRows)
	request := session.NewRequest(c.Session, manyRows)
	s, err := c.Engine.Plan(t.Context(), request)
	must(t, err)
	_, err = s.Run(t.Context(), pipeline.SinkFunc(func(*vector.Batch) error {
		c.run(t, "KILL QUERY '"+request.ID+"'")
		<-s.Stopped()
		return nil
	}))
	if !sqlerr.Is(err, sqlerr.QueryCanceled) {
		t.Errorf("got %v", err)
	}
	c.want(t, "SELECT state, cached, row_count = 10000 FROM system.runtime.queries WHERE query = '"+manyRows+"' ORDER BY created",
		"FINISHED | false | true\nFINISHED | true | true\nCANCELED | true | false", 0)
}

func TestAHitGivesTheRowsOfItsRun(t *testing.T) {
	c := connectCaching(t)
	queries := []string{
		"SELECT * FROM store_sales JOIN date_dim ON ss_sold_date_sk = d_date_sk JOIN item ON ss_item_sk = i_item_sk WHERE ss_ticket_number < 300",
		"SELECT 'x', NULL, ARRAY[c_first_name], ROW(c_birth_day, 1e0), CAST(c_birth_year AS decimal(38, 20)) FROM customer",
		"SELECT * FROM income_band WHERE ib_lower_bound < 0",
	}
	var first []string
	for _, query := range queries {
		first = append(first, strings.TrimSpace(c.run(t, query)))
	}
	for i, query := range queries {
		c.want(t, query, first[i], 1)
	}
}
