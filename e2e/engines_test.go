package e2e

import (
	"context"
	"strconv"
	"testing"

	"shoal/e2e/compare"
	"shoal/e2e/servers"
)

// A mode is a way to run a query that must not change its answer.
type mode struct {
	name     string
	settings []string
}

func meshModes() []mode {
	return []mode{
		{"mesh", nil},
		{"uncached", []string{"SET SESSION column_cache = false"}},
		{"shuffled", []string{"SET SESSION distribute = 'always'", "SET SESSION broadcast_limit = 0"}},
		{"broadcast", []string{"SET SESSION distribute = 'always'"}},
	}
}

// inEveryMode runs test over the files in dir, embedded and then on three peers in each mode.
func inEveryMode(t *testing.T, dir string, test func(*testing.T, compare.Engine)) {
	t.Run("embedded", func(t *testing.T) { test(t, servers.Embedded{Binary: shoal(t), Files: dir}) })
	for _, m := range meshModes() {
		t.Run(m.name, func(t *testing.T) {
			var clients rotation
			for _, p := range startLake(t, dir).Peers {
				clients = append(clients, connect(t, p, append([]string{servers.UseLake}, m.settings...)...))
			}
			test(t, clients)
		})
	}
}

// inEveryModeAndSpilling adds a peer whose operators spill once they hold the given bytes.
func inEveryModeAndSpilling(t *testing.T, dir string, spillAbove int, test func(*testing.T, compare.Engine)) {
	inEveryMode(t, dir, test)
	t.Run("spilling", func(t *testing.T) {
		peer := startMesh(t, 1, "--spill-above", strconv.Itoa(spillAbove)).Peers[0]
		test(t, connect(t, peer, servers.CreateLake(dir), servers.UseLake))
	})
}

// A rotation spreads statements over peers, so that each has to coordinate. The
// text picks the peer, so a subtest run alone takes the same one.
type rotation []*servers.Client

func (r rotation) Answer(ctx context.Context, statement string) (compare.Result, error) {
	return r[len(statement)%len(r)].Answer(ctx, statement)
}
