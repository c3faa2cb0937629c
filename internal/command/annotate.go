package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/internal/annotation"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/annotate"
	"github.com/tagloom/tagloom/nerlib/workspace"
	"github.com/tagloom/tagloom/plots/page"
)

var confirmedFlag = Flag{Name: "confirmed",
	Help: "Also keep the doccano texts whose predicted labels are unchanged, because someone has checked them all."}

func nextCommand() Command {
	return Command{
		Name: "next", Summary: "choose the sentences that are most worth labelling",
		Help: `This is active learning. It picks the sentences of the train split that the model is least certain of, allowing for their
			length, and skips near-duplicates. With --out it writes them, with the model's predictions, for an annotation tool. annotate
			--file reads the corrected batch back.`,
		Example: "next hier clinic-t3 --top 5",
		Args:    []Arg{modelArg, corpusArg},
		Flags: append([]Flag{wholeNumber("top", "Choose this many sentences. Default: 10.", 1),
			listFlag("without", "CORPUS,...", "Leave out the sentences that these corpora already have.", corpusNames),
			{Name: "out", Value: "PATH", Help: "Write the sentences to this file, for an annotation tool.", Complete: Paths},
			choice("format", "Write for this annotation tool. By default, the extension of --out decides.",
				"doccano", ".jsonl", "label-studio", ".json"),
		}, answerFlags...),
		Run: next,
	}
}

func next(c *Call) (*Result, error) {
	m, opts, errModel := c.model(c.Args[0])
	pool, errPool := c.Workspace.Corpus(c.Args[1])
	labelled, errDone := c.corpora(c.list("without"))
	tool := cmp.Or(c.Flag("format"), map[string]string{"jsonl": "doccano", "json": "label-studio"}[formatOf(c.Flag("out"))])
	if err := cmp.Or(errModel, errPool, errDone); err != nil {
		return nil, err
	}
	if c.Has("out") != (tool != "") {
		return nil, errors.New("a batch is written with --out FILE.jsonl for doccano or FILE.json for Label Studio, or with --out and --format")
	}
	opts.Limit = c.integer("top", 10)
	batch, err := m.Next(c, pool, nerlib.NextOptions{Options: opts, Done: annotation.Labelled(labelled...)})
	if err != nil || !c.Has("out") {
		return laidOut(layout.Batch)(batch, err)
	}
	path, err := c.outPath()
	if err != nil {
		return nil, err
	}
	const back = "Wrote %d sentences to %s, for %s. To read its export back, run: annotate NAME %s --file EXPORT"
	return orError(done(batch, back, len(batch.Sentences), c.Flag("out"), tool, pool), annotation.Send(path, tool, pool, batch))
}

func annotateCommand() Command {
	training := slices.DeleteFunc(networkFlags(), func(f Flag) bool { return f.Name == "batch" || f.Name == "context" })
	return Command{
		Name: "annotate", Summary: "label sentences at the prompt, helped by a model that learns from your answers",
		Help: `It shows sentences of the corpus POOL with the model's predictions, and saves your answers in the corpus NAME. Type y to
			save the sentence, 3-4 TAG to label tokens 3 to 4, s to skip, u to undo, q to quit, or h for all keys. After each batch it
			trains a model called NAME-model, starting from --model if you give one. Run the same command again to resume. If commands come
			from a pipe, answers are read from it too.`,
		Example: "next hier clinic-t3 --out batch.jsonl\nannotate checked clinic-t3 --file batch.jsonl --confirmed",
		Args:    []Arg{{Name: "NAME", Complete: corpusNames}, {Name: "POOL", Complete: corpusNames}},
		Flags: slices.Concat([]Flag{
			{Name: "model", Value: "M", Help: "Start from this model. Without one, the first batch is drawn at random.", Complete: modelNames},
			listFlag("tags", "A,B", "Offer these tags, besides those of NAME and the model.", tagNames), tagSetFlag, rulesFlag,
			wholeNumber("top", "Retrain after this many sentences. Default: 10.", 1),
			{Name: "file", Value: "PATH", Help: "Add this batch, exported from doccano or Label Studio, and ask no questions.",
				Complete: Paths}, confirmedFlag,
			hierarchyFlag}, training, []Flag{seedFlag, threadsFlag}),
		Run: annotatePool,
	}
}

type annotatedValue struct {
	Corpus      *data.Stats `json:"corpus"`
	Saved       int         `json:"saved"`
	Skipped     int         `json:"skipped"`
	Unconfirmed int         `json:"unconfirmed,omitzero"`
}

