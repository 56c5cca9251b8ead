package shoal

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"shoal/catalog/sqlerr"
)

// statusOf finds gRPC's own status in err. Arrow wraps it in words that are of no use to anyone.
func statusOf(err error) *status.Status {
	var carrier interface{ GRPCStatus() *status.Status }
	if errors.As(err, &carrier) {
		return carrier.GRPCStatus()
	}
	return status.FromContextError(err)
}

// reported returns the error that a peer sent, or nil if err arose on the way.
func reported(err error) *sqlerr.Error {
	for _, detail := range statusOf(err).Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok && info.Domain == "shoal" {
			parts := info.Metadata
			e := &sqlerr.Error{Code: sqlerr.Code(info.Reason), Msg: parts["message"], Hint: parts["hint"], Excerpt: parts["excerpt"]}
			e.Line, _ = strconv.Atoi(parts["line"])
			e.Column, _ = strconv.Atoi(parts["column"])
			return e
		}
	}
	return nil
}

// A failure is an error with what the client needs to know of it.
type failure struct {
	cause    *sqlerr.Error
	passing  bool // another peer may do better
	answered bool // it is the peer's own word
}

func (f failure) Error() string { return f.cause.Error() }
func (f failure) Unwrap() error { return f.cause }

func passing(err error) bool {
	f, ok := errors.AsType[failure](err)
	return ok && f.passing
}

func unanswered(err error) bool {
	f, ok := errors.AsType[failure](err)
	return ok && !f.answered
}

// plain returns an error as users get it.
func plain(err error) error {
	if f, ok := errors.AsType[failure](err); ok {
		return f.cause
	}
	return err
}

func translate(err error) error {
	if err == nil {
		return nil
	}
	s := statusOf(err)
	if e := reported(err); e != nil {
		passing := s.Code() == codes.Unavailable && e.Code != sqlerr.SourceChanged || e.Code == sqlerr.QueueFull || e.Code == sqlerr.ResultLost
		return failure{cause: e, answered: true, passing: passing}
	}
	// A connection that is cut in mid-message is Internal or Unknown, as is a server that is no peer.
	return failure{cause: broken(s), passing: slices.Contains([]codes.Code{codes.Unavailable, codes.Internal, codes.Unknown, codes.Unimplemented}, s.Code())}
}

func broken(s *status.Status) *sqlerr.Error {
	switch s.Code() {
	case codes.Canceled:
		return sqlerr.New(sqlerr.QueryCanceled, "the query was canceled")
	case codes.Unavailable, codes.DeadlineExceeded:
		return sqlerr.New(sqlerr.PeerLost, "the peer does not answer: %s", s.Message())
	case codes.ResourceExhausted:
		return sqlerr.New(sqlerr.LimitExceeded, "%s", s.Message())
	default:
		return sqlerr.New(sqlerr.Internal, "%s", s.Message())
	}
}

// withTLSHint explains a failure to connect that comes of the two sides disagreeing about TLS. gRPC gives it only as text.
func withTLSHint(err error) error {
	f, _ := errors.AsType[failure](err)
	switch e := f.cause; {
	case strings.Contains(e.Msg, "x509: certificate is valid for"):
		f.cause = e.WithHint("start the peer with --public-address, so that its certificate has this name")
	case strings.Contains(e.Msg, "x509:"):
		f.cause = e.WithHint("give --ca the certificate that `shoal ca` prints on a peer")
	case strings.Contains(e.Msg, "does not look like a TLS handshake"):
		f.cause = e.WithHint("the peer has TLS off; --tls=false sends the password in the clear")
	case strings.Contains(e.Msg, "server preface"):
		f.cause = e.WithHint("if the peer uses TLS, give --ca or --tls")
	}
	return f
}
