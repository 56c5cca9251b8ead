// Package shoal is a small client for a Shoal mesh, over Arrow Flight SQL.
//
// A [Client] is one session on one peer. Errors from the mesh are [sqlerr.Error] values. Start at [Connect].
package shoal

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"math"
	"net"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	"shoal/catalog/sqlerr"
)

// DefaultPort is the port of a peer whose address has none.
const DefaultPort = 7400

// patience bounds a login or a logout.
const patience = 10 * time.Second

// Config says where to connect, and as whom.
type Config struct {
	// Servers are HOST:PORT addresses. The first that answers is used.
	Servers        []string
	User, Password string
	// TLS, if nil, is true when there are Authorities or the server is not on loopback.
	TLS *bool
	// Authorities are trusted in place of the system's.
	Authorities *x509.CertPool
}

// A Client is safe for concurrent use.
type Client struct {
	flight *flightsql.Client
	login  metadata.MD
}

// Connect logs in.
func Connect(ctx context.Context, config Config) (*Client, error) {
	failures := []error{errors.New("no server could be reached")}
	for _, server := range config.Servers {
		c, err := config.connect(ctx, server)
		if err == nil || sqlerr.Is(err, sqlerr.InvalidCredentials) {
			return c, err
		}
		failures = append(failures, fmt.Errorf("%s: %s", server, err.Error()))
	}
	return nil, errors.Join(failures...)
}

func (config Config) connect(ctx context.Context, server string) (*Client, error) {
	if _, _, err := net.SplitHostPort(server); err != nil {
		server = net.JoinHostPort(server, strconv.Itoa(DefaultPort))
	}
	security := insecure.NewCredentials()
	if config.encrypts(server) {
		security = credentials.NewTLS(&tls.Config{RootCAs: config.Authorities})
	}
	client, err := flightsql.NewClient("passthrough:///"+server, nil, nil, grpc.WithTransportCredentials(security),
		grpc.WithUserAgent("shoal-go"), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	ctx, err = client.Client.AuthenticateBasicToken(ctx, config.User, config.Password)
	if err != nil {
		_ = client.Close()
		return nil, withTLSHint(translate(err))
	}
	login, _ := metadata.FromOutgoingContext(ctx)
	return &Client{client, login}, nil
}

func (config Config) encrypts(server string) bool {
	if config.TLS != nil {
		return *config.TLS
	}
	host, _, _ := net.SplitHostPort(server)
	return config.Authorities != nil || host != "localhost" && !net.ParseIP(host).IsLoopback()
}

func (c *Client) authorized(ctx context.Context) context.Context {
	return metadata.NewOutgoingContext(ctx, c.login)
}

// Forget drops a member that is gone for good from the mesh.
func (c *Client) Forget(ctx context.Context, member string) error {
	stream, err := c.flight.Client.DoAction(c.authorized(ctx), &flight.Action{Type: "ForgetMember", Body: []byte(member)})
	if err == nil {
		err = flight.ReadUntilEOF(stream)
	}
	return translate(err)
}

// Close ends the session and the connection.
func (c *Client) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_, _ = c.flight.CloseSession(c.authorized(ctx), &flight.CloseSessionRequest{}) // a peer that is gone has no session to end
	return c.flight.Close()
}
