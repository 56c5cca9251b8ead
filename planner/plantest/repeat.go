package plantest

import (
	"strconv"
	"strings"
)

// Repeat spells a part of a large statement. It joins n copies of pattern, in which # counts from 0 and @ from 1.
func Repeat(n int, pattern, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(strings.ReplaceAll(pattern, "#", strconv.Itoa(i)), "@", strconv.Itoa(i+1))
	}
	return strings.Join(parts, separator)
}
