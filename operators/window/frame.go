package window

// A Frame is the rows of its partition that a function sees from each row.
type Frame struct {
	Unit       Unit
	Start, End Bound
}

// DefaultFrame is the frame of a window that names none.
var DefaultFrame = Frame{Unit: Range, Start: UnboundedPreceding, End: CurrentRow}

// A Unit is what a frame's bounds count.
type Unit uint8

// The units.
const (
	Rows Unit = iota
	Range
	Groups
)

// A Bound is one end of a frame.
type Bound uint8

// The bounds, in order.
const (
	UnboundedPreceding Bound = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)
