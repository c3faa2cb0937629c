// Tagloom is a workbench for named-entity recognition across corpora whose
// tag-sets differ. Run "tagloom demo" for a tour and "tagloom help" for the
// commands; with no arguments it opens a prompt.
package main

import (
	"os"
	"runtime/debug"
	"time"

	"github.com/tagloom/tagloom/internal/command"
	"github.com/tagloom/tagloom/internal/memory"
	"github.com/tagloom/tagloom/repl"
)

func main() {
	// A quick command is over before collecting its garbage could pay.
	usual := debug.SetGCPercent(-1)
	time.AfterFunc(100*time.Millisecond, func() { debug.SetGCPercent(usual) })

	if os.Getenv("GOMEMLIMIT") == "" {
		time.AfterFunc(20*time.Millisecond, limitMemory)
	}

	os.Exit(repl.Main(command.New(notebookCommands()...), os.Args[1:]))
}

// limitMemory makes the garbage collector work harder when memory runs short.
// It repeats, because other programs take and release memory while a prompt is open.
func limitMemory() {
	debug.SetMemoryLimit(memory.SoftLimit())
	time.AfterFunc(5*time.Second, limitMemory)
}
