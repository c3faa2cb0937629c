package command_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/internal/command"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// A thing is a corpus or a hierarchy, as the model of the workspace has it. Its parts are sentences or links.
// A nil pointer is a name that is free, and each write makes a new pointer.
type thing struct {
	parts []string
	from  string // "file", "person", "command", or the corpus that it was derived from
}

// A turn is what one command did to some names, and so what undo must reverse.
type turn struct {
	before, after map[string]*thing
	removal       string // the name, if it was a remove
	history       []turn // of a removal: the undo stack as it was before
	labels        bool   // taking it back took labels away
}

// A model is a workspace in a few maps. Corpora are named c1, c2 and c3, and the hierarchy h.
type model struct {
	things     map[string]*thing
	undo, redo []turn
	atPrompt   bool
}

var errRefused = errors.New("refused")

func (m *model) record(t turn) {
	m.undo = append(m.undo[max(0, len(m.undo)-9):], t)
	m.redo = slices.DeleteFunc(m.redo, func(t turn) bool { return !t.labels })
}

func (m *model) set(name string, now *thing) {
	m.record(turn{before: map[string]*thing{name: m.things[name]}, after: map[string]*thing{name: now}})
	m.things[name] = now
}

// onlyCopy reports whether a thing may not be replaced by one that comes from somewhere.
func (m *model) onlyCopy(old *thing, from string) bool {
	return old != nil && (old.from == "person" || old.from == "file" && from != "file" || old.from[0] == 'c' && old.from != "command" &&
		m.things[old.from] == nil)
}

func loses(old, now *thing) bool {
	return slices.ContainsFunc(old.parts, func(part string) bool { return now == nil || !slices.Contains(now.parts, part) })
}

func (m *model) put(name string, now thing, replace bool) error {
	old := m.things[name]
	if m.onlyCopy(old, now.from) && loses(old, &now) && !replace {
		return errRefused
	}
	if m.onlyCopy(old, now.from) && !loses(old, &now) && now.from != "file" {
		now.from = "person"
	}
	m.set(name, &now)
	return nil
}

// without returns a stack that knows nothing of a name, as far back as the turn that made it.
func without(stack []turn, name string, stops bool) []turn {
	stack = slices.Clone(stack)
	for i := len(stack) - 1; i >= 0; i-- {
		before, has := stack[i].before[name]
		if !has {
			continue
		}
		renamed := slices.DeleteFunc(slices.Collect(maps.Keys(stack[i].before)), func(other string) bool { return other == name })
		stack = slices.Delete(stack, i, i+1)
		if before == nil && stops && len(renamed) == 0 {
			break
		} else if before == nil && stops {
			name = renamed[0]
		}
	}
	return stack
}

func (m *model) remove(name string, again bool) error {
	if m.things[name] == nil {
		return errRefused
	}
	if !again {
		m.redo = slices.DeleteFunc(m.redo, func(t turn) bool { return !t.labels })
	}
	if m.atPrompt {
		m.undo = m.undo[max(0, len(m.undo)-9):]
	}
	removal := turn{removal: name, after: map[string]*thing{name: m.things[name]}, history: slices.Clone(m.undo)}
	m.undo, m.redo = without(m.undo, name, true), without(m.redo, name, false)
	if m.atPrompt {
		m.undo = append(m.undo, removal)
	}
	m.things[name] = nil
	return nil
}

// reverse is undo, or with the stacks the other way round redo.
func (m *model) reverse(from, to *[]turn) error {
	if len(*from) == 0 {
		return errRefused
	}
	t := (*from)[len(*from)-1]
	back := turn{before: t.after, after: t.before}
	for name, left := range t.after {
		if t.removal == "" && m.things[name] != left && m.things[name] != t.before[name] {
			return errRefused
		}
		back.labels = back.labels || from == &m.undo && name != "h" && len(t.after) == 1 &&
			m.onlyCopy(left, "file") && loses(left, t.before[name])
	}
	*from = (*from)[:len(*from)-1]
	switch {
	case t.removal != "" && from == &m.redo:
		return m.remove(t.removal, true)
	case t.removal != "":
		m.things[t.removal], m.undo, back = t.after[t.removal], t.history, turn{removal: t.removal}
	default:
		back.before = map[string]*thing{}
		for name := range t.after {
			back.before[name] = m.things[name]
		}
		maps.Copy(m.things, t.before)
	}
	*to = append(*to, back)
	return nil
}

