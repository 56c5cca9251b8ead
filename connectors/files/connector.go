// Package files makes tables of the Parquet files on a peer's own file system.
//
// A table is a file, a folder or a glob. Its files are listed and identified
// anew for every query, and each split names their exact versions, so an answer
// never comes from a stale footer or cached column. Start at [Open].
package files

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"shoal/catalog/sqlerr"
	"shoal/connectors/cache"
	"shoal/connectors/connector"
)

// Schema is the only schema of a catalog of files.
const Schema = "main"

// A store is what the tables and readers of one connector share.
type store struct {
	columns    *cache.Cache
	footers    *footerCache
	workspaces sync.Pool
}

func newStore(columns *cache.Cache) *store {
	return &store{columns: columns, footers: newFooterCache(), workspaces: sync.Pool{New: func() any { return new(workspace) }}}
}

// A catalog has a table for each file or folder at its location.
type catalog struct {
	*store
	location string
}

// Open returns the catalog of the files at the property location. The column cache may be nil.
func Open(properties map[string]string, columns *cache.Cache) (connector.Connector, error) {
	if err := connector.CheckProperties("files", properties, "location", "read_only"); err != nil {
		return nil, err
	}
	if text, given := properties["read_only"]; given {
		if _, err := strconv.ParseBool(text); err != nil {
			return nil, sqlerr.New(sqlerr.InvalidDefinition, "read_only must be true or false, not %q", text)
		}
	}
	if properties["location"] == "" {
		return nil, sqlerr.New(sqlerr.InvalidDefinition, "the files connector needs a location").
			WithHint("add WITH (location = '/path/to/folder')")
	}
	location, err := absolute(properties["location"])
	if err != nil {
		return nil, err
	}
	return &catalog{store: newStore(columns), location: location}, nil
}

// Check implements [connector.Checker].
func (c *catalog) Check(context.Context) error {
	_, err := c.entries()
	return err
}

func (c *catalog) Schemas(context.Context) ([]string, error) { return []string{Schema}, nil }

func checkSchema(name string) error {
	if strings.EqualFold(name, Schema) {
		return nil
	}
	return sqlerr.New(sqlerr.UndefinedSchema, "schema %q does not exist", name).WithHint("files are in the schema %s", Schema)
}

func (c *catalog) Tables(_ context.Context, schema string) ([]string, error) {
	if err := checkSchema(schema); err != nil {
		return nil, err
	}
	entries, err := c.entries()
	return slices.Sorted(maps.Keys(entries)), err
}

// Table finds the name in the location's listing. It never becomes part of a path, so it cannot lead elsewhere.
func (c *catalog) Table(ctx context.Context, name connector.Name) (connector.Table, error) {
	if err := checkSchema(name.Schema); err != nil {
		return nil, err
	}
	entries, err := c.entries()
	if err != nil {
		return nil, err
	}
	switch paths := entries[strings.ToLower(name.Table)]; len(paths) {
	case 0:
		return nil, sqlerr.New(sqlerr.UndefinedTable, "table %q does not exist", name.Table).
			Suggest(name.Table, slices.Sorted(maps.Keys(entries)))
	case 1:
		return c.table(ctx, paths[0])
	default:
		return nil, sqlerr.New(sqlerr.DuplicateObject, "both %q and %q would be the table %q", paths[0], paths[1], name.Table).
			WithHint("rename one of them")
	}
}

// entries returns the paths that each table name stands for.
func (c *catalog) entries() (map[string][]string, error) {
	info, err := os.Stat(c.location)
	switch {
	case isGlob(c.location, err):
		base, _ := splitGlob(c.location)
		return map[string][]string{strings.ToLower(filepath.Base(base)): {c.location}}, nil
	case err != nil:
		return nil, systemError(c.location, err)
	case !info.IsDir():
		name, _ := tableName(info.Name())
		return map[string][]string{name: {c.location}}, nil
	}
	children, err := list(c.location)
	entries := map[string][]string{}
	for _, child := range children {
		name, isParquet := tableName(filepath.Base(child.path))
		if child.isFolder || isParquet {
			entries[name] = append(entries[name], child.path)
		}
	}
	return entries, err
}

// tableName returns a file's name in lower case and less its extension, if that is Parquet's.
func tableName(file string) (name string, isParquet bool) {
	name = strings.ToLower(file)
	if extension := filepath.Ext(name); extension == ".parquet" || extension == ".parq" || extension == ".pq" {
		return strings.TrimSuffix(name, extension), true
	}
	return name, false
}

type paths struct{ *store }

// Paths returns the connector behind FROM 'path', whose table names are files, folders or globs.
// It reads whatever the process can. The column cache may be nil.
func Paths(columns *cache.Cache) connector.Connector { return paths{newStore(columns)} }

func (paths) Schemas(context.Context) ([]string, error) { return nil, nil }

func (paths) Tables(context.Context, string) ([]string, error) { return nil, nil }

func (p paths) Table(ctx context.Context, name connector.Name) (connector.Table, error) {
	path, err := absolute(name.Table)
	if err != nil {
		return nil, err
	}
	return p.table(ctx, path)
}
