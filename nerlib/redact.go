package nerlib

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
)

// Hiding says what redaction leaves visible, and what it writes in place of the rest. The zero Hiding writes "[label]".
type Hiding struct {
	// Keep names tags, labels or kinds of recogniser that stay visible, with all tags under them.
	Keep []string
	// By default, what is found once is hidden everywhere in its document or row, and so is each part of a person's name.
	// NoPropagate turns that off, unless Propagate is set too.
	Propagate, NoPropagate bool

	// Numbered writes "[Name 1]", with the same placeholder for the same text throughout a document.
	Numbered bool
	// Pseudonyms writes "[Name 3f9a1c2b07]", which is the same for the same text wherever the same Key is used.
	Pseudonyms bool
	// ShiftDates moves each patient's dates by a number of days that the Key chooses; see [format.Job.Patient].
	ShiftDates bool
	// Key is the user's secret. Nothing that tagloom writes holds it.
	Key []byte
}

// A Redaction is a text with a placeholder for each entity. It holds nothing
// of what is hidden, not even its length.
type Redaction struct {
	About
	Text      string     `json:"text"`
	Entities  []Entity   `json:"entities"` // the placeholders, placed in Text
	Threshold *Threshold `json:"threshold,omitempty"`
	RedactionSummary
}

// A RedactionSummary says what a redaction has done.
type RedactionSummary struct {
	Kinds   []string       `json:"kinds"`             // the labels of all that it can hide
	Counts  map[string]int `json:"counts"`            // of the entities that it has hidden, by label
	Passed  []string       `json:"passed"`            // the columns that it left as they are, at the user's word
	Removed map[string]int `json:"removed,omitempty"` // what it could not check and left out, such as images
	Shifted int            `json:"shifted,omitempty"` // dates, which are not among the Counts
	Renamed int            `json:"renamed,omitempty"` // files and folders
	// Doubts are the words that it left visible and that are likeliest to be identifiers, the likeliest first.
	Doubts []Doubt `json:"-"`
}

// A Doubt is a visible word, as Text, with its likeliest Label, its Probability of being in an entity, the file and line
// Where that is highest, and the redacted text Before and After it there.
type Doubt = redact.Doubt

func summaryOf(r *redact.Redactor) RedactionSummary {
	return RedactionSummary{Kinds: r.Kinds(), Counts: r.Counts(), Shifted: r.Shifted(), Passed: []string{}, Doubts: r.Doubts()}
}

// Redact hides what the model finds or suspects, what the built-in recognisers and [Options.Rules] match,
// and every other mention of those. All other bytes of the text stay as they are.
//
// No tool makes a text safe to release. It misses some entities, and the rest of
// a text may give a person away.
func (m *Model) Redact(ctx context.Context, text string, opts Options) (*Redaction, error) {
	r, err := m.redacting(opts)
	if err != nil {
		return nil, err
	}
	if r.settings.Weigher, err = r.weigher(opts); err != nil {
		return nil, err
	}
	results, summary, err := r.documents(ctx, []data.Document{{Text: text, Raw: true}})
	if err != nil {
		return nil, err
	}
	var probabilities []float64
	for _, e := range results[0].Edits {
		probabilities = append(probabilities, e.Probability)
	}
	d := results[0].Document()
	return &Redaction{r.about(), d.Text, r.entities(&d, probabilities), r.from, summary}, nil
}

// RedactDocuments is [Model.Redact] for documents, and for their ids and domains. Each placeholder is one token, and an entity.
func (m *Model) RedactDocuments(ctx context.Context, documents []data.Document, opts Options) (*Prediction, error) {
	r, err := m.redacting(opts)
	if err != nil {
		return nil, err
	}
	results, _, err := r.documents(ctx, documents)
	if err != nil {
		return nil, err
	}
	redacted := make([]data.Document, len(results))
	for i := range results {
		redacted[i] = results[i].Document()
	}
	return &Prediction{r.about(), redacted}, nil
}

