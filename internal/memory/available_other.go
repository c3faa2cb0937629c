//go:build !linux && !darwin

package memory

// available is not known here, so only what hardly any machine has is refused.
func available() float64 { return 256 << 30 }
