package flightsql

import (
	"bytes"
	"context"
	"crypto/rand"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"

	"shoal/catalog/sqlerr"
	"shoal/node/results"
)

const (
	// The headers with which a client asks to go on with a result of which it has some messages.
	executionHeader = "shoal-execution"
	offsetHeader    = "shoal-offset"

	// copyDelay is how long a client may take over a result before it is copied. A copy costs as much as
	// the delivery, and saves no rows: a client that has passed none on can always begin again.
	copyDelay = 250 * time.Millisecond
)

// A delivery sends one execution's result to a client that can resume it. The first
// message names the execution. A whole result is gathered first, so that it can be copied.
type delivery struct {
	stream flight.FlightService_DoGetServer
	whole  func() bool
	result *results.Result // nil once messages go straight to the client
	label  []byte          // for the next message
}

func (h *handler) newDelivery(query string, stream flight.FlightService_DoGetServer, whole func() bool) *delivery {
	id := results.ID{Query: query, Execution: rand.Text()}
	return &delivery{stream: stream, whole: whole, result: h.Results.Begin(id), label: []byte(id.Execution)}
}

// Send borrows data.
func (d *delivery) Send(data *flight.FlightData) error {
	if d.result != nil && d.whole() && d.result.Add(results.Message{Header: bytes.Clone(data.DataHeader), Body: bytes.Clone(data.DataBody)}) {
		return nil
	}
	if d.result != nil {
		err := d.send(d.result.Messages...)
		if d.close(); err != nil {
			return err
		}
	}
	return d.send(results.Message{Header: data.DataHeader, Body: data.DataBody})
}

func (d *delivery) send(messages ...results.Message) error {
	for _, m := range messages {
		if err := d.stream.Send(&flight.FlightData{DataHeader: m.Header, DataBody: m.Body, AppMetadata: d.label}); err != nil {
			return err
		}
		d.label = nil
	}
	return nil
}

// finish sends what was gathered, and has it copied to the standby if that takes long.
func (d *delivery) finish(standby string) error {
	if d.result == nil {
		return nil
	}
	ctx, cancel := context.WithCancel(d.stream.Context())
	defer cancel()
	delivered, copied := make(chan struct{}), make(chan struct{})
	slow := time.AfterFunc(copyDelay, func() {
		defer close(copied)
		d.result.Copy(ctx, standby, delivered)
	})
	err := d.send(d.result.Messages...)
	if err == nil {
		close(delivered)
	}
	if !slow.Stop() {
		defer time.AfterFunc(copyDelay, cancel).Stop() // for a standby that is silent
		<-copied
	}
	return err
}

func (d *delivery) close() {
	if d.result != nil {
		d.result.Release()
		d.result = nil
	}
}

// resume sends the rest of the result that the client has begun, if this peer has a copy of that very execution's.
func (h *handler) resume(t ticket, stream flight.FlightService_DoGetServer) (found bool, err error) {
	ctx := stream.Context()
	id := results.ID{Query: t.Request.ID, Execution: header(ctx, executionHeader)}
	d := &delivery{stream: stream, result: h.Results.Find(id), label: []byte(id.Execution)}
	if d.result == nil {
		return false, nil
	}
	defer d.close()
	offset, err := strconv.Atoi(header(ctx, offsetHeader))
	if err != nil || offset < 0 || offset > len(d.result.Messages) {
		return true, sqlerr.New(sqlerr.InvalidArgument, "the result has %d messages, and cannot be resumed at %.20q", len(d.result.Messages), header(ctx, offsetHeader))
	}
	if _, err := h.Engine.Describe(ctx, t.Request.State, t.Request.SQL); err != nil { // the user may have lost a right
		return true, err
	}
	if offset == len(d.result.Messages) {
		return true, d.send(results.Message{}) // just the name
	}
	return true, d.send(d.result.Messages[offset:]...)
}
