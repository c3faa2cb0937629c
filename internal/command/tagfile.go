package command

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/page"
)

// tagged sums up a tagged file. It holds the entities only where they go nowhere else.
type tagged struct {
	Out      string        `json:"out,omitempty"`
	Tokens   int           `json:"tokens"`
	Found    int           `json:"found"`
	Entities *[]fileEntity `json:"entities,omitempty"`
	format.Outcome

	// With --redact, the entities are placeholders in Text.
	Text      *string           `json:"text,omitempty"`
	Threshold *nerlib.Threshold `json:"threshold,omitempty"`
	*nerlib.RedactionSummary
}

func (t *tagged) counts() string {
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
	ID          string   `json:"id,omitempty"` // of the document
	Probability *float64 `json:"probability,omitempty"`
}

// tagFile tags or redacts --file, or else a text, and writes where the flags say.
func (c *Call) tagFile(m *nerlib.Model, opts nerlib.Options, text string) (*Result, error) {
	newStream := m.NewStream
	if c.Has("redact") {
		newStream = m.NewRedactingStream
	}
	stream, err := newStream(opts)
	if err != nil {
		return nil, err
	}
	for _, warning := range stream.Warnings {
		c.warn(warning.Spell(c.flagOf))
	}
	job := format.Job{
		Path: expandHome(c.Flag("file")), Input: c.In, Text: text, Columns: c.flags["column"],
		Hide: c.flags["hide"], Pass: c.flags["pass"], Patient: c.Flag("patient"),
		Read:   format.Options{Format: c.Flag("read-as"), Encoding: c.Flag("encoding")},
		Output: c.Out, Replace: c.replace, Format: c.Flag("format"), SkipUnreadable: c.Has("skip-unreadable"),
		Warn: func(warning message.Text) { c.warn(warning.Spell(c.flagOf)) },
	}
	result, gathered := &tagged{Out: c.Flag("out"), Threshold: stream.Threshold}, &gathering{redacted: c.Has("redact"), document: -1}
	var web taggedPage
	var webPath string
	switch {
	case c.writesPage():
		job.Each = web.add
		webPath, err = c.outPath(c.Flag("file"))
	case c.Has("out"):
		job.Out, err = c.outPath(c.Flag("file"))
	case c.Has("json"):
		job.Each = gathered.add
	}
	if err != nil {
		return nil, err
	}
	if _, toFile := c.Out.(*os.File); toFile || c.Has("out") || c.Has("json") { // on a screen, the text shows the progress
		job.Progress = c.taggingProgress(stream)
	}
	outcome, err := stream.Run(c, job)
	if outcome == nil || outcome.Files == 0 {
		return nil, err
	}
	for i, skipped := range outcome.Skipped {
		outcome.Skipped[i].Reason = message.Plain(skipped.Reason.Spell(c.flagOf))
		if err == nil {
			c.warn("skipped " + skipped.Reason.Spell(c.flagOf))
		}
	}
	if webPath != "" {
		if errPage := web.write(c, webPath, stream.About); errPage != nil {
			return nil, errors.Join(err, errPage)
		}
	}
	result.RedactionSummary = stream.Summary()
	if c.Has("redact") {
		err = errors.Join(err, c.writeReview(result.RedactionSummary))
	}
	if (!c.Has("out") || job.Out == "/dev/stdout") && !c.Has("json") { // standard output has it all
		if c.Has("redact") {
			c.tell(layout.RedactionNotes(result.RedactionSummary, result.Threshold))
		}
		return nil, err
	}
	result.Tokens, result.Found, result.Outcome = stream.Tokens, stream.Found, *outcome
	if !c.Has("out") {
		gathered.fill(result)
	}
	return &Result{Value: result, Page: result.page(c)}, err
}

// taggingProgress says nothing of quick work. A log gets a line in ten seconds.
func (c *Call) taggingProgress(stream *nerlib.Stream) func(done float64) {
	const quick, often, logged = time.Second, 100 * time.Millisecond, 10 * time.Second
	start := time.Now()
	next := start.Add(quick)
	return func(done float64) {
		now := time.Now()
		if now.Before(next) {
			return
		}
		next = now.Add(often)
		text := fmt.Sprintf("%d tokens, %.0f a second", stream.Tokens, float64(stream.Tokens)/now.Sub(start).Seconds())
		if done >= 0 {
			text = fmt.Sprintf("%.0f%%, %s", 100*done, text)
		}
		c.progress(Progress{Name: "tagging", Done: done, Stage: int(now.Sub(start) / logged), Text: text})
	}
}

// A gathering keeps the entities and, when they are placeholders, the one text that they are placed in.
type gathering struct {
	redacted bool
	entities []fileEntity
	text     strings.Builder
	document int
	points   int // of the text
}

func (g *gathering) add(piece format.Piece) error {
	parting := ""
	if !piece.Continues {
		g.document++
		parting = strings.Repeat("\n\n", min(g.document, 1))
	}
	if g.redacted {
		g.text.WriteString(parting + piece.Text)
		piece.Offset = g.points + len(parting)
		g.points = piece.Offset + utf8.RuneCountInString(piece.Text)
	}
	for i, e := range piece.Entities() {
		e.Start, e.End = e.Start+piece.Offset, e.End+piece.Offset
		next := fileEntity{Document: g.document, ID: piece.ID, Entity: e}
		if !g.redacted {
			next.Probability = &piece.Probabilities[i]
		}
		g.entities = append(g.entities, next)
	}
	return nil
}

func (g *gathering) fill(t *tagged) {
	t.Entities = new(append([]fileEntity{}, g.entities...))
	if g.redacted {
		t.Text = new(g.text.String())
	}
}

func (t *tagged) page(c *Call) page.Page {
	counts := t.counts()
	if t.Files-t.Resumed > 1 {
		counts += fmt.Sprintf(" of %d files", t.Files-t.Resumed)
	}
	shown := page.Page{layout.Text("Found %s, and wrote them to %s.", counts, t.Out)}
	if c.Has("redact") {
		shown = page.Page{layout.Text("Redacted %s. Wrote %s.", counts, t.Out)}
	}
	if t.Resumed > 0 {
		shown = append(shown, page.Note(fmt.Sprintf("An earlier run had done %d of the %d files.", t.Resumed, t.Files)))
	}
	if c.Has("redact") {
		shown = append(shown, layout.RedactionNotes(t.RedactionSummary, t.Threshold)...)
	}
	return shown
}
