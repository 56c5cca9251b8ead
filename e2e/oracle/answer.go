package oracle

import (
	"context"
	"fmt"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"shoal/e2e/compare"
)

// Answer runs a query as it is written.
func (db *DB) Answer(ctx context.Context, query string) (compare.Result, error) {
	var result compare.Result
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return result, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return result, err
	}
	cells, targets := make([]any, len(columns)), make([]any, len(columns))
	for i, c := range columns {
		result.Columns = append(result.Columns, c.Name())
		targets[i] = &cells[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return result, err
		}
		row := make(compare.Row, len(columns))
		for i, c := range columns {
			var ok bool
			if row[i], ok = value(cells[i], c.DatabaseTypeName()); !ok {
				return result, fmt.Errorf("cannot compare column %s of type %s", c.Name(), c.DatabaseTypeName())
			}
		}
		result.Rows = append(result.Rows, row)
	}
	return result, rows.Err()
}

func value(cell any, typeName string) (compare.Value, bool) {
	switch cell := cell.(type) {
	case duckdb.Decimal:
		return compare.Decimal(cell.Value, int(cell.Scale)), true
	case time.Time:
		if typeName == "DATE" {
			return compare.Day(cell), true
		}
	}
	return compare.Of(cell)
}

// Expect returns every right answer to a query. It learns which rows tie by
// running the query with its sort keys selected and its limit raised.
func (db *DB) Expect(ctx context.Context, query string) (compare.Expected, error) {
	s, err := db.shapeOf(ctx, query)
	if err != nil {
		return compare.Expected{}, err
	}
	rows, ties, err := db.throughLastTie(ctx, s)
	if err != nil {
		return compare.Expected{}, err
	}
	for i := range rows { // ties shares rows, so this drops its added keys too
		rows[i] = rows[i][:len(s.slack)]
	}
	count := max(0, len(rows)-s.offset)
	if s.limit != noLimit {
		count = min(count, s.limit)
	}
	return compare.Expected{Ties: ties, Offset: s.offset, Count: count, Slack: s.slack}, nil
}

// throughLastTie reads rows until it has all that tie with the last within the limit.
func (db *DB) throughLastTie(ctx context.Context, s shape) ([]compare.Row, [][]compare.Row, error) {
	for extra := 100; ; extra *= 100 {
		query, fetch := s.unlimited, s.offset+s.limit+extra
		if s.limit != noLimit {
			query = fmt.Sprintf("%s LIMIT %d", query, fetch)
		}
		result, err := db.Answer(ctx, query)
		if err != nil {
			return nil, nil, err
		}
		ties := compare.SplitTies(result.Rows, s.keys)
		if s.limit == noLimit || len(result.Rows) < fetch || len(ties[len(ties)-1]) <= extra {
			return result.Rows, ties, nil
		}
	}
}
