package flightsql

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"shoal/catalog/sqlerr"
	"shoal/catalog/store"
	"shoal/node/auth"
)

const (
	loginPurpose auth.Purpose = "login"
	// loginLife is long because JDBC keeps its first token for as long as its connection.
	loginLife = 7 * 24 * time.Hour

	authorizationHeader = "authorization"
	handshakeMethod     = "/arrow.flight.protocol.FlightService/Handshake"
)

// A caller is the client behind a call.
type caller struct {
	user store.User
	login
}

type callerKey struct{}

func callerOf(ctx context.Context) caller { return ctx.Value(callerKey{}).(caller) }

func (h *handler) interceptUnary(ctx context.Context, request any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (reply any, err error) {
	err = h.intercept(ctx, info.FullMethod, func(ctx context.Context) (err error) {
		reply, err = next(ctx, request)
		return err
	})
	return reply, err
}

func (h *handler) interceptStream(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, next grpc.StreamHandler) error {
	return h.intercept(stream.Context(), info.FullMethod, func(ctx context.Context) error { return next(server, calledStream{stream, ctx}) })
}

type calledStream struct {
	grpc.ServerStream
	ctx context.Context
}

func (s calledStream) Context() context.Context { return s.ctx }

// intercept surrounds every call: it demands a login, survives a panic and translates the error.
func (h *handler) intercept(ctx context.Context, method string, call func(context.Context) error) (err error) {
	defer func() { err = h.status(err) }()
	defer sqlerr.Recover(&err)
	token, err := h.token(ctx, method)
	if err != nil {
		return err
	}
	var c caller
	if c.user, err = h.logins.Verify(token, &c.login); err != nil {
		return err
	}
	// Java forgets its token whenever a response lacks it, and looks for it in no trailer.
	if err := grpc.SetHeader(ctx, metadata.Pairs(authorizationHeader, "Bearer "+token)); err != nil {
		return err
	}
	return call(context.WithValue(ctx, callerKey{}, c))
}

// token returns the token that a call carries, or a new one for a handshake with a password.
func (h *handler) token(ctx context.Context, method string) (string, error) {
	headers := metadata.ValueFromIncomingContext(ctx, authorizationHeader)
	if credential, ok := auth.Credential(headers, "Basic"); ok && method == handshakeMethod {
		user, err := auth.Basic(ctx, h.Engine.Store, credential)
		if err != nil {
			return "", err
		}
		return h.openSession(ctx, user)
	}
	if token, ok := auth.Credential(headers, "Bearer"); ok {
		return token, nil
	}
	return "", sqlerr.New(sqlerr.InvalidCredentials, "this call needs a login").WithHint("connect with a user name and a password")
}

// verify decodes a ticket or a handle, which only the user that it was made for may use.
func (h *handler) verify(ctx context.Context, purpose auth.Purpose, signed []byte, payload any) error {
	owner, err := h.signer.Verify(purpose, string(signed), payload)
	if err != nil {
		return sqlerr.New(sqlerr.InvalidArgument, "%v", err) // the login itself is sound
	}
	if owner.ID != callerOf(ctx).user.ID {
		return sqlerr.New(sqlerr.PermissionDenied, "the %s belongs to another user", purpose)
	}
	return nil
}
