package memory

import (
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// available returns the least that the machine, the process's limits and its control groups leave.
func available() float64 {
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	room := 1024 * (number("/proc/meminfo", "MemAvailable:", math.Inf(1)) + number("/proc/meminfo", "SwapFree:", 0))
	room = min(room, groupRoom("/proc/self/cgroup", "/sys/fs/cgroup")) + float64(heap.HeapIdle-heap.HeapReleased)
	for resource, used := range map[int]string{unix.RLIMIT_AS: "VmSize:", unix.RLIMIT_DATA: "VmData:"} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil {
			const arena = 64 << 20 // the heap grows by these
			room = min(room, float64(limit.Cur)-1024*number("/proc/self/status", used, 0)+float64(heap.HeapIdle)-arena)
		}
	}
	return room
}

// groupRoom returns the least that a process's control groups leave, as in a container or a Slurm job. The page cache counts as free.
func groupRoom(membership, mount string) float64 {
	room := math.Inf(1)
	content, _ := os.ReadFile(membership) // there may be no groups
	for line := range strings.Lines(string(content)) {
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(parts) < 3 || parts[1] != "" && parts[1] != "memory" {
			continue
		}
		limit, used := "memory.max", "anon"
		if parts[1] == "memory" { // the first version of control groups
			limit, used = "memory.limit_in_bytes", "total_rss"
		}
		for group, last := filepath.Clean("/"+parts[2]), ""; group != last; group, last = filepath.Dir(group), group {
			folder := filepath.Join(mount, parts[1], group)
			room = min(room, number(filepath.Join(folder, limit), "", math.Inf(1))-number(filepath.Join(folder, "memory.stat"), used+" ", 0))
		}
	}
	return room
}

// number returns the number that follows a key at the start of one of a file's lines.
func number(path, key string, otherwise float64) float64 {
	content, _ := os.ReadFile(path) // then it has no line
	for line := range strings.Lines(string(content)) {
		if rest, ok := strings.CutPrefix(line, key); ok {
			if n, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(rest, "kB\n")), 64); err == nil {
				return n
			}
		}
	}
	return otherwise
}
