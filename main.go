// Tagloom is a workbench for named-entity recognition across corpora whose
// tag-sets differ. Run "tagloom demo" for a tour and "tagloom help" for the
// commands; with no arguments it opens a prompt.
package main

import (
	"os"
	"runtime/debug"
	"time"

	"github.com/tagloom/tagloom/internal/command"
	"github.com/tagloom/tagloom/repl"
)

func main() {
	// A quick command is over before collecting its garbage could pay.
	usual := debug.SetGCPercent(-1)
	time.AfterFunc(100*time.Millisecond, func() { debug.SetGCPercent(usual) })

	os.Exit(repl.Main(command.New(notebookCommands()...), os.Args[1:]))
}
