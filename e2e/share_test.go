package e2e

import (
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"shoal/e2e/servers"
	"shoal/e2e/tpc"
)

// With default settings, each peer must do at least half of an even share. Splits go to whichever peer
// is faster, so the rows are costly enough for the system to even out the cores that the three share.
func TestPeersShareTheWork(t *testing.T) {
	const lineitems = 6_001_215
	dir, err := tpc.H.Data(t.Context(), 1)
	must(t, err)
	mesh := startLake(t, dir)
	plan := answer(t, connect(t, mesh.Peers[1], servers.UseLake), `EXPLAIN ANALYZE
		SELECT l_partkey, sum(length(replace(upper(l_comment), 'E', 'EE') || CAST(l_extendedprice + o_totalprice AS varchar))) AS total
		FROM lineitem JOIN orders ON l_orderkey = o_orderkey
		GROUP BY l_partkey ORDER BY total DESC LIMIT 5`).Column(0)
	t.Log("\n" + strings.Join(plan, "\n"))

	largest := largestOperators(plan)
	if got := largest["Scan"].total(); got != lineitems {
		t.Errorf("the largest scan put out %d rows, want %d", got, lineitems)
	}
	for _, operator := range []string{"Scan", "Join", "Aggregate"} {
		rows := largest[operator]
		for _, p := range mesh.Peers {
			if share := rows[p.Name]; share == 0 || 2*len(mesh.Peers)*share < rows.total() {
				t.Errorf("%s: %s put out %d of %d rows", operator, p.Name, share, rows.total())
			}
		}
	}
}

type rowsByPeer map[string]int

func (r rowsByPeer) total() (sum int) {
	for _, rows := range r {
		sum += rows
	}
	return sum
}

// largestOperators reads EXPLAIN ANALYZE's lines and returns, for each kind of
// operator, the one that put out the most rows.
func largestOperators(plan []string) map[string]rowsByPeer {
	peerLine := regexp.MustCompile(`^\PL*peer (\S+): rows=(\d+) time=\S+ bytes=\d+`)
	firstWord := regexp.MustCompile(`\pL+`)
	largest := map[string]rowsByPeer{}
	var operator string
	var rows rowsByPeer
	for _, line := range plan {
		m := peerLine.FindStringSubmatch(line)
		if m == nil {
			operator, rows = firstWord.FindString(line), rowsByPeer{}
			continue
		}
		rows[m[1]], _ = strconv.Atoi(m[2])
		if rows.total() > largest[operator].total() {
			largest[operator] = rows
		}
	}
	return largest
}

func TestLargestOperators(t *testing.T) {
	got := largestOperators([]string{
		"Join inner",
		"│ peer a: rows=5 time=1ms bytes=40",
		"├─ Scan small",
		"│    peer a: rows=7 time=2µs bytes=56",
		"└─ Scan large",
		"     peer a: rows=4 time=4.5ms bytes=32",
		"     peer b: rows=6 time=1.5s bytes=48",
	})
	if want := (map[string]rowsByPeer{"Join": {"a": 5}, "Scan": {"a": 4, "b": 6}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
