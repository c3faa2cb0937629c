// Tagloom is a workbench for named-entity recognition across corpora whose
// tag-sets differ. Run "tagloom demo" for a tour and "tagloom help" for the
// commands; with no arguments it opens a prompt.
package main

import (
	"os"

	"github.com/tagloom/tagloom/repl"
	"github.com/tagloom/tagloom/repl/command"
)

func main() { os.Exit(repl.Main(command.New(notebookCommands()...), os.Args[1:])) }
