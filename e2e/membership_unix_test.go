//go:build unix

package e2e

import (
	"testing"

	"shoal/e2e/servers"
)

func TestThawedPeerComesBackByItself(t *testing.T) {
	mesh := startMesh(t, 3, "--fence-after", "2s")
	frozen := mesh.Peers[2]
	client := connect(t, mesh.Peers[0], servers.CreateLake(shop(t)))
	must(t, frozen.Freeze())
	awaitRows(t, client, "SELECT state FROM system.runtime.members WHERE name = 'peer3'", `[["failed"]]`)
	answer(t, client, createSpending)
	awaitReady(t, mesh.Peers[0])

	must(t, frozen.Thaw())
	must(t, mesh.Wait(t.Context()))
	awaitRows(t, connect(t, frozen), readSpending, spendingRows)
}
