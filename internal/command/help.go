package command

import (
	"fmt"
	"strings"

	"github.com/tagloom/tagloom/plots/page"
)

func helpCommand() Command {
	names := func(c *Call, _ string) []Suggestion { return c.table.commandNames(c.Args) }
	return Command{
		Name: "help", Summary: "list the commands, or explain one", Help: "help all lists every command.", Example: "help train",
		Args:  []Arg{{Name: "COMMAND", Optional: true, Repeats: true, Complete: names}},
		Flags: []Flag{{Name: "all", Help: "Explain every flag, not only the common ones."}},
		Run:   help,
	}
}

type commandHelp struct {
	Name    string     `json:"name"`
	Usage   string     `json:"usage"`
	Summary string     `json:"summary"`
	Help    string     `json:"help,omitempty"`
	Example string     `json:"example,omitempty"`
	Flags   []flagHelp `json:"flags,omitempty"`
}

type flagHelp struct {
	Flag string `json:"flag"`
	Help string `json:"help"`

	everyday bool
}

func (f Flag) usage() string { return strings.TrimSpace("--" + f.Name + " " + f.Value) }

func (c *Command) usage() string {
	words := []string{c.Name}
	for _, arg := range c.Args {
		name := arg.Name
		if arg.Repeats {
			name += "..."
		}
		if arg.Optional {
			name = "[" + name + "]"
		}
		words = append(words, name)
	}
	for _, f := range c.Flags {
		if f.Required {
			words = append(words, f.usage())
		}
	}
	return strings.Join(words, " ")
}

func (c *Command) help() commandHelp {
	h := commandHelp{c.Name, c.usage(), c.Summary, strings.Join(strings.Fields(c.Help), " "), c.Example, nil}
	for _, everyday := range []bool{true, false} {
		for _, f := range c.Flags {
			if c.isEveryday(f) == everyday {
				h.Flags = append(h.Flags, flagHelp{f.usage(), f.Help, everyday})
			}
		}
	}
	return h
}

func code(text string) page.Line { return page.Line{{Text: text, Style: page.Code}} }

func help(c *Call) (*Result, error) {
	name := strings.Join(c.Args, " ")
	all := c.Has("all") || name == "all"
	if name == "all" {
		name = ""
	}
	var found []commandHelp
	list := page.Table{}
	for _, command := range c.table {
		if name == "" || command.Name == name || strings.HasPrefix(command.Name, name+" ") {
			found = append(found, command.help())
			list.Rows = append(list.Rows, []page.Line{code(command.usage()), {{Text: command.Summary}}})
		}
	}
	if len(found) == 0 {
		return nil, c.table.unknown(c.Args)
	}
	result := &Result{Value: struct {
		Commands []commandHelp `json:"commands"`
	}{found}}
	if name == "" && !all {
		result.Page = c.table.overview()
		return result, nil
	}
	if found[0].Name == name {
		result.Page = found[0].page(all)
	}
	if len(found) > 1 {
		result.Page = append(result.Page, list)
		if name != "" && found[0].Name != name {
			result.Page = append(result.Page, page.Title("Example"), code(found[0].Example))
		}
		const hints = "help COMMAND gives its flags and an example. Every command takes --json, --replace and --workspace DIR. " +
			"CORPUS is NAME, or NAME:train, :dev or :test."
		result.Page = append(result.Page, page.Note(hints))
	}
	return result, nil
}

// page explains the everyday flags, or all of them. It names the others.
func (h commandHelp) page(all bool) page.Page {
	shown := page.Page{code(h.Usage), page.Line{{Text: strings.TrimSpace(sentence(h.Summary) + " " + h.Help)}}}
	var flags page.Table
	var others []string
	for _, f := range h.Flags {
		if f.everyday || all {
			flags.Add(code(f.Flag), page.Line{{Text: f.Help}})
		} else {
			others = append(others, strings.Fields(f.Flag)[0])
		}
	}
	if len(flags.Rows) > 0 {
		shown = append(shown, flags)
	}
	if len(others) > 0 {
		shown = append(shown, page.Note(fmt.Sprintf("help %s --all also explains %s.", h.Name, strings.Join(others, ", "))))
	}
	return append(shown, page.Title("Example"), code(h.Example))
}

func sentence(phrase string) string { return strings.ToUpper(phrase[:1]) + phrase[1:] + "." }
