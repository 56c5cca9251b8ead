package link

import "shoal/planner/stages"

// The protocols. Messages may gain fields within a version; readers skip those that they do not know.
const (
	// ControlProtocol carries an assignment, then orders one way and reports the other.
	// The end of the reports says that the peer has freed the query's memory.
	ControlProtocol = "query/1"
	// PageProtocol carries a fetch, then a reply and pages the other way. The reader ends it, with a reset.
	PageProtocol = "pages/1"
)

// A Query is a planned query and all that a peer needs to run it.
type Query struct {
	ID string
	// Basis stands for all that the plan was made from: the request, its user's rights and the
	// catalog. Work left by a lost coordinator is adopted only if both ID and Basis are the same.
	Basis string
	Plan  *stages.Plan
	// Catalogs are those that the plan scans, as they were defined when it was made.
	Catalogs []Catalog
	Options  Options
}

// A Catalog is the definition from which any peer can open a connector.
type Catalog struct {
	Name, ID   string
	Connector  string
	Properties map[string]string
}

// Options are the settings that bear on running a query.
type Options struct {
	Cache   bool // use the column cache
	Analyze bool // measure each node
	// MemoryLimit bounds the query on each peer. With 0 it may take all of a peer's pool.
	MemoryLimit int64
	// Failover has the work of a lost, silent or slow peer done again. Without it a lost peer fails the query.
	Failover bool
	// HoldBack keeps the result from its reader until it is complete or has so many bytes, or an
	// eighth of the memory limit. Work can be done again only while the reader has had no rows.
	HoldBack int64
}

// An ExecutionID tells one run of a query from every other, of that query too.
type ExecutionID struct {
	Coordinator Peer
	Serial      uint64
}

// An Assignment gives a peer a share in an execution. Orders then say what to run.
type Assignment struct {
	Query     Query
	Execution ExecutionID
	// Slots is the number of parts into which a shuffle divides its rows.
	Slots int
	// To is the peer that is meant, and not a later run of it.
	To Peer
	// Adopts, unless nil, is an execution whose coordinator is lost. The peer carries
	// over what it has of that one, if anything, and reports an [Inventory] first.
	Adopts *ExecutionID `cbor:",omitempty"`
}

// SlotsOf returns the number of tasks among which a stage's input is divided.
func (a *Assignment) SlotsOf(stage *stages.Stage) int {
	if stage.Spread {
		return a.Slots
	}
	return 1
}

// MakesWhole reports whether each task of the stage makes all of the filter, and not only a part.
func (a *Assignment) MakesWhole(stage *stages.Stage, filter stages.RuntimeFilter) bool {
	return filter.Whole || a.SlotsOf(stage) == 1
}

// An AttemptID names one run of a task, within an execution and all that adopt it. None is 0.
type AttemptID uint64

// A Fetch asks a peer for the pages of one partition of an attempt's output, from a sequence number on.
type Fetch struct {
	Execution ExecutionID
	Reader    Peer
	// Epoch is that of the change from which the reader knows the attempt.
	Epoch               int
	Attempt             AttemptID
	Partition, Sequence int
	// Dictionaries is how many bytes of dictionaries the reader has room to keep.
	Dictionaries int
}

// A FetchReply comes before the pages.
type FetchReply struct {
	Dropped bool // they are no longer retained
}
