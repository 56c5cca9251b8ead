package syntax

import "shoal/catalog/sqlerr"

func (p *parser) objectKind() ObjectKind {
	return expectOne(p, CatalogObject, SchemaObject, TableObject, ViewObject)
}

// parts returns the most parts that the name of such an object can have.
func (k ObjectKind) parts() int {
	switch k {
	case CatalogObject:
		return catalogParts
	case SchemaObject:
		return schemaParts
	default:
		return tableParts
	}
}

func (p *parser) create(first token) Statement {
	var kind ObjectKind
	orReplace := p.accept("OR")
	if orReplace {
		p.expect("REPLACE")
		kind = expectOne(p, TableObject, ViewObject)
	} else {
		kind = p.objectKind()
	}
	ifNotExists := p.accept("IF", "NOT")
	if ifNotExists {
		p.expect("EXISTS")
		if orReplace {
			p.fail(p.since(first), sqlerr.Syntax, "OR REPLACE and IF NOT EXISTS exclude each other")
		}
	}
	name := p.name(kind.parts())

	switch kind {
	case CatalogObject:
		p.expect("USING")
		return &CreateCatalog{IfNotExists: ifNotExists, Name: name[0], Connector: p.ident(), Properties: p.withProperties(), At: p.since(first)}
	case SchemaObject:
		return &CreateSchema{IfNotExists: ifNotExists, Name: name, Properties: p.withProperties(), At: p.since(first)}
	case ViewObject:
		p.expect("AS")
		query := p.query()
		if p.parameters > 0 {
			p.fail(query, sqlerr.InvalidDefinition, "a view cannot have parameters")
		}
		return &CreateView{p.since(first), orReplace, ifNotExists, name, query, p.source(query.At)}
	default:
		s := &CreateTable{OrReplace: orReplace, IfNotExists: ifNotExists, Name: name}
		p.tableDefinition(s)
		s.At = p.since(first)
		return s
	}
}

func (p *parser) tableDefinition(s *CreateTable) {
	if p.at("(") {
		s.Columns = enclosedList(p, p.columnDef)
	}
	s.Properties = p.withProperties()
	if s.Columns == nil || p.at("AS") {
		p.expect("AS")
		s.Query = p.query()
		if p.accept("WITH", "NO", "DATA") {
			s.Query = &Query{At: s.Query.At, Body: s.Query, Limit: &Literal{s.Query.At, IntegerLiteral, "0"}}
		} else {
			p.accept("WITH", "DATA")
		}
	}
	for _, column := range s.Columns {
		switch {
		case s.Query == nil && column.Type == nil:
			p.fail(column.Name, sqlerr.Syntax, "column %q needs a type", column.Name.Text)
		case s.Query != nil && column.Type != nil:
			p.fail(column.Type, sqlerr.Syntax, "a table made from a query takes its types from the query")
		}
	}
}

func (p *parser) columnDef() ColumnDef {
	column := ColumnDef{Name: p.ident()}
	if !p.at(",") && !p.at(")") {
		column.Type = new(p.typeName())
		column.NotNull = p.accept("NOT", "NULL")
	}
	return column
}

func (p *parser) alterCatalog(first token) Statement {
	for _, kind := range []string{"SCHEMA", "TABLE", "VIEW"} {
		p.refuse("ALTER "+kind, kind)
	}
	p.expect("CATALOG")
	s := &AlterCatalog{IfExists: p.accept("IF", "EXISTS"), Name: p.ident()}
	p.expect("SET", "PROPERTIES")
	if p.at("(") {
		s.Properties = enclosed(p, p.properties)
	} else {
		s.Properties = p.properties()
	}
	s.At = p.since(first)
	return s
}

func (p *parser) drop(first token) Statement {
	s := &Drop{Kind: p.objectKind(), IfExists: p.accept("IF", "EXISTS")}
	s.Name = p.name(s.Kind.parts())
	s.Cascade = s.Kind == SchemaObject && acceptOne(p, "CASCADE", "RESTRICT") == "CASCADE"
	s.At = p.since(first)
	return s
}

// withProperties parses WITH (name = value, …), if it is there.
func (p *parser) withProperties() []Property {
	if !p.accept("WITH") {
		return nil
	}
	return enclosed(p, p.properties)
}

func (p *parser) properties() []Property {
	return p.distinct(list(p, func() Property {
		property := Property{Name: p.anyIdent()}
		p.expect("=")
		if !p.accept("DEFAULT") {
			property.Value = p.expr()
		}
		return property
	}))
}

// distinct returns properties, unless a name repeats.
func (p *parser) distinct(properties []Property) []Property {
	seen := map[string]bool{}
	for _, property := range properties {
		key := property.Name.Key()
		if seen[key] {
			p.fail(property.Name, sqlerr.DuplicateObject, "%q is given twice", key)
		}
		seen[key] = true
	}
	return properties
}
