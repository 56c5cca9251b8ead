package merge

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// picture is all that can be observed of a state whose objects are one or two levels deep.
func picture(s *State) []any {
	seen := []any{s.Vector(), s.Conflicts()}
	for parent := range s.List("", "parent") {
		seen = append(seen, parent, slices.Collect(s.List(parent.ID, "child")))
	}
	return seen
}

func applyAll(t *testing.T, changes ...Change) *State {
	t.Helper()
	s := New()
	for _, c := range changes {
		if _, err := s.Apply(c); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

// history has three peers with wrong clocks write to a few names, and now and
// then hear from each other. The changes are in the order that they were made.
func history(t *testing.T, random *rand.Rand) []Change {
	t.Helper()
	var changes []Change
	peers := []*State{New(), New(), New()}
	for step := range 60 {
		i := random.IntN(len(peers))
		peer := peers[i]
		if random.IntN(4) == 0 {
			other := peers[random.IntN(len(peers))].Vector()
			peers[i] = applyAll(t, slices.DeleteFunc(slices.Clone(changes), func(c Change) bool {
				return !other.Has(c.Stamp) && !peer.Vector().Has(c.Stamp)
			})...)
			continue
		}
		key := Key{Kind: "parent", Name: fmt.Sprint(random.IntN(2))}
		if parent, ok := peer.Get(key); ok && random.IntN(2) == 0 {
			key = Key{Parent: parent.ID, Kind: "child", Name: fmt.Sprint(random.IntN(2))}
		}
		w := Write{ID: ID(fmt.Sprint(random.Uint64())), Key: key, Body: []byte{byte(step)}, Restrictive: random.IntN(4) == 0}
		if old, ok := peer.Get(key); ok {
			w.ID, w.Drop = old.ID, random.IntN(4) == 0
		}
		c := peer.Next(Origin(fmt.Sprint(i)), random.Int64N(20), w)
		if _, err := peer.Apply(c); err != nil {
			t.Fatal(err)
		}
		if got, _ := peer.Get(key); !w.Drop && got.Stamp != c.Stamp {
			t.Fatalf("the author of %+v reads %+v", c, got)
		}
		changes = append(changes, c)
	}
	return changes
}

func forEachHistory(t *testing.T, test func(t *testing.T, changes []Change, random *rand.Rand)) {
	t.Helper()
	for seed := range uint64(100) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			test(t, history(t, random), random)
		})
	}
}

func TestOrderAndRepetitionDoNotMatter(t *testing.T) {
	forEachHistory(t, func(t *testing.T, changes []Change, random *rand.Rand) {
		want, got := applyAll(t, changes...), New()
		for !got.Vector().Covers(want.Vector()) {
			c := changes[random.IntN(len(changes))]
			wantNew, wantEarly := !got.Vector().Has(c.Stamp), !got.Vector().Covers(c.Seen)
			isNew, err := got.Apply(c)
			if errors.Is(err, ErrEarly) != wantEarly || isNew != (wantNew && !wantEarly) {
				t.Fatalf("Apply(%+v) = %v, %v", c, isNew, err)
			}
		}
		if !reflect.DeepEqual(picture(got), picture(want)) {
			t.Errorf("got  %+v\nwant %+v", picture(got), picture(want))
		}
	})
}

// A join is what a sync does: one peer takes what it lacks, in the order that the other applied it.
func TestJoinIsCommutativeAssociativeAndIdempotent(t *testing.T) {
	forEachHistory(t, func(t *testing.T, changes []Change, random *rand.Rand) {
		someLog := func() []Change { // what the author of some change had
			seen := changes[random.IntN(len(changes))].Seen
			return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return !seen.Has(c.Stamp) })
		}
		join := func(mine, theirs []Change) []Change {
			have := applyAll(t, mine...).Vector()
			return slices.Concat(mine, slices.DeleteFunc(slices.Clone(theirs), func(c Change) bool { return have.Has(c.Stamp) }))
		}
		a, b, c := someLog(), someLog(), someLog()
		for law, logs := range map[string][2][]Change{
			"commutative": {join(a, b), join(b, a)},
			"associative": {join(join(a, b), c), join(a, join(b, c))},
			"idempotent":  {slices.Concat(a, b, a, b), join(a, b)},
		} {
			if left, right := picture(applyAll(t, logs[0]...)), picture(applyAll(t, logs[1]...)); !reflect.DeepEqual(left, right) {
				t.Errorf("not %s:\n%+v\n%+v", law, left, right)
			}
		}
	})
}

