package tpcds

import (
	"context"

	"shoal/catalog/types"
	"shoal/connectors/connector"
	"shoal/operators/vector"
)

// sampleRows is how many rows are generated to measure NULLs and the lengths of texts.
const sampleRows = 1024

// Statistics takes bounds and distinct counts from the formulas, and the rest from a sample.
func (t *table) Statistics(_ context.Context, names []string) (connector.Statistics, error) {
	var columns []*column
	for _, name := range names {
		if c := t.column(name); c != nil {
			columns = append(columns, c)
		}
	}
	r := newReader(t, columns)
	rows := r.rows[:min(t.rows, sampleRows)]
	for i := range rows {
		if rows[i] = int64(i); t.rows > sampleRows {
			rows[i] = int64(mix(uint64(i)) % uint64(t.rows))
		}
	}
	stats := connector.Statistics{Rows: float64(t.rows), Columns: map[string]connector.ColumnStatistics{}}
	for i, sample := range r.generate(len(rows)).Columns {
		stats.Columns[columns[i].Name] = columns[i].statistics(sample, stats.Rows)
	}
	return stats, nil
}

func (c *column) statistics(sample *vector.Vector, rows float64) connector.ColumnStatistics {
	stats := connector.ColumnStatistics{Distinct: min(c.index.distinct, rows), Bytes: float64(sample.Layout.Width())}
	for i := range sample.Len {
		value := sample.Value(i)
		if stats.Bytes += float64(len(value.Bytes)) / float64(sample.Len); value.Null {
			stats.NullFraction++
		}
	}
	stats.NullFraction /= float64(sample.Len)
	switch {
	case c.spell == nil:
		stats.HasBounds, stats.Min, stats.Max = true, types.IntValue(c.index.least), types.IntValue(c.index.most)
	case sample.Dict != nil:
		words := map[types.Value]bool{}
		for i := range int(c.domain()) {
			words[sample.Dict.Value(i)] = true
		}
		stats.Distinct = min(stats.Distinct, float64(len(words)))
	}
	return stats
}
