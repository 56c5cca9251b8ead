package link

import (
	"time"

	"shoal/catalog/sqlerr"
	"shoal/connectors/connector"
	"shoal/operators/keyfilter"
	"shoal/planner/plan"
	"shoal/planner/stages"
)

// The protocols. Messages may gain fields within a version; readers skip those that they do not know.
const (
	// ControlProtocol carries an assignment, then orders one way and reports the other.
	// The end of the reports says that the peer has freed the query's memory. A reset cancels the query.
	ControlProtocol = "query/1"
	// PageProtocol carries a fetch, then pages the other way. A byte after the fetch
	// says that no more are wanted.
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

// An Assignment has a peer start its tasks of a query.
type Assignment struct {
	Query     Query
	Execution ExecutionID
	// Peers begin with the coordinator. Within an execution, a peer is known by its position here.
	Peers []Peer
}

// PeersOf returns the peers that have a task of the stage.
func (a *Assignment) PeersOf(stage *stages.Stage) []Peer {
	if stage.Spread {
		return a.Peers
	}
	return a.Peers[:1]
}

// MakesWhole reports whether each task of the stage makes all of the filter, and not only a part.
func (a *Assignment) MakesWhole(stage *stages.Stage, filter stages.RuntimeFilter) bool {
	return filter.Whole || len(a.PeersOf(stage)) == 1
}

// A TaskID names a task among those of an execution on one peer.
type TaskID struct{ Stage, Attempt int }

// An Order goes from a coordinator to a peer. One field is set.
type Order struct {
	Grant  *Grant  `cbor:",omitempty"`
	Filter *Filter `cbor:",omitempty"` // complete
	Stop   bool    `cbor:",omitempty"` // the result is complete
}

// A Report goes from a peer to a coordinator. One field is set.
type Report struct {
	Want   *Want         `cbor:",omitempty"`
	Filter *Filter       `cbor:",omitempty"` // one task's part
	Ended  *Ended        `cbor:",omitempty"`
	Failed *sqlerr.Error `cbor:",omitempty"`
}

// A Want asks for up to Count splits of a scan. One [Grant] answers it.
type Want struct{ Scan, Count int }

// A Grant gives a task splits that no other task has.
type Grant struct {
	Scan   int
	Splits []connector.Split
	Last   bool // no more will come
}

// A Filter is a runtime filter or a part of one. With no Keys it passes everything.
type Filter struct {
	ID   plan.FilterID
	Keys *keyfilter.Filter
}

// Ended says that a task has stopped. If it failed, that was reported first.
type Ended struct {
	Task         TaskID
	PeakMemory   int64               // of the query on the task's peer, so far
	Measurements map[int]Measurement // by node, when analyzing
}

// A Measurement is what one node of a plan did in one task.
type Measurement struct {
	Rows, Bytes int64
	Time        time.Duration
}

// A Fetch asks a peer for the pages of one partition of a task's output, from a sequence number on.
type Fetch struct {
	Execution           ExecutionID
	Task                TaskID
	Partition, Sequence int
}
