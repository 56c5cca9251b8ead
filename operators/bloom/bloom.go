// Package bloom is a Bloom filter over hashes, in which a test is one memory access.
package bloom

import (
	"math/bits"
	"sync/atomic"
)

// bitsPerKey, at least, gives about one false positive in two hundred.
const bitsPerKey = 16

// A Filter is words, of which there are a power of two. Peers send them to each other, so the choice of bits is fixed.
type Filter []uint64

// Words returns the length of a filter for so many keys, of which there must be some.
func Words(keys int) int { return 1 << bits.Len(uint(keys*bitsPerKey-1)/64) }

// Add adds the keys with the given hashes.
func (f Filter) Add(hashes []uint64) {
	for _, hash := range hashes {
		f[f.word(hash)] |= bitsOf(hash)
	}
}

// AddShared is Add for several goroutines at once.
func (f Filter) AddShared(hashes []uint64) {
	var missing uint64
	for _, hash := range hashes { // a locked instruction would wait for each cache miss in turn
		missing |= bitsOf(hash) &^ atomic.LoadUint64(&f[f.word(hash)])
	}
	for i := 0; missing != 0 && i < len(hashes); i++ {
		atomic.OrUint64(&f[f.word(hashes[i])], bitsOf(hashes[i]))
	}
}

// Test returns 1 if a key with the hash may have been added, and 0 if none has.
func (f Filter) Test(hash uint64) uint8 {
	if bitsOf(hash)&^f[f.word(hash)] == 0 {
		return 1
	}
	return 0
}

func (f Filter) word(hash uint64) uint64 { return hash >> 32 & uint64(len(f)-1) }

func bitsOf(hash uint64) uint64 {
	return 1<<(hash%64) | 1<<(hash>>6%64) | 1<<(hash>>12%64) | 1<<(hash>>18%64)
}
