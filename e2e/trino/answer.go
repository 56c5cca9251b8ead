package trino

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"shoal/e2e/compare"
)

// Answer implements [compare.Engine].
func (s *Session) Answer(ctx context.Context, statement string) (compare.Result, error) {
	var result compare.Result
	sent, err := s.Run(ctx, strings.TrimRight(statement, "; \n"))
	if err != nil {
		return result, err
	}
	for _, column := range sent.Columns {
		result.Columns = append(result.Columns, column.Name)
	}
	for _, cells := range sent.Data {
		row := make(compare.Row, len(cells))
		for c, column := range sent.Columns {
			var ok bool
			if row[c], ok = value(cells[c], column.Type); !ok {
				return result, fmt.Errorf("cannot compare %v of type %s in column %s", cells[c], column.Type, column.Name)
			}
		}
		result.Rows = append(result.Rows, row)
	}
	return result, nil
}

func value(cell any, sqlType string) (compare.Value, bool) {
	if cell == nil {
		return compare.Value{}, true
	}
	text := fmt.Sprint(cell)
	switch name, _, _ := strings.Cut(sqlType, "("); name {
	case "tinyint", "smallint", "integer", "bigint", "decimal":
		return compare.Value{Kind: compare.Exact, Text: text}, true
	case "date":
		return compare.Value{Kind: compare.Date, Text: text}, true
	case "varchar", "boolean":
		return compare.Of(cell)
	case "double":
		if x, err := strconv.ParseFloat(text, 64); err == nil {
			return compare.Of(x)
		}
	case "real":
		if x, err := strconv.ParseFloat(text, 32); err == nil {
			return compare.Of(float32(x))
		}
	case "timestamp":
		if t, err := time.Parse(time.DateTime, text); err == nil {
			return compare.Of(t)
		}
	}
	return compare.Value{}, false
}
