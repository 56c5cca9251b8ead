package e2e

import (
	"flag"
	"strconv"
	"testing"

	"shoal/e2e/randomsql"
	"shoal/e2e/servers"
)

var (
	firstSeed     = flag.Uint64("seed", 0, "the seed of the first random query")
	randomQueries = flag.Uint64("queries", 300, "how many random queries to run")
)

// Each query has a subtest named for its seed, which also picks its mode and its peer.
func TestRandomQueries(t *testing.T) {
	db := openDuckDB(t, randomsql.Tables)
	mesh := startLake(t, writeFiles(t, db))
	var clients []*servers.Client
	var modes []string
	for _, m := range meshModes() {
		for _, p := range mesh.Peers {
			clients, modes = append(clients, connect(t, p, append([]string{servers.UseLake}, m.settings...)...)), append(modes, m.name)
		}
	}
	var refused uint64
	for seed := *firstSeed; seed < *firstSeed+*randomQueries; seed++ {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			query, turn := randomsql.Query(seed), seed%uint64(len(clients))
			want, err := db.Expect(bounded(t), query)
			if err != nil {
				refused++
				t.Skipf("%s\nDuckDB: %v", query, err)
			}
			if err := want.Check(answer(t, clients[turn], query)); err != nil {
				t.Errorf("%s\n%s: %v", query, modes[turn], err)
			}
		})
	}
	if refused > 1+*randomQueries/10 {
		t.Errorf("DuckDB refused %d of %d queries", refused, *randomQueries)
	}
}
