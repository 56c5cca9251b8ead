package kernels

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/snappy"
)

// compressible returns literals and repeats of every length and distance.
func compressible(r *rand.Rand) []byte {
	data := []byte{0}
	for size := 1 << r.IntN(15); len(data) < size; {
		length, distance := 1+r.IntN(1<<r.IntN(10)), 1+r.IntN(min(len(data), 1<<r.IntN(14)))
		for literal := r.IntN(2) == 0; length > 0; length-- {
			if data = append(data, data[len(data)-distance]); literal {
				data[len(data)-1] = byte(r.Uint32())
			}
		}
	}
	return data
}

func TestDecodeSnappyMatchesTheLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	guard, hasFast := bytes.Repeat([]byte{0xa5}, 256), decodeSnappyFast(make([]byte, 1, 200), make([]byte, 2, 200))
	for attempt := range 4000 {
		data := compressible(r)
		block := slices.Grow(snappy.Encode(nil, data), SnappyPadding)
		_, header := binary.Uvarint(block)
		damaged := attempt%2 == 1
		if damaged {
			block[header+r.IntN(len(block)-header)] = byte(r.Uint32())
		}
		want, err := snappy.Decode(nil, block)
		memory := slices.Concat(guard, make([]byte, len(data)+SnappyPadding), guard)
		got := memory[len(guard):][:len(data)]
		if fast := decodeSnappyFast(got, block[header:]); fast && (err != nil || !bytes.Equal(got, want)) || hasFast && !fast && !damaged {
			t.Fatalf("attempt %d: the fast decoder said %v, and the library %v", attempt, fast, err)
		}
		if ok := DecodeSnappy(got, block); ok != (err == nil) || ok && !bytes.Equal(got, want) {
			t.Fatalf("attempt %d: got %v, but the library said %v", attempt, ok, err)
		}
		if !bytes.HasPrefix(memory, guard) || !bytes.HasSuffix(memory, guard) {
			t.Fatalf("attempt %d wrote beyond the padding", attempt)
		}
	}
}

func TestSnappyLiteralsMayFollowEachOther(t *testing.T) {
	const want = "abcde" + "bcde" + "f"
	block := slices.Grow([]byte{byte(len(want)), 1 << 2, 'a', 'b', 2 << 2, 'c', 'd', 'e', 1, 4, 0, 'f'}, SnappyPadding)
	got := make([]byte, len(want), len(want)+SnappyPadding)
	if fast := decodeSnappyFast(got, block[1:]); fast != UsesAssembly() || fast && string(got) != want {
		t.Errorf("the fast decoder said %v, with %q", fast, got)
	}
}