// next returns a random command, and does to the model what it should do to the workspace.
func (m *model) next(rng *rand.Rand, dir string, n int) (line string, err error) {
	name, other := fmt.Sprint("c", 1+rng.IntN(3)), fmt.Sprint("c", 1+rng.IntN(3))
	replace, old := rng.IntN(5) == 0, m.things[name]
	flag, sentence := fmt.Sprintf(" --replace=%v", replace), fmt.Sprint("Name", n)
	file := filepath.Join(dir, sentence+".conll")
	if err := os.WriteFile(file, []byte(sentence+"\tB-PER\nleft\tO\n"), 0o600); err != nil {
		panic(err)
	}
	switch choice := rng.IntN(14); {
	case choice == 0:
		return "load " + name + " " + file + flag, m.put(name, thing{[]string{sentence}, "file"}, replace)
	case choice <= 2 && name != other && m.things[other] != nil:
		return "derive " + name + " " + other + flag, m.put(name, thing{m.things[other].parts, other}, replace)
	case choice <= 4:
		labelled := &thing{[]string{sentence}, "person"}
		if old != nil {
			labelled.parts = append(slices.Clip(old.parts), sentence)
		}
		m.set(name, labelled)
		return "annotate " + name + " pool --file " + file, nil
	case choice == 5 && m.things["h"] != nil && m.things["h"].from == "person" && !replace:
		return "hierarchy new h pool", errRefused
	case choice == 5:
		m.set("h", &thing{nil, "command"})
		return "hierarchy new h pool" + flag, nil
	case choice == 6 && m.things["h"] != nil:
		m.set("h", &thing{append(slices.Clip(m.things["h"].parts), sentence), "person"})
		return "hierarchy link h " + sentence + " PER --new", nil
	case choice == 7:
		return "remove " + name, m.remove(name, false)
	case choice == 8 && old != nil && m.things[other] == nil:
		renamed := new(*old)
		m.record(turn{before: map[string]*thing{name: old, other: nil}, after: map[string]*thing{name: nil, other: renamed}})
		m.things[name], m.things[other] = nil, renamed
		return "rename " + name + " " + other, nil
	case choice <= 11:
		return "undo", m.reverse(&m.undo, &m.redo)
	}
	return "redo", m.reverse(&m.redo, &m.undo)
}

// stored returns the parts of a thing as the workspace has them.
func stored(w *workspace.Workspace, name string) (parts []string, found bool) {
	if h, err := w.Hierarchy(name); err == nil {
		return slices.DeleteFunc(h.Children("PER"), h.Added), true
	}
	c, err := w.Corpus(name)
	if err != nil {
		return nil, false
	}
	for _, s := range c.Sentences() {
		parts = append(parts, s.Word(0))
	}
	return parts, true
}

func TestRandomCommandsLoseNoWork(t *testing.T) {
	table := command.New()
	seeds := uint64(12)
	if testing.Short() {
		seeds = 2
	}
	for seed := range seeds {
		dir, rng := t.TempDir(), rand.New(rand.NewPCG(seed, 0))
		w, err := workspace.Open(filepath.Join(dir, "workspace"))
		pool := filepath.Join(dir, "pool.conll")
		if err := errors.Join(err, os.WriteFile(pool, []byte("Ilsa\tB-PER\nleft\tO\n"), 0o600)); err != nil {
			t.Fatal(err)
		}
		if _, err := table.Run(t.Context(), command.Session{Workspace: w}, "load pool "+pool); err != nil {
			t.Fatal(err)
		}
		if err := os.RemoveAll(filepath.Join(w.Dir(), "state", "undo")); err != nil { // so that the pool stays
			t.Fatal(err)
		}
		m := &model{things: map[string]*thing{}, atPrompt: seed%2 == 0}
		if m.atPrompt {
			t.Cleanup((*storage.Workspace)(w).KeepRemoved())
		}
		var lines []string
		for n := range 50 {
			line, want := m.next(rng, dir, n)
			_, err := table.Run(t.Context(), command.Session{Workspace: w}, line)
			lines = append(lines, strings.ReplaceAll(line, dir, ""))
			if (err == nil) != (want == nil) {
				t.Fatalf("seed %d: the error is %v, and should be %v, after\n%s", seed, err, want, strings.Join(lines, "\n"))
			}
			for _, name := range []string{"c1", "c2", "c3", "h"} {
				parts, found := stored(w, name)
				if want := m.things[name]; found != (want != nil) || found && !slices.Equal(parts, want.parts) {
					t.Fatalf("seed %d: %s has %v, and should be %v, after\n%s", seed, name, parts, want, strings.Join(lines, "\n"))
				}
			}
		}
	}
}
