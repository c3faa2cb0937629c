package repl

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// A stop is why a signal ended a command. Its value is the exit status.
type stop int

func (s stop) Error() string {
	if s == terminated {
		return "terminated"
	}
	return "stopped"
}

// grace is how long a command has to keep its work after SIGTERM.
const grace = 10 * time.Second

// stoppable returns a context that Ctrl-C or SIGTERM cancels, with a [stop] as
// its cause. A command that ignores it ends with the program: after the grace,
// or, unless there is a prompt to go back to, at a second Ctrl-C.
func stoppable(prompting bool) (ctx context.Context, release func()) {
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
				os.Exit(terminated)
			case s := <-signals:
				switch again := ctx.Err() != nil; {
				case s != os.Interrupt && again:
					os.Exit(terminated)
				case s != os.Interrupt:
					cancel(stop(terminated))
					overdue = time.After(grace)
				case again && !prompting:
					os.Exit(interrupted)
				default:
					cancel(stop(interrupted))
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
