package main

import (
	"github.com/tagloom/tagloom/internal/command"
	"github.com/tagloom/tagloom/kernel"
)

func notebookCommands() []command.Command { return kernel.Commands(source) }
