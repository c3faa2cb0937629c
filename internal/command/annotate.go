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
	"github.com/tagloom/tagloom/internal/dataset"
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
		Name: "annotate", Summary: "label sentences, helped by a model that learns from your answers",
		Help: `It shows sentences of the corpus POOL with the model's predictions, and saves your answers in the corpus NAME. After each
			batch it trains a model called NAME-model, starting from --model if you give one. Run the same command again to resume.
			Without POOL, it goes through the labels that NAME already has, the most suspect first. In a notebook, or with --web, you
			mark spans with the mouse. At a terminal, type y to save the sentence, 3-4 TAG to label tokens 3 to 4, s to skip, u to undo,
			q to quit, or h for all keys. If commands come from a pipe, answers are read from it too.`,
		Example: "next hier clinic-t3 --out batch.jsonl\nannotate checked clinic-t3 --file batch.jsonl --confirmed",
		Args:    []Arg{{Name: "NAME", Complete: corpusNames}, {Name: "POOL", Optional: true, Complete: corpusNames}},
		Flags: slices.Concat([]Flag{
			{Name: "model", Value: "M", Help: "Start from this model. Without one, the first batch is drawn at random.", Complete: modelNames},
			{Name: "web", Help: "Serve the annotation page on 127.0.0.1, behind a token, and print its address."},
			wholeNumber("port", "With --web, listen on this port. Default: a free one.", 0),
			listFlag("tags", "A,B", "Offer these tags, besides those of NAME and the model.", tagNames), tagSetFlag, rulesFlag,
			wholeNumber("top", "Retrain after this many sentences. Default: 10.", 1),
			{Name: "file", Value: "PATH", Help: "Add this batch, exported from doccano or Label Studio, and ask no questions.",
				Complete: Paths}, confirmedFlag,
			hierarchyFlag}, training, []Flag{seedFlag, threadsFlag}),
		Run: runAnnotate,
	}
}

type annotatedValue struct {
	Corpus      *data.Stats `json:"corpus"`
	Saved       int         `json:"saved"`
	Skipped     int         `json:"skipped"`
	Changed     int         `json:"changed,omitzero"` // sentences that were stored already, and got other labels
	Unconfirmed int         `json:"unconfirmed,omitzero"`
}

