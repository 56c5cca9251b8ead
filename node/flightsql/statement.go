package flightsql

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"google.golang.org/grpc/metadata"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/node/arrowmap"
	"shoal/node/auth"
	"shoal/node/session"
	"shoal/operators/expr"
	"shoal/operators/pipeline"
)

const (
	ticketPurpose auth.Purpose = "ticket"
	ticketLife                 = time.Hour
	// maxPlans bounds the plans that wait for their DoGet, and the writes whose outcomes are remembered.
	maxPlans = 1024

	// writeMarker is the application metadata of a FlightInfo whose statement writes.
	writeMarker = "write"
	// The trailers of a DoGet.
	writtenTrailer = "shoal-rows-written"
	warningTrailer = "shoal-warning-bin"
)

// A ticket lets any peer run a read. A write runs only where it was planned, and once.
type ticket struct {
	Request session.Request
	Schema  types.Schema
	Writes  bool
}

// planned is a statement between its GetFlightInfo and its DoGet. A write stays on, with how it ended.
type planned struct {
	statement *session.Statement

	once    sync.Once
	records []arrow.RecordBatch
	outcome session.Outcome
	err     error
}

func (h *handler) GetFlightInfoStatement(ctx context.Context, query flightsql.StatementQuery, d *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return h.plan(ctx, query.GetQuery(), nil, d)
}

func (h *handler) GetSchemaStatement(ctx context.Context, query flightsql.StatementQuery, _ *flight.FlightDescriptor) (*flight.SchemaResult, error) {
	return h.schema(ctx, query.GetQuery())
}

func (h *handler) DoPutCommandStatementUpdate(ctx context.Context, update flightsql.StatementUpdate) (int64, error) {
	return h.update(ctx, update.GetQuery(), nil)
}

func (h *handler) schema(ctx context.Context, sql string) (*flight.SchemaResult, error) {
	d, err := h.Engine.Describe(ctx, callerOf(ctx).state, sql)
	return &flight.SchemaResult{Schema: flight.SerializeSchema(arrowmap.Schema(d.Schema), h.Alloc)}, err
}

func (h *handler) plan(ctx context.Context, sql string, parameters []*expr.Expr, d *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	c := callerOf(ctx)
	request := session.NewRequest(c.state, sql, parameters...)
	statement, err := h.Engine.Plan(ctx, request)
	if err != nil {
		return nil, err
	}
	t := ticket{request, statement.Schema, statement.Writes}
	if t.Writes {
		t.Request = session.Request{ID: request.ID} // it is never planned again, and its text may hold a password
	}
	signed, err := h.signer.Sign(ticketPurpose, c.user, ticketLife, t)
	if err != nil {
		return nil, err
	}
	packed, err := flightsql.CreateStatementQueryTicket([]byte(signed))
	if err != nil {
		return nil, err
	}
	h.plans.Add(request.ID, &planned{statement: statement})

	info := h.info(arrowmap.Schema(statement.Schema), d, packed)
	if t.Writes {
		info.AppMetadata = []byte(writeMarker)
	}
	// Given a schema, ADBC starts DoGet in the background and returns, and the next statement cancels it.
	// Without one it waits for DoGet, as a statement that nobody fetches from needs.
	if len(statement.Schema) == 0 && strings.Contains(strings.Join(metadata.ValueFromIncomingContext(ctx, "user-agent"), " "), "ADBC") {
		info.Schema = nil
	}
	return info, nil
}

func (h *handler) info(schema *arrow.Schema, d *flight.FlightDescriptor, ticket []byte) *flight.FlightInfo {
	return &flight.FlightInfo{
		Schema: flight.SerializeSchema(schema, h.Alloc), FlightDescriptor: d, TotalRecords: -1, TotalBytes: -1,
		Endpoint: []*flight.FlightEndpoint{{Ticket: &flight.Ticket{Ticket: ticket}}},
	}
}

