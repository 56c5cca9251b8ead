package session

import (
	"context"
	"maps"
	"slices"
	"strings"

	"shoal/catalog/sqlerr"
	"shoal/catalog/store"
	"shoal/node/catalogs"
	"shoal/node/system"
	"shoal/planner/syntax"
)

// stored takes the result of a change to the replicated catalog.
func (j *job) stored(result store.Result, err error) error {
	if j.outcome.Warning = result.Warning; result.Warning != "" {
		j.Logger.Warn(result.Warning, "query", j.request.ID) // most drivers have no way to show it
	}
	return err
}

func ifExists(orReplace, ifNotExists bool) store.IfExists {
	switch {
	case orReplace:
		return store.Replace
	case ifNotExists:
		return store.Keep
	}
	return store.Fail
}

// text returns the value of a property or a setting.
func (j *job) text(ctx context.Context, value syntax.Expr) (string, error) {
	literal, err := j.env.Constant(ctx, value)
	if err != nil {
		return "", err
	}
	if literal.Value.Null {
		return "", sqlerr.At(value.Span(), sqlerr.InvalidArgument, "the value cannot be NULL")
	}
	return literal.Type.Format(literal.Value), nil
}

// properties returns those that are given a value, and the names of those that are set to DEFAULT.
func (j *job) properties(ctx context.Context, list []syntax.Property) (set map[string]string, unset []string, err error) {
	set = map[string]string{}
	for _, p := range list {
		if p.Value == nil {
			unset = append(unset, p.Name.Key())
		} else if set[p.Name.Key()], err = j.text(ctx, p.Value); err != nil {
			return nil, nil, err
		}
	}
	return set, unset, nil
}

func (j *job) createCatalog(ctx context.Context, s *syntax.CreateCatalog) (err error) {
	c := store.Catalog{Name: s.Name.Key(), Connector: s.Connector.Key()}
	if c.Properties, _, err = j.properties(ctx, s.Properties); err != nil {
		return err
	}
	if _, exists := j.names.Snapshot.Catalog(c.Name); !exists {
		if err := j.Catalogs.Check(ctx, c); err != nil {
			return at(s.Connector, err)
		}
	}
	return at(s.Name, j.stored(j.Store.CreateCatalog(ctx, c, ifExists(false, s.IfNotExists))))
}

func (j *job) alterCatalog(ctx context.Context, s *syntax.AlterCatalog) error {
	c, err := j.names.Catalog(s.Name.Key())
	if err != nil {
		return at(s.Name, unless(s.IfExists, err, sqlerr.UndefinedCatalog))
	}
	set, unset, err := j.properties(ctx, s.Properties)
	if err != nil {
		return err
	}
	altered := maps.Clone(set)
	for name, value := range c.Properties {
		if _, ok := set[name]; !ok && !slices.Contains(unset, name) {
			altered[name] = value
		}
	}
	if c.Properties = altered; !c.Builtin {
		if err := j.Catalogs.Check(ctx, c); err != nil {
			return at(s.Name, err)
		}
	}
	return at(s.Name, j.stored(j.Store.AlterCatalog(ctx, c.Name, set, unset)))
}

func (j *job) createView(ctx context.Context, s *syntax.CreateView) error {
	name, err := j.env.Qualify(s.Name)
	if err != nil {
		return err
	}
	if err := catalogs.RefuseInformation(name.Schema); err != nil {
		return at(s.Name, err)
	}
	neighbors, err := j.names.Relations(ctx, name.Catalog, name.Schema)
	if err != nil {
		return at(s.Name, err)
	}
	if slices.ContainsFunc(neighbors, func(r system.Relation) bool { return r.View == "" && strings.EqualFold(r.Name, name.Table) }) {
		return unless(s.IfNotExists, sqlerr.At(s.Name.Span(), sqlerr.DuplicateObject, "%q already exists, and is a table", name), sqlerr.DuplicateObject)
	}
	if _, err := j.env.CreateView(ctx, s); err != nil {
		return err
	}
	view := store.View{
		Catalog: name.Catalog, Schema: name.Schema, Name: name.Table, SQL: s.Text,
		DefaultCatalog: j.env.DefaultCatalog, DefaultSchema: j.env.DefaultSchema,
	}
	return at(s.Name, j.stored(j.Store.CreateView(ctx, view, ifExists(s.OrReplace, s.IfNotExists))))
}

func (j *job) drop(ctx context.Context, s *syntax.Drop) (err error) {
	switch s.Kind {
	case syntax.CatalogObject:
		err = j.stored(j.Store.DropCatalog(ctx, s.Name.Last().Key(), s.IfExists))
	case syntax.SchemaObject:
		err = j.dropSchema(ctx, s)
	case syntax.TableObject:
		err = j.dropTable(ctx, s.Name)
	case syntax.ViewObject:
		err = j.dropView(ctx, s)
	}
	return at(s.Name, unless(s.IfExists, err, sqlerr.UndefinedCatalog, sqlerr.UndefinedSchema, sqlerr.UndefinedTable))
}

func (j *job) dropView(ctx context.Context, s *syntax.Drop) error {
	name, err := j.env.Qualify(s.Name)
	if err != nil {
		return err
	}
	return j.stored(j.Store.DropView(ctx, name.Catalog, name.Schema, name.Table, s.IfExists))
}
