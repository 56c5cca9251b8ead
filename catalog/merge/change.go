package merge

import (
	"cmp"
	"maps"

	"github.com/fxamacker/cbor/v2"
)

// An Origin is a source of changes, which it numbers from 1 with no gaps.
type Origin string

// An ID names an object for good. It is random and never reused.
type ID string

// A Vector holds the number of changes seen from each origin.
type Vector map[Origin]uint64

// Covers reports whether v has seen all that other has.
func (v Vector) Covers(other Vector) bool {
	for origin, seq := range other {
		if v[origin] < seq {
			return false
		}
	}
	return true
}

// Has reports whether v has seen the change with the given stamp.
func (v Vector) Has(s Stamp) bool { return v[s.Origin] >= s.Seq }

// A Stamp identifies a change and places it in time.
type Stamp struct {
	Origin Origin
	Seq    uint64
	// Time, in Unix nanoseconds, only ranks concurrent changes: one that has seen
	// another supersedes it whatever their times. So it is not raised past the
	// times that its author had seen, which would spread one wrong clock for good.
	Time int64
}

// A Change is the atomic effect of one statement.
type Change struct {
	Stamp
	Seen   Vector // what its author had applied
	Writes []Write
}

// A Key is the name of an object. Only one object is visible under a key.
type Key struct {
	Parent ID // the object that this one lives in and is dropped with, if any
	Kind   string
	Name   string
}

func (k Key) compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Parent, other.Parent), cmp.Compare(k.Kind, other.Kind), cmp.Compare(k.Name, other.Name))
}

// A Write creates, replaces or drops one object.
type Write struct {
	ID  ID
	Key Key // fixed by the write that creates the object
	// Body is opaque here, so that kinds and fields from a newer release survive.
	Body cbor.RawMessage `cbor:",omitempty"`
	Drop bool            `cbor:",omitempty"`
	// Restrictive makes the write beat concurrent ones that are not.
	Restrictive bool `cbor:",omitempty"`
}

// Next returns the change that origin makes after seeing s, when its clock reads now.
func (s *State) Next(origin Origin, now int64, writes ...Write) Change {
	stamp := Stamp{Origin: origin, Seq: s.vector[origin] + 1, Time: now}
	return Change{Stamp: stamp, Seen: maps.Clone(s.vector), Writes: writes}
}
