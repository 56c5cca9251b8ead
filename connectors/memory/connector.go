// Package memory holds tables in one peer's memory, for the life of its process.
//
// A table is a list of immutable segments. A commit swaps in a new list, so it
// is atomic and a query reads the rows that were there when it looked the table
// up. Segments are charged to the peer's pool while a table has them, but lie
// on the Go heap, so that a query may go on reading a dropped table. Start at [Open].
package memory

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/connectors/connector"
	"shoal/operators/memory"
)

// Schema is the schema that a new catalog has.
const Schema = "default"

type catalog struct {
	pool    *memory.Pool
	account *memory.Account // charged for the segments of tables and of open writes
	lent    *loans

	mu      sync.Mutex
	schemas map[string]map[string]*table // by names in lower case
}

// Open returns a catalog with no tables, whose rows are charged to pool. It takes no properties.
func Open(properties map[string]string, pool *memory.Pool) (connector.Connector, error) {
	if err := connector.CheckProperties("memory", properties); err != nil {
		return nil, err
	}
	c := &catalog{pool: pool, account: pool.Open(0), lent: new(loans), schemas: map[string]map[string]*table{Schema: {}}}
	runtime.AddCleanup(c, (*memory.Account).Close, c.account)
	return c, nil
}

func (c *catalog) Schemas(context.Context) ([]string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Sorted(maps.Keys(c.schemas)), nil
}

func (c *catalog) Tables(_ context.Context, schema string) ([]string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	tables, err := c.schema(schema)
	return slices.Sorted(maps.Keys(tables)), err
}

func (c *catalog) Table(_ context.Context, name connector.Name) (connector.Table, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t, err := c.table(name)
	if err != nil {
		return nil, err
	}
	return t, nil
}

func (c *catalog) CreateSchema(_ context.Context, schema string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.schemas[strings.ToLower(schema)] != nil {
		return sqlerr.New(sqlerr.DuplicateObject, "schema %q already exists", schema)
	}
	c.schemas[strings.ToLower(schema)] = map[string]*table{}
	return nil
}

func (c *catalog) DropSchema(_ context.Context, schema string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	tables, err := c.schema(schema)
	if err != nil {
		return err
	}
	if len(tables) > 0 {
		return sqlerr.New(sqlerr.InvalidDefinition, "schema %q is not empty", schema).WithHint("drop its tables first")
	}
	delete(c.schemas, strings.ToLower(schema))
	return nil
}

func (c *catalog) CreateTable(_ context.Context, name connector.Name, columns types.Schema, replace bool) (connector.Write, error) {
	empty, err := newTable(c, name, columns)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	// The place is checked now, to fail before any row is computed, and again at the commit.
	base := func() (*table, error) { return empty, c.checkPlace(name, replace) }
	if _, err := base(); err != nil {
		return nil, err
	}
	return newWrite(empty, base), nil
}

func (c *catalog) DropTable(_ context.Context, name connector.Name) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	t, err := c.table(name)
	if err != nil {
		return err
	}
	delete(c.schemas[t.name.Schema], t.name.Table)
	c.release(t.segments...)
	return nil
}

// The methods below need c.mu.

func (c *catalog) schema(name string) (map[string]*table, error) {
	if tables := c.schemas[strings.ToLower(name)]; tables != nil {
		return tables, nil
	}
	return nil, sqlerr.New(sqlerr.UndefinedSchema, "schema %q does not exist", name)
}

func (c *catalog) table(name connector.Name) (*table, error) {
	tables, err := c.schema(name.Schema)
	if err != nil {
		return nil, err
	}
	if t := tables[strings.ToLower(name.Table)]; t != nil {
		return t, nil
	}
	return nil, sqlerr.New(sqlerr.UndefinedTable, "table %q does not exist", name.Table)
}

func (c *catalog) checkPlace(name connector.Name, replace bool) error {
	tables, err := c.schema(name.Schema)
	if !replace && tables[strings.ToLower(name.Table)] != nil {
		return sqlerr.New(sqlerr.DuplicateObject, "table %q already exists", name.Table)
	}
	return err
}

// publish makes t the table of its name.
func (c *catalog) publish(t *table) {
	tables := c.schemas[t.name.Schema]
	if old := tables[t.name.Table]; old != nil && old.definition != t.definition {
		c.release(old.segments...)
	}
	tables[t.name.Table] = t
}

// Local implements [connector.Local].
func (c *catalog) Local() {}
