package shoal

import (
	"errors"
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

func translate(err error) error {
	if err == nil {
		return nil
	}
	if e := reported(err); e != nil {
		return e
	}
	switch s := statusOf(err); s.Code() {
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
	e := sqlerr.From(err)
	switch {
	case strings.Contains(e.Msg, "x509: certificate is valid for"):
		return e.WithHint("start the peer with --public-address, so that its certificate has this name")
	case strings.Contains(e.Msg, "x509:"):
		return e.WithHint("give --ca the certificate that `shoal ca` prints on a peer")
	case strings.Contains(e.Msg, "does not look like a TLS handshake"):
		return e.WithHint("the peer has TLS off; --tls=false sends the password in the clear")
	case strings.Contains(e.Msg, "server preface"):
		return e.WithHint("if the peer uses TLS, give --ca or --tls")
	}
	return e
}
