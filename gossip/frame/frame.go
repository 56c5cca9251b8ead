// Package frame sends CBOR messages over a stream, each behind its length.
//
// [Read] consumes exactly one message, so frames and raw bytes can share a stream.
package frame

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/fxamacker/cbor/v2"
)

const headerSize = 4

// Write sends v as one frame.
func Write(w io.Writer, v any) error {
	buf := bytes.NewBuffer(make([]byte, headerSize, 256))
	if err := cbor.MarshalToBuffer(v, buf); err != nil {
		return err
	}
	binary.BigEndian.PutUint32(buf.Bytes(), uint32(buf.Len()-headerSize))
	_, err := w.Write(buf.Bytes())
	return err
}

// Read decodes the next frame into v, refusing one of over limit bytes.
// It returns [io.EOF] only if the stream ended between frames.
func Read(r io.Reader, v any, limit int) error {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return err
	}
	size := int64(binary.BigEndian.Uint32(header[:]))
	if size > int64(limit) {
		return fmt.Errorf("a message of %d bytes is over the limit of %d", size, limit)
	}
	body, err := io.ReadAll(io.LimitReader(r, size))
	if err != nil {
		return err
	}
	if size == 0 || int64(len(body)) < size {
		return io.ErrUnexpectedEOF
	}
	return cbor.Unmarshal(body, v)
}
