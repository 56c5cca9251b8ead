// Package merge is the catalog's replicated state machine. It does no I/O and
// does not look inside objects.
//
// A [State] depends only on which changes were applied, never on their order
// or repetition, because
//   - a change is applied only after all that its author had seen;
//   - a write supersedes exactly the versions that its author had seen;
//   - a drop is permanent and beats any update;
//   - of concurrent versions of an object, or objects under one key, the
//     restrictive one wins, and otherwise the later. See [State.Conflicts].
//
// Start at [State.Apply].
package merge

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/google/btree"
)

// ErrEarly means that a change depends on one that has not been applied.
var ErrEarly = errors.New("a change arrived before one that it depends on")

// A Version is the value that one change gave an object.
type Version struct {
	Write
	Stamp Stamp
}

// compare orders concurrent versions, the winner first.
func (v Version) compare(other Version) int {
	if v.Restrictive != other.Restrictive {
		if v.Restrictive {
			return -1
		}
		return 1
	}
	return cmp.Or(cmp.Compare(other.Stamp.Time, v.Stamp.Time), cmp.Compare(other.Stamp.Origin, v.Stamp.Origin))
}

// An object is replaced, never modified, since states share it.
type object struct {
	first    Version   // without its body; ranks the object under its key, so that an update never moves a name
	versions []Version // those that nothing has superseded, the winner first
	dropped  bool
}

func (o object) live() bool { return !o.dropped && len(o.versions) > 0 }

// A State is the result of some changes. Any number of goroutines may read it
// while none applies a change.
type State struct {
	vector Vector
	byID   *btree.BTreeG[object]
	byKey  *btree.BTreeG[object] // only objects that have versions
}

// New returns the state before any change.
func New() *State {
	const degree = 8
	return &State{
		vector: Vector{},
		byID:   btree.NewG(degree, func(a, b object) bool { return a.first.ID < b.first.ID }),
		byKey: btree.NewG(degree, func(a, b object) bool {
			return cmp.Or(a.first.Key.compare(b.first.Key), cmp.Compare(a.first.ID, b.first.ID)) < 0
		}),
	}
}

// Clone returns a state that can go on without s, at a cost that does not grow
// with the objects. It may run beside readers of s, but not beside another Clone.
func (s *State) Clone() *State {
	return &State{vector: maps.Clone(s.vector), byID: s.byID.Clone(), byKey: s.byKey.Clone()}
}

// Vector returns what s has seen. It must not be modified.
func (s *State) Vector() Vector { return s.vector }

// Apply merges c and reports whether it was new. After [ErrEarly], s is unchanged.
func (s *State) Apply(c Change) (bool, error) {
	if s.vector.Has(c.Stamp) {
		return false, nil
	}
	if s.vector[c.Origin] != c.Seq-1 || !s.vector.Covers(c.Seen) {
		return false, ErrEarly
	}
	s.vector[c.Origin] = c.Seq
	for _, w := range c.Writes {
		s.write(Version{w, c.Stamp}, c.Seen)
	}
	return true, nil
}

func (s *State) write(v Version, seen Vector) {
	o, ok := s.object(v.ID)
	if !ok {
		o.first = v
		o.first.Body = nil
	}
	o.versions = unseen(o.versions, seen)
	if v.Drop {
		o.dropped = true
		for _, child := range slices.Collect(s.from(Key{Parent: v.ID}, func(k Key) bool { return k.Parent == v.ID })) {
			child.versions = unseen(child.versions, seen)
			s.put(child)
		}
	} else {
		v.Key = o.first.Key
		o.versions = append(o.versions, v)
		slices.SortFunc(o.versions, Version.compare)
	}
	s.put(o)
}

func unseen(versions []Version, seen Vector) []Version {
	return slices.DeleteFunc(slices.Clone(versions), func(v Version) bool { return seen.Has(v.Stamp) })
}

func (s *State) put(o object) {
	s.byID.ReplaceOrInsert(o)
	if len(o.versions) > 0 {
		s.byKey.ReplaceOrInsert(o)
	} else {
		s.byKey.Delete(o)
	}
}

func (s *State) object(id ID) (object, bool) {
	return s.byID.Get(object{first: Version{Write: Write{ID: id}}})
}

// from yields objects in key order, from start and for as long as their keys are within.
func (s *State) from(start Key, within func(Key) bool) iter.Seq[object] {
	return func(yield func(object) bool) {
		s.byKey.AscendGreaterOrEqual(object{first: Version{Write: Write{Key: start}}}, func(o object) bool {
			return within(o.first.Key) && yield(o)
		})
	}
}
