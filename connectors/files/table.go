package files

import (
	"context"
	"strings"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/connectors/connector"
	"shoal/connectors/sieve"
	"shoal/operators/expr"
)

// A table is the files that were at a path when it was looked up.
type table struct {
	*store
	files  []*file
	schema types.Schema
}

func (s *store) table(ctx context.Context, path string) (connector.Table, error) {
	paths, err := expand(ctx, path)
	if err != nil {
		return nil, err
	}
	t := &table{store: s}
	for _, path := range paths {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		h, f, err := s.footers.open(path)
		if err != nil {
			return nil, err
		}
		h.file.Close()
		t.files = append(t.files, f)
	}
	if t.schema, err = unite(t.files); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *table) Schema() types.Schema { return t.schema }

// Pinned holds because a split names the version of each file.
func (t *table) Pinned() {}

// Accepts implements [connector.Filterer].
func (t *table) Accepts(filter *expr.Expr) bool { return sieve.Accepts(filter) }

// unite returns every column that any of the files has, in a type that holds all of its values.
func unite(files []*file) (types.Schema, error) {
	var (
		schema    types.Schema
		typedBy   []*file // nil while a column has been seen only as unreadable
		positions = map[string]int{}
	)
	for _, f := range files {
		for i, name := range f.names {
			c := &f.Columns[i]
			at, seen := positions[strings.ToLower(name)]
			if !seen {
				at, positions[strings.ToLower(name)] = len(schema), len(schema)
				schema, typedBy = append(schema, types.Field{Name: name, Type: c.Type}), append(typedBy, nil)
			}
			if c.Unreadable != "" || c.Untyped {
				continue
			}
			if typedBy[at] == nil {
				schema[at].Type, typedBy[at] = c.Type, f
			}
			wider, ok := widen(schema[at].Type, c.Type)
			if !ok {
				return nil, sqlerr.New(sqlerr.TypeMismatch, "column %q is %s in file %q but %s in file %q",
					name, c.Type, f.path, schema[at].Type, typedBy[at].path)
			}
			if wider != schema[at].Type {
				schema[at].Type, typedBy[at] = wider, f
			}
		}
	}
	return schema, nil
}

// widen returns the type to which both a and b convert without rounding, if any.
func widen(a, b types.Type) (types.Type, bool) {
	wider, ok := types.Common(a, b)
	return wider, ok && a.IsFloat() == b.IsFloat()
}
