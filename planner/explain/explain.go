// Package explain turns a plan into the lines of EXPLAIN and EXPLAIN ANALYZE.
//
// The stage that puts out the result comes first, so the text reads like one
// tree from its root to its leaves. Start at [Text].
package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"shoal/planner/plan"
	"shoal/planner/stages"
)

// A Measurement is what one operator did on one peer.
type Measurement struct {
	Peer        string
	Rows, Bytes int64
	Spilled     int64 // bytes written to disk
	Time        time.Duration
}

// Text describes p's stages and their operators. Under each operator is a line
// for each measurement that measured, which may be nil, has for its Node.ID.
func Text(p *stages.Plan, measured map[int][]Measurement) []string {
	roots := make([]*plan.Node, len(p.Stages))
	for i, stage := range p.Stages {
		roots[i] = stage.Root
	}
	w := writer{Formatter: plan.NewFormatter(roots...), measured: measured}
	for i, stage := range slices.Backward(p.Stages) {
		w.heading(stage, i == len(p.Stages)-1)
		w.tree(stage.Root, "  ", "  ")
	}
	return w.lines
}

type writer struct {
	*plan.Formatter
	measured map[int][]Measurement
	lines    []string
}

func (w *writer) heading(stage *stages.Stage, last bool) {
	place, output := "the coordinator", stage.Output.Routing.String()
	if stage.Spread {
		place = "every peer"
	}
	if last {
		output = "result"
	}
	var keys []string
	for _, at := range stage.Output.Keys {
		keys = append(keys, w.Column(stage.Root.Columns()[at]))
	}
	if len(keys) > 0 {
		output += " by " + strings.Join(keys, ", ")
	}
	w.lines = append(w.lines, fmt.Sprintf("Stage %d on %s, output: %s", stage.ID, place, output))
}

// tree writes n after first, and all that follows after rest. The only input of
// an operator stands straight below it, so that a pipeline reads as one column.
func (w *writer) tree(n *plan.Node, first, rest string) {
	w.lines = append(w.lines, fmt.Sprintf("%s%s  (~%s)", first, w.Describe(n), rows(n.Rows)))
	margin := "   "
	if len(n.Inputs) > 1 {
		margin = "│  "
	}
	byPeer := func(a, b Measurement) int { return cmp.Compare(a.Peer, b.Peer) }
	for _, m := range slices.SortedFunc(slices.Values(w.measured[n.ID]), byPeer) {
		w.lines = append(w.lines, fmt.Sprintf("%s%speer %s: rows=%d time=%.1fms bytes=%d", rest, margin, m.Peer, m.Rows, m.Time.Seconds()*1000, m.Bytes))
		if m.Spilled > 0 {
			w.lines[len(w.lines)-1] += fmt.Sprint(" spilled=", m.Spilled)
		}
	}
	if len(n.Inputs) == 1 {
		w.tree(n.Inputs[0], rest, rest)
		return
	}
	for i, input := range n.Inputs {
		if i < len(n.Inputs)-1 {
			w.tree(input, rest+"├─ ", rest+"│  ")
		} else {
			w.tree(input, rest+"└─ ", rest+"   ")
		}
	}
}

// rows shows an estimate with no more digits than it deserves.
func rows(estimate float64) string {
	if estimate >= 0.5 && estimate < 1.5 {
		return "1 row"
	}
	if estimate < 999.5 {
		return fmt.Sprintf("%.0f rows", estimate)
	}
	for _, unit := range "kMGT" {
		if estimate /= 1000; estimate < 999.5 {
			return fmt.Sprintf("%.3g%c rows", estimate, unit)
		}
	}
	return fmt.Sprintf("%.3g rows", estimate*1e12)
}
