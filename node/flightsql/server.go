// Package flightsql serves Arrow Flight SQL, for ADBC, JDBC and `shoal sql`.
//
// Every call but the handshake needs a token, which any peer accepts. GetFlightInfo
// plans a statement and DoGet runs it. Tickets and prepared statements are signed
// values that hold all that they stand for, so a client that loses
// this peer can go on at another. Start at [NewServer].
package flightsql

import (
	"context"
	"crypto/tls"
	"log/slog"
	"runtime"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/memory"
	lru "github.com/hashicorp/golang-lru/v2"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"

	"shoal/catalog/sqlerr"
	"shoal/gossip"
	"shoal/node/auth"
	"shoal/node/link"
	"shoal/node/results"
	"shoal/node/session"
)

// maxRequestSize bounds a statement or a batch of parameters.
const maxRequestSize = 16 << 20

// requestWindow is how much a client may send ahead.
const requestWindow = 4 << 20

// The actions on a member, whose name is their body.
const (
	drainAction  = "DrainMember"
	forgetAction = "ForgetMember"
)

// Config describes a server.
type Config struct {
	Engine   *session.Engine
	Sessions *session.Keeper
	Results  *results.Store
	Self     link.Peer
	Members  func() *gossip.View
	Forget   func(ctx context.Context, member string) error
	Drain    func(ctx context.Context, member string) error
	Version  string
	TLS      *tls.Config // nil serves in the clear
	Logger   *slog.Logger
	// ClientTimeout is how long a client may leave a result unread, or not ask for it; 0 is for ever.
	ClientTimeout time.Duration
}

// handler implements [flightsql.Server].
type handler struct {
	flightsql.BaseServer
	Config
	signer auth.Signer
	logins auth.Verifier
	plans  *lru.Cache[string, *planned] // by query id
}

// NewServer returns a server for the caller to give a listener. Its Stop cancels all calls and waits for them.
func NewServer(config Config) (*grpc.Server, error) {
	plans, err := lru.NewWithEvict(maxPlans, func(_ string, p *planned) { p.expiry.Stop() })
	if err != nil {
		return nil, err
	}
	h := &handler{Config: config, signer: auth.Signer{Store: config.Engine.Store}, plans: plans}
	h.logins = auth.Verifier{Store: config.Engine.Store, Purpose: loginPurpose}
	h.Alloc = memory.DefaultAllocator
	for key, value := range sqlInfo(config.Version) {
		if err := h.RegisterSqlInfo(key, value); err != nil {
			return nil, err
		}
	}
	options := []grpc.ServerOption{
		grpc.UnaryInterceptor(h.interceptUnary), grpc.StreamInterceptor(h.interceptStream),
		grpc.MaxRecvMsgSize(maxRequestSize), grpc.WaitForHandlers(true),
		// Small queries gain most from goroutines whose stacks have grown, and from no pings to size the windows.
		grpc.NumStreamWorkers(uint32(runtime.GOMAXPROCS(0))),
		grpc.StaticStreamWindowSize(requestWindow), grpc.StaticConnWindowSize(requestWindow),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute}), // a client that vanishes frees its query
	}
	if config.TLS != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(config.TLS)))
	}
	server := grpc.NewServer(options...)
	flight.RegisterFlightServiceServer(server, service{flightsql.NewFlightServer(h), h})
	return server, nil
}

// service takes over the calls that the library's dispatcher cannot serve.
type service struct {
	flight.FlightServer
	handler *handler
}

// DoGet runs a statement on the call's own goroutine, so that nothing is sent before its first rows or its error.
func (s service) DoGet(request *flight.Ticket, stream flight.FlightService_DoGetServer) error {
	statement, err := flightsql.GetStatementQueryTicket(request)
	if err != nil {
		return s.FlightServer.DoGet(request, stream)
	}
	return s.handler.redeem(statement.GetStatementHandle(), &patientStream{FlightService_DoGetServer: stream, timeout: s.handler.ClientTimeout})
}

func (s service) DoAction(action *flight.Action, stream flight.FlightService_DoActionServer) error {
	switch {
	case action.Type != drainAction && action.Type != forgetAction:
		return s.FlightServer.DoAction(action, stream)
	case !callerOf(stream.Context()).user.Admin:
		return sqlerr.New(sqlerr.PermissionDenied, "only an administrator may drain or forget a peer")
	case action.Type == drainAction:
		return s.handler.Drain(stream.Context(), string(action.Body))
	}
	if err := s.handler.Forget(stream.Context(), string(action.Body)); err != nil {
		return sqlerr.New(sqlerr.InvalidArgument, "%v", err)
	}
	return nil
}
