package shoal

import (
	"context"
	"crypto/x509"
	"net"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"shoal/catalog/sqlerr"
)

func TestPasswordsLeaveLoopbackOnlyUnderTLS(t *testing.T) {
	for server, want := range map[string]bool{"127.0.0.1:1": false, "localhost:1": false, "[::1]:1": false, "192.0.2.1:1": true, "localhost.test:1": true} {
		if (Config{}).encrypts(server) != want || !(Config{Authorities: x509.NewCertPool()}).encrypts(server) || (Config{TLS: new(false)}).encrypts(server) {
			t.Errorf("wrong about %s", server)
		}
	}
}

// A dyingPeer plans any statement, with its marker, and stops as soon as it is asked to run it.
type dyingPeer struct {
	flight.BaseFlightServer
	marker string
	server *grpc.Server
}

func (p *dyingPeer) Handshake(stream flight.FlightService_HandshakeServer) error {
	return stream.SetHeader(metadata.Pairs("authorization", "Bearer token"))
}

func (p *dyingPeer) GetFlightInfo(context.Context, *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return &flight.FlightInfo{AppMetadata: []byte(p.marker), Endpoint: []*flight.FlightEndpoint{{Ticket: &flight.Ticket{}}}}, nil
}

func (p *dyingPeer) DoGet(_ *flight.Ticket, stream flight.FlightService_DoGetServer) error {
	go p.server.Stop()
	<-stream.Context().Done()
	return nil
}

func TestLosingThePeerLeavesOnlyAWriteInDoubt(t *testing.T) {
	for marker, want := range map[string]sqlerr.Code{"write": sqlerr.OutcomeUnknown, "": sqlerr.PeerLost} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		peer := &dyingPeer{marker: marker, server: grpc.NewServer()}
		flight.RegisterFlightServiceServer(peer.server, peer)
		go func() { _ = peer.server.Serve(listener) }()
		c, err := Connect(t.Context(), Config{Servers: []string{listener.Addr().String()}})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := c.Run(t.Context(), "any statement", nil, nil); !sqlerr.Is(err, want) {
			t.Errorf("marker %q: got %v, want code %s", marker, err, want)
		}
		_ = c.Close()
	}
}
