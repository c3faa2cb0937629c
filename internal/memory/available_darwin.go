package memory

import (
	"math"

	"golang.org/x/sys/unix"
)

// available returns all of the machine's memory, since macOS swaps to make room.
func available() float64 {
	size, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return math.Inf(1)
	}
	return float64(size)
}