func annotatePool(c *Call) (*Result, error) {
	pool, err := c.Workspace.Corpus(c.Args[1])
	switch {
	case err != nil:
		return nil, err
	case c.Args[0] == pool.Name:
		return nil, fmt.Errorf("the answers need a corpus of their own: %s is the pool, so give NAME another name", pool.Name)
	case c.Has("file"):
		return c.receive(pool)
	case c.Ask == nil:
		return nil, errors.New("annotate has no one to ask here; run it at the prompt or in a %%tagloom cell, or write a batch for an " +
			"annotation tool with next --out")
	}
	opts, err := c.annotateOptions()
	if err != nil {
		return nil, err
	}
	loop, err := annotate.Open(c.Workspace, c.Args[0], pool, opts)
	if err != nil {
		return nil, err
	}
	err = c.askForLabels(loop)
	if err != nil && loop.Saved+loop.Skipped == 0 {
		return nil, err
	}
	value := annotatedValue{Corpus: loop.Corpus().Stats(), Saved: loop.Saved, Skipped: loop.Skipped}
	result := done(value, "Saved %d and skipped %d. Sentences in %s: %d.", loop.Saved, loop.Skipped, c.Args[0], value.Corpus.Sentences)
	if !errors.Is(err, nerlib.ErrPoolDone) {
		return result, err
	}
	end := err.Error() + "."
	if loop.Skipped > 0 {
		end = "Only skipped sentences are left. The same command shows them again."
	}
	result.Page = append(result.Page, page.Note(end))
	return result, nil
}

func (c *Call) annotateOptions() (opts annotate.Options, err error) {
	opts = annotate.Options{Tags: c.list("tags"), Batch: c.integer("top", 0), Seed: int64(c.integer("seed", 0))}
	config, err := c.plainConfig()
	if err == nil {
		err = c.addPretrained(&config)
	}
	if err == nil && c.Has("model") {
		opts.Model, opts.Asking, err = c.model(c.Flag("model"))
	} else if err == nil {
		opts.Asking, err = c.options()
	}
	name := c.Args[0] + "-model"
	if err := cmp.Or(err, c.Storage().CheckName(storage.Model, name)); err != nil {
		return opts, err
	}
	config.Kind, config.From, opts.Hierarchy = "", opts.Model, config.Hierarchy
	if opts.Model != nil && slices.Contains([]nerlib.Kind{nerlib.MaxEnt, nerlib.Imported}, opts.Model.Info().Kind) {
		c.warn(c.Flag("model") + " cannot be trained further, so its predictions will not improve")
		return opts, nil
	}
	opts.Train = func(_ context.Context, corpus *data.Corpus) (*nerlib.Model, error) {
		quiet := *c
		quiet.Warn = nil // it would only warn that the corpus is small
		trained, err := quiet.train(name, workspace.TrainOptions{Config: config}, []*data.Corpus{corpus})
		if err != nil {
			return nil, err
		}
		return trained.Models[0], nil
	}
	return opts, nil
}

// askForLabels asks about one sentence after another, until the annotator or the pool is done.
func (c *Call) askForLabels(loop *annotate.Loop) error {
	var remark page.Page
	for keys := true; ; {
		draft, err := loop.Current(c)
		if err != nil {
			return err
		}
		if keys {
			remark = layout.Keys(draft.Tags())
		}
		line, err := c.Ask(c, append(remark, layout.Draft(draft, loop.Saved)...), "y, 3-4 TAG, s, u, q or h> ")
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		remark, keys = nil, false
		switch strings.ToLower(strings.TrimSpace(line)) {
		case "y", "yes":
			if err := loop.Accept(); err != nil {
				return err
			}
		case "s", "skip":
			loop.Skip()
		case "u", "undo":
			err = loop.Undo()
		case "q", "quit", "exit":
			return nil
		case "", "h", "help", "?":
			keys = true
		default:
			err = draft.Correct(line)
		}
		if err != nil {
			remark = page.Page{page.Line{{Text: err.Error(), Style: page.Strong}}}
		}
	}
}

func (c *Call) receive(pool *data.Corpus) (*Result, error) {
	opts := format.Options{DomainFrom: "none", NoPredictions: true}
	batch, summary, err := format.Read(c, c.Args[0], []string{expandHome(c.Flag("file"))}, opts)
	if err != nil {
		return nil, err
	}
	for _, note := range summary.Notes {
		c.warn(fmt.Sprintf("%s: %d, first at %s", note.What.Spell(c.flagOf), note.Count, note.First))
	}
	sent := len(batch.Documents)
	if batch, err = c.answered(batch); err != nil {
		return nil, err
	}
	batch.Synthetic = pool.Synthetic
	corpus, err := annotation.Receive(c.Storage(), c.Args[0], batch)
	if err != nil {
		return nil, err
	}
	value := annotatedValue{Corpus: corpus.Stats(), Saved: len(batch.Documents), Unconfirmed: sent - len(batch.Documents)}
	return done(value, "Saved %d. Sentences in %s: %d.", value.Saved, corpus.Name, value.Corpus.Sentences), nil
}

// answered leaves out the texts whose predicted labels came back unchanged, unless --confirmed is given.
func (c *Call) answered(batch *data.Corpus) (*data.Corpus, error) {
	const why = "still the model's guess, and doccano does not say whether anyone has checked them; if someone has, add --confirmed"
	rest, unchanged := annotation.Answered(batch)
	switch {
	case unchanged == 0 || c.Has("confirmed"):
		return batch, nil
	case len(rest.Documents) == 0:
		return nil, errors.New("all labels are " + why)
	}
	c.warn(fmt.Sprintf("%d of %d texts are left out: their labels are %s", unchanged, len(batch.Documents), why))
	return rest, nil
}
