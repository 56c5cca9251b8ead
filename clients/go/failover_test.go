package shoal

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"shoal/catalog/sqlerr"
)

const batches = 5

// A flakyMesh stands for all peers. Batch b of execution e has the one row 100e+b.
// Each step fails by chance while there are faults left, and a copy is there by chance.
type flakyMesh struct {
	flight.BaseFlightServer
	addresses []string

	mu                          sync.Mutex
	random                      *rand.Rand
	faults, executions, resumed int
}

func (m *flakyMesh) fault() error {
	if m.faults == 0 || m.random.IntN(4) > 0 {
		return nil
	}
	if m.faults--; m.random.IntN(3) == 0 { // the peer cannot take back what it has sent, but the client can
		lost, _ := status.New(codes.InvalidArgument, "").WithDetails(&errdetails.ErrorInfo{Domain: "shoal", Reason: string(sqlerr.ResultLost)})
		return lost.Err()
	}
	return status.Error(codes.Unavailable, "a fault")
}

func (m *flakyMesh) Handshake(stream flight.FlightService_HandshakeServer) error {
	return stream.SetHeader(metadata.MD{"authorization": {"Bearer token"}, "shoal-peers": m.addresses})
}

func (m *flakyMesh) GetFlightInfo(context.Context, *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return &flight.FlightInfo{Endpoint: []*flight.FlightEndpoint{{Ticket: &flight.Ticket{}}}}, m.fault()
}

func (m *flakyMesh) DoGet(_ *flight.Ticket, stream flight.FlightService_DoGetServer) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	asked, _ := metadata.FromIncomingContext(stream.Context())
	var execution, offset int
	if len(asked["shoal-execution"]) > 0 && m.random.IntN(2) == 0 {
		execution, _ = strconv.Atoi(asked["shoal-execution"][0])
		offset, _ = strconv.Atoi(asked["shoal-offset"][0])
		m.resumed++
	} else {
		m.executions++
		execution = m.executions
	}
	rest := messagesOf(execution)[offset:]
	if len(rest) == 0 {
		rest = append(rest, new(flight.FlightData))
	}
	rest[0].AppMetadata = []byte(strconv.Itoa(execution))
	for _, message := range rest {
		if err := m.fault(); err != nil {
			return err
		}
		if err := stream.Send(message); err != nil {
			return err
		}
	}
	return m.fault()
}

type messages []*flight.FlightData

func (m *messages) Send(data *flight.FlightData) error {
	*m = append(*m, &flight.FlightData{DataHeader: slices.Clone(data.DataHeader), DataBody: slices.Clone(data.DataBody)})
	return nil
}

func messagesOf(execution int) (all messages) {
	schema := arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64}}, nil)
	w, builder := flight.NewRecordWriter(&all, ipc.WithSchema(schema)), array.NewRecordBuilder(memory.DefaultAllocator, schema)
	for b := range batches {
		builder.Field(0).(*array.Int64Builder).Append(int64(100*execution + b))
		_ = w.Write(builder.NewRecordBatch())
	}
	return all
}

// received has -1 for each schema, and then the rows.
type received []int64

func (r *received) Begin(*arrow.Schema) error {
	*r = append(*r, -1)
	return nil
}

func (r *received) Write(record arrow.RecordBatch) error {
	*r = append(*r, record.Column(0).(*array.Int64).Int64Values()...)
	return nil
}

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func startFlakyMesh(t *testing.T) *flakyMesh {
	m, server := &flakyMesh{random: rand.New(rand.NewPCG(1, 2))}, grpc.NewServer()
	flight.RegisterFlightServiceServer(server, m)
	t.Cleanup(server.Stop)
	for range 4 {
		listener := listen(t)
		m.addresses = append(m.addresses, listener.Addr().String())
		go func() { _ = server.Serve(listener) }()
	}
	return m
}

func connect(t *testing.T, servers ...string) *Client {
	c, err := Connect(t.Context(), Config{Servers: servers})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func TestAResultIsNeverShortDoubledOrMixed(t *testing.T) {
	m := startFlakyMesh(t)
	c := connect(t, m.addresses[0])
	for range 200 {
		m.mu.Lock()
		m.faults = 3
		m.mu.Unlock()
		var got received
		if _, err := c.Run(t.Context(), "a read", nil, &got); err != nil {
			t.Fatal(err)
		}
		first := got[1] / 100 * 100
		if want := (received{-1, first, first + 1, first + 2, first + 3, first + 4}); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.resumed == 0 || m.executions <= 200 {
		t.Errorf("only %d executions, and %d resumed", m.executions, m.resumed)
	}
}

type refusing struct{ received }

func (*refusing) Write(arrow.RecordBatch) error { return io.ErrShortWrite }

func TestTheReceiversErrorIsFinal(t *testing.T) {
	var out refusing
	_, err := connect(t, startFlakyMesh(t).addresses[0]).Run(t.Context(), "a read", nil, &out)
	if fmt.Sprint(err, out.received) != "short write [-1]" {
		t.Errorf("got %v and %v", err, out.received)
	}
}

func TestALoginPassesOverAServerThatSaysNothing(t *testing.T) {
	silent := listen(t).Addr().String()
	if c := connect(t, silent, startFlakyMesh(t).addresses[0]); c.peers.listed()[0] == silent {
		t.Error("the silent server is still the first to be asked")
	}
}

func TestWhenNoPeerAnswersTheErrorNamesEach(t *testing.T) {
	a, b := listen(t), listen(t)
	_, _ = a.Close(), b.Close()
	_, err := Connect(t.Context(), Config{Servers: []string{a.Addr().String(), b.Addr().String()}})
	if text := fmt.Sprint(err); !sqlerr.Is(err, sqlerr.PeerLost) || !strings.Contains(text, a.Addr().String()) || !strings.Contains(text, b.Addr().String()) {
		t.Errorf("got %v", err)
	}
}
