package main

import (
	"github.com/tagloom/tagloom/kernel"
	"github.com/tagloom/tagloom/repl/command"
)

func notebookCommands() []command.Command { return kernel.Commands(source) }