func runAnnotate(c *Call) (*Result, error) {
	inWidget := c.Has("web") || c.Notebook != nil
	switch {
	case c.Has("port") && !c.Has("web"):
		return nil, errors.New("--port is for --web")
	case c.Has("file") && c.Has("web"):
		return nil, errors.New("--file adds a batch and asks no questions, so it has no page for --web to serve")
	case c.Has("file"):
		return c.receive()
	}
	loop, err := c.openLoop()
	switch {
	case err != nil:
		return nil, err
	case inWidget:
		return c.annotateInWidget(loop)
	case c.Ask == nil:
		return nil, errors.New("annotate has no one to ask here; run it at the prompt or in a %%tagloom cell, add --web, or write a " +
			"batch for an annotation tool with next --out")
	}
	err = c.askForLabels(loop)
	if err != nil && loop.Saved+loop.Skipped == 0 {
		return nil, err
	}
	result := c.annotated(loop)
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

// annotated sums up a session.
func (c *Call) annotated(loop *annotate.Loop) *Result {
	value := annotatedValue{Corpus: loop.Corpus().Stats(), Saved: loop.Saved, Skipped: loop.Skipped, Changed: loop.Changed}
	if len(c.Args) == 1 {
		return done(value, "Checked %d, corrected %d and skipped %d. Sentences in %s: %d.",
			loop.Saved, loop.Changed, loop.Skipped, value.Corpus.Name, value.Corpus.Sentences)
	}
	return done(value, "Saved %d and skipped %d. Sentences in %s: %d.", loop.Saved, loop.Skipped, c.Args[0], value.Corpus.Sentences)
}

func (c *Call) pool() (*data.Corpus, error) {
	if len(c.Args) == 1 {
		return nil, errors.New("POOL is missing: name the corpus that the batch was drawn from")
	}
	pool, err := c.Workspace.Corpus(c.Args[1])
	if err == nil && c.Args[0] == pool.Name {
		const same = "the answers need a corpus of their own: %s is the pool, so give NAME another name; " +
			"to correct its own labels, run: annotate %[1]s"
		return nil, fmt.Errorf(same, pool.Name)
	}
	return pool, err
}

func (c *Call) openLoop() (*annotate.Loop, error) {
	if len(c.Args) == 1 {
		return c.openReview()
	}
	pool, err := c.pool()
	if err != nil {
		return nil, err
	}
	opts, err := c.annotateOptions()
	if err != nil {
		return nil, err
	}
	return annotate.Open(c.Workspace, c.Args[0], pool, opts)
}

func (c *Call) openReview() (_ *annotate.Loop, err error) {
	for _, flag := range []string{"model", "tagset", "rules", "top"} {
		if c.Has(flag) {
			return nil, fmt.Errorf("--%s is for labelling a POOL; without one, annotate goes through the labels that %s has", flag, c.Args[0])
		}
	}
	opts := annotate.Options{Tags: c.list("tags")}
	opts.Suspects.ScoutOptions, err = c.probeOptions(func(fold, folds int) string { return fmt.Sprintf("fold %d/%d", fold+1, folds) })
	if err != nil {
		return nil, err
	}
	opts.Hierarchy, opts.Suspects.Hierarchy = opts.Suspects.Hierarchy, nil
	if m := c.modelOfAnswers(); opts.Hierarchy == nil && m != nil {
		opts.Hierarchy = m.Hierarchy()
	}
	loop, err := annotate.Review(c.Workspace, c.Args[0], opts)
	if errors.Is(err, workspace.ErrNotFound) {
		return nil, fmt.Errorf("%w (to start it, name a POOL of text to label)", err)
	}
	return loop, err
}

// modelOfAnswers returns the model that an earlier session trained on NAME, or nil.
func (c *Call) modelOfAnswers() *nerlib.Model {
	m, err := c.Workspace.Model(c.Args[0] + "-model")
	if err != nil || !slices.Contains(m.Info().Corpora, c.Args[0]) {
		return nil
	}
	return m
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
	opts.Trained = c.modelOfAnswers()
	if opts.Trained == nil && !c.replace && c.Storage().Has(storage.Model, name) {
		const other = "the answers would replace the model %s, which was not trained on %s; give NAME another name, or add --replace"
		return opts, fmt.Errorf(other, name, c.Args[0])
	}
	opts.Train = func(ctx context.Context, corpus *data.Corpus) (*nerlib.Model, error) {
		quiet := *c
		quiet.Context, quiet.Warn = ctx, nil // it would only warn that the corpus is small
		fitted := config
		if config.Hierarchy != nil { // the annotator may have added a tag
			var err error
			if fitted.Hierarchy, _, err = dataset.Extended(config.Hierarchy, corpus); err != nil {
				return nil, err
			}
		}
		trained, err := quiet.train(name, workspace.TrainOptions{Config: fitted}, []*data.Corpus{corpus})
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
		if keys && loop.Unranked != nil {
			remark = append(remark, page.Note("The sentences come in the corpus's order, because "+loop.Unranked.Error()+"."))
		}
		line, err := c.Ask(c, append(remark, layout.Draft(draft, loop.Corpus().Stats().Sentences)...), "y, 3-4 TAG, s, u, q or h> ")
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		remark, keys = nil, false
		switch strings.ToLower(strings.TrimSpace(line)) {
		case "y", "yes":
			if err = loop.Accept(); err != nil && !errors.Is(err, annotate.ErrChanged) {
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

func (c *Call) receive() (*Result, error) {
	pool, err := c.pool()
	if err != nil {
		return nil, err
	}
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
