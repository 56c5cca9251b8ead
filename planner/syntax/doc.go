// Package syntax turns SQL text into a tree. Start at [Parse].
//
// The dialect is Trino's, with the differences in docs/differences.md. The tree
// records what was written and where; it knows no catalog and no types. Forms
// that only spell another one differently are reduced to it, so "x NOT IN (…)"
// is a [Not] around an [InList] and "POSITION(a IN b)" is a [Call] of strpos.
//
// No tree is deeper than [MaxDepth], so callers may walk one recursively.
// Chains of AND, OR and one set operator are flat and may be of any length.
// Every error is a [sqlerr.Error] with a span.
package syntax
