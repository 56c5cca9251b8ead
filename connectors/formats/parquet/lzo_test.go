package parquet

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/format"

	"shoal/catalog/sqlerr"
	"shoal/catalog/types"
)

// lzoFiles returns the same column, in one page without a checksum, from three writers:
//
//	hadoop       parquet-mr 1.13.1 with the LzoCodec of aircompressor 0.25
//	fastparquet  fastparquet 2026.11.0 with python-lzo 1.14 on liblzo2 2.10
//	bare         the same, but at level 9, which uses more kinds of instruction, and without python-lzo's header
func lzoFiles(t testing.TB) map[string][]byte {
	files := map[string][]byte{}
	for _, writer := range []string{"hadoop", "fastparquet", "bare"} {
		data, err := os.ReadFile("testdata/lzo/" + writer + ".parquet")
		if err != nil {
			t.Fatal(err)
		}
		files[writer] = data
	}
	return files
}

func TestLZOOfEachWriter(t *testing.T) {
	want := make([]types.Value, 150)
	for i := range want {
		want[i] = types.StringValue(fmt.Sprintf("row %d %s", i*i%101, strings.Repeat("ab", i%7*i)))
	}
	for writer, data := range lzoFiles(t) {
		if file, footer := mustOpen(t, data); !slices.Equal(mustReadColumn(t, file, footer, 0), want) {
			t.Errorf("%s: the values are wrong", writer)
		}
	}
}

func TestDamagedLZOIsAnError(t *testing.T) {
	for _, data := range lzoFiles(t) {
		clear(data[500:600]) // within the page
		file, footer := mustOpen(t, data)
		_, err := readColumn(newDecoder(), file, footer, 0)
		wantError(t, err, sqlerr.CorruptData, "not valid LZO", `"s"`)
	}
}

func TestLZOMustFillItsPageExactly(t *testing.T) {
	const piece = "\x14abc\x11\x00\x00" // three literals, and the end
	for _, page := range []string{piece, "\xf0\x00\x00\x00\x03" + piece, "\xf1\x00\x00\x00\x03" + piece, "\x00\x00\x00\x03\x00\x00\x00\x07" + piece} {
		for size := 1; size <= 4; size++ {
			for end := range len(page) + 2 {
				src, dst := (page + "\x00")[:end], make([]byte, size)
				err := new(decompressor).decompress(format.LZO, dst, []byte(src))
				if sound := src == page && size == 3; sound != (err == nil) || sound && string(dst) != "abc" {
					t.Errorf("%q into %d bytes: got %q, %v", src, size, dst, err)
				}
			}
		}
	}
}
