package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shoal/e2e/servers"
)

// on returns a call of a command that logs in to p.
func on(p *servers.Peer, args ...string) call {
	return call{args: append(args, "--server", p.Address()), env: []string{"SHOAL_PASSWORD=" + servers.Password}}
}

func awaitReady(t *testing.T, p *servers.Peer) {
	t.Helper()
	must(t, servers.Eventually(t.Context(), func(ctx context.Context) error { return p.Probe(ctx, "/readyz") }))
}

// awaitFenced returns what /readyz says.
func awaitFenced(t *testing.T, p *servers.Peer) (reason string) {
	t.Helper()
	must(t, servers.Eventually(t.Context(), func(ctx context.Context) error {
		if reason = fmt.Sprint(p.Probe(ctx, "/readyz")); !strings.Contains(reason, "fenced") {
			return errors.New(reason)
		}
		return nil
	}))
	return reason
}

// The two sides are kept apart by never running at the same time.
func TestSplitCatalogHeals(t *testing.T) {
	mesh := startLake(t, shop(t))
	a, b, c := mesh.Peers[0], mesh.Peers[1], mesh.Peers[2]
	connect(t, a, servers.UseLake, "CREATE VIEW doomed AS SELECT 0 AS n", "CREATE VIEW disputed AS SELECT 0 AS n")
	c.Kill()
	connect(t, a, servers.UseLake, "DROP VIEW doomed", "CREATE OR REPLACE VIEW disputed AS SELECT 1 AS n", "CREATE VIEW of_a AS SELECT 1 AS n")
	a.Kill()
	b.Kill()

	must(t, c.Start())
	wantText(t, awaitFenced(t, c), "503", "1 of 3 peers", "shoal members forget")
	_, log := on(c, "sql", servers.UseLake+`; CREATE OR REPLACE VIEW doomed AS SELECT 2 AS n;
		CREATE OR REPLACE VIEW disputed AS SELECT 2 AS n; CREATE VIEW of_c AS SELECT 2 AS n`).run(t)
	wantText(t, log, "only 1 of 3 peers have this change")

	must(t, errors.Join(a.Start(), b.Start()))
	must(t, mesh.Wait(t.Context()))
	for _, p := range mesh.Peers {
		client := connect(t, p, servers.UseLake)
		wantRows(t, client, "SELECT * FROM disputed, of_a, of_c", "[[2 1 2]]")
		wantError(t, client, "SELECT * FROM doomed", "doomed")
		wantRows(t, client, "SELECT name, definition, reason LIKE '%dropped%' FROM system.metadata.conflicts ORDER BY name",
			`[["lake.main.disputed" "SELECT 1 AS n" false] ["lake.main.doomed" "SELECT 2 AS n" true]]`)
	}
}

func TestFenceCountsNeitherStoppedNorForgottenPeers(t *testing.T) {
	mesh := startMesh(t, 3, "--fence-after", "1s")
	a := mesh.Peers[0]
	must(t, mesh.Peers[1].Stop())
	mesh.Peers[2].Kill()
	wantText(t, awaitFenced(t, a), "of 2 peers")
	must(t, a.Probe(t.Context(), "/healthz"))

	awaitRows(t, connect(t, a), "SELECT state FROM system.runtime.members ORDER BY name", `[["alive"] ["left"] ["failed"]]`)
	on(a, "members", "forget", "peer3").run(t)
	must(t, a.Probe(t.Context(), "/readyz"))
}

func TestFenceAfterNever(t *testing.T) {
	mesh := startMesh(t, 2, "--fence-after", "never")
	for _, p := range mesh.Peers {
		p.Kill()
	}
	must(t, mesh.Peers[1].Start())
	awaitReady(t, mesh.Peers[1])

	for _, limit := range []string{"0", "10ms", "-1m", "soon"} {
		_, log := call{args: []string{"node", "--fence-after", limit}, status: 2}.run(t)
		wantText(t, log, "never, or a time of 1s or more")
	}
}

func TestCatalogBackupRestoresIntoANewMesh(t *testing.T) {
	old := startMesh(t, 1).Peers[0]
	client := connect(t, old, servers.CreateLake(shop(t)), createSpending)
	const longViews = 6 // together larger than a request may be
	for i := range longViews {
		answer(t, client, fmt.Sprintf("CREATE VIEW lake.main.long%d AS SELECT length('%s') AS n", i, strings.Repeat("x", 3<<20)))
	}
	backup, _ := on(old, "catalog", "export").run(t)
	file := filepath.Join(t.TempDir(), "backup")
	must(t, os.WriteFile(file, []byte(backup), 0o600))

	mesh := startMesh(t, 0)
	for range 2 {
		p, err := mesh.NewPeer()
		must(t, err)
		p.Secret = "another-" + servers.Secret
		must(t, p.Start())
		awaitReady(t, p)
	}
	restore := on(mesh.Peers[0], "catalog", "import", file)
	restore.status = 1
	wantText(t, restore.wantOutput(t, ""), "another cluster secret", "SHOAL_BACKUP_SECRET")
	restore.status, restore.env = 0, append(restore.env, "SHOAL_BACKUP_SECRET="+servers.Secret)
	wantText(t, restore.wantOutput(t, ""), fmt.Sprint("imported: ", longViews+2), "left alone: 1")

	client = connect(t, mesh.Peers[1])
	wantRows(t, client, readSpending, spendingRows)
	wantRows(t, client, "SELECT n FROM lake.main.long5", fmt.Sprintf("[[%d]]", 3<<20))

	connect(t, old, "CREATE OR REPLACE VIEW lake.main.spending AS SELECT 1 AS customer")
	undo := on(old, "catalog", "import", "--replace")
	undo.stdin = backup
	undo.run(t)
	wantRows(t, connect(t, old), readSpending, spendingRows)
}
