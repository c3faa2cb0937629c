package kernel

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// process prepares a program that is asked, and given time, to stop when ctx ends.
func process(ctx context.Context, dir string, env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

// quietly runs a program, whose output matters only if it fails.
func quietly(ctx context.Context, doing string, cmd *exec.Cmd) error {
	output, err := cmd.CombinedOutput()
	return failure(ctx, doing, err, string(output))
}

// failure explains why a program failed, with the last lines of its output.
func failure(ctx context.Context, doing string, err error, output string) error {
	const most = 8
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	output = strings.TrimSpace(output)
	if output == "" {
		return fmt.Errorf("could not %s: %w", doing, err)
	}
	lines := strings.Split(output, "\n")
	return fmt.Errorf("could not %s:\n  %s", doing, strings.Join(lines[max(0, len(lines)-most):], "\n  "))
}

// prepend returns the setting of a list of folders, such as PATH, with some put first.
func prepend(variable string, dirs ...string) string {
	if old := os.Getenv(variable); old != "" {
		dirs = append(dirs, old)
	}
	return variable + "=" + strings.Join(dirs, string(os.PathListSeparator))
}
