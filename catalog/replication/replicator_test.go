package replication_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"shoal/catalog/replication"
	"shoal/catalog/store"
	"shoal/gossip"
	"shoal/gossip/gossiptest"
)

type peer struct {
	*store.Store
	*replication.Replicator
	config gossip.Config
	mesh   *gossip.Mesh
	stop   func()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tryStart(ctx context.Context, t *testing.T, config gossip.Config, replicating replication.Config) (*peer, error) {
	catalog, err := store.Open(store.Config{Dir: config.DataDir, Secret: config.Secret})
	if err != nil {
		return nil, err
	}
	config.MeshID = catalog.Snapshot().MeshID()
	config.Found = func() (string, error) { return catalog.Found("password") }
	mesh, err := gossip.Join(ctx, config)
	if err != nil {
		return nil, errors.Join(err, catalog.Close())
	}
	replicator, err := replication.Start(catalog, mesh, replicating)
	if err != nil {
		return nil, errors.Join(err, mesh.Close(), catalog.Close())
	}
	p := &peer{catalog, replicator, config, mesh, func() {
		replicator.Close()
		check(t, errors.Join(mesh.Close(), catalog.Close()))
	}}
	t.Cleanup(p.stop)
	return p, replicator.CatchUp(ctx)
}

func start(t *testing.T, config gossip.Config) *peer {
	t.Helper()
	p, err := tryStart(gossiptest.Context(t), t, config, replication.Config{})
	check(t, err)
	return p
}

// trio starts three peers together with one join list, and creates the catalog lake.
func trio(t *testing.T) []*peer {
	t.Helper()
	configs := []gossip.Config{gossiptest.Config(t, "a"), gossiptest.Config(t, "b"), gossiptest.Config(t, "c")}
	peers, errs := make([]*peer, 3), make([]error, 3)
	var starts sync.WaitGroup
	for i, config := range configs {
		for _, other := range configs {
			config.Join = append(config.Join, gossiptest.Addr(other))
		}
		starts.Go(func() { peers[i], errs[i] = tryStart(gossiptest.Context(t), t, config, replication.Config{}) })
	}
	starts.Wait()
	check(t, errors.Join(errs...))
	_, err := peers[2].CreateCatalog(t.Context(), store.Catalog{Name: "lake", Connector: "files"}, store.Fail)
	check(t, err)
	return peers
}

func (p *peer) createView(t *testing.T, name, sql string) (warning string) {
	t.Helper()
	result, err := p.CreateView(t.Context(), store.View{Catalog: "lake", Schema: "main", Name: name, SQL: sql}, store.Replace)
	if err != nil {
		t.Error(err)
	}
	return result.Warning
}

// wantView does not wait.
func wantView(t *testing.T, name, sql string, peers ...*peer) {
	t.Helper()
	for _, p := range peers {
		if v, _ := p.Snapshot().View("lake", "main", name); v.SQL != sql {
			t.Errorf("view %s on %s is %.20q; want %.20q", name, p.config.Name, v.SQL, sql)
		}
	}
}

func TestNextStatementSeesAChangeOnAnyPeer(t *testing.T) {
	peers := trio(t)
	var writers sync.WaitGroup
	for _, p := range peers {
		writers.Go(func() {
			for i := range 10 {
				sql := fmt.Sprint("SELECT ", i)
				if warning := p.createView(t, p.config.Name, sql); warning != "" {
					t.Error(warning)
				}
				wantView(t, p.config.Name, sql, peers...)
			}
		})
	}
	writers.Wait()
	for _, p := range peers {
		_, err := p.Authenticate(t.Context(), store.AdminName, "password")
		check(t, err)
		if conflicts := p.Snapshot().Conflicts(); conflicts != nil {
			t.Errorf("conflicts: %+v", conflicts)
		}
	}
}

func TestLateJoinerCatchesUp(t *testing.T) {
	peers := trio(t)
	long := strings.Repeat("-", 700<<10) // the catalog takes several messages
	for i := range 5 {
		peers[0].createView(t, fmt.Sprint(i), long)
	}
	late := start(t, gossiptest.Config(t, "late", peers[1].mesh.Self().Addr))
	wantView(t, "4", long, late)
	peers[2].createView(t, "after", "SELECT 1")
	wantView(t, "after", "SELECT 1", late)
}

func TestRestartOfAllMergesWhatEachWroteAlone(t *testing.T) {
	peers := trio(t)
	peers[0].createView(t, "before", "SELECT 0")
	for _, p := range peers {
		p.stop()
		p.config.Join = nil
	}
	for _, p := range peers[:2] {
		alone := start(t, p.config)
		wantView(t, "before", "SELECT 0", alone)
		if warning := alone.createView(t, "v", "SELECT "+p.config.Name); !strings.Contains(warning, "1 of 3") {
			t.Errorf("warning: %q", warning)
		}
		alone.stop()
	}
	c, b := start(t, peers[2].config), start(t, peers[1].config)
	if warning := c.createView(t, "w", "SELECT 2"); warning != "" {
		t.Errorf("a majority has the change, yet: %s", warning)
	}
	all := []*peer{start(t, peers[0].config), b, c}
	wantView(t, "w", "SELECT 2", all...)
	wantView(t, "v", "SELECT b", all...)
	for _, p := range all {
		if conflicts := p.Snapshot().Conflicts(); len(conflicts) != 1 || conflicts[0].Definition != "SELECT a" {
			t.Errorf("conflicts on %s: %+v", p.config.Name, conflicts)
		}
	}
}

func TestPeerRestoredFromBackupDoesNotForkHistory(t *testing.T) {
	peers := trio(t)
	peers[2].stop()
	backup := peers[2].config
	backup.DataDir = t.TempDir()
	check(t, os.CopyFS(backup.DataDir, os.DirFS(peers[2].config.DataDir)))
	c := start(t, peers[2].config)
	c.createView(t, "old", "SELECT 1")
	for _, p := range append(peers, c) {
		p.stop()
	}

	c = start(t, backup)
	c.createView(t, "new", "SELECT 2")
	a := start(t, peers[0].config)
	wantView(t, "old", "SELECT 1", a, c)
	wantView(t, "new", "SELECT 2", a, c)
}

// mute pushes nothing.
type mute struct{ store.Mesh }

func (mute) Publish() string { return "" }

func TestDigestRepairsAMissedPush(t *testing.T) {
	peers := trio(t)
	check(t, peers[0].Replicate(mute{peers[0].Replicator}))
	peers[0].createView(t, "v", "SELECT 1")
	gossiptest.Await(t, peers[1].mesh, func(v *gossip.View) bool {
		for _, m := range v.Members {
			if m.Tags[replication.DigestTag] != peers[0].Snapshot().Digest() {
				return false
			}
		}
		return true
	})
	wantView(t, "v", "SELECT 1", peers...)
}

func TestWrongSecretGetsNothing(t *testing.T) {
	config := gossiptest.Config(t, "stranger", trio(t)[0].mesh.Self().Addr)
	config.Secret = gossip.NewSecret()
	if _, err := tryStart(gossiptest.Context(t), t, config, replication.Config{}); !errors.Is(err, gossip.ErrSecretRefused) {
		t.Errorf("started with %v", err)
	}
	catalog, err := store.Open(store.Config{Dir: config.DataDir, Secret: config.Secret})
	check(t, err)
	defer catalog.Close()
	if seen := catalog.Snapshot().Vector(); len(seen) > 0 {
		t.Errorf("the stranger has %v", seen)
	}
}

func TestPeerWithNoCatalogWaitsForOne(t *testing.T) {
	config := gossiptest.Config(t, "a")
	mesh, err := gossip.Join(t.Context(), config) // in a mesh, with nobody to give it the catalog
	check(t, err)
	defer mesh.Close()
	catalog, err := store.Open(store.Config{})
	check(t, err)
	replicator, err := replication.Start(catalog, mesh, replication.Config{})
	check(t, err)
	defer replicator.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := replicator.CatchUp(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("CatchUp = %v", err)
	}
}
