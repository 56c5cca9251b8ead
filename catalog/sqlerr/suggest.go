package sqlerr

import (
	"strings"

	"github.com/agext/levenshtein"
)

// Suggest adds a "did you mean" hint if a candidate is spelled nearly like
// name, and returns e.
func (e *Error) Suggest(name string, candidates []string) *Error {
	name = strings.ToLower(name)
	best, bestDistance := "", min(len(name), max(3, len(name)/3+1))
	for _, c := range candidates {
		if len(name)-len(c) >= bestDistance {
			continue
		}
		if d := levenshtein.Distance(name, strings.ToLower(c), nil); d < bestDistance {
			best, bestDistance = c, d
		}
	}
	if best == "" {
		return e
	}
	return e.WithHint("did you mean %q?", best)
}
