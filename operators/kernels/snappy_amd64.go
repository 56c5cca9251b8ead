package kernels

import "golang.org/x/sys/cpu"

// A snappyTag is what the first byte of a copy says. Other tags have too great a length. The assembly knows this layout.
type snappyTag struct {
	length, offset uint16 // the offset lacks the bits that follow the tag
	mask           uint32 // of those bits
}

var snappyTags = func() (tags [256]snappyTag) {
	for tag := range uint16(256) {
		tags[tag] = [...]snappyTag{
			{length: 1 << 8}, // a literal
			{length: tag>>2&7 + 4, offset: tag >> 5 << 8, mask: 1<<8 - 1},
			{length: tag>>2 + 1, mask: 1<<16 - 1},
			{length: 1 << 8}, // a four-byte offset, which writers do not use
		}[tag&3]
	}
	return tags
}()

// decodeSnappyFast may give up, even on a sound block.
func decodeSnappyFast(dst, elements []byte) bool {
	return cpu.X86.HasAVX2 && len(elements) > 0 && snappyAVX2(dst, elements, &snappyTags)
}

//go:noescape
func snappyAVX2(dst, elements []byte, tags *[256]snappyTag) bool
