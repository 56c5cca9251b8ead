package kernels

import "bytes"

// Index is [bytes.Index] for a needle that is not empty. It is faster on long
// text in which the needle's first byte is common, since it tests the last byte too.
func Index(text, needle []byte) int {
	at, last := 0, len(needle)-1
	for wasted := 0; wasted <= 4*at+256; wasted += len(needle) { // so that time stays linear
		skipped, found := findPair(text[at:], needle[0], needle[last], last)
		if at += skipped; !found {
			break
		}
		if bytes.HasPrefix(text[at:], needle) {
			return at
		}
		at++
	}
	if i := bytes.Index(text[at:], needle); i >= 0 {
		return at + i
	}
	return -1
}
