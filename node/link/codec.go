package link

import (
	"context"
	"io"
	"math"
	"sync"

	"github.com/fxamacker/cbor/v2"

	"shoal/catalog/sqlerr"
	"shoal/gossip/frame"
)

const maxMessageBytes = 1 << 30

// decoding lifts the codec's limits, which plans and filters pass, and lets strings hold any bytes.
var decoding, _ = cbor.DecOptions{
	MaxNestedLevels: math.MaxUint16, MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32,
	UTF8: cbor.UTF8DecodeInvalid,
}.DecMode()

// Write sends one message.
func Write(w io.Writer, message any) error {
	data, err := cbor.Marshal(message)
	if err != nil {
		return sqlerr.New(sqlerr.Internal, "cannot encode a message for another peer: %v", err)
	}
	return frame.Write(w, data)
}

// Read decodes the next message. It returns [io.EOF] only between messages.
func Read(r io.Reader, message any) error {
	var data []byte
	if err := frame.Read(r, &data, maxMessageBytes); err != nil {
		return err
	}
	if err := decoding.Unmarshal(data, message); err != nil {
		return sqlerr.New(sqlerr.Internal, "cannot decode a message from another peer: %v", err)
	}
	return nil
}

// An Outbox keeps the messages for a control stream in order, so that posting
// one never waits for the network. The plan bounds how many there can be.
type Outbox[T any] struct {
	mu     sync.Mutex
	queue  []T
	closed bool
	posted chan struct{}
}

// NewOutbox returns an empty outbox.
func NewOutbox[T any]() *Outbox[T] { return &Outbox[T]{posted: make(chan struct{}, 1)} }

// Post queues a message.
func (o *Outbox[T]) Post(message T) { o.change(func() { o.queue = append(o.queue, message) }) }

// Close ends the stream after the messages posted so far. Later ones may be dropped.
func (o *Outbox[T]) Close() { o.change(func() { o.closed = true }) }

func (o *Outbox[T]) change(edit func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	edit()
	select {
	case o.posted <- struct{}{}:
	default:
	}
}

// Send writes messages to s as they are posted, until the outbox is closed or ctx ends.
func (o *Outbox[T]) Send(ctx context.Context, s Stream) error {
	for {
		select {
		case <-o.posted:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		o.mu.Lock()
		messages, closed := o.queue, o.closed
		o.queue = nil
		o.mu.Unlock()
		for _, message := range messages {
			if err := Write(s, message); err != nil {
				return err
			}
		}
		if closed {
			return s.CloseWrite()
		}
	}
}

// Bind resets s when ctx ends or the returned function is called, whichever is first.
func Bind(ctx context.Context, s Stream) (reset func()) {
	stop := context.AfterFunc(ctx, func() { _ = s.Reset() })
	return func() {
		stop()
		_ = s.Reset()
	}
}
