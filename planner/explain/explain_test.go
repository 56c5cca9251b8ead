package explain

import (
	"strings"
	"testing"
	"time"

	"shoal/catalog/types"
	"shoal/operators/expr"
	"shoal/planner/plan"
	"shoal/planner/stages"
)

func TestMeasurementsFollowTheirOperator(t *testing.T) {
	var ids plan.IDs
	x, y := ids.Column("x", types.BigInt), ids.Column("y", types.BigInt)
	values := &plan.Node{ID: 1, Rows: 1, Op: &plan.Values{Columns: []expr.Column{x}, Rows: [][]types.Value{{types.IntValue(7)}}}}
	receive := func(id int, c expr.Column) *plan.Node {
		return &plan.Node{ID: id, Rows: 1234, Op: &plan.Receive{Columns: []expr.Column{c}, From: []int{0}}}
	}
	join := &plan.Node{ID: 3, Rows: 2e6, Op: &plan.Join{}, Inputs: []*plan.Node{receive(4, x), receive(5, y)}}
	p := &stages.Plan{Stages: []*stages.Stage{
		{ID: 0, Root: values, Spread: true, Output: stages.Output{Routing: stages.Shuffle, Keys: []int{0}}},
		{ID: 1, Root: &plan.Node{ID: 2, Rows: 5, Op: &plan.Limit{Count: 5}, Inputs: []*plan.Node{join}}},
	}}
	got := strings.Join(Text(p, map[int][]Measurement{
		1: {{Peer: "b"}, {Peer: "a", Rows: 123, Bytes: 678, Time: 4500 * time.Microsecond}},
		3: {{Peer: "a", Rows: 5, Bytes: 80, Time: 2 * time.Second}},
		4: {{Peer: "a", Rows: 1, Bytes: 8}},
	}), "\n")
	const want = `Stage 1 on the coordinator, output: result
  Limit 5  (~5 rows)
  Join inner  (~2M rows)
  │  peer a: rows=5 time=2000.0ms bytes=80
  ├─ Receive stage 0 [x]  (~1.23k rows)
  │     peer a: rows=1 time=0.0ms bytes=8
  └─ Receive stage 0 [y]  (~1.23k rows)
Stage 0 on every peer, output: shuffle by x
  Values [x] (7)  (~1 row)
     peer a: rows=123 time=4.5ms bytes=678
     peer b: rows=0 time=0.0ms bytes=0`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestRowsAreRounded(t *testing.T) {
	for estimate, want := range map[float64]string{0: "0 rows", 1.2: "1 row", 999.4: "999 rows", 999.6: "1k rows", 999_700: "1M rows", 3e20: "3e+20 rows"} {
		if got := rows(estimate); got != want {
			t.Errorf("rows(%g) = %q, want %q", estimate, got, want)
		}
	}
}