// redacting is a question about what to hide.
type redacting struct {
	*question
	settings redact.Settings
	from     *Threshold // or nil
}

func (m *Model) redacting(opts Options) (*redacting, error) {
	h := *cmp.Or(opts.Hiding, &Hiding{})
	opts.Hiding, opts.redacts = &h, true
	if err := cmp.Or(h.check(), require(opts.Pins == nil || len(*opts.Pins) == 0, "pins are not for redaction; use Options.Rules"),
		require(!m.info.Unfinished, m.name()+" is unfinished, so it would miss too much to redact with; "+
			"finish its training with TrainOptions.Resume")); err != nil {
		return nil, err
	}
	q, err := m.ask(opts, nil)
	if err != nil {
		return nil, err
	}
	if q.BackOff != nil {
		q.BackOff.Keep = true
	}
	r := &redacting{question: q, settings: redact.Settings{
		Labels: q.labels, Cutting: m.info.Cutting, Scanner: q.Scanner, Rules: opts.Rules,
		Recased: m.info.Recased, NeedsPOS: m.info.POS, Promised: math.Inf(1),
		Propagate: h.Propagate || !h.NoPropagate, Numbered: h.Numbered, Key: h.Key, Pseudonyms: h.Pseudonyms, ShiftDates: h.ShiftDates,
	}}
	const shortKey = 16 // bytes
	if len(h.Key) > 0 && len(h.Key) < shortKey {
		q.warn("the key has only %d bytes, and whoever guesses it can test names against the pseudonyms; use at least %d", len(h.Key), shortKey)
	}
	if r.from, err = q.threshold(opts.Recall); r.from != nil {
		r.settings.Promised = r.from.Marginal
	}
	return r, err
}

func (h Hiding) check() error {
	switch {
	case h.Numbered && h.Pseudonyms:
		return errors.New("a placeholder is either numbered or a pseudonym")
	case (h.Pseudonyms || h.ShiftDates) && len(h.Key) == 0:
		return errors.New("pseudonyms and shifted dates need a secret Hiding.Key, which must not be empty")
	case len(h.Key) > 0 && !h.Pseudonyms && !h.ShiftDates:
		return errors.New("Hiding.Key is for Hiding.Pseudonyms and Hiding.ShiftDates; ask for one of those")
	}
	return nil
}

// redactor may have to open a pretrained encoder, whose vocabulary says which words are usually in lower case.
func (r *redacting) redactor(ctx context.Context) (*redact.Redactor, error) {
	s, m := r.settings, r.model
	var dev []float64
	for i := 0; m.dev != nil && i < len(m.dev.Corpora); i++ {
		dev = append(dev, m.dev.Corpora[i].Suspicions(r.Narrow())...)
	}
	s.Floor = redact.Floor(dev)
	s.IsUsual = redact.IsCommon
	if n, isNeural := m.engine.(*networks); isNeural && m.isCaseless() && m.vectors == nil { // it knows its own words in any case
		s.IsUsual = n.Networks[0].Encoder.Vocabulary().Has
	}
	if m.encoder != nil {
		tokenizer, err := m.encoder.model().Tokenizer(ctx)
		if err != nil {
			return nil, err
		}
		s.IsUsual = tokenizer.PrefersLowerCase
		if !tokenizer.IsCased() {
			s.IsUsual = nil
		}
	}
	return redact.New(s), nil
}

func (r *redacting) documents(ctx context.Context, documents []data.Document) ([]redact.Result, RedactionSummary, error) {
	if r.settings.ShiftDates {
		return nil, RedactionSummary{}, errors.New("Hiding.ShiftDates is for a table, in which Job.Patient names the column of the patient")
	}
	redactor, err := r.redactor(ctx)
	if err != nil {
		return nil, RedactionSummary{}, err
	}
	results, err := redactor.Documents(ctx, documents)
	return results, summaryOf(redactor), err
}
