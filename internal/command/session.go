package command

import (
	"cmp"
	"errors"
	"runtime"
	"runtime/debug"
	"strconv"

	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/plots/page"
)

func sessionCommands() []Command {
	return []Command{{
		Name: "rename", Summary: "give a corpus, a hierarchy, a model, vectors, rules or a run another name",
		Help:    "A renamed corpus keeps its tag-set. Existing models and runs still refer to it by its old name.",
		Example: "rename concat pooled\nrename pooled concat",
		Args:    []Arg{{Name: "OLD", Complete: storedNames}, {Name: "NEW"}}, Flags: []Flag{kindFlag}, Run: rename,
	}, {
		Name: "undo", Summary: "take back the last change to the workspace",
		Help: `Each undo takes back one more command, up to ten, and redo reverses an undo. A remove can be undone only in the same
			prompt or notebook session, so never after a single command in a shell. Files that --out wrote are not deleted.`,
		Example: "hierarchy copy spare clinic\nundo", Run: undo,
	}, {
		Name: "redo", Summary: "take back the last undo",
		Help: "After any new change, earlier undos can no longer be redone. The exception is an undo that removed labels of which " +
			"there is no other copy.",
		Example: "hierarchy copy spare clinic\nundo\nredo",
		Run: func(c *Call) (*Result, error) {
			line, err := c.Workspace.Redo()
			return orError(done(struct {
				Redone string `json:"redone"`
			}{line}, "Did again: %s", line), err)
		},
	}, {
		Name: "history", Summary: "list the lines that were typed at the prompt", Help: "At the prompt, Ctrl-R searches them.",
		Example: "history",
		Flags:   []Flag{wholeNumber("limit", "List this many of the latest lines. Default: 20.", 1)}, Run: history,
	}, {
		Name: "clear", Summary: "clear the terminal's screen", Example: "clear",
		Run: func(c *Call) (*Result, error) {
			value := struct {
				Cleared bool `json:"cleared"`
			}{c.Clear != nil && !c.Has("json")}
			if !value.Cleared {
				return done(value, "There is no screen to clear here."), nil
			}
			c.Clear()
			return &Result{Value: value}, nil
		},
	}, {
		Name: "version", Summary: "print the version of tagloom", Example: "version", Run: version,
	}}
}

var errShell = errors.New("a line that starts with ! goes to the shell only when it is typed at the prompt, in a terminal")

func undo(c *Call) (*Result, error) {
	undone, err := c.Storage().Undo()
	result := done(undone, "Took back: %s", undone.Step)
	for _, l := range undone.Labels {
		const gone = "That took labels out of %s (sentences: %d, entities: %d). redo brings them back."
		result.Page = append(result.Page, layout.Text(gone, l.Corpus, l.Sentences, l.Entities))
	}
	return orError(result, err)
}

func rename(c *Call) (*Result, error) {
	from, to := c.Args[0], c.Args[1]
	kind, err := c.kindOf(from)
	if err == nil {
		err = c.Storage().Rename(kind, from, to)
	}
	return orError(done(struct {
		Old  string       `json:"old"`
		New  string       `json:"new"`
		Kind storage.Kind `json:"kind"`
	}{from, to, kind}, "The %s %s is now %s.", kind, from, to), err)
}

func history(c *Call) (*Result, error) {
	all := c.Storage().History()
	first := max(0, len(all)-c.integer("limit", 20))
	value := struct {
		Lines []string `json:"lines"`
	}{append([]string{}, all[first:]...)}
	if len(all) == 0 {
		return done(value, "Nothing has been typed at this workspace's prompt."), nil
	}
	table := page.Table{Numeric: []bool{true}}
	for i, line := range value.Lines {
		table.Add(page.Line{{Text: strconv.Itoa(first + i + 1), Style: page.Faint}}, layout.Text("%s", line))
	}
	return &Result{Value: value, Page: page.Page{table}}, nil
}

func version(*Call) (*Result, error) {
	value := struct {
		Version  string `json:"version"`
		Go       string `json:"go"`
		Platform string `json:"platform"`
	}{"(devel)", runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	if build, ok := debug.ReadBuildInfo(); ok {
		value.Version = cmp.Or(build.Main.Version, value.Version)
	}
	return done(value, "tagloom %s, built with %s for %s", value.Version, value.Go, value.Platform), nil
}
