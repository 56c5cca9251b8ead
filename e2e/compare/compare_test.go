package compare

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func exact(text string) Value { return Value{Exact, text} }

func row(cells ...any) Row {
	r := make(Row, len(cells))
	for i, c := range cells {
		var ok bool
		if r[i], ok = c.(Value); !ok {
			r[i], _ = Of(c)
		}
	}
	return r
}

// check reports on got as an answer to a query whose whole sorted result is want.
func check(got, want []Row, keys []int, offset, count int) error {
	width := len(want[0])
	e := Expected{Ties: SplitTies(want, keys), Offset: offset, Count: count, Slack: make([]float64, width)}
	return e.Check(Result{Columns: make([]string, width), Rows: got})
}

func TestValues(t *testing.T) {
	day := time.Date(2000, 2, 29, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		got, want any
		right     bool
	}{
		{int32(7), big.NewInt(7), true},
		{int64(1<<53 + 1), int64(1 << 53), false},
		{100, 1, false},
		{exact("1.50"), exact("1.5"), true},
		{Decimal(big.NewInt(-5), 2), exact("-0.05"), true},
		{exact("1.000001"), exact("1.000000"), false},
		{exact("12345678901234567890123.01"), exact("12345678901234567890123.02"), false},
		{1.0000000000001, 1, false},
		{1 + 5e-10, 1.0, true},
		{1 + 2e-9, 1.0, false},
		{1e-300, 2e-300, false},
		{1e-12, 0.0, false},
		{math.Copysign(0, -1), 0.0, true},
		{math.NaN(), math.NaN(), true},
		{math.NaN(), 1.0, false},
		{1.0, math.NaN(), false},
		{math.Inf(1), math.Inf(1), true},
		{math.MaxFloat64, math.Inf(1), false},
		{math.Inf(-1), math.Inf(1), false},
		{float32(0.1), float64(float32(0.1)), true},
		{float32(0.10001), float32(0.1), false},
		{exact("0.666667"), 2.0 / 3, true},
		{exact("0.666666"), 2.0 / 3, true},
		{exact("0.666668"), 2.0 / 3, false},
		{exact("0.66666700"), 2.0 / 3, false},
		{exact("0.67"), 2.0 / 3, false},
		{1, 2.0 / 3, false},
		{nil, nil, true},
		{nil, 0, false},
		{nil, 0.0, false},
		{0.0, nil, false},
		{"", nil, false},
		{"a ", "a", false},
		{"1", 1, false},
		{"1", 1.0, false},
		{"1.0", "1", false},
		{"true", true, false},
		{Day(day), Day(day), true},
		{Day(day), day, false},
		{day.Add(time.Microsecond), day, false},
	} {
		got, want := row(c.got), row(c.want)
		if err := check([]Row{got}, []Row{want}, nil, 0, 1); (err == nil) != c.right {
			t.Errorf("%v for %v: right = %t, but Check returned %v", got, want, c.right, err)
		}
	}
}

func TestRows(t *testing.T) {
	a, b, c, d, e := row(1, "a"), row(2, "b"), row(2, "c"), row(2, "d"), row(3, "e")
	want, byNumber := []Row{a, b, c, d, e}, []int{0}
	for _, test := range []struct {
		name          string
		got           []Row
		keys          []int
		offset, count int
		right         bool
	}{
		{"no order", []Row{e, c, a, d, b}, nil, 0, 5, true},
		{"ties shuffled", []Row{a, d, b, c, e}, byNumber, 0, 5, true},
		{"second key ignored", []Row{a, d, b, c, e}, []int{0, 1}, 0, 5, false},
		{"misordered", []Row{a, b, c, e, d}, byNumber, 0, 5, false},
		{"missing", []Row{a, b, c, d}, nil, 0, 5, false},
		{"empty", nil, nil, 0, 5, false},
		{"doubled", []Row{a, b, c, d, e, e}, nil, 0, 5, false},
		{"doubled in place of another", []Row{a, b, b, d, e}, byNumber, 0, 5, false},
		{"cells swapped between rows", []Row{row(1, "e"), b, c, d, row(3, "a")}, nil, 0, 5, false},
		{"any ties at the limit", []Row{a, d, b}, byNumber, 0, 3, true},
		{"doubled at the limit", []Row{a, d, d}, byNumber, 0, 3, false},
		{"invented at the limit", []Row{a, b, row(2, "z")}, byNumber, 0, 3, false},
		{"from past the limit", []Row{a, b, e}, byNumber, 0, 3, false},
		{"first row skipped", []Row{b, c, d}, byNumber, 0, 3, false},
		{"any ties at the offset", []Row{b, e}, byNumber, 3, 2, true},
		{"offset ignored", []Row{a, b}, byNumber, 3, 2, false},
		{"limit with no order", []Row{e, b}, nil, 0, 2, true},
	} {
		if err := check(test.got, want, test.keys, test.offset, test.count); (err == nil) != test.right {
			t.Errorf("%s: right = %t, but Check returned %v", test.name, test.right, err)
		}
	}
}

