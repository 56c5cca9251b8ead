// Package catalogs joins the replicated catalog to the connectors that it describes.
//
// A [Registry] keeps one open connector for each catalog. A [Namespace] is what
// one statement can name: catalogs, schemas, tables and views, as of one snapshot.
package catalogs

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"shoal/catalog/sqlerr"
	"shoal/catalog/store"
	"shoal/connectors/connector"
	"shoal/node/link"
	"shoal/node/system"
)

// readOnly is the property that every catalog takes. The engine enforces it, and connectors never see it.
const readOnly = "read_only"

// A Registry is safe for concurrent use.
type Registry struct {
	store     *store.Store
	factories map[string]connector.Factory
	paths     connector.Connector

	mu   sync.Mutex
	open map[string]opened // by catalog id
}

type opened struct {
	connector  connector.Connector
	kind       string
	properties map[string]string
}

// NewRegistry returns a registry of the catalogs in s. Factories are by the name
// that follows USING, and paths is the connector behind FROM 'path'.
func NewRegistry(s *store.Store, factories map[string]connector.Factory, paths connector.Connector) *Registry {
	return &Registry{store: s, factories: factories, paths: paths, open: map[string]opened{}}
}

// Open returns the connector from which tasks read a catalog.
func (r *Registry) Open(c link.Catalog) (connector.Connector, error) {
	if c.Name == "" {
		return r.paths, nil
	}
	opened, err := r.connector(c)
	if err != nil {
		return nil, err
	}
	return system.WithInformation(opened), nil
}

// connector opens a catalog anew only if the connector's own properties have
// changed, so that making a memory catalog read-only keeps its tables.
func (r *Registry) connector(c link.Catalog) (connector.Connector, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if o, ok := r.open[c.ID]; ok && o.kind == c.Connector && maps.Equal(o.properties, c.Properties) {
		return o.connector, nil
	}
	fresh, err := r.build(c)
	if err == nil {
		r.open[c.ID] = opened{fresh, c.Connector, c.Properties}
	}
	return fresh, err
}

func (r *Registry) build(c link.Catalog) (connector.Connector, error) {
	factory, ok := r.factories[c.Connector]
	if !ok {
		known := slices.DeleteFunc(slices.Sorted(maps.Keys(r.factories)), func(name string) bool { return name == system.Name })
		return nil, sqlerr.New(sqlerr.UndefinedObject, "connector %q does not exist", c.Connector).
			WithHint("the connectors are %s", strings.Join(known, ", ")).Suggest(c.Connector, known)
	}
	return factory(maps.Clone(c.Properties))
}

// Check returns an error unless c is a sound definition and its source is there.
func (r *Registry) Check(ctx context.Context, c store.Catalog) error {
	if value, ok := c.Properties[readOnly]; ok {
		if _, err := strconv.ParseBool(value); err != nil {
			return sqlerr.New(sqlerr.InvalidArgument, "property %s must be true or false", readOnly)
		}
	}
	if c.Connector == system.Name {
		return sqlerr.New(sqlerr.NotSupported, "there is only one catalog of the connector %s", system.Name)
	}
	trial, err := r.build(definition(c))
	if checker, ok := trial.(connector.Checker); ok && err == nil {
		return checker.Check(ctx)
	}
	return err
}

// Sweep lets go of the connectors of dropped catalogs, until ctx ends.
func (r *Registry) Sweep(ctx context.Context) {
	for ctx.Err() == nil {
		r.mu.Lock()
		now, live := r.store.Snapshot(), map[string]bool{}
		for _, c := range now.Catalogs() {
			live[string(c.ID)] = true
		}
		maps.DeleteFunc(r.open, func(id string, _ opened) bool { return !live[id] })
		r.mu.Unlock()
		select {
		case <-now.Changed():
		case <-ctx.Done():
		}
	}
}

func definition(c store.Catalog) link.Catalog {
	properties := maps.Clone(c.Properties)
	delete(properties, readOnly)
	return link.Catalog{Name: c.Name, ID: string(c.ID), Connector: c.Connector, Properties: properties}
}