func (h *handler) redeem(signed []byte, stream flight.FlightService_DoGetServer) error {
	ctx := stream.Context()
	var t ticket
	if err := h.verify(ctx, ticketPurpose, signed, &t); err != nil {
		return err
	}
	// The writer sends the schema with the first record or on Close, and so not before an early error.
	w := flight.NewRecordWriter(stream, ipc.WithSchema(arrowmap.Schema(t.Schema)))
	redeem := h.redeemRead
	if t.Writes {
		redeem = h.redeemWrite
	}
	outcome, err := redeem(ctx, t, w.Write)
	if err != nil {
		return err
	}
	stream.SetTrailer(metadata.Pairs(writtenTrailer, strconv.FormatInt(outcome.Written, 10), warningTrailer, outcome.Warning))
	return w.Close()
}

// redeemRead plans again only if the ticket was used before, or is another peer's.
func (h *handler) redeemRead(ctx context.Context, t ticket, send func(arrow.RecordBatch) error) (_ session.Outcome, err error) {
	p, ok := h.plans.Peek(t.Request.ID)
	if !ok || !h.plans.Remove(t.Request.ID) {
		p = new(planned)
		if p.statement, err = h.Engine.Plan(ctx, t.Request); err != nil {
			return session.Outcome{}, err
		}
	}
	if !slices.Equal(p.statement.Schema, t.Schema) {
		return session.Outcome{}, sqlerr.New(sqlerr.SourceChanged, "the columns of the result have changed since the ticket was made").WithHint("run the query again")
	}
	return h.run(ctx, p.statement, arrowmap.Sink(t.Schema, send))
}

// redeemWrite gives every redemption the outcome of the first.
func (h *handler) redeemWrite(ctx context.Context, t ticket, send func(arrow.RecordBatch) error) (session.Outcome, error) {
	p, ok := h.plans.Get(t.Request.ID)
	if !ok {
		return session.Outcome{}, sqlerr.New(sqlerr.OutcomeUnknown, "this peer has no record of query %s, which writes, and will not run it again", t.Request.ID).
			WithHint("look in system.runtime.queries, or at what it writes, before you repeat it")
	}
	p.once.Do(func() {
		p.outcome, p.err = h.run(ctx, p.statement, arrowmap.Sink(t.Schema, func(r arrow.RecordBatch) error {
			p.records = append(p.records, r) // at most the lines of a plan
			return nil
		}))
		p.statement = nil // its plan keeps the tables that it read alive
	})
	for _, record := range p.records {
		if err := send(record); err != nil {
			return p.outcome, err
		}
	}
	return p.outcome, p.err
}

func (h *handler) run(ctx context.Context, statement *session.Statement, out pipeline.Sink) (session.Outcome, error) {
	outcome, err := statement.Run(ctx, out)
	if err == nil && outcome.Change != nil {
		_, err = h.Sessions.Apply(ctx, callerOf(ctx).session, outcome.Change)
	}
	return outcome, err
}

// update runs a statement of any kind at once, and returns the rows that it wrote.
func (h *handler) update(ctx context.Context, sql string, parameters []*expr.Expr) (int64, error) {
	statement, err := h.Engine.Plan(ctx, session.NewRequest(callerOf(ctx).state, sql, parameters...))
	if err != nil {
		return 0, err
	}
	outcome, err := h.run(ctx, statement, session.Discard())
	return max(0, outcome.Written), err
}

func (h *handler) CancelFlightInfo(ctx context.Context, request *flight.CancelFlightInfoRequest) (flight.CancelFlightInfoResult, error) {
	canceled, err := h.cancel(ctx, request.GetInfo().GetEndpoint())
	if canceled {
		return flight.CancelFlightInfoResult{Status: flight.CancelStatusCancelling}, err
	}
	return flight.CancelFlightInfoResult{Status: flight.CancelStatusNotCancellable}, err
}

func (h *handler) cancel(ctx context.Context, endpoints []*flight.FlightEndpoint) (bool, error) {
	if len(endpoints) == 0 || endpoints[0].Ticket == nil {
		return false, sqlerr.New(sqlerr.InvalidArgument, "there is no ticket to cancel")
	}
	statement, err := flightsql.GetStatementQueryTicket(endpoints[0].Ticket)
	if err != nil {
		return false, nil // a listing, which has nothing to stop
	}
	var t ticket
	if err := h.verify(ctx, ticketPurpose, statement.GetStatementHandle(), &t); err != nil {
		return false, err
	}
	return h.Engine.History.Kill(ctx, t.Request.ID, "the query was canceled by its client"), nil
}
