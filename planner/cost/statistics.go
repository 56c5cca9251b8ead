package cost

import (
	"context"
	"slices"

	"shoal/connectors/connector"
	"shoal/operators/expr"
	"shoal/planner/plan"
)

// unknownRows is the size assumed of a table that does not tell.
const unknownRows = 1e6

type tableName struct {
	catalog string
	connector.Name
}

func nameOf(scan *plan.Scan) tableName { return tableName{scan.Catalog, scan.Request.Table} }

// fetchStatistics asks each table once, about all the columns that any scan reads.
func fetchStatistics(ctx context.Context, root *plan.Node) (map[tableName]connector.Statistics, error) {
	var first []*plan.Scan
	wanted := map[tableName][]string{}
	for n := range root.All() {
		scan, ok := n.Op.(*plan.Scan)
		if !ok {
			continue
		}
		names, seen := wanted[nameOf(scan)]
		if !seen {
			first = append(first, scan)
		}
		for _, c := range n.Defines() {
			if !slices.Contains(names, c.Name) {
				names = append(names, c.Name)
			}
		}
		wanted[nameOf(scan)] = names
	}
	statistics := make(map[tableName]connector.Statistics, len(first))
	for _, scan := range first {
		s, err := scan.Table.Statistics(ctx, wanted[nameOf(scan)])
		if err != nil {
			return nil, err
		}
		if s.Rows < 0 {
			s.Rows = unknownRows
		}
		statistics[nameOf(scan)] = s
	}
	return statistics, nil
}

func (o *Optimizer) estimateScan(n *plan.Node, scan *plan.Scan) *estimate {
	statistics, read := o.statistics[nameOf(scan)], n.Defines()
	table := &estimate{rows: max(1, statistics.Rows), columns: make([]column, len(read))}
	for i, c := range read {
		table.columns[i] = storedColumn(c, statistics.Columns[c.Name], origin{id: read[0].ID, rows: table.rows, left: table.rows})
	}
	e := table
	if len(scan.Request.Filters) > 0 {
		e = table.filter(scan.Request.Filters)
	}
	e.columns = e.columns[:len(scan.Request.Columns)]
	e.work = scanWork(table.rows, len(scan.Request.Filters), e)
	return e
}

func storedColumn(stored expr.Column, s connector.ColumnStatistics, from origin) column {
	c := unknownColumn(stored.Type, from)
	c.id, c.nulls, c.filterable = stored.ID, s.NullFraction, true
	if s.Bytes > 0 && stored.Type.IsBytes() {
		c.bytes = numberBytes + s.Bytes
	}
	if s.HasBounds {
		low, lowKnown := number(stored.Type, s.Min)
		high, highKnown := number(stored.Type, s.Max)
		c.ranged, c.low, c.high = lowKnown && highKnown && low <= high, low, high
	}
	if s.Distinct > 0 {
		c.setDomain(min(c.domain, s.Distinct))
	}
	if c.ranged && c.whole {
		c.domain, c.distinct = min(c.domain, c.span()), min(c.distinct, c.span())
	}
	return c
}
