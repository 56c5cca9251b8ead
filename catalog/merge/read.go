package merge

import (
	"iter"
	"slices"
)

// Claimants returns the winning version of each object that was created under
// key and not dropped. The first is the visible one; any others lost the name.
func (s *State) Claimants(key Key) []Version {
	if parent, _ := s.object(key.Parent); parent.dropped {
		return nil
	}
	objects := slices.Collect(s.from(key, func(k Key) bool { return k == key }))
	slices.SortStableFunc(objects, func(a, b object) int { return a.first.compare(b.first) })
	var claimants []Version
	for _, o := range objects {
		if o.live() {
			claimants = append(claimants, o.versions[0])
		}
	}
	return claimants
}

// Get returns the object that is visible under key.
func (s *State) Get(key Key) (Version, bool) {
	if claimants := s.Claimants(key); len(claimants) > 0 {
		return claimants[0], true
	}
	return Version{}, false
}

// List yields the visible objects of one kind in parent, sorted by name.
func (s *State) List(parent ID, kind string) iter.Seq[Version] {
	return func(yield func(Version) bool) {
		for o := range s.from(Key{Parent: parent, Kind: kind}, func(k Key) bool { return k.Parent == parent && k.Kind == kind }) {
			if v, _ := s.Get(o.first.Key); v.ID == o.first.ID && !yield(v) {
				return
			}
		}
	}
}

// A Reason says what a version lost to.
type Reason string

// The reasons for a [Conflict].
const (
	LostToUpdate Reason = "it was changed on another peer at the same time"
	LostToDrop   Reason = "it was dropped on another peer at the same time"
	LostName     Reason = "the name was taken on another peer at the same time"
	LostParent   Reason = "what it belongs to was dropped or lost its name"
)

// A Conflict is a version that was acknowledged to its author and is hidden by
// a concurrent change.
type Conflict struct {
	Version
	Reason Reason
}

// Conflicts returns the hidden versions in key order. Each stays until a
// change whose author has seen it replaces or drops its object.
func (s *State) Conflicts() []Conflict {
	var conflicts []Conflict
	s.byKey.Ascend(func(o object) bool {
		losers, reason := o.versions, s.hidden(o)
		if reason == "" {
			losers, reason = o.versions[1:], LostToUpdate
		}
		for _, v := range losers {
			conflicts = append(conflicts, Conflict{v, reason})
		}
		return true
	})
	return conflicts
}

// hidden returns why o cannot be seen, if it cannot.
func (s *State) hidden(o object) Reason {
	if o.dropped {
		return LostToDrop
	}
	if parent, ok := s.object(o.first.Key.Parent); ok && s.hidden(parent) != "" {
		return LostParent
	}
	if v, _ := s.Get(o.first.Key); v.ID != o.first.ID {
		return LostName
	}
	return ""
}

// All yields the winning version of every visible object, in key order.
func (s *State) All() iter.Seq[Version] {
	return func(yield func(Version) bool) {
		s.byKey.Ascend(func(o object) bool { return s.hidden(o) != "" || yield(o.versions[0]) })
	}
}

// KeyOf returns the key that an object was created under, even if it is dropped.
func (s *State) KeyOf(id ID) (Key, bool) {
	o, ok := s.object(id)
	return o.first.Key, ok
}
