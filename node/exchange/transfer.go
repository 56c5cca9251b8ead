package exchange

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
	"shoal/operators/memory"
	"shoal/operators/wire"
)

// A transfer is a run of frames, each a header and a body. The header is
//
//	checksum  4 bytes, CRC-32C of all that follows in the frame
//	version   1 byte
//	sequence  4 bytes, the number of the page
//	size      4 bytes, of the body
//
// all little-endian. The body is a page, or empty in the last frame: a stream
// that merely stops is broken, and never taken for a complete one.
const (
	wireVersion = 1
	headerBytes = 13
)

func checksum(frame []byte) uint32 {
	return crc32.Checksum(frame[4:], crc32.MakeTable(crc32.Castagnoli))
}

// sealFrame fills in the header with which frame begins.
func sealFrame(frame []byte, sequence int) {
	frame[4] = wireVersion
	binary.LittleEndian.PutUint32(frame[5:], uint32(sequence))
	binary.LittleEndian.PutUint32(frame[9:], uint32(len(frame)-headerBytes))
	binary.LittleEndian.PutUint32(frame, checksum(frame))
}

// Send writes the pages of r, which came from [Log.Read], to w as they are made,
// with at most so many bytes of dictionaries.
func (r *Reader) Send(ctx context.Context, w io.Writer, dictionaries int) error {
	var (
		e      = wire.Encoder{Dictionaries: dictionaries}
		out    []byte
		header [headerBytes]byte
	)
	for sequence := r.cursors[0].next; ; {
		pages, err := r.take(ctx, morselPages)
		if ctx.Err() != nil { // a peer that has been cut off must get nothing that was made since
			return context.Cause(ctx)
		} else if err != nil {
			return err
		}
		if len(pages) == 0 {
			sealFrame(header[:], sequence)
			_, err = w.Write(header[:])
			return err
		}
		out = out[:0]
		for _, p := range pages {
			b, err := p.load()
			if err != nil {
				return err
			}
			start := len(out)
			out = append(out, header[:]...)
			if out = e.Append(out, b); len(out)-start > math.MaxInt32 {
				return sqlerr.New(sqlerr.LimitExceeded, "a batch of more than 2 GiB cannot be sent to another peer")
			}
			sealFrame(out[start:], sequence)
			sequence++
		}
		if _, err := w.Write(out); err != nil {
			return err
		}
	}
}

// An Inbox holds the pages of one partition on another peer, for one reader.
type Inbox struct{ flow *flow }

// NewInbox returns an empty inbox. It is one of so many that feed its reader, and share a window.
func (s *Store) NewInbox(columns []types.Type, of int) *Inbox {
	return &Inbox{s.newFlow(columns, []int{1}, Passing, s.config.Window/int64(of))}
}

// Log returns the pages.
func (in *Inbox) Log() *Log { return in.flow.logs[0] }

// Discard drops all pages.
func (in *Inbox) Discard() { in.flow.discard() }

// Missing returns the number of the next page, and whether more are to come.
func (in *Inbox) Missing() (sequence int, more bool) {
	in.flow.store.mu.Lock()
	defer in.flow.store.mu.Unlock()
	return in.Log().end(), !in.flow.sealed
}

// Fill reads what another peer sends from the missing page on. After a failure it may be called again.
// The dictionaries that come with the pages are charged to account until that closes.
func (in *Inbox) Fill(ctx context.Context, account *memory.Account, from io.Reader) error {
	frames := frameReader{from: from, account: account}
	defer func() { memory.Free(account, frames.buffer) }()
	d := wire.Decoder{Account: account, Columns: in.flow.columns}
	for sequence, _ := in.Missing(); ; sequence++ {
		body, err := frames.next(sequence)
		if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		} else if err != nil {
			return err
		}
		if len(body) == 0 {
			in.flow.seal()
			return nil
		}
		b, err := d.Decode(body)
		if err != nil {
			return err
		}
		full, err := in.flow.add(0, b)
		if full {
			err = in.flow.awaitRoom(ctx)
		}
		if err != nil {
			return err
		}
	}
}

type frameReader struct {
	from    io.Reader
	account *memory.Account
	buffer  []byte
}

// next returns the body of the next frame, valid until the next call.
func (f *frameReader) next(sequence int) ([]byte, error) {
	f.buffer = f.buffer[:0]
	if err := f.read(headerBytes); err != nil {
		return nil, err
	}
	if version := f.buffer[4]; version != wireVersion {
		return nil, sqlerr.New(sqlerr.NotSupported, "another peer sent a page of version %d, and this one reads version %d", version, wireVersion)
	}
	if err := f.read(int(binary.LittleEndian.Uint32(f.buffer[9:]))); err != nil {
		return nil, err
	}
	if binary.LittleEndian.Uint32(f.buffer) != checksum(f.buffer) {
		return nil, errDamaged("its checksum is wrong")
	}
	if binary.LittleEndian.Uint32(f.buffer[5:]) != uint32(sequence) {
		return nil, errDamaged("it is out of sequence")
	}
	return f.buffer[headerBytes:], nil
}

func (f *frameReader) read(size int) (err error) {
	if f.buffer, err = memory.Grow(f.account, f.buffer, size); err == nil {
		_, err = io.ReadFull(f.from, f.buffer[len(f.buffer)-size:])
	}
	return err
}

func errDamaged(why string) error {
	return sqlerr.New(sqlerr.CorruptData, "a page from another peer is damaged: %s", why)
}
