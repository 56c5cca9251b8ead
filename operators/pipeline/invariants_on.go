//go:build invariants

package pipeline

const checkInvariants = true
