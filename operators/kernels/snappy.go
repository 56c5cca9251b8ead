package kernels

import (
	"encoding/binary"

	"github.com/klauspost/compress/snappy"
)

// SnappyPadding is the spare capacity that [DecodeSnappy] needs after both slices to be fast.
const SnappyPadding = 128

// DecodeSnappy reports whether src is a Snappy block of just the size of dst, and
// decodes it. It may overwrite [SnappyPadding] bytes of the spare capacity of dst.
func DecodeSnappy(dst, src []byte) bool {
	size, header := binary.Uvarint(src)
	if header <= 0 || size != uint64(len(dst)) {
		return false
	}
	padded := cap(dst)-len(dst) >= SnappyPadding && cap(src)-len(src) >= SnappyPadding
	if padded && decodeSnappyFast(dst, src[header:]) {
		return true
	}
	_, err := snappy.Decode(dst, src)
	return err == nil
}
