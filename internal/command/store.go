package command

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/plots/page"
)

func listCommand() Command {
	return Command{
		Name: "list", Summary: "list what the workspace holds", Example: "list",
		Run: func(c *Call) (*Result, error) { return laidOut(layout.Listing)(c.Storage().List(), nil) },
	}
}

var kindFlag = choice("kind", "Say which item you mean, if several kinds of item have this name.",
	"corpus", "a corpus", "hierarchy", "a hierarchy", "model", "a model", "vectors", "word vectors", "run", "a run of an experiment",
	"rules", "rules")

func (c *Call) kindOf(name string) (storage.Kind, error) {
	if c.Has("kind") {
		return storage.Kind(c.Flag("kind")), nil
	}
	kind, err := c.Storage().KindOf(name)
	if err != nil && !errors.Is(err, storage.ErrNotFound) {
		err = fmt.Errorf("%w; say which with --kind", err)
	}
	return kind, err
}

func removeCommand() Command {
	return Command{
		Name: "remove", Summary: "delete a corpus, a hierarchy, a model, vectors, rules or a run",
		Help: `It also deletes cached files, such as a model's earlier trainings and checkpoints, or a corpus's download. Corpora derived
			from a corpus, and models trained on it, stay. At the prompt and in a notebook, undo can bring the item back until the session
			ends.`,
		Example: "derive spare clinic-t1 --sample 0.25\nremove spare",
		Args:    []Arg{{Name: "NAME", Complete: storedNames}}, Flags: []Flag{kindFlag},
		Run: func(c *Call) (*Result, error) {
			name := c.Args[0]
			kind, err := c.kindOf(name)
			if err == nil {
				err = c.Storage().Remove(kind, name)
			}
			if err != nil {
				return nil, err
			}
			result := done(struct {
				Removed string       `json:"removed"`
				Kind    storage.Kind `json:"kind"`
			}{name, kind}, "Removed the %s %s.", kind, name)
			if !c.Storage().KeepsRemoved() {
				result.Page = append(result.Page, page.Note("Outside the prompt a removal is final, so undo would take back the change before it."))
			}
			if storage.IsReady(kind, name) {
				result.Page = append(result.Page, page.Note("The name now stands for the ready-made "+string(kind)+" again."))
			}
			if kind == storage.Corpus {
				result.Page = append(result.Page, remainingCopies(c.Storage().List(), name)...)
				if cache, _ := c.Storage().Cache(); cache.Bytes > 0 {
					result.Page = append(result.Page, page.Note("The cache may hold an encoder's states of its text. To delete them, run: cache clear"))
				}
			}
			return result, nil
		},
	}
}

// remainingCopies says where the text of a removed corpus may remain.
func remainingCopies(left *storage.Listing, corpus string) (shown page.Page) {
	for _, m := range left.Models {
		if m.Encoder.Hash == "" && slices.ContainsFunc(m.Corpora, func(ref string) bool { return strings.HasPrefix(ref+":", corpus+":") }) {
			shown = append(shown, page.Note("The model "+m.Name+" still holds words of it."))
		}
	}
	var runs []string
	for _, run := range left.Runs {
		runs = append(runs, run.Name)
	}
	if len(runs) > 0 {
		const kept = "Any of these runs that used it still has models trained on it, and a copy of it if the run is unfinished: "
		shown = append(shown, page.Note(kept+strings.Join(runs, ", ")+"."))
	}
	return shown
}
