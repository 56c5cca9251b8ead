package link

import (
	"context"
	"io"
	"math"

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

// Bind resets s when ctx ends or the returned function is called, whichever is first.
func Bind(ctx context.Context, s Stream) (reset func()) {
	stop := context.AfterFunc(ctx, func() { _ = s.Reset() })
	return func() {
		stop()
		_ = s.Reset()
	}
}
