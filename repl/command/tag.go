package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/report"
)

func tagCommand() Command {
	return Command{
		Name: "tag", Summary: "find the entities in a text or a file",
		Help: `TEXT needs no escaping: it runs to the first flag, and after -- to the end of the line. A file of any size is
			streamed, with offsets into its original text; without --out it goes to standard output as JSON lines.
			--redact gives the text with [TAG] in place of each entity, and every other byte as it was. No model makes a
			text safe to release: it misses entities, and the rest may give a person away. eval --redact counts what it leaves.`,
		Example: "tag hier Seen by Dr. Lincoln on Lincoln Street. --nbest 3\ntag hier Seen by Dr. Lincoln on Lincoln Street. --redact --recall 0.95",
		Args:    []Arg{modelArg, {Name: "TEXT", Text: true, Optional: true}},
		Flags: append([]Flag{
			wholeNumber("nbest", "also list this many readings of each sentence (at most 50)", 1),
			{Name: "redact", Help: "replace each entity with its tag"}, recallFlag, calibratedFlag, devFlag,
			{Name: "file", Value: "PATH", Help: "tag this file, folder or glob: plain text, or any format that load reads", Complete: Paths},
			encodingFlag,
			{Name: "out", Value: "PATH", Help: "write the tagged text here", Complete: Paths},
			formatFlag("the format to write: conll, jsonl, brat or i2b2 (by the extension of --out)", format.Writable()),
			{Name: "read-as", Value: "F", Help: "the format of --file, if its content does not show it", Complete: formatFlag("", format.Formats()).Complete},
		}, answerFlags...),
		Run: tag,
	}
}

func tag(c *Call) (*Result, error) {
	switch hasText := len(c.Args) == 2; {
	case hasText == c.Has("file"):
		return nil, errors.New("give either a text or --file; usage: tag MODEL TEXT, or tag MODEL --file PATH")
	case c.Has("file") && c.Has("nbest"):
		return nil, errors.New("--nbest is for a text, not for --file")
	case c.Has("file") && c.Has("calibrated"):
		return nil, errors.New("--calibrated is for a text: a tagged file has no probabilities")
	case c.Has("redact") && c.Has("nbest"):
		return nil, errors.New("--nbest would show what --redact hides; give one of them")
	}
	m, opts, err := c.model(c.Args[0])
	if err != nil {
		return nil, err
	}
	if c.Has("file") {
		return tagFile(c, m, opts)
	}
	if c.Has("redact") {
		return redactText(c, m, opts)
	}
	if c.Has("out") || c.Has("format") && !c.Has("json") {
		out, err := c.newTagger(m, opts)
		if err != nil {
			return nil, err
		}
		defer out.writer.Abort()
		if err := cmp.Or(out.add(format.Piece{Document: data.Tokenize(c.Args[1])}), out.close()); err != nil || !c.Has("out") {
			return nil, err
		}
	}
	return laidOut(report.Tagging)(m.Tag(c, c.Args[1], opts))
}

