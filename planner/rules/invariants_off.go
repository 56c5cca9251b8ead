//go:build !invariants

package rules

const checkInvariants = false
