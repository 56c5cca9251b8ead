package gossip_test

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"shoal/gossip"
	"shoal/gossip/gossiptest"
)

// together starts the peers at once.
func together(t *testing.T, configs ...gossip.Config) []*gossip.Mesh {
	t.Helper()
	meshes, errs := make([]*gossip.Mesh, len(configs)), make([]error, len(configs))
	var joins sync.WaitGroup
	for i, config := range configs {
		joins.Go(func() {
			if meshes[i], errs[i] = gossip.Join(gossiptest.Context(t), config); errs[i] == nil {
				t.Cleanup(func() { check(t, meshes[i].Close()) })
			}
		})
	}
	joins.Wait()
	check(t, errors.Join(errs...))
	return meshes
}

func join(t *testing.T, config gossip.Config) *gossip.Mesh {
	t.Helper()
	return together(t, config)[0]
}

// trio starts peers a, b and c, in turn.
func trio(t *testing.T) (configs []gossip.Config, meshes []*gossip.Mesh) {
	t.Helper()
	var list []string
	for _, name := range []string{"a", "b", "c"} {
		config := gossiptest.Config(t, name, list...)
		configs, meshes = append(configs, config), append(meshes, join(t, config))
		list = []string{gossiptest.Addr(config)}
	}
	return configs, meshes
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantOneMesh does not wait: Join has promised it.
func wantOneMesh(t *testing.T, meshes ...*gossip.Mesh) {
	t.Helper()
	for _, m := range meshes {
		if alive := m.View().Alive(); len(alive) != len(meshes) || m.ID() != meshes[0].ID() {
			t.Errorf("%s is in mesh %s with %+v; want %d peers in %s", m.Self().Name, m.ID(), alive, len(meshes), meshes[0].ID())
		}
	}
}

func wantRefusal(t *testing.T, config gossip.Config, want error) {
	t.Helper()
	ctx := gossiptest.Context(t)
	m, err := gossip.Join(ctx, config)
	if err == nil {
		check(t, m.Close())
	}
	if !errors.Is(err, want) || errors.Is(err, gossip.ErrUnreachable) || ctx.Err() != nil {
		t.Errorf("Join = %v; want at once: %v", err, want)
	}
}

func TestPeersStartedTogetherFoundOneMesh(t *testing.T) {
	for name, list := range map[string]func(all []string, self int) []string{
		"everyone":      func(all []string, _ int) []string { return all },
		"one seed":      func(all []string, _ int) []string { return all[2:3] },
		"two seeds":     func(all []string, _ int) []string { return all[1:3] },
		"everyone else": func(all []string, self int) []string { return slices.Delete(slices.Clone(all), self, self+1) },
		"one under alias": func(all []string, _ int) []string {
			return []string{all[1], strings.Replace(all[1], "127.0.0.1", "localhost", 1)}
		},
	} {
		t.Run(name, func(t *testing.T) {
			var configs []gossip.Config
			var all []string
			for i, name := range []string{"a", "b", "c", "d"} {
				configs = append(configs, gossiptest.Config(t, name))
				all = append(all, gossiptest.Addr(configs[i]))
			}
			var founders atomic.Int32
			for i := range configs {
				configs[i].Join = list(all, i)
				configs[i].Found = func() (string, error) {
					founders.Add(1)
					return rand.Text(), nil
				}
			}
			wantOneMesh(t, together(t, configs...)...)
			if founders.Load() != 1 {
				t.Errorf("%d peers founded a mesh", founders.Load())
			}
		})
	}
}

func TestNewPeerDoesNotFoundWhileOneOnItsListIsDown(t *testing.T) {
	config := gossiptest.Config(t, "a")
	config.Join = []string{gossiptest.Addr(config), gossiptest.Addr(gossiptest.Config(t, "b"))}
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	_, err := gossip.Join(ctx, config)
	if !errors.Is(err, gossip.ErrUnreachable) || errors.Is(err, gossip.ErrSecretRefused) || !strings.Contains(err.Error(), config.Join[1]) {
		t.Errorf("Join = %v; want that nobody listens at %s", err, config.Join[1])
	}
}

func TestRestartedPeersFindEachOther(t *testing.T) {
	for name, stop := range map[string]func(*gossip.Mesh) error{"closed": (*gossip.Mesh).Close, "left": (*gossip.Mesh).Leave} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			configs, meshes := trio(t)
			first := meshes[0]
			for _, order := range [][]int{{2, 0, 1}, {1, 2, 0}, nil} {
				for i, m := range meshes {
					check(t, stop(m))
					configs[i].Join = nil
				}
				for _, i := range order {
					meshes[i] = join(t, configs[i])
				}
				if order == nil {
					meshes = together(t, configs...)
				}
				wantOneMesh(t, meshes...)
			}
			if meshes[0].ID() != first.ID() || meshes[0].Self().ID != first.Self().ID {
				t.Error("the mesh id or peer id changed")
			}
		})
	}
}