func tagFile(c *Call, m *nerlib.Model, opts nerlib.Options) (*Result, error) {
	out, err := c.newTagger(m, opts)
	if err != nil {
		return nil, err
	}
	defer out.writer.Abort()
	for piece, err := range format.Stream(c, expandHome(c.Flag("file")), c.readOptions()) {
		if err == nil {
			err = out.add(piece)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := out.close(); err != nil {
		return nil, err
	}
	if !c.Has("out") && !c.Has("json") {
		return nil, nil // standard output has it all
	}
	if c.Has("redact") {
		if out.Entities != nil {
			out.Text = new(out.text.String())
		}
		return &Result{Value: out.tagged, Page: out.redactionPage()}, nil
	}
	return done(out.tagged, "Found %d entities in %d tokens, and wrote them to %s.", out.Found, out.Tokens, c.Flag("out")), nil
}

func (c *Call) readOptions() format.Options {
	return format.Options{Format: c.Flag("read-as"), Encoding: c.Flag("encoding")}
}

// tagged sums up a tagged file. It holds the entities only where they go nowhere else.
type tagged struct {
	Out      string        `json:"out,omitempty"`
	Tokens   int           `json:"tokens"`
	Found    int           `json:"found"`
	Entities *[]fileEntity `json:"entities,omitempty"`

	// With --redact, the entities are placeholders in Text.
	Text      *string           `json:"text,omitempty"`
	Threshold *nerlib.Threshold `json:"threshold,omitempty"`
}

type fileEntity struct {
	Document int `json:"document"` // from 0
	data.Entity
}

// A tagger tags pieces of text a batch at a time, and writes them out.
type tagger struct {
	call    *Call
	opts    nerlib.Options
	predict func(context.Context, []data.Document, nerlib.Options) (*nerlib.Prediction, error)
	writer  *format.Writer
	tagged

	waiting       []format.Piece
	waitingTokens int
	documents     int

	text   strings.Builder // redacted, for --json
	points int             // of redacted text so far; see place
}

func (c *Call) newTagger(m *nerlib.Model, opts nerlib.Options) (t *tagger, err error) {
	t = &tagger{call: c, predict: m.Predict, opts: opts, tagged: tagged{Out: c.Flag("out")}}
	if c.Has("redact") {
		nothing, err := m.Redact(c, "", opts)
		if err != nil {
			return nil, err
		}
		t.predict, t.Threshold = m.RedactDocuments, nothing.Threshold
	}
	nothing, err := t.predict(c, nil, opts) // finds wrong options before any output is begun
	if err != nil {
		return nil, err
	}
	for _, warning := range nothing.Warnings {
		c.warn(warning)
	}
	switch {
	case c.Has("out"):
		path, err := c.outPath(c.Flag("file"))
		if err != nil {
			return nil, err
		}
		if c.redactsToText() {
			t.writer, err = format.CreateText(path, c.textStyle())
		} else {
			t.writer, err = format.Create(path, c.Flag("format"))
		}
		return t, err
	case c.Has("json") && c.Has("redact"):
		t.Entities, t.writer = &[]fileEntity{}, format.NewTextWriter(&t.text, format.TextStyle{})
		return t, nil
	case c.redactsToText():
		t.writer = format.NewTextWriter(c.Out, c.textStyle())
		return t, nil
	case c.Has("json"):
		t.Entities = &[]fileEntity{}
	}
	t.writer, err = format.NewWriter(c.Out, cmp.Or(c.Flag("format"), "jsonl"))
	return t, err
}

func (t *tagger) add(piece format.Piece) error {
	const batch = 100_000 // tokens
	t.waiting = append(t.waiting, piece)
	for _, s := range piece.Sentences {
		t.waitingTokens += len(s.Tokens)
	}
	if t.waitingTokens+len(t.waiting) < batch {
		return nil
	}
	err := t.flush()
	if t.call.Has("out") {
		t.call.progress(Progress{Name: "tagging", Done: -1, Stage: t.Tokens / 1_000_000, Text: fmt.Sprintf("%d tokens", t.Tokens)})
	}
	return err
}

func (t *tagger) flush() error {
	documents := make([]data.Document, len(t.waiting))
	for i, piece := range t.waiting {
		documents[i] = piece.Document
	}
	predicted, err := t.predict(t.call, documents, t.opts)
	for i := 0; err == nil && i < len(t.waiting); i++ {
		piece := t.waiting[i]
		if piece.Document = predicted.Documents[i]; !piece.Continues {
			t.documents++
		}
		if t.call.Has("redact") {
			piece.Offset = t.place(piece)
		}
		for _, e := range piece.Entities() {
			if t.Found++; t.Entities != nil {
				e.Start, e.End = e.Start+piece.Offset, e.End+piece.Offset
				*t.Entities = append(*t.Entities, fileEntity{t.documents - 1, e})
			}
		}
		if t.Entities == nil || t.call.Has("redact") {
			err = t.writer.Write(piece)
		}
	}
	t.Tokens, t.waiting, t.waitingTokens = t.Tokens+t.waitingTokens, nil, 0
	return err
}

func (t *tagger) close() error {
	if err := t.flush(); err != nil {
		return err
	}
	return t.writer.Close()
}