func TestColumnCount(t *testing.T) {
	if (Expected{Slack: make([]float64, 2)}).Check(Result{Columns: []string{"a"}}) == nil {
		t.Error("an empty result with a column missing was accepted")
	}
}

func TestSlackWidensOnlyDecimalsThatStandForDoubles(t *testing.T) {
	for _, c := range []struct {
		got, want any
		right     bool
	}{
		{exact("0.580000"), 0.57, true},
		{exact("0.58"), 0.57, true},
		{exact("0.59"), 0.57, false},
		{0.58, 0.57, false},
		{exact("0.58"), exact("0.57"), false},
	} {
		e := Expected{Ties: [][]Row{{row(c.want)}}, Count: 1, Slack: []float64{0.01}}
		if err := e.Check(Result{Columns: []string{"a"}, Rows: []Row{row(c.got)}}); (err == nil) != c.right {
			t.Errorf("%v for %v: right = %t, but Check returned %v", c.got, c.want, c.right, err)
		}
	}
}

func TestRoundedAsAllowsOneUnit(t *testing.T) {
	for _, c := range []struct {
		got, want any
		right     bool
	}{
		{exact("0.67"), 0.666, true},
		{exact("0.68"), 0.666, false},
		{exact("0.67"), exact("0.666"), false},
		{1, 0.666, false},
	} {
		got := Result{Columns: []string{"a"}, Rows: []Row{row(c.got)}}
		want := Exactly(Result{Columns: got.Columns, Rows: []Row{row(c.want)}}, true)
		if err := want.RoundedAs(got).Check(got); (err == nil) != c.right {
			t.Errorf("%v for %v: %v", c.got, c.want, err)
		}
	}
}

func TestNearlyEqualKeysTie(t *testing.T) {
	a, b, c, d := row(1.0, 1), row(1.0, 5), row(1+1e-13, 0), row(1.001, 0)
	want, keys := []Row{a, b, c, d}, []int{0, 1}
	if err := check([]Row{c, a, b, d}, want, keys, 0, 4); err != nil {
		t.Error(err)
	}
	if check([]Row{a, b, d, c}, want, keys, 0, 4) == nil {
		t.Error("keys that clearly differ were taken for a tie")
	}
}

func TestPairingIsNotGreedy(t *testing.T) {
	want := []Row{row(1.0), row(1 + 1.6e-9)}
	if err := check([]Row{row(1 + 0.8e-9), row(1.0)}, want, nil, 0, 2); err != nil {
		t.Error(err)
	}
}

func TestErrorShowsTheNearestRow(t *testing.T) {
	err := check([]Row{row(2, "b", 8), row(1, "a", 5)}, []Row{row(1, "a", 5), row(2, "b", 7)}, nil, 0, 2)
	if err == nil || !strings.Contains(err.Error(), `want [2 "b" 7]`) {
		t.Errorf("got %v", err)
	}
}

func TestAnyShuffleIsRightAndAnyChangedCellIsWrong(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		want := make([]Row, 1+random.IntN(30))
		for i := range want {
			want[i] = row(random.IntN(3), float64(random.IntN(3)))
		}
		got := slices.Clone(want)
		random.Shuffle(len(got), func(i, j int) { got[i], got[j] = got[j], got[i] })
		if err := check(got, want, nil, 0, len(want)); err != nil {
			t.Fatal(err)
		}
		i, c := random.IntN(len(got)), random.IntN(2)
		got[i] = slices.Clone(got[i])
		got[i][c] = row((int(got[i][c].float()) + 1) % 3)[0]
		if check(got, want, nil, 0, len(want)) == nil {
			t.Fatalf("accepted %v for %v", got, want)
		}
	}
}

func TestExactly(t *testing.T) {
	of := func(texts ...string) Result {
		r := Result{Columns: []string{"c"}}
		for _, text := range texts {
			r.Rows = append(r.Rows, Row{{Text, text}})
		}
		return r
	}
	for _, c := range []struct {
		got               Result
		inAnyOrder, inIts bool
	}{
		{of("a", "a", "b"), true, true},
		{of("a", "b", "a"), true, false},
		{of("a", "b", "b"), false, false},
		{of("a", "a"), false, false},
		{of("a", "a", "b", "b"), false, false},
	} {
		for ordered, right := range map[bool]bool{false: c.inAnyOrder, true: c.inIts} {
			if err := Exactly(of("a", "a", "b"), ordered).Check(c.got); (err == nil) != right {
				t.Errorf("%v, ordered %v: %v", c.got.Rows, ordered, err)
			}
		}
	}
}
