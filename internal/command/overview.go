package command

import (
	"slices"
	"strings"

	"github.com/tagloom/tagloom/plots/page"
)

// A task is something that a user wants to do, with the commands for it.
type task struct {
	title   string
	entries [][2]string // the first words of some commands, and what those do
}

// tasks is the first screen of help. It names every command's first word, and fits 40 lines of 80 columns.
var tasks = []task{
	{"Get started", [][2]string{
		{"demo", "train and compare models on synthetic notes"},
		{"notebook", "open the lessons in JupyterLab"},
	}},
	{"Prepare corpora", [][2]string{
		{"load, catalog", "read your own files, or an open corpus"},
		{"stats, show", "count a corpus's entities, or read it"},
		{"derive", "make a corpus with fewer tags or less text"},
		{"hierarchy", "say how the corpora's tags are related"},
	}},
	{"Train and tag", [][2]string{
		{"train", "train one model on one or more corpora"},
		{"tag", "find the entities in a text or a file, or redact it"},
		{"serve", "answer over HTTP, for Python or Label Studio"},
		{"import, export", "read a model, or write an item to a file"},
	}},
	{"See how good it is", [][2]string{
		{"eval, compare", "score one model, or several side by side"},
		{"errors, plot", "read its mistakes, or draw its scores"},
		{"marginals, explain", "see its probabilities, or its loss"},
		{"collisions, features", "look inside indep, mtl and maxent models"},
	}},
	{"Get better labels", [][2]string{
		{"annotate, next", "label the most informative sentences"},
		{"rules", "store patterns and word lists"},
		{"suspects, score", "find wrong labels, or compare two annotations"},
	}},
	{"Run experiments", [][2]string{
		{"whatif, diff", "try one change, or see where two models differ"},
		{"experiment, report", "run an experiment, or show its results"},
	}},
	{"Manage the workspace", [][2]string{
		{"list, rename, remove", "see and tidy what is stored"},
		{"undo, redo", "take a change back, or make it again"},
		{"set, unset, cache", "choose defaults, or manage the encoder's cache"},
		{"run, history, clear", "run a script, see earlier lines, clear the screen"},
		{"help, version", "explain a command, or print the version"},
	}},
}

// overview lays out the tasks. It leaves out a command that this front does not have.
func (t Table) overview() page.Page {
	var table page.Table
	for _, task := range tasks {
		table.Add(page.Line{{Text: task.title, Style: page.Strong}}, nil)
		for _, entry := range task.entries {
			if first, _, _ := strings.Cut(entry[0], ","); slices.Contains(t.next(""), first) {
				table.Add(code("  "+entry[0]), page.Line{{Text: entry[1]}})
			}
		}
	}
	return page.Page{table, page.Note("help COMMAND gives its flags and an example, and help all lists every command.")}
}

// seldomNeeded holds the flags that serve research or unusual files. help explains them only with --all.
var seldomNeeded = strings.Fields(`tune precision vectors context patience lr batch dropout hidden average recase tie entity-share
	gazetteer no-pos threads rehearse consolidate decode back-off calibrated dev nbest pin recall propagate placeholder key shift-dates
	patient skip-unreadable read-as runner sbatch tag-column labels offsets annotator keep-case nested domain-from unmarked confirmed
	layer span-end`)

// isEveryday reports whether help explains a flag at first. It explains all those of a command that has only a few.
func (c *Command) isEveryday(f Flag) bool {
	const few = 6
	return len(c.Flags) <= few || f.Required || !slices.Contains(seldomNeeded, f.Name)
}
