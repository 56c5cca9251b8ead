package session

import (
	"context"
	"maps"
	"slices"
	"strings"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/node/system"
	"shoal/planner/syntax"
)

func (j *job) showCreate(ctx context.Context, s *syntax.ShowCreate) (*Statement, error) {
	definition, err := j.definition(ctx, s)
	if err != nil {
		return nil, at(s.Name, err)
	}
	kind := string(s.Kind)
	column := types.Field{Name: "Create " + kind[:1] + strings.ToLower(kind[1:]), Type: types.Varchar}
	return j.listing(types.Schema{column}, []row{system.Texts("CREATE " + kind + " " + definition)}), nil
}

// definition returns the text that follows CREATE and the kind of object.
func (j *job) definition(ctx context.Context, s *syntax.ShowCreate) (string, error) {
	switch s.Kind {
	case syntax.CatalogObject:
		c, err := j.names.Catalog(s.Name.Last().Key())
		shown := c.Redacted()
		var properties []string
		for _, name := range slices.Sorted(maps.Keys(shown)) {
			properties = append(properties, syntax.QuoteIdent(name)+" = "+syntax.QuoteString(shown[name]))
		}
		return syntax.QuoteIdent(c.Name) + " USING " + syntax.QuoteIdent(c.Connector) + enclosed(" WITH", properties), err
	case syntax.SchemaObject:
		change, err := j.useSchema(ctx, s.Name)
		return syntax.QuoteName(change[CatalogOption], change[SchemaOption]), err
	}
	name, relation, err := j.lookup(ctx, s.Name)
	quoted := syntax.QuoteName(name.Catalog, name.Schema, name.Table)
	switch {
	case err != nil:
		return "", err
	case (s.Kind == syntax.ViewObject) != (relation.View != nil):
		return "", sqlerr.New(sqlerr.InvalidDefinition, "%q is not a %s", name, strings.ToLower(string(s.Kind)))
	case relation.View != nil:
		return quoted + " AS\n" + relation.View.SQL, nil
	}
	var columns []string
	for _, c := range relation.Table.Schema() {
		columns = append(columns, syntax.QuoteIdent(c.Name)+" "+c.Type.String())
	}
	return quoted + enclosed("", columns), nil
}

func enclosed(keyword string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return keyword + " (\n  " + strings.Join(items, ",\n  ") + "\n)"
}
