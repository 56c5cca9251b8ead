package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/anchore/go-lzo"
	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"shoal/operators/kernels"
)

// A decompressor never writes more than a page's header declares. The zero decompressor is ready for use.
type decompressor struct {
	source bytes.Reader
	gzip   gzip.Reader
	brotli *brotli.Reader
	zstd   *zstd.Decoder
}

var errPageSize = errors.New("a page is not of the size that its header gives")

// mostDecompressed returns the most that a codec can make of so many bytes, so that a header cannot claim memory for more.
func mostDecompressed(codec format.CompressionCodec, size int) int {
	switch codec {
	case format.Uncompressed:
		return size
	case format.Snappy:
		return size * 22 // 3 bytes copy 64
	case format.Lz4, format.Lz4Raw, format.LZO:
		return size * 255 // each byte of a length adds that many
	case format.Gzip:
		return size * 1032
	case format.Zstd:
		return size << 15 // 4 bytes fill a block of 128 KiB
	}
	return size << 22
}

// decompress fills dst from src.
func (d *decompressor) decompress(codec format.CompressionCodec, dst, src []byte) (err error) {
	if len(dst) == 0 {
		return nil
	}
	n := 0
	d.source.Reset(src)
	switch codec {
	case format.Uncompressed:
		n = len(src)
		copy(dst, src)
	case format.Snappy:
		if n = len(dst); !kernels.DecodeSnappy(dst, src) {
			err = errors.New("a page is not valid Snappy")
		}
	case format.Zstd:
		n, err = d.decodeZstd(dst, src)
	case format.Gzip:
		if err = d.gzip.Reset(&d.source); err == nil {
			n, err = readToEnd(dst, &d.gzip)
		}
	case format.Brotli:
		if d.brotli == nil {
			d.brotli = brotli.NewReader(nil)
		}
		if err = d.brotli.Reset(&d.source); err == nil {
			n, err = readToEnd(dst, d.brotli)
		}
	case format.Lz4, format.Lz4Raw:
		if codec == format.Lz4 && decodeHadoop(dst, src, lz4.UncompressBlock) {
			return nil
		}
		n, err = lz4.UncompressBlock(src, dst)
	case format.LZO:
		n, err = decodeLZO(dst, src)
	default:
		return unsupported("the compression codec %v", codec)
	}
	if err == nil && n != len(dst) {
		return errPageSize
	}
	return err
}

func (d *decompressor) decodeZstd(dst, src []byte) (n int, err error) {
	if d.zstd == nil {
		if d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true)); err != nil {
			return 0, err
		}
	}
	decoded, err := d.zstd.DecodeAll(src, dst[:0])
	if len(decoded) > 0 && &decoded[0] != &dst[0] {
		copy(dst, decoded)
	}
	return len(decoded), err
}

// readToEnd fills dst and then meets the end of r, which is where a stream's checksum is tested.
func readToEnd(dst []byte, r io.Reader) (int, error) {
	n, err := io.ReadFull(r, dst)
	if err != nil {
		return n, err
	}
	more, err := io.Copy(io.Discard, io.LimitReader(r, 1))
	return n + int(more), err
}

// decodeLZO reads LZO1X in each framing that writers chose, since the format names none.
// A bare stream may begin as either of the others does, so only decoding tells them apart.
func decodeLZO(dst, src []byte) (int, error) {
	if decodeHadoop(dst, src, lzo.Decompress) || decodePythonLZO(dst, src) {
		return len(dst), nil
	}
	n, err := lzo.Decompress(src, dst)
	if err != nil {
		return 0, errors.New("a page is not valid LZO")
	}
	return n, nil
}

// decodePythonLZO reports whether src is as fastparquet has python-lzo write it: a byte for the level, the size, and one piece.
func decodePythonLZO(dst, src []byte) bool {
	const fast, best, header = 0xf0, 0xf1, 5
	if len(src) < header || src[0] != fast && src[0] != best || int(binary.BigEndian.Uint32(src[1:])) != len(dst) {
		return false
	}
	n, err := lzo.Decompress(src[header:], dst)
	return err == nil && n == len(dst)
}

// decodeHadoop reports whether src is in Hadoop's framing: blocks behind their sizes, each of compressed pieces behind theirs.
// Writers disagreed on whether LZO and the deprecated LZ4 mean that or one bare piece.
func decodeHadoop(dst, src []byte, decodePiece func(src, dst []byte) (int, error)) bool {
	var block []byte // what is left to fill of it
	for len(src) >= 4 {
		size := int(binary.BigEndian.Uint32(src))
		switch src = src[4:]; {
		case len(block) == 0 && size <= len(dst):
			block, dst = dst[:size:size], dst[size:]
		case len(block) == 0 || size > len(src):
			return false
		default:
			n, err := decodePiece(src[:size], block)
			if err != nil {
				return false
			}
			block, src = block[n:], src[size:]
		}
	}
	return len(block)+len(dst)+len(src) == 0
}