// Every write is visible, listed as a conflict, or was knowingly superseded:
// exactly one of the three. Nothing dropped is visible.
func TestNoWriteIsLostSilently(t *testing.T) {
	forEachHistory(t, func(t *testing.T, changes []Change, _ *rand.Rand) {
		s := applyAll(t, changes...)
		visible, listed := map[Stamp]int{}, map[Stamp]int{}
		for parent := range s.List("", "parent") {
			visible[parent.Stamp]++
			for child := range s.List(parent.ID, "child") {
				visible[child.Stamp]++
			}
		}
		for _, c := range s.Conflicts() {
			listed[c.Stamp]++
		}
		for _, c := range changes {
			w, gone := c.Writes[0], 0
			for _, other := range changes {
				o := other.Writes[0]
				drops := o.Drop && (o.ID == w.ID || o.ID == w.Key.Parent)
				if w.Drop || other.Seen.Has(c.Stamp) && (drops || o.ID == w.ID) {
					gone = 1
				}
				if drops && visible[c.Stamp] > 0 {
					t.Errorf("%+v is visible after %+v", c, other)
				}
			}
			if visible[c.Stamp]+listed[c.Stamp]+gone != 1 {
				t.Errorf("%+v: visible %d, listed %d, superseded %d", c, visible[c.Stamp], listed[c.Stamp], gone)
			}
		}
	})
}

func TestCloneLeavesTheOriginalAlone(t *testing.T) {
	forEachHistory(t, func(t *testing.T, changes []Change, _ *rand.Rand) {
		half := changes[:len(changes)/2]
		original := applyAll(t, half...)
		clone := original.Clone()
		for _, c := range changes {
			if _, err := clone.Apply(c); err != nil {
				t.Fatal(err)
			}
		}
		if !reflect.DeepEqual(picture(original), picture(applyAll(t, half...))) {
			t.Error("changes to a clone show in the original")
		}
	})
}

func TestWhoWins(t *testing.T) {
	key, other := Key{Kind: "parent", Name: "x"}, Key{Kind: "parent", Name: "y"}
	create := New().Next("founder", 1, Write{ID: "x", Key: key})
	for _, c := range []struct {
		name           string
		earlier, later Write
		winner, loser  Origin
		reason         Reason
	}{
		{"later update", Write{ID: "x", Key: key}, Write{ID: "x", Key: key}, "later", "earlier", LostToUpdate},
		{"restrictive update", Write{ID: "x", Key: key, Restrictive: true}, Write{ID: "x", Key: key}, "earlier", "later", LostToUpdate},
		{"drop", Write{ID: "x", Key: key, Drop: true}, Write{ID: "x", Key: key, Restrictive: true}, "", "later", LostToDrop},
		{"later create", Write{ID: "1", Key: other}, Write{ID: "2", Key: other}, "later", "earlier", LostName},
		{"drop of parent", Write{ID: "x", Key: key, Drop: true}, Write{ID: "1", Key: Key{Parent: "x"}}, "", "later", LostParent},
	} {
		base := applyAll(t, create)
		s := applyAll(t, create, base.Next("earlier", 10, c.earlier), base.Next("later", 20, c.later))
		winner, _ := s.Get(c.later.Key)
		conflicts := s.Conflicts()
		if winner.Stamp.Origin != c.winner || len(conflicts) != 1 || conflicts[0].Stamp.Origin != c.loser || conflicts[0].Reason != c.reason {
			t.Errorf("%s: %+v won, over %+v", c.name, winner, conflicts)
		}
	}
}

func TestAClockFarAheadLeavesNoTrace(t *testing.T) {
	w := Write{ID: "x", Key: Key{Kind: "parent", Name: "x"}}
	wrong := New().Next("wrong", math.MaxInt64, w)
	base := applyAll(t, wrong)
	s := applyAll(t, wrong, base.Next("sooner", 10, w), base.Next("later", 20, w))
	if winner, _ := s.Get(w.Key); winner.Stamp != (Stamp{"later", 1, 20}) {
		t.Errorf("%+v won", winner)
	}
}
