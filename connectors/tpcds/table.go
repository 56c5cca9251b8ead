package tpcds

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/connectors/connector"
)

// A table is one table at one scale. Its dice are keyed by its row number.
type table struct {
	name    string
	scale   scale
	rows    int64
	row     *number
	columns []*column
	*dice

	prefix string
	// gaps has bit i set in the rows where column i, if nullable, is NULL. It is nil if none ever is.
	gaps *number
}

type column struct {
	types.Field
	text         // of which spell is nil unless the type is a text
	null *number // 1 where the value is NULL; nil if it never is
}

// begin sets what column names start with, and the percentage of rows in which half the nullable columns are NULL.
func (t *table) begin(prefix string, incomplete float64) {
	t.prefix = prefix
	if incomplete > 0 {
		t.gaps = t.chance(incomplete).times(t.noise())
	}
}

// add declares the next column, which is nullable.
func (t *table) add(name string, typ types.Type, value text) *column {
	c := &column{Name: t.prefix + name, Type: typ, text: value}
	if bit := len(t.columns); t.gaps != nil {
		c.null = t.gaps.apply(0, 1, func(gaps int64) int64 { return gaps >> bit & 1 })
	}
	t.columns = append(t.columns, c)
	return c
}

// key declares a part of the primary key.
func (t *table) key(name string, x *number) { t.ref(name, x).null = nil }

// id declares the business key.
func (t *table) id(name string, x *number) { t.char(name, 16, x.businessKey()).null = nil }

// identify declares the surrogate and business keys of a dimension that keeps no history.
func (t *table) identify(noun string) {
	t.key(noun+"_sk", t.row.shift(1))
	t.id(noun+"_id", t.row.shift(1))
}

// ref declares a foreign key.
func (t *table) ref(name string, x *number) *column { return t.add(name, types.BigInt, text{index: x}) }

func (t *table) integer(name string, x *number) { t.add(name, types.Integer, text{index: x}) }

func (t *table) money(name string, cents *number) { t.decimal(name, 7, cents) }

func (t *table) decimal(name string, precision int, hundredths *number) {
	t.add(name, types.Decimal(precision, 2), text{index: hundredths})
}

func (t *table) date(name string, day *number) *column {
	return t.add(name, types.Date, text{index: day.shift(-unixEpoch)})
}

func (t *table) char(name string, length int, value text) *column {
	return t.add(name, types.Char(length), value)
}

func (t *table) varchar(name string, length int, value text) {
	t.add(name, types.VarcharOf(length), value)
}

// anyOf returns the key of a random row of a dimension.
func (s scale) anyOf(d *dice, dimension string) *number { return d.between(1, s.rows(dimension)) }

func (t *table) column(name string) *column {
	if i := slices.IndexFunc(t.columns, func(c *column) bool { return c.Name == name }); i >= 0 {
		return t.columns[i]
	}
	return nil
}

func (t *table) Pinned() {}

// Version implements [connector.Versioned].
func (t *table) Version(context.Context) ([]byte, bool) { return []byte{edition}, true }

func (t *table) Schema() types.Schema {
	schema := make(types.Schema, len(t.columns))
	for i, c := range t.columns {
		schema[i] = c.Field
	}
	return schema
}

const (
	// edition changes with any generated value, so that peers never mix the rows of two generators.
	edition = 2

	minSplitRows = 1 << 16
	maxSplits    = 1 << 16
)

func (t *table) Splits(context.Context, *connector.Request) (splits []connector.Split, _ error) {
	step := max(minSplitRows, t.rows/maxSplits+1)
	for from := int64(0); from < t.rows; from += step {
		to := min(from+step, t.rows)
		data := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64([]byte{edition}, uint64(from)), uint64(to))
		splits = append(splits, connector.Split{Key: fmt.Sprintf("%v/%s/%d", t.scale, t.name, from), Rows: to - from, Data: data})
	}
	return splits, nil
}

// span returns the rows of a split: from up to but not including to.
func span(split connector.Split) (from, to int64, err error) {
	if len(split.Data) != 17 || split.Data[0] != edition {
		return 0, 0, sqlerr.New(sqlerr.SourceChanged, "this peer's release generates other TPC-DS rows than the one that planned the query")
	}
	return int64(binary.BigEndian.Uint64(split.Data[1:])), int64(binary.BigEndian.Uint64(split.Data[9:])), nil
}
