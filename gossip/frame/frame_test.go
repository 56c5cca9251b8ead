package frame

import (
	"bytes"
	"errors"
	"io"
	"testing"
)

func TestReadTakesOneWholeFrame(t *testing.T) {
	var buf bytes.Buffer
	if err := Write(&buf, "hello"); err != nil {
		t.Fatal(err)
	}
	whole := buf.String()
	var got string
	rest := bytes.NewBufferString(whole + "raw")
	if err := Read(rest, &got, 6); err != nil || got != "hello" || rest.String() != "raw" {
		t.Errorf("read %q, %v, leaving %q", got, err, rest)
	}
	if Read(bytes.NewBufferString(whole), &got, 5) == nil {
		t.Error("read a frame over the limit")
	}
	for n := range len(whole) {
		want := io.ErrUnexpectedEOF
		if n == 0 {
			want = io.EOF
		}
		if err := Read(bytes.NewBufferString(whole[:n]), &got, 6); !errors.Is(err, want) {
			t.Errorf("cut to %d bytes: %v; want %v", n, err, want)
		}
	}
}
