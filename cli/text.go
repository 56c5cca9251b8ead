package cli

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decoded turns what was read from a text file into UTF-8, which it is unless a byte order mark says otherwise.
func decoded(text []byte, err error) ([]byte, error) {
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	return text, err
}
