package compare

import (
	"math"
	"slices"
	"strings"
)

// An exception lets the decimals in one column of one query lie further from
// the oracle's doubles than the rules allow.
type exception struct {
	query  string // such as "tpcds/q07"
	column int    // from 0
	slack  float64
}

// exceptions lists every departure from the rules, in all suites. An entry
// needs a comment that shows why both engines are right.
func exceptions() []exception {
	// These columns are a decimal quotient times 100. Shoal rounds the quotient to six
	// digits where DuckDB divides in doubles, so the unit that it may be off by is multiplied too.
	const percentOfQuotient = 100 * 1e-6
	return []exception{
		{"tpcds/q58", 2, percentOfQuotient}, {"tpcds/q58", 4, percentOfQuotient}, {"tpcds/q58", 6, percentOfQuotient},
		{"tpcds/q61", 2, percentOfQuotient},
		{"tpcds/q83", 2, percentOfQuotient}, {"tpcds/q83", 4, percentOfQuotient}, {"tpcds/q83", 6, percentOfQuotient},
	}
}

// ForOracle returns the text by which DuckDB is asked for the named query.
func ForOracle(query, text string) string {
	// This one ranks by decimal quotients. From scale 10 on some agree in six digits,
	// and so tie in Shoal, but not in DuckDB's doubles unless those are rounded too.
	if query == "tpcds/q49" {
		return strings.NewReplacer("BY return_ratio)", "BY round(return_ratio, 6))", "BY currency_ratio)", "BY round(currency_ratio, 6))").Replace(text)
	}
	return text
}

// WithExceptions returns e, widened by the exceptions listed for the named query.
func (e Expected) WithExceptions(query string) Expected {
	e.Slack = slices.Clone(e.Slack)
	for _, x := range exceptions() {
		if x.query == query {
			e.Slack[x.column] = x.slack
		}
	}
	return e
}

// RoundedAs returns e, widened so that each decimal of got may be a unit in its last place from
// the oracle's double, however few digits it has. It is for Trino, whose avg of cents is in cents.
func (e Expected) RoundedAs(got Result) Expected {
	e.Slack = slices.Clone(e.Slack)
	for _, row := range got.Rows {
		for c, v := range row[:min(len(row), len(e.Slack))] {
			if _, fraction, ok := strings.Cut(v.Text, "."); ok && v.Kind == Exact {
				e.Slack[c] = max(e.Slack[c], math.Pow10(-len(fraction)))
			}
		}
	}
	return e
}
