package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/fxamacker/cbor/v2"

	"shoal/catalog/merge"
	"shoal/catalog/sqlerr"
)

// builtinPrefix begins the id of a built-in catalog, which is the same on every peer.
const builtinPrefix = "builtin:"

// A Catalog is a named source of tables.
type Catalog struct {
	Name      string
	Connector string
	// Properties are in the clear here and sealed on disk. Show users only
	// [Catalog.Redacted]. The store folds their names to lower case.
	Properties map[string]string

	// The store sets the rest.
	ID       merge.ID
	Revision string // differs after each change, so ID and Revision can key an open connector
	Builtin  bool
}

// catalogBody seals all properties, since any of them, a URL for one, can hold a password.
type catalogBody struct {
	Name       string
	Connector  string
	Properties sealed
}

func catalogKey(name string) merge.Key { return merge.Key{Kind: kindCatalog, Name: fold(name)} }

// Catalog returns the catalog with the given name.
func (s *Snapshot) Catalog(name string) (Catalog, bool) {
	if c, ok := s.builtin[fold(name)]; ok {
		c.Properties = maps.Clone(c.Properties)
		return c, true
	}
	v, ok := s.state.Get(catalogKey(name))
	if !ok {
		return Catalog{}, false
	}
	return verified(s.keyring.decodeCatalog(v)), true
}

// Catalogs returns all catalogs, the built-in ones included.
func (s *Snapshot) Catalogs() []Catalog {
	var catalogs []Catalog
	for _, name := range s.catalogNames() {
		c, _ := s.Catalog(name)
		catalogs = append(catalogs, c)
	}
	return catalogs
}

func (s *Snapshot) catalogNames() []string {
	names := slices.Collect(maps.Keys(s.builtin))
	for v := range s.state.List("", kindCatalog) {
		names = append(names, v.Key.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (k keyring) decodeCatalog(v merge.Version) (Catalog, error) {
	body, err := decode[catalogBody](v)
	if err != nil {
		return Catalog{}, err
	}
	c := Catalog{Name: body.Name, Connector: body.Connector, ID: v.ID, Revision: fmt.Sprintf("%s.%d", v.Stamp.Origin, v.Stamp.Seq)}
	properties, err := k.open(body.Properties, v.ID)
	if err == nil {
		err = cbor.Unmarshal(properties, &c.Properties)
	}
	if err != nil {
		return Catalog{}, errDamaged(err)
	}
	return c, nil
}

// CreateCatalog adds c. Replacing a catalog keeps its id, and so its views.
func (s *Store) CreateCatalog(ctx context.Context, c Catalog, ifExists IfExists) (Result, error) {
	return s.commit(ctx, createCatalog(c, ifExists))
}

func createCatalog(c Catalog, ifExists IfExists) plan {
	return func(now *Snapshot) ([]merge.Write, error) {
		if err := cmp.Or(checkName("catalog", c.Name), checkName("connector", c.Connector)); err != nil {
			return nil, err
		}
		switch old, exists := now.Catalog(c.Name); {
		case exists && ifExists == Keep:
			return nil, nil
		case exists && ifExists == Fail:
			return nil, sqlerr.New(sqlerr.DuplicateObject, "catalog %q already exists", old.Name)
		case old.Builtin:
			return nil, errBuiltin(old)
		}
		properties := map[string]string{}
		if err := setProperties(properties, c.Properties); err != nil {
			return nil, err
		}
		c.Properties = properties
		return now.putCatalog(c)
	}
}

// AlterCatalog sets some properties of a catalog and removes others.
func (s *Store) AlterCatalog(ctx context.Context, name string, set map[string]string, remove []string) (Result, error) {
	return s.commit(ctx, func(now *Snapshot) ([]merge.Write, error) {
		c, err := now.storedCatalog(name)
		if err != nil {
			return nil, err
		}
		for _, property := range remove {
			delete(c.Properties, fold(property))
		}
		if err := setProperties(c.Properties, set); err != nil {
			return nil, err
		}
		return now.putCatalog(c)
	})
}

// DropCatalog removes a catalog and its views. It leaves the source's data alone.
func (s *Store) DropCatalog(ctx context.Context, name string, ifExists bool) (Result, error) {
	return s.commit(ctx, func(now *Snapshot) ([]merge.Write, error) {
		if _, err := now.storedCatalog(name); err != nil && (!ifExists || !sqlerr.Is(err, sqlerr.UndefinedCatalog)) {
			return nil, err
		}
		return now.drop(catalogKey(name)), nil
	})
}

func (s *Snapshot) storedCatalog(name string) (Catalog, error) {
	c, ok := s.Catalog(name)
	if !ok {
		return c, s.errNoCatalog(name)
	}
	if c.Builtin {
		return c, errBuiltin(c)
	}
	return c, nil
}

func (s *Snapshot) putCatalog(c Catalog) ([]merge.Write, error) {
	w, _ := s.target(catalogKey(c.Name))
	w.Restrictive, _ = strconv.ParseBool(c.Properties["read_only"])
	plain, err := cbor.Marshal(c.Properties)
	if err != nil {
		return nil, err
	}
	properties, err := s.keyring.seal(plain, w.ID)
	if err != nil {
		return nil, err
	}
	return s.put(w, catalogBody{c.Name, c.Connector, properties})
}

func (s *Snapshot) errNoCatalog(name string) error {
	return sqlerr.New(sqlerr.UndefinedCatalog, "catalog %q does not exist", name).Suggest(name, s.catalogNames())
}

func errBuiltin(c Catalog) error {
	return sqlerr.New(sqlerr.ReadOnly, "catalog %q is built in and cannot be changed", c.Name)
}
