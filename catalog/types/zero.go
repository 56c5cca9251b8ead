package types

import "math"

// IsZero tells encoders whether they may leave v out. Unlike ==, it keeps -0 apart from 0.
func (v Value) IsZero() bool { return v == Value{} && !math.Signbit(v.Float) }
