package experiment

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ownVariables would set options of sbatch that tagloom sets itself, or that would break the following of the array.
var ownVariables = []string{
	"SBATCH_ARRAY_INX", "SBATCH_JOB_NAME", "SBATCH_WAIT", "SBATCH_CLUSTERS", "SBATCH_OUTPUT", "SBATCH_ERROR", "SBATCH_OPEN_MODE",
}

// slurm runs one of Slurm's tools. It outlasts the run's context, so that the array can still be cancelled.
func slurm(input, tool string, arguments ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, tool, arguments...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		// The first two would hide tasks from squeue, or spare them from scancel.
		return strings.HasPrefix(name, "SQUEUE_") || strings.HasPrefix(name, "SCANCEL_") || slices.Contains(ownVariables, name)
	})
	out, err := cmd.Output()
	if err != nil {
		return "", errors.New(cmp.Or(reasonIn(stderr.String()), tool+": "+err.Error()))
	}
	return strings.TrimSpace(string(out)), nil
}

// reasonIn returns what a tool said, on one line. The error comes last, after any warnings and a site's own notices.
func reasonIn(stderr string) string {
	const most = 8
	lines := strings.FieldsFunc(strings.TrimSpace(stderr), func(r rune) bool { return r == '\n' })
	return strings.Join(lines[max(0, len(lines)-most):], "; ")
}

var arrayLimit = regexp.MustCompile(`(?i)(?:MaxArraySize\s*=\s*|max_array_tasks=)(\d+)`)

// longestArray returns how many tasks an array may have, as far as scontrol tells.
func longestArray() (int, error) {
	config, _ := slurm("", "scontrol", "show", "config") // without it, sbatch's refusals tell
	longest := maxQueued
	for _, match := range arrayLimit.FindAllStringSubmatch(config, -1) {
		if n, err := strconv.Atoi(match[1]); err == nil {
			longest = min(longest, n)
		}
	}
	if longest == 0 {
		return 0, errors.New("this cluster has job arrays turned off: its MaxArraySize is 0")
	}
	return longest, nil
}
