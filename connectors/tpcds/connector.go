// Package tpcds generates the tables of the TPC-DS benchmark as they are read.
package tpcds

import (
	"shoal/catalog/sqlerr"
	"shoal/connectors/connector"
)

// Open is the [connector.Factory]. It takes no properties.
func Open(properties map[string]string) (connector.Connector, error) {
	return nil, sqlerr.New(sqlerr.NotSupported, "tpcds tables cannot be generated yet")
}
