package sqlerr

// The client and the mesh have lost touch.
const (
	SessionLost    Code = "08003"
	OutcomeUnknown Code = "40003" // a write may or may not have happened
)
