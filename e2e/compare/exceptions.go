package compare

import "slices"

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
	return []exception{}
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
