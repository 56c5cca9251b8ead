package shoal

import (
	"context"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"shoal/catalog/sqlerr"
)

// A Receiver takes a result as it arrives. It is not called for a statement that has none.
type Receiver interface {
	Begin(*arrow.Schema) error
	// Write borrows the record until it returns.
	Write(arrow.RecordBatch) error
}

// An Outcome is what a statement did, besides its result.
type Outcome struct {
	// Written counts the rows that were added to a table, and is -1 for a statement that adds none.
	Written int64
	// Warning, if not empty, is for the user.
	Warning string
}

// Run runs one statement. Each parameter is text that takes the type that its place needs.
// If the connection breaks during a write, the error is [sqlerr.OutcomeUnknown].
func (c *Client) Run(ctx context.Context, sql string, parameters []string, out Receiver) (Outcome, error) {
	ctx, cancel := context.WithCancel(c.authorized(ctx))
	defer cancel()
	info, err := c.plan(ctx, sql, parameters)
	if err != nil {
		return Outcome{}, translate(err)
	}
	if len(info.Endpoint) != 1 {
		return Outcome{}, sqlerr.New(sqlerr.NotSupported, "the result has %d endpoints, and this client reads one", len(info.Endpoint))
	}
	broken := func(err error) error {
		if string(info.AppMetadata) == "write" && reported(err) == nil {
			return sqlerr.New(sqlerr.OutcomeUnknown, "the write may or may not have happened: %v", translate(err)).WithHint("check before you repeat it")
		}
		return translate(err)
	}

	var trailer metadata.MD
	reader, err := c.flight.DoGet(ctx, info.Endpoint[0].Ticket, grpc.Trailer(&trailer))
	if err != nil {
		return Outcome{}, broken(err)
	}
	defer reader.Release()
	if reader.Schema().NumFields() > 0 {
		err = out.Begin(reader.Schema())
	}
	for err == nil && reader.Next() {
		err = out.Write(reader.RecordBatch())
	}
	if err != nil {
		return Outcome{}, err
	}
	if err := reader.Err(); err != nil {
		return Outcome{}, broken(err)
	}
	outcome := Outcome{Written: -1, Warning: strings.Join(trailer.Get("shoal-warning-bin"), "")}
	if written, err := strconv.ParseInt(strings.Join(trailer.Get("shoal-rows-written"), ""), 10, 64); err == nil {
		outcome.Written = written
	}
	return outcome, nil
}

func (c *Client) plan(ctx context.Context, sql string, parameters []string) (*flight.FlightInfo, error) {
	if len(parameters) == 0 {
		return c.flight.Execute(ctx, sql)
	}
	prepared, err := c.flight.Prepare(ctx, sql)
	if err != nil {
		return nil, err
	}
	defer func() { _ = prepared.Close(ctx) }() // the peer keeps nothing for it
	fields, columns := make([]arrow.Field, len(parameters)), make([]arrow.Array, len(parameters))
	for i, text := range parameters {
		column := array.NewStringBuilder(memory.DefaultAllocator)
		column.Append(text)
		fields[i], columns[i] = arrow.Field{Name: strconv.Itoa(i), Type: arrow.BinaryTypes.String}, column.NewArray()
	}
	prepared.SetParameters(array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, 1))
	return prepared.Execute(ctx)
}
