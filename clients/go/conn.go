package shoal

import (
	"context"
	"math"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"

	"shoal/catalog/sqlerr"
)

// pulse is how often a peer that has work to do must show that it lives. gRPC's own keepalive takes 10 s at least.
const pulse = 250 * time.Millisecond

// A conn is a connection to one peer. It is made at its first call.
type conn struct {
	*flightsql.Client
	address string
	reads   atomic.Int64
	users   int // guarded by its [peers]
}

func dial(address string, security credentials.TransportCredentials) (c *conn, err error) {
	c = &conn{address: address}
	c.Client, err = flightsql.NewClient("passthrough:///"+address, nil, nil, grpc.WithTransportCredentials(listening{security, &c.reads}),
		grpc.WithUserAgent("shoal-go"), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	return c, err
}

// watch calls work, and cancels it with [sqlerr.PeerLost] once no byte has come from the peer for the length of patience.
func (c *conn) watch(ctx context.Context, patience time.Duration, work func(context.Context, *conn) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer cancel(nil)
	watching.Go(func() {
		ticker := time.NewTicker(pulse)
		defer ticker.Stop()
		// Pulses are counted, since the clock would blame the peer for time that this process spent suspended.
		for quiet, reads := time.Duration(0), c.reads.Load(); quiet < patience; {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
			if now := c.reads.Load(); now != reads {
				quiet, reads = 0, now
			} else if quiet += pulse; quiet == pulse {
				watching.Go(func() { c.ping(ctx) })
			}
		}
		cancel(failure{cause: sqlerr.New(sqlerr.PeerLost, "the peer does not answer: it has been silent for %s", patience), passing: true})
	})
	return blameSilence(ctx, work(ctx, c))
}

// blameSilence replaces the error of work that [conn.watch] has canceled.
func blameSilence(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); passing(cause) && sqlerr.Is(err, sqlerr.QueryCanceled) {
		return cause
	}
	return err
}

// ping makes a call with no login, whose refusal is as good a sign of life as any.
func (c *conn) ping(ctx context.Context) {
	_, _ = c.Client.Client.GetSchema(metadata.NewOutgoingContext(ctx, nil), &flight.FlightDescriptor{})
}

// listening counts a connection's reads. On a slow link, the answer to a ping may wait long behind rows.
type listening struct {
	credentials.TransportCredentials
	reads *atomic.Int64
}

func (l listening) ClientHandshake(ctx context.Context, authority string, raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	return l.TransportCredentials.ClientHandshake(ctx, authority, counted{raw, l.reads})
}

func (l listening) Clone() credentials.TransportCredentials {
	return listening{l.TransportCredentials.Clone(), l.reads}
}

type counted struct {
	net.Conn
	reads *atomic.Int64
}

func (c counted) Read(p []byte) (int, error) {
	defer c.reads.Add(1)
	return c.Conn.Read(p)
}
