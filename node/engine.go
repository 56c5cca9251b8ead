// Package node puts a peer together from its parts. Nothing else wires dependencies.
//
// [Start] runs a peer of a mesh, with its front doors. [Embed] runs a mesh of one
// with no sockets, on the same engine. [TuneRuntime] prepares the process for either.
package node

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"sync"

	"shoal/catalog/store"
	"shoal/connectors/cache"
	"shoal/connectors/connector"
	"shoal/connectors/files"
	memorytables "shoal/connectors/memory"
	"shoal/connectors/tpcds"
	"shoal/gossip"
	"shoal/node/admission"
	"shoal/node/catalogs"
	"shoal/node/coordinator"
	"shoal/node/history"
	"shoal/node/link"
	"shoal/node/resultcache"
	"shoal/node/session"
	"shoal/node/system"
	"shoal/operators/memory"
	"shoal/operators/pipeline"
	"shoal/operators/spill"
)

// The connectors. A built-in catalog has the name of its connector.
const (
	filesConnector  = "files"
	memoryConnector = "memory"
	tpcdsConnector  = "tpcds"
)

// Base is what a peer and an embedded engine both need.
type Base struct {
	DataDir string // empty keeps nothing
	Secret  string // the cluster secret; an embedded engine with no DataDir needs none
	Version string
	Memory  int64 // that queries, caches and memory tables share
	Workers int
	Logger  *slog.Logger

	Spill SpillConfig
	Tests Tests

	// Limits hold for large queries, and again for small ones. Zeros take the defaults.
	Limits admission.Limits
}

// Tests are ways of running queries that are slow, and must not change an answer.
type Tests struct {
	TinyBatches bool // see [pipeline.Scheduler]
	Scatter     bool // see [planner.Options]
}

func (b Base) cores() *pipeline.Scheduler {
	cores := pipeline.NewScheduler(b.Workers)
	cores.TinyBatches = b.Tests.TinyBatches
	return cores
}

func (b Base) admission() session.Admission {
	limits := admission.Limits{
		Running: cmp.Or(b.Limits.Running, admission.DefaultRunning(b.Workers, b.Memory)),
		Queued:  cmp.Or(b.Limits.Queued, admission.DefaultQueued),
	}
	return session.Admission{Small: admission.New(limits), Large: admission.New(limits)}
}

func (b Base) openStore(builtin ...store.Catalog) (*store.Store, error) {
	for _, name := range []string{system.Name, memoryConnector} {
		builtin = append(builtin, store.Catalog{Name: name, Connector: name})
	}
	return store.Open(store.Config{Dir: b.DataDir, Secret: b.Secret, Builtin: builtin})
}

type engine struct {
	*session.Engine
	pool    *memory.Pool
	columns *cache.Cache
	spill   *spill.Store

	stop     context.CancelFunc
	sweeping sync.WaitGroup
}

func (b Base) startEngine(catalog *store.Store, mesh link.Mesh, members func() []gossip.Member, historyDir string) (*engine, error) {
	queries, err := history.Open(history.Config{Mesh: mesh, Dir: historyDir, Logger: b.Logger})
	if err != nil {
		return nil, err
	}
	e := &engine{Engine: &session.Engine{Store: catalog, History: queries, Admission: b.admission(), Logger: b.Logger}, pool: memory.NewPool(b.Memory)}
	e.Scatter = b.Tests.Scatter
	e.columns, e.Results, e.spill = cache.New(e.pool), resultcache.New(e.pool), b.openSpill(e.pool)

	// The catalog system reports on the coordinator, which reads from it.
	var systemCatalog connector.Connector
	e.Catalogs = catalogs.NewRegistry(catalog, map[string]connector.Factory{
		filesConnector:  func(p map[string]string) (connector.Connector, error) { return files.Open(p, e.columns) },
		memoryConnector: func(p map[string]string) (connector.Connector, error) { return memorytables.Open(p, e.pool) },
		tpcdsConnector:  tpcds.Open,
		system.Name:     func(map[string]string) (connector.Connector, error) { return systemCatalog, nil },
	}, files.Paths(e.columns))
	e.Coordinator = coordinator.New(coordinator.Config{
		Mesh: mesh, Cores: b.cores(), Memory: e.pool, Spill: e.spill, Open: e.Catalogs.Open, Logger: b.Logger,
	})
	systemCatalog = system.New(system.Config{
		Mesh: mesh, Members: members, Store: catalog, History: e.History, Tasks: e.Coordinator.Tasks,
		Workers: b.Workers, Memory: e.pool, Cache: e.columns,
	})

	ctx, stop := context.WithCancel(context.Background())
	e.stop = stop
	e.sweeping.Go(func() { e.Catalogs.Sweep(ctx) })
	return e, nil
}

func (e *engine) close() error {
	e.stop()
	e.sweeping.Wait()
	e.Coordinator.Close()
	return e.History.Close()
}

// Embedded is an engine in this process alone, with no sockets and no login.
type Embedded struct {
	Engine *session.Engine
	// Session is the state that a session begins in.
	Session session.State

	parts *engine
}

// Embed starts an embedded engine. Unless folder is empty, its files are the tables of the current catalog.
func Embed(ctx context.Context, b Base, folder string) (*Embedded, error) {
	state := session.State{User: store.AdminName, Catalog: memoryConnector, Schema: memorytables.Schema}
	var builtin []store.Catalog
	if folder != "" {
		location, err := filepath.Abs(folder)
		if err != nil {
			return nil, err
		}
		state.Catalog, state.Schema = filesConnector, files.Schema
		builtin = []store.Catalog{{Name: filesConnector, Connector: filesConnector, Properties: map[string]string{"location": location}}}
	}
	catalog, err := b.openStore(builtin...)
	if err != nil {
		return nil, err
	}
	self := gossip.Member{Name: "embedded", State: gossip.Alive, Version: b.Version}
	parts, err := b.startEngine(catalog, link.Alone(self.Name), func() []gossip.Member { return []gossip.Member{self} }, "")
	if err != nil {
		return nil, errors.Join(err, catalog.Close())
	}
	e := &Embedded{Engine: parts.Engine, Session: state, parts: parts}

	if _, err = catalog.Found(""); err == nil && folder != "" {
		err = parts.Catalogs.Check(ctx, builtin[0])
	}
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// Close stops the engine, whose statements must have ended.
func (e *Embedded) Close() error {
	return errors.Join(e.parts.close(), e.Engine.Store.Close())
}
