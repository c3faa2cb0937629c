// Package memory finds out how much memory the process can have. It changes no setting of the runtime.
package memory

import (
	"fmt"
	"math"
	"runtime"
)

// Check returns an error if the process cannot allocate this many more bytes. what names the work that needs them.
// Go cannot recover from a failed allocation, so large work must call Check before it starts.
func Check(bytes float64, what string) error {
	const small = 16 << 20 // not worth asking the system about
	if bytes < small {
		return nil
	}
	if room := available(); bytes > room {
		return fmt.Errorf("%s needs about %s of memory, and this process can have %s more", what, size(bytes), size(max(0, room)))
	}
	return nil
}

// SoftLimit returns a value for GOMEMLIMIT or [runtime/debug.SetMemoryLimit], or math.MaxInt64 if the system states no limit.
// Without one, the heap may grow to twice its live size, and garbage alone can kill work that [Check] has allowed.
func SoftLimit() int64 {
	const share = 0.75 // the rest is for what is allocated while a collection runs
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	limit := share * (float64(stats.Sys-stats.HeapIdle) + max(0, available()))
	if limit >= math.MaxInt64 {
		return math.MaxInt64
	}
	return int64(limit)
}

func size(bytes float64) string {
	if bytes < 1e9 {
		return fmt.Sprintf("%.0f MB", bytes/1e6)
	}
	return fmt.Sprintf("%.1f GB", bytes/1e9)
}
