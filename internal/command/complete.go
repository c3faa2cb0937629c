package command

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/catalog"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/storage"
)

// A Suggestion is a word that could be typed, with a hint to show beside it.
type Suggestion struct{ Text, Hint string }

// A Completer lists the words that fit an argument or a flag's value. The call
// holds what the line says so far. The caller keeps those that start with typed.
type Completer func(c *Call, typed string) []Suggestion

// Complete returns what could replace the last word of an unfinished line, and
// the byte at which that word starts. Suggestions are quoted where they need it.
func (t Table) Complete(s Session, line string) (start int, suggestions []Suggestion) {
	if strings.Count(line, `"`)%2 == 1 {
		line += `"`
	}
	words := splitLine(line + "\x00") // so that a line that ends in a space has a last, empty word
	last := words[len(words)-1]
	typed := strings.TrimSuffix(last.text, "\x00")
	s.Warn = nil
	call := &Call{Session: s, table: t, flags: map[string][]string{}, switches: map[string]bool{}}
	for _, next := range t.candidates(call, words[:len(words)-1], typed) {
		if strings.HasPrefix(strings.ToLower(next.Text), strings.ToLower(typed)) {
			if strings.Contains(next.Text, " ") {
				next.Text = `"` + next.Text + `"`
			}
			suggestions = append(suggestions, next)
		}
	}
	return len(line) + 1 - len(last.raw), suggestions
}

func (t Table) candidates(call *Call, before []word, typed string) (all []Suggestion) {
	command, rest := t.find(before)
	if len(before) < 2 {
		var names []string
		for _, w := range before {
			names = append(names, w.text)
		}
		all = t.commandNames(names)
	}
	if command == nil {
		return all
	}
	_ = command.takeAll(call, rest) // an unfinished line need not be right
	if len(rest) > 0 {
		if f, ok := command.flag(rest[len(rest)-1].flagName()); ok && f.Value != "" && !strings.Contains(rest[len(rest)-1].raw, "=") {
			return f.values(call, typed)
		}
	}
	arg, wanted := command.arg(len(call.Args))
	inText := len(command.Args) > 0 && command.Args[len(command.Args)-1].Text
	if strings.HasPrefix(typed, "--") || !wanted && !inText || typed == "-" && !inText {
		for _, f := range command.allFlags() {
			if f.repeats || !call.Has(f.Name) {
				all = append(all, Suggestion{"--" + f.Name, f.Help})
			}
		}
	} else if arg.Complete != nil {
		all = append(all, arg.Complete(call, typed)...)
	}
	return all
}

// values completes the last item of a flag's value.
func (f Flag) values(call *Call, typed string) (all []Suggestion) {
	if f.Complete == nil {
		return nil
	}
	earlier := ""
	if f.repeats {
		earlier = typed[:strings.LastIndex(typed, ",")+1]
	}
	for _, s := range f.Complete(call, typed[len(earlier):]) {
		all = append(all, Suggestion{earlier + s.Text, s.Hint})
	}
	return all
}

// commandNames lists the words of command names that can follow those given.
func (t Table) commandNames(before []string) (all []Suggestion) {
	family := strings.Join(before, " ")
	for _, name := range t.next(family) {
		hint := strings.Join(t.next(name), ", ")
		if c, _ := t.find(splitLine(family + " " + name)); c != nil {
			hint = c.Summary
		}
		all = append(all, Suggestion{name, hint})
	}
	return all
}

// Paths completes the names of files and folders.
func Paths(_ *Call, typed string) (all []Suggestion) {
	const most = 500
	dir, prefix := filepath.Split(typed)
	entries, _ := os.ReadDir(filepath.Clean(expandHome(dir))) // no folder, no suggestions
	for _, entry := range entries {
		name := entry.Name()
		if len(all) == most || !strings.HasPrefix(strings.ToLower(name), strings.ToLower(prefix)) || name[0] == '.' && prefix == "" {
			continue
		}
		info, err := os.Stat(filepath.Join(expandHome(dir), name))
		switch {
		case err != nil:
		case info.IsDir():
			all = append(all, Suggestion{dir + name + string(filepath.Separator), "folder"})
		default:
			all = append(all, Suggestion{dir + name, fmt.Sprintf("%d KB", (info.Size()+999)/1000)})
		}
	}
	return all
}

// expandHome does for a path that starts with ~/ what a shell would have done.
func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}

func corpusNames(c *Call, typed string) (all []Suggestion) {
	for _, name := range c.Storage().Names(storage.Corpus) {
		stats, err := c.Storage().Stats(name)
		if err != nil {
			continue
		}
		all = append(all, Suggestion{name, fmt.Sprintf("corpus, %d tokens, %d tags", stats.Tokens, len(stats.Tags))})
		for _, split := range []data.Split{data.Train, data.Dev, data.Test} {
			if n, ok := stats.Splits[split]; ok && strings.HasPrefix(typed, name+":") {
				all = append(all, Suggestion{name + ":" + string(split), fmt.Sprintf("%d tokens", n.Tokens)})
			}
		}
	}
	return all
}

