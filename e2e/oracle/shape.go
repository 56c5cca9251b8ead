package oracle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const noLimit = -1

// A shape is what the outermost clauses of a query say about its result.
type shape struct {
	unlimited     string // the query with no OFFSET or LIMIT, and hidden sort keys selected last
	keys          []int  // the columns of unlimited that ORDER BY sorts on
	offset, limit int
	slack         []float64 // for each output column, the unit that round() keeps, if any
}

// A node is part of DuckDB's syntax tree, as json_serialize_sql writes it.
type node map[string]any

func (n node) child(name string) node {
	child, _ := n[name].(map[string]any)
	return child
}

func (n node) children(name string) []node {
	list, _ := n[name].([]any)
	children := make([]node, len(list))
	for i, child := range list {
		children[i], _ = child.(map[string]any)
	}
	return children
}

// integer returns the value of an integer literal.
func (n node) integer() (int, bool) {
	text, _ := n.child("literal")["text"].(string)
	i, err := strconv.Atoi(text)
	return i, err == nil && n.child("literal")["kind"] == "INTEGER"
}

func (db *DB) shapeOf(ctx context.Context, query string) (shape, error) {
	described, err := db.Answer(ctx, "DESCRIBE "+query)
	if err != nil {
		return shape{}, err
	}
	columns := described.Column(0)
	tree, err := db.parse(ctx, query)
	if err != nil {
		return shape{}, err
	}
	top := tree.children("statements")[0].child("node")
	s := shape{unlimited: query, limit: noLimit, slack: roundingUnits(top, len(columns))}
	if len(top.children("modifiers")) == 0 {
		return s, nil
	}
	kept := []node{}
	for _, m := range top.children("modifiers") {
		switch m["type"] {
		case "LIMIT_MODIFIER":
			s.offset, _ = m.child("offset").integer()
			if limit, ok := m.child("limit").integer(); ok {
				s.limit = limit
			}
			continue
		case "ORDER_MODIFIER":
			if s.keys, err = selectSortKeys(top, m.children("orders"), columns); err != nil {
				return shape{}, err
			}
		}
		kept = append(kept, m)
	}
	top["modifiers"] = kept
	s.unlimited, err = db.print(ctx, tree)
	return s, err
}

// selectSortKeys returns the column of each sort key, adding to the select list
// those that are not output columns.
func selectSortKeys(top node, orders []node, columns []string) ([]int, error) {
	var keys []int
	next := len(columns)
	for _, order := range orders {
		key := order.child("expression")
		column := outputColumn(key, columns)
		if column < 0 {
			selected, ok := top["select_list"].([]any)
			if !ok {
				return nil, errors.New("a set operation must be sorted by its output columns")
			}
			top["select_list"] = append(selected, key)
			column = next
			next++
		}
		keys = append(keys, column)
	}
	return keys, nil
}

// outputColumn returns the column that key gives by position or name, or -1.
func outputColumn(key node, columns []string) int {
	if position, ok := key.integer(); ok {
		return position - 1
	}
	path, _ := key["column_names"].([]any)
	if len(path) != 1 {
		return -1
	}
	return slices.IndexFunc(columns, func(c string) bool { return strings.EqualFold(c, fmt.Sprint(path[0])) })
}

// roundingUnits finds output columns of the form round(x, places). A decimal
// and a double may fall on opposite sides of a half there.
func roundingUnits(top node, width int) []float64 {
	units := make([]float64, width)
	for i, item := range top.children("select_list") {
		if item["class"] == "STAR" {
			break
		}
		if args := item.children("arguments"); item["function_name"] == "round" && len(args) == 2 {
			if places, ok := args[1].child("expression").integer(); ok {
				units[i] = math.Pow10(-places)
			}
		}
	}
	return units
}

func (db *DB) parse(ctx context.Context, query string) (node, error) {
	var text string
	if err := db.QueryRowContext(ctx, "SELECT json_serialize_sql(?::varchar)::varchar", query).Scan(&text); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber() // positions do not all fit a float64
	var tree node
	if err := decoder.Decode(&tree); err != nil {
		return nil, err
	}
	if len(tree.children("statements")) != 1 {
		return nil, fmt.Errorf("not a single query: %s", text)
	}
	return tree, nil
}

func (db *DB) print(ctx context.Context, tree node) (string, error) {
	text, err := json.Marshal(tree)
	if err != nil {
		return "", err
	}
	var query string
	err = db.QueryRowContext(ctx, "SELECT json_deserialize_sql(?::varchar::json)", string(text)).Scan(&query)
	return query, err
}
