package flightsql

import (
	"strconv"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"shoal/catalog/sqlerr"
)

// status returns err as gRPC sends it: its whole text for stock clients, and its parts in an ErrorInfo.
func (h *handler) status(err error) error {
	if _, ok := status.FromError(err); ok {
		return err
	}
	e := *sqlerr.From(err)
	if e.Stack != "" {
		h.Logger.Error("a call panicked", "error", e.Msg, "stack", e.Stack)
	}
	// All of this travels in trailers, of which Java and C++ take 8 KiB, and escaping triples a byte.
	e.Msg, e.Hint, e.Excerpt = clip(e.Msg, 600), clip(e.Hint, 200), clip(e.Excerpt, 500)
	plain := status.New(grpcCode(e.Code), e.Error())
	detailed, err := plain.WithDetails(&errdetails.ErrorInfo{Domain: "shoal", Reason: string(e.Code), Metadata: map[string]string{
		"line": strconv.Itoa(e.Line), "column": strconv.Itoa(e.Column), "message": e.Msg, "hint": e.Hint, "excerpt": e.Excerpt,
	}})
	if err != nil {
		return plain.Err()
	}
	return detailed.Err()
}

// clip keeps both ends of a long text, since a message may give its cause after a name.
func clip(text string, bytes int) string {
	if len(text) > bytes {
		text = text[:bytes/2] + "…" + text[len(text)-bytes/2:]
	}
	return strings.ToValidUTF8(text, "?")
}

func grpcCode(code sqlerr.Code) codes.Code {
	switch code {
	case sqlerr.InvalidCredentials:
		return codes.Unauthenticated
	case sqlerr.PermissionDenied, sqlerr.ReadOnly:
		return codes.PermissionDenied
	case sqlerr.DuplicateObject:
		return codes.AlreadyExists
	case sqlerr.OutOfMemory, sqlerr.LimitExceeded, sqlerr.QueueFull:
		return codes.ResourceExhausted
	case sqlerr.QueryCanceled:
		return codes.Canceled
	case sqlerr.PeerLost, sqlerr.SourceChanged, sqlerr.Fenced:
		return codes.Unavailable
	case sqlerr.SessionLost, sqlerr.FileNotFound:
		return codes.FailedPrecondition
	case sqlerr.OutcomeUnknown:
		return codes.Unknown
	case sqlerr.Internal, sqlerr.SourceFailed, sqlerr.CorruptData:
		return codes.Internal
	}
	return codes.InvalidArgument // never Unimplemented, which drivers take for a missing call
}
