package command

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A word is one argument of a line.
type word struct {
	text string // without the quotes that group it
	raw  string // as typed
	gap  string // the white space before it
}

// splitLine splits a line at white space. Only double quotes are special: a pair
// of them groups, and one left over is a plain character.
func splitLine(line string) (words []word) {
	for {
		rest := strings.TrimLeftFunc(line, unicode.IsSpace)
		if rest == "" {
			return words
		}
		w, end := word{gap: line[:len(line)-len(rest)]}, 0
		var text strings.Builder
		for end < len(rest) {
			r, size := utf8.DecodeRuneInString(rest[end:])
			if unicode.IsSpace(r) {
				break
			}
			part := rest[end : end+size]
			if r == '"' {
				if inside, _, closed := strings.Cut(rest[end+1:], `"`); closed {
					part, size = inside, len(inside)+2
				}
			}
			text.WriteString(part)
			end += size
		}
		w.text, w.raw, line = text.String(), rest[:end], rest[end:]
		words = append(words, w)
	}
}

// asText returns words as they were typed, but for quotes around the whole.
func asText(words []word) string {
	if w := words[0]; len(words) == 1 && w.raw == `"`+w.text+`"` {
		return w.text
	}
	var text strings.Builder
	for i, w := range words {
		if i > 0 {
			text.WriteString(w.gap)
		}
		text.WriteString(w.raw)
	}
	return text.String()
}

// flagName returns the name in a word that looks like a flag, else "".
func (w word) flagName() string {
	if w.raw == "-h" {
		return "help"
	}
	name, _, _ := strings.Cut(w.raw, "=")
	if name, ok := strings.CutPrefix(name, "--"); ok {
		return name
	}
	return ""
}

var commonFlags = []Flag{
	{Name: "json", Help: "Print one JSON value and nothing else."},
	{Name: "replace", Help: "Allow overwriting labels that a person gave, an edited hierarchy, or a file that tagloom did not write."},
	{Name: "workspace", Value: "DIR", Help: "Use the workspace in this folder.", Complete: Paths},
	{Name: "help", Help: "Explain the command."},
}

func (c *Command) allFlags() []Flag { return slices.Concat(c.Flags, commonFlags) }

func (c *Command) flag(name string) (Flag, bool) {
	for _, f := range c.allFlags() {
		if f.Name == name {
			return f, true
		}
	}
	return Flag{}, false
}

// arg returns the description of positional argument i.
func (c *Command) arg(i int) (Arg, bool) {
	if last := len(c.Args) - 1; i <= last || slices.ContainsFunc(c.Args, func(a Arg) bool { return a.Repeats }) {
		return c.Args[min(i, last)], true
	}
	return Arg{}, false
}

// find returns the command that the words start with, and the words after its name.
func (t Table) find(words []word) (*Command, []word) {
	for length := min(2, len(words)); length > 0; length-- {
		name := words[0].text
		if length == 2 {
			name += " " + words[1].text
		}
		if at := slices.IndexFunc(t, func(c Command) bool { return c.Name == name }); at >= 0 {
			return &t[at], words[length:]
		}
	}
	return nil, words
}

// next returns the words that may follow a family's word, or "" for the start of a line.
func (t Table) next(family string) (names []string) {
	for _, c := range t {
		first, second, _ := strings.Cut(c.Name, " ")
		if family == "" && !slices.Contains(names, first) {
			names = append(names, first)
		} else if first == family && second != "" {
			names = append(names, second)
		}
	}
	return names
}

// parse fills in the call's arguments and flags, and returns the command to run.
func (t Table) parse(call *Call, words []word) (*Command, error) {
	call.flags, call.switches = map[string][]string{}, map[string]bool{}
	var err error
	for len(words) > 0 && words[0].flagName() != "" {
		if words, err = new(Command).takeFlag(call, words); err != nil {
			return nil, err
		}
	}
	command, rest := t.find(words)
	if command == nil {
		var names []string
		for _, w := range words {
			if w.flagName() != "" {
				break
			}
			names = append(names, w.text)
		}
		if len(names) > 1 || len(names) == 1 && len(t.next(names[0])) == 0 {
			return nil, t.unknown(names)
		}
		command, rest = new(helpCommand()), words // nothing, or a family's word alone
	}
	if err := command.takeAll(call, rest); err != nil && !call.Has("help") {
		return nil, err
	}
	if call.Has("help") && command.Name != "help" {
		call.Args = strings.Fields(command.Name)
		return new(helpCommand()), nil
	}
	return command, command.checkRequired(call)
}