func modelNames(c *Call, _ string) (all []Suggestion) {
	listing := c.Storage().List()
	for _, m := range listing.Models {
		hint := string(m.Kind) + " model"
		if m.HasDevF1() {
			hint += fmt.Sprintf(", dev F1 %.1f", 100*m.DevF1)
		}
		all = append(all, Suggestion{m.Name, hint})
	}
	if listing.ReadyModel != "" {
		all = append(all, Suggestion{listing.ReadyModel, "ready-made model for English"})
	}
	return all
}

func named(names []string, hint string) (all []Suggestion) {
	for _, name := range names {
		all = append(all, Suggestion{name, hint})
	}
	return all
}

func hierarchyNames(c *Call, _ string) []Suggestion {
	stored := c.Storage().Names(storage.Hierarchy)
	ready := slices.DeleteFunc(storage.ReadyHierarchies(), func(name string) bool { return slices.Contains(stored, name) })
	return append(named(stored, "hierarchy"), named(ready, "ready-made hierarchy")...)
}

func storedNames(c *Call, typed string) []Suggestion {
	models := slices.DeleteFunc(modelNames(c, typed), func(s Suggestion) bool {
		return s.Text == storage.ReadyModel && c.command.Name != "export" && !c.Storage().Has(storage.Model, s.Text)
	})
	return slices.Concat(corpusNames(c, typed), models, runNames(c, typed), rulesNames(c, typed),
		named(c.Storage().Names(storage.Hierarchy), "hierarchy"), named(c.Storage().Names(storage.Vectors), "vectors"))
}

func catalogNames(kinds ...string) Completer {
	return func(*Call, string) (all []Suggestion) {
		for _, e := range catalog.Entries() {
			if len(kinds) == 0 || slices.Contains(kinds, e.Kind) {
				all = append(all, Suggestion{e.Name, e.Description})
			}
		}
		return all
	}
}

func vectorNames(c *Call, typed string) []Suggestion {
	return slices.Concat(named(c.Storage().Names(storage.Vectors), "vectors"), catalogNames(catalog.KindVectors)(c, typed), Paths(c, typed))
}

// hierarchyInLine returns the hierarchy that the line names, or that of the model that it names; or nil.
func (c *Call) hierarchyInLine() *hierarchy.Hierarchy {
	name := c.Flag("hierarchy")
	if name == "" && len(c.Args) > 0 {
		name = c.Args[0]
		if m, err := c.Workspace.Model(name); err == nil {
			return m.Hierarchy()
		}
	}
	h, _ := c.Workspace.Hierarchy(name)
	return h
}

func tagSetNames(c *Call, _ string) (all []Suggestion) {
	if h := c.hierarchyInLine(); h != nil {
		for _, t := range h.TagSets() {
			all = append(all, Suggestion{t.Name(), strings.Join(t.Labels(), ", ")})
		}
	}
	for _, name := range c.Storage().Names(storage.Corpus) {
		if !slices.ContainsFunc(all, func(s Suggestion) bool { return s.Text == name }) {
			all = append(all, Suggestion{name, "the tag-set of this corpus"})
		}
	}
	return all
}

// tagSetsOrTags completes a tag-set's name, or the last tag of a list.
func tagSetsOrTags(c *Call, typed string) (all []Suggestion) {
	earlier := typed[:strings.LastIndex(typed, ",")+1]
	if earlier == "" {
		all = tagSetNames(c, typed)
	}
	for _, s := range tagNames(c, "") {
		if typed != "" {
			all = append(all, Suggestion{earlier + s.Text, s.Hint})
		}
	}
	return all
}

// tagNames lists the tags of the hierarchy in the line, and the labels of the corpus in it.
func tagNames(c *Call, _ string) (all []Suggestion) {
	h := c.hierarchyInLine()
	if h != nil {
		for _, tag := range slices.DeleteFunc(h.Tags(), h.Added) {
			hint := "tag"
			if parents := h.Parents(tag); len(parents) > 0 {
				hint = "tag under " + strings.Join(parents, ", ")
			}
			all = append(all, Suggestion{tag, hint})
		}
	}
	for _, arg := range c.Args[max(0, len(c.Args)-1):] {
		name, _, _ := strings.Cut(arg, ":")
		if stats, err := c.Storage().Stats(name); err == nil {
			for _, label := range slices.Sorted(maps.Keys(stats.Tags)) {
				if h == nil || !h.Has(label) {
					all = append(all, Suggestion{label, fmt.Sprintf("%d in %s", stats.Tags[label], name)})
				}
			}
		}
	}
	return all
}

func labelNames(c *Call, _ string) (all []Suggestion) {
	if h := c.hierarchyInLine(); h != nil {
		for _, t := range h.TagSets() {
			for _, label := range t.Labels() {
				all = append(all, Suggestion{t.Name() + "/" + label, "the tag " + t.Tag(label)})
			}
		}
	}
	return all
}
