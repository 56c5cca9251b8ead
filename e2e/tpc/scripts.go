package tpc

import (
	"context"
	"embed"
	"fmt"
	"slices"
	"strings"

	"shoal/e2e/oracle"
)

//go:embed draw.sql logs order
var scripts embed.FS

// script returns one of the files that define our own suites. In them $rows stands for the
// size of the main table, and $most for all but a thousand of that.
func script(name string, scale float64) string {
	text, _ := scripts.ReadFile(name) // every suite that Data accepts has its files
	rows := max(int(scale*1e6), 1000)
	return strings.NewReplacer("$rows", fmt.Sprint(rows), "$most", fmt.Sprint(rows-1000)).Replace(string(text))
}

// generator returns the statements by which DuckDB makes the suite's tables.
func (s Suite) generator(scale float64) string {
	switch s {
	case DS:
		return fmt.Sprintf("CALL dsdgen(sf = %g)", scale)
	case H:
		return fmt.Sprintf("CALL dbgen(sf = %g)", scale)
	}
	return script("draw.sql", scale) + script(string(s)+"/tables.sql", scale)
}

// queries returns the text of each of the suite's queries, in order.
func (s Suite) queries(ctx context.Context, db *oracle.DB, scale float64) ([]string, error) {
	if s == DS || s == H {
		return db.Strings(ctx, fmt.Sprintf("SELECT query FROM %s_queries() ORDER BY query_nr", s))
	}
	return slices.DeleteFunc(strings.Split(script(string(s)+"/queries.sql", scale), ";\n"), func(text string) bool { return text == "" }), nil
}
