package tpc

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"shoal/e2e/compare"
	"shoal/e2e/oracle"
)

// crossdata lists the TPC-DS queries of Crossdata's comparison with Presto.
const crossdata = "7,11,13,15,19,25,26,29,31,43,48,55,59,66,74,76,78,84,85,91,93"

// A Case is a query, in the text that a benchmark sends to every engine, with its right answers.
type Case struct {
	Query
	Want compare.Expected
}

// Cases returns the folder of the suite's data, and the queries in a list such as "7,11" or "all".
// An empty list means 21 queries of TPC-DS, and all of another suite.
func (s Suite) Cases(ctx context.Context, scale float64, list string, c oracle.Config) (dir string, cases []Case, err error) {
	w, err := s.Open(ctx, scale, c)
	if err != nil {
		return "", nil, err
	}
	defer w.Close()
	queries, err := w.choose(list)
	if err != nil {
		return "", nil, err
	}
	for _, q := range queries {
		want, err := w.Expect(ctx, q)
		if err != nil {
			return "", nil, err
		}
		cases = append(cases, Case{Query{q.Name, w.OracleText(q)}, want})
	}
	return w.Dir, cases, nil
}

func (w *Workload) choose(list string) ([]Query, error) {
	if list == "" && w.suite == DS {
		list = crossdata
	}
	if list == "" || list == "all" {
		return w.Queries, nil
	}
	var chosen []Query
	for field := range strings.SplitSeq(list, ",") {
		n, err := strconv.Atoi(field)
		if err != nil || n < 1 || n > len(w.Queries) {
			return nil, fmt.Errorf("query %q is not a number from 1 to %d", field, len(w.Queries))
		}
		chosen = append(chosen, w.Queries[n-1])
	}
	return chosen, nil
}
