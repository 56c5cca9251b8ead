package link

import (
	"shoal/connectors/connector"
	"shoal/operators/keyfilter"
	"shoal/planner/plan"
)

// An Order goes from a coordinator to a peer. One field is set.
type Order struct {
	Change  *Change  `cbor:",omitempty"`
	Grant   *Grant   `cbor:",omitempty"`
	Filter  *Filter  `cbor:",omitempty"` // complete
	Listing *Listing `cbor:",omitempty"`
	// Cancel stops an attempt whose rows nobody needs, unless it has finished.
	Cancel AttemptID `cbor:",omitempty"`
	// Stop ends the peer's share. Without it, a share outlives its stream for a while.
	Stop bool `cbor:",omitempty"`
}

// A Change says who runs what from now on. It goes to all peers of the execution,
// each of which applies it as one step and reports its epoch as [Report.Applied].
type Change struct {
	Epoch int
	// Generation grows when the query starts over. Runtime filters do not outlive theirs.
	Generation int
	// Peers are all that have a share. No other is sent a page from now on.
	Peers   []Peer
	Discard []AttemptID
	Covers  []Cover
	Launch  []Launch
}

// A Cover is the attempts whose outputs together are a stage's rows, each row once.
// It replaces the stage's last cover, for all readers that have not come to the end of that.
type Cover struct {
	Stage    int
	Attempts []Placement
}

// A Placement says where an attempt runs.
type Placement struct {
	_    struct{} `cbor:",toarray"`
	ID   AttemptID
	Slot int
	Peer int // in [Change.Peers]
}

// A Launch starts an attempt.
type Launch struct {
	ID          AttemptID
	Stage, Slot int
	Piece       Piece
	// Round counts the changes that have started attempts of the stage before.
	Round int
	// Readers has, for each partition of the output, the number of readers that are to come.
	Readers []int
	// Rival marks an attempt that races another, and is in no cover unless it wins.
	Rival bool
}

// A Piece is the part of a slot's shuffled rows that an attempt takes, by the hash of their keys. The zero Piece is all of them.
type Piece struct{ Index, Of int }

// A Grant gives an attempt splits of a scan, in answer to so many [Want] reports.
type Grant struct {
	Attempt AttemptID
	Scan    int
	Answers int
	Splits  []Split
	Last    bool // no more will come
}

// A Split is a split and its position in its scan's listing.
type Split struct {
	Index int
	connector.Split
}

// A Listing is all splits of a scan. It goes to the standbys.
type Listing struct {
	Scan   int
	Splits []connector.Split
}

// A Filter is a runtime filter or a part of one. With no Keys it passes everything.
type Filter struct {
	ID      plan.FilterID
	Attempt AttemptID // that made the part
	Keys    *keyfilter.Filter
}
