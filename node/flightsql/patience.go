package flightsql

import (
	"cmp"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"

	"shoal/catalog/sqlerr"
	"shoal/node/session"
)

// keep holds a plan, and the memory tables that it reads, until its client asks for the result or is late.
// A read that is asked for after that is planned again.
func (h *handler) keep(query string, statement *session.Statement) {
	expire := func() {
		h.plans.Remove(query)
		statement.Forget()
	}
	h.plans.Add(query, &planned{statement: statement, expiry: time.AfterFunc(cmp.Or(h.ClientTimeout, ticketLife), expire)})
}

// A patientStream gives up on a client that does not read. It must not be used after an error.
type patientStream struct {
	flight.FlightService_DoGetServer
	timeout time.Duration   // 0 is for ever
	stopped <-chan struct{} // of the statement, once there is one
}

// Send waits beside gRPC's own, which nothing interrupts but the end of the call.
func (s *patientStream) Send(data *flight.FlightData) error {
	// The caller resets its message even after an error, though not the bytes.
	message := &flight.FlightData{FlightDescriptor: data.FlightDescriptor, DataHeader: data.DataHeader, DataBody: data.DataBody, AppMetadata: data.AppMetadata}
	sent := make(chan error, 1)
	go func() { sent <- s.FlightService_DoGetServer.Send(message) }()
	var late <-chan time.Time
	if s.timeout > 0 {
		late = time.After(s.timeout)
	}
	select {
	case err := <-sent:
		return err
	case <-s.stopped:
		return sqlerr.New(sqlerr.QueryCanceled, "the query was stopped")
	case <-late:
		return sqlerr.New(sqlerr.QueryCanceled, "the client read none of the result for %s", s.timeout).
			WithHint("read it sooner, or raise the peer's --client-timeout")
	}
}
