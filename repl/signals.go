package repl

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/tagloom/tagloom/internal/command"
)

var errInterrupted = errors.New("stopped")

// grace is how long a command has to save its work after SIGTERM.
const grace = 10 * time.Second

// stoppable returns a context that Ctrl-C or SIGTERM cancels. If the command ignores that, the program
// exits when the grace period ends, or at a second Ctrl-C unless there is a prompt to return to.
// While patient is set, the grace period does not end.
func stoppable(prompting bool, patient *atomic.Bool) (ctx context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals, released := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		var overdue <-chan time.Time
		for {
			select {
			case <-released:
				return
			case <-overdue:
				if !patient.Load() {
					os.Exit(terminated)
				}
			case s := <-signals:
				switch again := ctx.Err() != nil; {
				case s != os.Interrupt && again:
					os.Exit(terminated)
				case s != os.Interrupt:
					cancel(command.ErrTerminated)
					overdue = time.After(grace)
				case again && !prompting:
					os.Exit(interrupted)
				default:
					cancel(errInterrupted)
				}
			}
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(released)
		cancel(nil)
	}
}

// holdInterrupts makes Ctrl-C harmless between commands.
func holdInterrupts() (release func()) {
	ignored := make(chan os.Signal, 1)
	signal.Notify(ignored, os.Interrupt)
	return func() { signal.Stop(ignored) }
}
