package link

import (
	"time"

	"shoal/catalog/sqlerr"
)

// A Report goes from a peer to a coordinator. One field is set.
type Report struct {
	Applied   int        `cbor:",omitempty"` // the epoch of a change
	Want      *Want      `cbor:",omitempty"`
	Filter    *Filter    `cbor:",omitempty"` // one attempt's part
	Consumed  *Consumed  `cbor:",omitempty"`
	Ended     *Ended     `cbor:",omitempty"`
	Broken    *Broken    `cbor:",omitempty"`
	Inventory *Inventory `cbor:",omitempty"`
	// Failed is a failure of the share that belongs to no attempt.
	Failed *sqlerr.Error `cbor:",omitempty"`
}

// A Want asks for up to Count splits of a scan. The attempt cannot finish before a [Grant] answers it.
type Want struct {
	Attempt     AttemptID
	Scan, Count int
	// Declined, unless nil, gives back a split that this peer cannot read.
	Declined *Declined `cbor:",omitempty"`
}

// Declined names a split by its index, and says why.
type Declined struct {
	Split int
	Cause *sqlerr.Error
}

// Consumed says that an attempt has had all rows of the [plan.Receive] node Input.
type Consumed struct {
	Attempt AttemptID
	Input   int
}

// Broken says that the pages of another peer cannot be had.
type Broken struct {
	Peer  Peer
	Cause string
}

// An Outcome is how an attempt ended.
type Outcome uint8

// The outcomes.
const (
	Finished Outcome = iota
	Failed
	Canceled // it was told to stop, or had used rows that no longer count
	Starved  // pages that it needs are no longer retained
)

// Ended says that an attempt has stopped.
type Ended struct {
	Attempt      AttemptID
	Outcome      Outcome
	Failure      *sqlerr.Error       `cbor:",omitempty"`
	PeakMemory   int64               // of the query on the attempt's peer, so far
	Measurements map[int]Measurement // by node, when analyzing
}

// A Measurement is what one node of a plan did in one attempt.
type Measurement struct {
	Rows, Bytes int64
	Spilled     int64
	Time        time.Duration
}

// An Inventory is what a peer has of an execution that is being adopted.
type Inventory struct {
	Epoch, Generation int // of the last change that it applied
	Attempts          []Holding
}

// A Holding is an attempt that is running or has finished.
type Holding struct {
	ID          AttemptID
	Stage, Slot int
	Round       int
	Finished    bool
	Consumed    []int        // the inputs that it has had all of
	Draws       map[int]Draw // by scan
}

// A Draw is what an attempt has been granted of a scan.
type Draw struct {
	Splits []int
	Closed bool // it will take no more
}
