package command

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/nerlib"
)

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

func (t tagged) counts() string {
	entities, tokens := "entities", "tokens"
	if t.Found == 1 {
		entities = "entity"
	}
	if t.Tokens == 1 {
		tokens = "token"
	}
	return fmt.Sprintf("%d %s in %d %s", t.Found, entities, t.Tokens, tokens)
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