func TestOnePeerComesBack(t *testing.T) {
	for name, change := range map[string]func(c *gossip.Config, fresh gossip.Config){
		"as it was":          func(*gossip.Config, gossip.Config) {},
		"with an empty disk": func(c *gossip.Config, fresh gossip.Config) { c.DataDir = fresh.DataDir },
		"at another address": func(c *gossip.Config, fresh gossip.Config) { c.Port = fresh.Port },
		"under another name": func(c *gossip.Config, _ gossip.Config) { c.Name = "d" },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			configs, meshes := trio(t)
			check(t, meshes[2].Close())
			change(&configs[2], gossiptest.Config(t, "fresh"))
			meshes[2] = join(t, configs[2])
			for _, m := range meshes {
				gossiptest.Await(t, m, func(v *gossip.View) bool {
					return len(v.Members) == 3 && len(v.Alive()) == 3 && v.Members[2].Run == meshes[2].Self().Run
				})
			}
		})
	}
}

func TestWrongSecretIsRefused(t *testing.T) {
	config := gossiptest.Config(t, "a")
	a := join(t, config)
	stranger := gossiptest.Config(t, "b", a.Self().Addr)
	stranger.Secret = gossip.NewSecret()
	wantRefusal(t, stranger, gossip.ErrSecretRefused)
	wantOneMesh(t, a)

	stranger.Secret = config.Secret // the refusal has left nothing in the way
	wantOneMesh(t, a, join(t, stranger))

	check(t, a.Close())
	config.Secret = gossip.NewSecret()
	wantRefusal(t, config, gossip.ErrSecretRefused)
}

func TestDuplicateNameIsRefused(t *testing.T) {
	configs, meshes := trio(t)
	wantRefusal(t, gossiptest.Config(t, "a", meshes[0].Self().Addr), gossip.ErrNameTaken)
	wantRefusal(t, gossiptest.Config(t, "c", meshes[0].Self().Addr), gossip.ErrNameTaken)

	copied := gossiptest.Config(t, "b")
	check(t, os.CopyFS(copied.DataDir, os.DirFS(configs[1].DataDir)))
	copied.Join = []string{meshes[0].Self().Addr}
	wantRefusal(t, copied, gossip.ErrNameTaken)

	wantOneMesh(t, meshes...)
	for _, m := range meshes {
		if b, _ := m.View().Member("b"); b.Addr != gossiptest.Addr(configs[1]) {
			t.Errorf("%s sees b at %s", m.Self().Name, b.Addr)
		}
	}
}

func TestMeshesNeverMerge(t *testing.T) {
	configB := gossiptest.Config(t, "b")
	a, b := join(t, gossiptest.Config(t, "a")), join(t, configB)
	wantRefusal(t, gossiptest.Config(t, "c", a.Self().Addr, b.Self().Addr), gossip.ErrOtherMesh)

	ownCatalog := gossiptest.Config(t, "c", a.Self().Addr)
	ownCatalog.MeshID = b.ID()
	wantRefusal(t, ownCatalog, gossip.ErrOtherMesh)

	check(t, b.Close())
	configB.Join = []string{a.Self().Addr}
	wantRefusal(t, configB, gossip.ErrOtherMesh)
	if members := a.View().Members; len(members) != 1 {
		t.Errorf("a sees %+v", members)
	}
}

func TestBadConfigIsNamed(t *testing.T) {
	stored := func(text string) func(*gossip.Config) {
		return func(c *gossip.Config) {
			check(t, os.WriteFile(filepath.Join(c.DataDir, "peer.json"), []byte(text), 0o600))
		}
	}
	taken := gossiptest.Config(t, "first")
	join(t, taken)
	for want, spoil := range map[string]func(*gossip.Config){
		"at least 32":      func(c *gossip.Config) { c.Secret = strings.Repeat("é", 31) },
		"peer name":        func(c *gossip.Config) { c.Name = "a\nb" },
		"is not HOST:PORT": func(c *gossip.Config) { c.Join = []string{"127.0.0.1"} },
		"port 65533":       func(c *gossip.Config) { c.Port = 65533 },
		"cannot listen":    func(c *gossip.Config) { c.Port = taken.Port },
		"over the limit":   func(c *gossip.Config) { c.Tags = map[string]string{"long": strings.Repeat("x", 500)} },
		"newer Shoal":      stored(`{"Format": 2, "Members": 7}`),
		"is damaged":       stored(`{"Format": 1,`),
	} {
		config := gossiptest.Config(t, "a")
		spoil(&config)
		if _, err := gossip.Join(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Join = %v; want %q", err, want)
		}
	}
}

func BenchmarkJoin(b *testing.B) {
	seed, err := gossip.Join(b.Context(), gossiptest.Config(b, "seed"))
	if err != nil {
		b.Fatal(err)
	}
	defer seed.Close()
	config := gossiptest.Config(b, "joiner", seed.Self().Addr)
	for b.Loop() {
		m, err := gossip.Join(b.Context(), config)
		if err != nil {
			b.Fatal(err)
		}
		if err := m.Close(); err != nil {
			b.Fatal(err)
		}
	}
}
