package command

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/clinic"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
	"github.com/tagloom/tagloom/plots/page"
)

const demoText = "Ilsa Varn, 93, fell on Lincoln Street on 3 March, and was seen by Dr. Lincoln at Tolvik General."

func demoCommand() Command {
	return Command{
		Name: "demo", Summary: "train the four models on synthetic clinical notes, and compare them",
		Help: "The four are the model of Beryozkin et al. (2019), hier, and its baselines concat, indep and mtl, which help train " +
			"describes. All use weight averaging and tied CRF weights. The demo downloads nothing, and leaves its corpora and models in the " +
			"workspace for the other examples.",
		Example: "demo",
		Flags:   []Flag{wholeNumber("epochs", "Train each model for this many epochs. Default: 10.", 1), seedFlag, threadsFlag},
		Run:     demo,
	}
}

type demoResult struct {
	Model      string  `json:"model"`
	Test       string  `json:"test"`
	F1         float64 `json:"f1"`
	Collisions int     `json:"collisions"`
}

type demoValue struct {
	Results   []demoResult    `json:"results"`
	Tagged    *nerlib.Tagging `json:"tagged"`
	Synthetic bool            `json:"synthetic"`
}

func demo(c *Call) (*Result, error) {
	corpora, err := each(clinic.Names(), c.demoCorpus)
	if err != nil {
		return nil, err
	}
	value, names := demoValue{Synthetic: true}, map[nerlib.Kind]string{}
	for _, kind := range nerlib.Kinds() {
		names[kind] = c.demoName(kind)
		config := nerlib.Config{
			Kind: kind, Hierarchy: clinic.Hierarchy(), Average: new(true), Tie: new(true),
			Epochs: c.integer("epochs", 10), Seed: int64(c.integer("seed", 0)), Threads: c.integer("threads", 0),
		}
		trained, err := c.train(names[kind], workspace.TrainOptions{Config: config, Resume: true}, corpora)
		if err != nil {
			return nil, err
		}
		m, opts := trained.Models[0], nerlib.Options{Threads: config.Threads}
		for _, corpus := range corpora {
			r, err := m.Evaluate(c, corpus, opts)
			if err != nil {
				return nil, err
			}
			value.Results = append(value.Results, demoResult{names[kind], corpus.Name, r.F1, r.Collisions})
		}
		if kind == nerlib.Hier {
			if value.Tagged, err = m.Tag(c, demoText, opts); err != nil {
				return nil, err
			}
		}
	}
	return &Result{Value: value, Page: demoPage(corpora, value, names)}, nil
}

// demoCorpus stores the notes, unless that would replace someone's work.
func (c *Call) demoCorpus(name string) (*data.Corpus, error) {
	fresh, err := clinic.Corpus(name)
	if err != nil {
		return nil, err
	}
	if stored, err := c.Storage().Stats(name); err == nil && !stored.Synthetic {
		return fresh, nil
	}
	if err := c.Workspace.PutCorpus(fresh); !errors.Is(err, storage.ErrWouldReplace) {
		return fresh, err
	}
	return fresh, nil
}

// demoName is the kind's own name, unless one of the user's models has that.
func (c *Call) demoName(kind nerlib.Kind) string {
	name := string(kind)
	ours := func(m storage.ModelItem) bool {
		return m.Name == name && m.Kind == kind && slices.Equal(m.Corpora, clinic.Names())
	}
	for models := c.Storage().List().Models; ; name = "demo-" + name {
		taken := slices.ContainsFunc(models, func(m storage.ModelItem) bool { return m.Name == name })
		if c.Storage().CheckName(storage.Model, name) == nil && (!taken || slices.ContainsFunc(models, ours)) {
			return name
		}
	}
}

func demoPage(corpora []*data.Corpus, value demoValue, names map[nerlib.Kind]string) page.Page {
	marks, scores := page.Table{}, page.Table{Header: []string{"model"}, Numeric: []bool{false}}
	for _, corpus := range corpora {
		var labels page.Line
		for _, label := range corpus.Labels() {
			labels = append(labels, page.Run{Text: ", "}, page.Run{Text: label, Tag: label})
		}
		marks.Rows = append(marks.Rows, []page.Line{layout.Text("%s", corpus.Name), labels[1:]})
		scores.Header, scores.Numeric = append(scores.Header, corpus.Name), append(scores.Numeric, true)
	}
	for results := range slices.Chunk(value.Results, len(corpora)) {
		row := []page.Line{{{Text: results[0].Model, Tag: results[0].Model}}}
		for _, r := range results {
			collisions := page.Run{Text: fmt.Sprintf(" %4s", fmt.Sprint("(", r.Collisions, ")")), Style: page.Faint}
			row = append(row, page.Line{{Text: fmt.Sprintf("%.1f", 100*r.F1)}, collisions})
		}
		scores.Rows = append(scores.Rows, row)
	}
	hier, indep := names[nerlib.Hier], names[nerlib.Indep]
	return page.Page{
		page.Title("Three corpora of synthetic clinical notes, each with its own tags"), marks,
		page.Title("Test F1 (and collisions) of four models, each trained on all three"), scores,
		page.Note("Concat pools the corpora, so it wrongly learns that a tag which a corpus does not annotate is no entity. Indep and MTL " +
			"have an output layer (a head) for each corpus, and a collision is a token on which the heads disagree. Hier has one head, which " +
			"learns from all three corpora through the tag hierarchy."),
		page.Note("The notes are synthetic: this shows the method, and says nothing of real accuracy."),
		page.Title("One sentence, tagged by " + hier), layout.Tagging(value.Tagged)[0],
		page.Title("Things to try"),
		code("hierarchy show clinic\n" +
			"tag " + hier + " Lincoln lives on Lincoln Street. --tagset T3\n" +
			"marginals " + hier + " Seen by Dr. Varn at Tolvik General.\n" +
			"explain " + hier + " clinic-t1 0\n" +
			"collisions " + indep + " clinic-t3\n" +
			"compare " + hier + " " + names[nerlib.Concat] + " " + indep + " " + names[nerlib.MTL] + " --on clinic-t2"),
	}
}
