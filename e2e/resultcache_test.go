package e2e

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"shoal/e2e/servers"
)

func TestResultCacheOnAMesh(t *testing.T) {
	dir := shop(t)
	peers := startMesh(t, 3).Peers
	other := connect(t, peers[1], servers.CreateLake(dir), createSpending)
	client := connect(t, peers[0], "SET SESSION result_cache = true", "SET SESSION distribute = 'always'")
	awaitHit := func(want string) {
		before, err := peers[0].Metrics(t.Context())
		must(t, err)
		must(t, servers.Eventually(t.Context(), func(ctx context.Context) error {
			wantRows(t, client, readSpending, want)
			after, err := peers[0].Metrics(ctx)
			if hits := "shoal_result_cache_hits_total"; err == nil && after[hits] == before[hits] {
				return errors.New("no result has come from the cache")
			}
			return err
		}))
	}
	awaitHit(spendingRows)
	awaitRows(t, other, "SELECT state, row_count FROM system.runtime.queries WHERE cached", `[["FINISHED" 2]]`)

	answer(t, other, "CREATE OR REPLACE VIEW lake.main.spending AS SELECT count(*) AS customer FROM lake.main.orders")
	awaitHit("[[3]]")
	must(t, os.Remove(filepath.Join(dir, "orders.parquet")))
	wantError(t, client, readSpending, "does not exist")
}
