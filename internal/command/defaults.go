package command

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/plots/page"
)

// settable are the flags that a workspace may have defaults for.
func settable() []Flag {
	isSwitch := func(f Flag) bool { return f.Value == "" } // which no flag could turn off again
	return slices.DeleteFunc(slices.Concat([]Flag{hierarchyFlag}, networkFlags(), []Flag{threadsFlag}), isSwitch)
}

func findSettable(name string) (Flag, error) {
	name = strings.TrimLeft(name, "-")
	var names []string
	for _, f := range settable() {
		if f.Name == name {
			return f, nil
		}
		names = append(names, f.Name)
	}
	return Flag{}, fmt.Errorf("%q is not a flag that can have a default%s", name, message.DidYouMean(name, names))
}

func defaultsCommands() []Command {
	flagArg := Arg{Name: "FLAG", Complete: func(*Call, string) (all []Suggestion) {
		for _, f := range settable() {
			all = append(all, Suggestion{f.Name, f.Help})
		}
		return all
	}}
	valueArg := Arg{Name: "VALUE", Optional: true, Complete: func(c *Call, typed string) []Suggestion {
		if f, err := findSettable(c.Args[0]); err == nil && f.Complete != nil {
			return f.Complete(c, typed)
		}
		return nil
	}}
	optional := flagArg
	optional.Optional = true
	return []Command{
		{Name: "set", Summary: "set the default of a training flag in this workspace, or list the defaults",
			Help: `For example, after set encoder english, every command that trains a neural model uses --encoder english, and says so. A
				flag on the command line overrides the default: --encoder none selects the BiLSTM again.`,
			Example: "set hidden 50\nset\nunset hidden", Args: []Arg{optional, valueArg}, Run: set},
		{Name: "unset", Summary: "remove a default that set has stored", Example: "set hidden 50\nunset hidden", Args: []Arg{flagArg},
			Run: func(c *Call) (*Result, error) {
				f, err := findSettable(c.Args[0])
				if err == nil {
					err = c.Storage().SetDefault(f.Name, "")
				}
				return c.listDefaults(err)
			}},
	}
}

func set(c *Call) (*Result, error) {
	if len(c.Args) == 0 {
		return c.listDefaults(nil)
	}
	f, err := findSettable(c.Args[0])
	if err != nil {
		return nil, err
	}
	if len(c.Args) == 1 || c.Args[1] == "" {
		return nil, fmt.Errorf("VALUE is missing; usage: set %s %s", f.Name, f.Value)
	}
	value, err := c.checkDefault(f, c.Args[1])
	if err == nil {
		err = c.Storage().SetDefault(f.Name, value)
	}
	return c.listDefaults(err)
}

// checkDefault returns a value that works, and means the same from any folder.
func (c *Call) checkDefault(f Flag, value string) (string, error) {
	isAlias := func(s Suggestion) bool { return strings.EqualFold(s.Text, value) }
	var err error
	switch {
	case f.check != nil:
		return value, f.check(value)
	case f.Name == "encoder" && slices.ContainsFunc(encoderAliases, isAlias):
		return value, nil
	case f.Name == "hierarchy":
		_, err = c.Workspace.Hierarchy(value)
		return value, err
	case f.Name == "encoder":
		_, err = c.Workspace.Encoder(c, expandHome(value))
	case f.Name == "vectors":
		_, err = c.Workspace.Vectors(c, expandHome(value), c.downloads())
	}
	if _, absent := os.Stat(expandHome(value)); err == nil && absent == nil {
		return filepath.Abs(expandHome(value))
	}
	return value, err
}

func (c *Call) listDefaults(err error) (*Result, error) {
	if err != nil {
		return nil, err
	}
	var value struct {
		Defaults map[string]string `json:"defaults"`
	}
	value.Defaults, err = c.Storage().Defaults()
	if len(value.Defaults) == 0 {
		value.Defaults = map[string]string{}
		return orError(done(value, "This workspace has no defaults."), err)
	}
	return orError(done(value, "In this workspace, training takes %s.", asFlags(value.Defaults)), err)
}

func asFlags(values map[string]string) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		words = append(words, "--"+name, values[name])
	}
	return strings.Join(words, " ")
}

// applyDefaults applies the workspace's defaults to a command that trains, except those that conflict with a flag on the line.
func (c *Call) applyDefaults() error {
	if _, trains := c.command.flag("encoder"); !trains {
		return nil
	}
	stored, err := c.Storage().Defaults()
	if c.Has("vectors") {
		delete(stored, "encoder")
	}
	for _, name := range []string{"encoder", "vectors", "hidden", "tune", "context"} {
		if c.Has("from") || c.Has("model") && c.command.Name == "annotate" { // that model has its own
			delete(stored, name)
		}
	}
	c.defaults = map[string]string{}
	for name, value := range stored {
		if f, known := c.command.flag(name); known && !c.Has(name) && (f.check == nil || f.check(value) == nil) {
			c.flags[name], c.defaults[name] = []string{value}, value
		}
	}
	if c.hasEncoder() {
		c.dropDefault("vectors")
	} else {
		c.dropDefault("tune")
		c.dropDefault("precision")
	}
	return err
}

// dropDefault takes away a flag, if it was not given but comes from the workspace.
func (c *Call) dropDefault(name string) {
	if _, taken := c.defaults[name]; taken {
		delete(c.flags, name)
		delete(c.defaults, name)
	}
}

// reportDefaults says which defaults a command has used: on its page if that will be shown, and else as a warning.
func (c *Call) reportDefaults(result *Result) {
	if len(c.defaults) == 0 {
		return
	}
	used := "This took the workspace's defaults: " + asFlags(c.defaults)
	if result == nil || c.Has("json") {
		c.warn(strings.ToLower(used[:1]) + used[1:])
		return
	}
	result.Page = append(result.Page, page.Note(used))
}
