package shoal

import (
	"context"
	"errors"
	"io"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc/metadata"

	"shoal/catalog/sqlerr"
)

// maxHeld is how many bytes of a result are held until it is complete. Up to then the read can begin again.
const maxHeld = 64 << 20

// A result is the messages of one execution of a statement, on their way to a receiver.
type result struct {
	ticket *flight.Ticket
	out    Receiver
	limit  int // of the bytes held

	execution string // of the messages held; empty if they cannot be continued
	held      []*flight.FlightData
	bytes     int
	rest      flight.FlightService_DoGetClient // nil once all is held

	begun   bool  // the receiver has had something
	refusal error // the receiver's
	trailer metadata.MD
}

// fetch reads from a peer what is missing. Only a result past the limit is passed on here.
func (r *result) fetch(ctx context.Context, c *conn) error {
	if r.execution != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "shoal-execution", r.execution, "shoal-offset", strconv.Itoa(len(r.held)))
	}
	stream, err := c.Client.Client.DoGet(ctx, r.ticket)
	if err != nil {
		return translate(err)
	}
	for first := true; first || r.bytes <= r.limit; first = false {
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) && !first {
			r.trailer = stream.Trailer()
			return nil
		} else if err != nil {
			return translate(err)
		}
		if execution := string(message.AppMetadata); first && (execution == "" || execution != r.execution) {
			r.execution, r.held, r.bytes = execution, nil, 0 // the peer has no copy, and has run the statement again
		}
		if len(message.DataHeader) > 0 {
			r.held, r.bytes = append(r.held, message), r.bytes+len(message.DataHeader)+len(message.DataBody)
		}
	}
	r.rest = stream
	if err := r.deliver(); err != nil || r.refusal != nil {
		return err
	}
	r.trailer = stream.Trailer()
	return nil
}

// deliver passes on what is held, and then the rest. It returns the peer's error, and keeps the receiver's.
func (r *result) deliver() error {
	r.begun = true
	reader, err := flight.NewRecordReader(r)
	if err != nil {
		return translate(err)
	}
	defer reader.Release()
	if reader.Schema().NumFields() > 0 {
		r.refusal = r.out.Begin(reader.Schema())
	}
	for r.refusal == nil && reader.Next() {
		r.refusal = r.out.Write(reader.RecordBatch())
	}
	return translate(reader.Err())
}

// Recv implements [flight.DataStreamReader].
func (r *result) Recv() (message *flight.FlightData, _ error) {
	switch {
	case len(r.held) > 0:
		message, r.held[0], r.held = r.held[0], nil, r.held[1:]
		return message, nil
	case r.rest != nil:
		return r.rest.Recv()
	}
	return nil, io.EOF
}

func errResultLost(cause error) error {
	return sqlerr.New(sqlerr.ResultLost, "the result is lost after its first rows: %s", sqlerr.From(cause).Msg).
		WithHint("discard them and run the query again; only a result of up to %d MiB outlives its peer", maxHeld>>20)
}
