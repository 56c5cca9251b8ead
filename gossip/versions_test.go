package gossip_test

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shoal/gossip"
	"shoal/gossip/gossiptest"
)

// release returns config as that of a release that speaks its own protocol version and the one before.
func release(config gossip.Config, n int) gossip.Config {
	config.Version, config.Protocol = fmt.Sprint("v", n), gossip.Versions{Oldest: n - 1, Newest: n}
	return config
}

func awaitTeam(t *testing.T, m *gossip.Mesh, want string) {
	t.Helper()
	gossiptest.Await(t, m, func(v *gossip.View) bool {
		var team []string
		for _, member := range v.Alive() {
			team = append(team, member.Name+" "+member.Version)
		}
		return strings.Join(team, ", ") == want
	})
}

func TestPeersWorkOnlyWithReleasesThatAllUnderstand(t *testing.T) {
	t.Parallel()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	check(t, err)
	defer log.Close()
	oldest := release(gossiptest.Config(t, "a"), 2)
	oldest.Logger = slog.New(slog.NewTextHandler(log, nil))
	a := join(t, oldest)

	if _, err := gossip.Join(t.Context(), release(gossiptest.Config(t, "far", a.Self().Addr), 4)); !errors.Is(err, gossip.ErrIncompatible) {
		t.Errorf("a release that is too new joined with %v", err)
	}
	b := join(t, release(gossiptest.Config(t, "b", a.Self().Addr), 3))
	awaitTeam(t, a, "a v2, b v3")

	// b understands both others, but a query on all three would have a and c exchange rows.
	c := join(t, release(gossiptest.Config(t, "c", b.Self().Addr), 4))
	awaitTeam(t, b, "b v3, c v4")
	awaitTeam(t, c, "b v3, c v4")
	awaitTeam(t, a, "a v2")
	gossiptest.AwaitState(t, c, "a", gossip.Incompatible)
	if _, err := c.Open(t.Context(), "a", "any"); !errors.Is(err, gossip.ErrIncompatible) {
		t.Errorf("Open = %v", err)
	}
	if c.Forget(t.Context(), "a") == nil {
		t.Error("forgot a running peer")
	}
	check(t, a.Leave())
	if text, _ := os.ReadFile(log.Name()); !strings.Contains(string(text), "too far apart") {
		t.Errorf("a has not said why it works alone:\n%s", text)
	}

	a = join(t, release(oldest, 3))
	for _, m := range []*gossip.Mesh{a, b, c} {
		awaitTeam(t, m, "a v3, b v3, c v4")
	}
}

func TestPeerUpgradedTooFarIsListedAsIncompatible(t *testing.T) {
	t.Parallel()
	a := join(t, release(gossiptest.Config(t, "a"), 2))
	config := release(gossiptest.Config(t, "b", a.Self().Addr), 2)
	check(t, join(t, config).Leave())
	config.Join = nil
	b := join(t, release(config, 4))
	gossiptest.AwaitState(t, a, "b", gossip.Incompatible)
	gossiptest.AwaitState(t, b, "a", gossip.Incompatible)
}
