package coordinator

import (
	"errors"
	"io"

	"golang.org/x/sync/errgroup"

	"shoal/catalog/sqlerr"
	"shoal/node/link"
	"shoal/planner/explain"
)

// supervise holds the control stream to another peer, from its assignment to its last report.
func (e *Execution) supervise(mesh link.Mesh, peer int, orders *link.Outbox[link.Order]) error {
	remote := e.assignment.Peers[peer]
	stream, err := mesh.Open(e.ctx, remote.Name, link.ControlProtocol)
	if err != nil {
		return link.Lost(remote, err)
	}
	group, ctx := errgroup.WithContext(e.ctx)
	defer link.Bind(ctx, stream)()
	group.Go(func() (err error) {
		defer sqlerr.Recover(&err)
		if err := link.Write(stream, e.assignment); err != nil {
			return err
		}
		return orders.Send(ctx, stream)
	})
	group.Go(func() (err error) {
		defer sqlerr.Recover(&err)
		return e.listen(peer, stream)
	})
	return link.Lost(remote, group.Wait()) // of no account once the result is complete
}

// listen hears a peer's reports, and returns why they ended.
func (e *Execution) listen(peer int, reports io.Reader) error {
	for {
		var report link.Report
		if err := link.Read(reports, &report); errors.Is(err, io.EOF) {
			return errors.New("it gave up its tasks")
		} else if err != nil {
			return err
		}
		e.hear(peer, report)
	}
}

// hear acts on a report of a peer, this one included. It never waits for the network.
func (e *Execution) hear(peer int, report link.Report) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case report.Failed != nil:
		e.fail(e.blame(peer, report.Failed))
	case report.Want != nil:
		s := e.scans[report.Want.Scan]
		s.want(peer, report.Want.Count)
		e.grant(s)
	case report.Filter != nil:
		e.unite(report.Filter)
	case report.Ended != nil:
		e.taskEnded(peer, report.Ended)
	}
}

// blame names the peer in an error that another might not have met.
func (e *Execution) blame(peer int, failure *sqlerr.Error) *sqlerr.Error {
	switch failure.Code {
	case sqlerr.SourceFailed, sqlerr.FileNotFound, sqlerr.SourceChanged, sqlerr.CorruptData, sqlerr.OutOfMemory, sqlerr.Internal:
		if len(e.assignment.Peers) > 1 {
			named := *failure
			named.Msg += " (on peer " + e.assignment.Peers[peer].Name + ")"
			return &named
		}
	}
	return failure
}

func (e *Execution) taskEnded(peer int, ended *link.Ended) {
	e.peaks[peer] = max(e.peaks[peer], ended.PeakMemory)
	for node, m := range ended.Measurements {
		if e.measurements == nil {
			e.measurements = map[int][]explain.Measurement{}
		}
		e.measurements[node] = append(e.measurements[node],
			explain.Measurement{Peer: e.assignment.Peers[peer].Name, Rows: m.Rows, Bytes: m.Bytes, Time: m.Time})
	}
	for _, s := range e.scans {
		if s.stage == ended.Task.Stage {
			s.expose(peer)
			e.grant(s)
		}
	}
	if ended.Task.Stage == len(e.assignment.Query.Plan.Stages)-1 && e.ctx.Err() == nil {
		close(e.complete)
		for _, order := range e.orders {
			order(link.Order{Stop: true})
		}
	}
}
