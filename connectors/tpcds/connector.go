// Package tpcds generates the tables of the TPC-DS benchmark as they are read.
//
// The columns, types and row counts are the specification's, the keys join and
// the prices add up, but the random values are not those of the official generator.
//
// Every value is a pure function of its scale, table, column and row, so any
// peer can generate any columns of any split. A table is declared as one formula
// for each column (see number), and a reader runs just the formulas that its
// columns need, a batch at a time. Start at [Open], then see declarations.
package tpcds

import (
	"context"
	"maps"
	"slices"
	"strings"

	"shoal/catalog/sqlerr"
	"shoal/connectors/connector"
)

var declarations = map[string]func(*table){
	"call_center":            callCenter,
	"catalog_page":           catalogPage,
	"catalog_returns":        catalogReturns,
	"catalog_sales":          catalogSales,
	"customer":               customer,
	"customer_address":       customerAddress,
	"customer_demographics":  customerDemographics,
	"date_dim":               dateDim,
	"household_demographics": householdDemographics,
	"income_band":            incomeBand,
	"inventory":              inventory,
	"item":                   item,
	"promotion":              promotion,
	"reason":                 reason,
	"ship_mode":              shipMode,
	"store":                  store,
	"store_returns":          storeReturns,
	"store_sales":            storeSales,
	"time_dim":               timeDim,
	"warehouse":              warehouse,
	"web_page":               webPage,
	"web_returns":            webReturns,
	"web_sales":              webSales,
	"web_site":               webSite,
}

type catalog struct{}

// Open is the [connector.Factory]. It takes no properties.
func Open(properties map[string]string) (connector.Connector, error) {
	if err := connector.CheckProperties("tpcds", properties); err != nil {
		return nil, err
	}
	return catalog{}, nil
}

// Schemas lists the usual scales. The others exist too.
func (catalog) Schemas(context.Context) ([]string, error) {
	var names []string
	for _, s := range tabulated {
		names = append(names, s.String())
	}
	slices.Sort(names)
	return names, nil
}

func (catalog) Tables(_ context.Context, schema string) ([]string, error) {
	if _, err := parseScale(schema); err != nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(declarations)), nil
}

func (catalog) Table(_ context.Context, name connector.Name) (connector.Table, error) {
	t, err := lookUp(name)
	if err != nil {
		return nil, err
	}
	return t, nil
}

func (catalog) NewReader(scan *connector.Scan) (connector.Reader, error) {
	t, err := lookUp(scan.Table)
	if err != nil {
		return nil, err
	}
	var columns []*column
	for _, wanted := range scan.Columns {
		c := t.column(wanted.Name)
		if c == nil {
			return nil, sqlerr.New(sqlerr.UndefinedColumn, "table %q has no column %q", t.name, wanted.Name)
		}
		columns = append(columns, c)
	}
	return newReader(t, columns), nil
}

func lookUp(name connector.Name) (*table, error) {
	s, err := parseScale(name.Schema)
	if err != nil {
		return nil, err
	}
	lower := strings.ToLower(name.Table)
	declare := declarations[lower]
	if declare == nil {
		return nil, sqlerr.New(sqlerr.UndefinedTable, "table %q does not exist", name.Table)
	}
	rows := s.rows(lower)
	t := &table{name: lower, scale: s, rows: rows, row: rowNumber(rows)}
	t.dice = newDice(lower, t.row)
	declare(t)
	return t, nil
}
