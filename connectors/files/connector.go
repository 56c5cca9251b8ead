// Package files makes tables of the Parquet files on a peer's own file system.
package files

import (
	"shoal/catalog/sqlerr"
	"shoal/connectors/cache"
	"shoal/connectors/connector"
)

// Open returns the catalog of the files at the property location. The column cache may be nil.
func Open(properties map[string]string, columns *cache.Cache) (connector.Connector, error) {
	return nil, sqlerr.New(sqlerr.NotSupported, "files cannot be read yet")
}

// Paths returns the connector behind FROM 'path', whose table names are files, folders or globs.
func Paths(columns *cache.Cache) connector.Connector { return nil }