// takeAll reads the words after the command's name.
func (c *Command) takeAll(call *Call, words []word) (err error) {
	flagsEnded := false
	for len(words) > 0 && err == nil {
		arg, wanted := c.arg(len(call.Args))
		switch {
		case words[0].raw == "--" && !flagsEnded:
			words, flagsEnded = words[1:], true
		case words[0].flagName() != "" && !flagsEnded:
			words, err = c.takeFlag(call, words)
		case !wanted && len(c.Args) > 0 && c.Args[len(c.Args)-1].Text:
			const advice = "put flags first, and -- before a text that holds one"
			err = fmt.Errorf("the text ends at the first flag, so %q has no place; %s", words[0].text, advice)
		case !wanted:
			err = fmt.Errorf("%q is one argument too many; usage: %s", words[0].text, c.usage())
		case arg.Text:
			end := slices.IndexFunc(words, func(w word) bool { _, known := c.flag(w.flagName()); return known })
			if end < 0 || flagsEnded {
				end = len(words)
			}
			for _, w := range words[:end] {
				if advice := c.suggestFlag(w.flagName()); !flagsEnded && isSuggestion(advice) {
					call.warn(fmt.Sprintf("%s is not a flag, so it is read as text%s", w.raw, advice))
				}
			}
			call.Args, words = append(call.Args, asText(words[:end])), words[end:]
		default:
			call.Args, words = append(call.Args, words[0].text), words[1:]
		}
	}
	return err
}

// takeFlag reads the flag that words start with, and returns the words after it.
func (c *Command) takeFlag(call *Call, words []word) ([]word, error) {
	name := words[0].flagName()
	f, known := c.flag(name)
	_, value, attached := strings.Cut(words[0].text, "=")
	words = words[1:]
	switch {
	case !known:
		return nil, fmt.Errorf("there is no flag --%s here%s", name, c.suggestFlag(name))
	case f.Value == "":
		on, err := parseSwitch(value, attached)
		if err != nil {
			return nil, fmt.Errorf("--%s is a switch: write --%[1]s to turn it on, or --%[1]s=false to turn it off", name)
		}
		if before, given := call.switches[name]; given && before != on {
			return nil, fmt.Errorf("--%s is given twice", name)
		}
		call.switches[name] = on
		return words, nil
	case !attached && len(words) > 0 && words[0].flagName() == "":
		value, words = words[0].text, words[1:]
	}
	if value == "" {
		return nil, fmt.Errorf("--%s needs a value: --%[1]s %s", name, f.Value)
	}
	if call.Has(name) && !f.repeats && call.Flag(name) != value {
		return nil, fmt.Errorf("--%s is given twice", name)
	}
	if f.check != nil {
		if err := f.check(value); err != nil {
			return nil, fmt.Errorf("--%s: %w", name, err)
		}
	}
	call.flags[name] = append(call.flags[name], value)
	return words, nil
}

// parseSwitch reads what follows the = of a switch, if there is one.
func parseSwitch(value string, attached bool) (bool, error) {
	if !attached {
		return true, nil
	}
	return strconv.ParseBool(value)
}

// checkRequired returns an error if a call lacks a required argument or flag.
func (c *Command) checkRequired(call *Call) error {
	if n := len(call.Args); n < len(c.Args) && !c.Args[n].Optional {
		return fmt.Errorf("%s is missing; usage: %s", c.Args[n].Name, c.usage())
	}
	for _, f := range c.Flags {
		if f.Required && !call.Has(f.Name) {
			return fmt.Errorf("--%s is missing; usage: %s", f.Name, c.usage())
		}
	}
	return nil
}
