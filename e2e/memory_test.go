package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"

	"shoal/e2e/oracle"
	"shoal/e2e/servers"
)

// smallMemory is about a third of the table that heavy makes, and less than its commonest key's rows.
const smallMemory = "24MiB"

// heavy returns a table in which nine rows of ten have one value of skewed, in row groups that a small peer can read.
func heavy(t *testing.T) (*oracle.DB, string) {
	t.Helper()
	db, dir := openDuckDB(t, `CREATE TABLE heavy AS SELECT
		n AS id, CASE WHEN n % 10 > 0 THEN 0 WHEN n % 1000 > 0 THEN n END AS skewed, repeat(md5(n::varchar), 5) AS body
		FROM range(400000) t(n)`), t.TempDir()
	_, err := db.ExecContext(t.Context(), "COPY heavy TO "+oracle.Quote(dir+"/heavy.parquet")+" (ROW_GROUP_SIZE 8192)")
	must(t, err)
	return db, dir
}

const heavyGroups = "SELECT count(*), max(n), min(body) FROM (SELECT body, count(*) AS n FROM heavy GROUP BY body)"

var heavyQueries = map[string]string{
	"aggregate": heavyGroups,
	"distinct":  "SELECT skewed % 7, count(DISTINCT body) FROM heavy GROUP BY 1",
	"sort":      "SELECT id, body FROM heavy ORDER BY skewed DESC NULLS LAST, body OFFSET 399900",
	"join":      "SELECT count(*), max(a.body || b.body) FROM heavy a JOIN heavy b ON a.id = b.id + 1",
	"skewed":    "SELECT count(*), count(a.id), max(a.body || b.body) FROM heavy a FULL JOIN heavy b ON a.id = b.skewed",
	"not in":    "SELECT count(*) FROM heavy WHERE body NOT IN (SELECT body FROM heavy WHERE id % 5 > 0)",
	"window": `SELECT sum(r), sum(s), min(m), max(l) FROM (SELECT rank() OVER w AS r, lag(body, 100000) OVER w AS l,
		sum(id) OVER (w ROWS BETWEEN 50000 PRECEDING AND 3 FOLLOWING) AS s, max(body) OVER w AS m
		FROM heavy WINDOW w AS (PARTITION BY skewed ORDER BY body))`,
}

func TestQueriesLargerThanMemory(t *testing.T) {
	db, dir := heavy(t)
	t.Run("alone", func(t *testing.T) { runTogether(t, db, dir, 1) })
	t.Run("shuffled", func(t *testing.T) { runTogether(t, db, dir, 2) })
}

func runTogether(t *testing.T, db *oracle.DB, dir string, peers int) {
	peer := startMesh(t, peers, "--memory", smallMemory, "--max-running", "4").Peers[0]
	wantText(t, fmt.Sprint(answer(t, connect(t, peer, servers.CreateLake(dir), servers.UseLake), "EXPLAIN ANALYZE "+heavyGroups).Rows), `spilled=\d{8}`)

	var together sync.WaitGroup
	for name, query := range heavyQueries {
		want, err := db.Expect(t.Context(), query)
		must(t, err)
		client := connect(t, peer, servers.UseLake, "SET SESSION distribute = 'always'", "SET SESSION broadcast_limit = 0")
		together.Go(func() {
			t.Run(name, func(t *testing.T) { must(t, want.Check(answer(t, client, query))) })
		})
	}
	together.Wait()
}

func TestSpillLimitFailsOnlyItsQuery(t *testing.T) {
	_, dir := heavy(t)
	spillDir := t.TempDir()
	peer := startMesh(t, 1, "--memory", smallMemory, "--spill-dir", spillDir, "--spill-limit", "40MiB").Peers[0]
	client := connect(t, peer, servers.CreateLake(dir), servers.UseLake)
	wantError(t, client, heavyGroups, "out of spill space", "40 MiB", "--spill-limit")
	// This one needs more than half of the space, so it gets through only if the others gave theirs back.
	for range 2 {
		wantRows(t, client, "SELECT count(DISTINCT body) FROM heavy WHERE id < 130000", "[[130000]]")
	}
	if left, err := os.ReadDir(spillDir); err != nil || len(left) > 0 {
		t.Errorf("the spill folder has %v; %v", left, err)
	}
}

// A limit on the size of files makes writes fail as they do on a full disk.
func TestAFullDiskIsNamed(t *testing.T) {
	_, dir := heavy(t)
	spillDir := t.TempDir()
	output, err := exec.CommandContext(bounded(t), "sh", "-c", `ulimit -f 1000 && exec "$@"`, "sh",
		string(shoal(t)), "sql", "--files", dir, "--memory", smallMemory, "--spill-dir", spillDir, heavyGroups).CombinedOutput()
	if err == nil {
		t.Error("the query succeeded")
	}
	wantText(t, string(output), "cannot spill to "+spillDir, "--spill-dir")
}
