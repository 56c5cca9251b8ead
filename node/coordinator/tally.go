package coordinator

import (
	"maps"
	"slices"
	"sync"

	"shoal/node/link"
	"shoal/planner/explain"
)

// A tally adds up what an execution's attempts have done, those that no longer count included.
type tally struct {
	mu       sync.Mutex
	peak     int64
	measured map[int]map[string]explain.Measurement // by node and peer
}

func (t *tally) addEnded(peer string, ended *link.Ended) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.peak = max(t.peak, ended.PeakMemory)
	for node, m := range ended.Measurements {
		if t.measured == nil {
			t.measured = map[int]map[string]explain.Measurement{}
		}
		if t.measured[node] == nil {
			t.measured[node] = map[string]explain.Measurement{}
		}
		sum := t.measured[node][peer]
		t.measured[node][peer] = explain.Measurement{Peer: peer, Rows: sum.Rows + m.Rows, Bytes: sum.Bytes + m.Bytes, Spilled: sum.Spilled + m.Spilled, Time: sum.Time + m.Time}
	}
}

func (t *tally) peakMemory() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.peak
}

// Measurements returns what each node did on each peer, by node, if the query
// is being analyzed. They are complete once Next has come to the end.
func (t *tally) Measurements() map[int][]explain.Measurement {
	t.mu.Lock()
	defer t.mu.Unlock()
	measurements := map[int][]explain.Measurement{}
	for node, peers := range t.measured {
		for _, peer := range slices.Sorted(maps.Keys(peers)) {
			measurements[node] = append(measurements[node], peers[peer])
		}
	}
	return measurements
}
