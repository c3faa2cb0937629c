package nerlib

import (
	"cmp"
	"context"
	"errors"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
	"github.com/tagloom/tagloom/nerlib/internal/spares"
	"github.com/tagloom/tagloom/nerlib/internal/view"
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

// A Threshold is what [Options.Recall] comes to on a model's dev data: the Marginal probability of being in an entity from
// which a token is hidden, the Corpus that needs the lowest one, and a lower confidence Bound of the recall.
type Threshold = view.Threshold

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
	r, err := m.NewRedactor(opts)
	if err != nil {
		return nil, err
	}
	results, err := r.Redact(ctx, text)
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// A Redactor is to [Model.Redact] what a [Tagger] is to [Model.Tag].
type Redactor struct {
	About

	view      *view.View
	hiding    *Hiding
	above     tagsAbove
	redactors spares.List[*redact.Redactor]
}

// NewRedactor returns a redactor with the options of [Model.Redact].
func (m *Model) NewRedactor(opts Options) (*Redactor, error) {
	v, warnings, err := m.redacting(opts, message.BackOff, message.Exact, message.Calibrated)
	if err != nil {
		return nil, err
	}
	return &Redactor{About: about(v, warnings...), view: v, hiding: opts.Hiding, above: tagsAboveIn(v)}, nil
}

// Redact returns a result for each text. What is found in one text has no effect on another.
func (r *Redactor) Redact(ctx context.Context, texts ...string) (results []*Redaction, err error) {
	redactor, reused := r.redactors.Take()
	if !reused {
		if redactor, err = textRedactor(ctx, r.view, r.hiding); err != nil {
			return nil, err
		}
	}
	documents := make([]data.Document, len(texts))
	for i, text := range texts {
		documents[i] = data.Document{Text: text, Raw: true}
	}
	err = redactor.EachDocument(ctx, documents, func(result redact.Result) {
		var probabilities []float64
		for _, e := range result.Edits {
			probabilities = append(probabilities, e.Probability)
		}
		d := result.Document()
		results = append(results, &Redaction{r.About, d.Text, r.above.entities(&d, probabilities), r.view.Threshold, summaryOf(redactor)})
		redactor.ResetSummary()
	})
	if err == nil {
		r.redactors.Keep(redactor, texts)
	}
	return results, err
}

// redacting returns the model as it answers what to hide. Every redaction takes the options of tagging, and this one some more.
func (m *Model) redacting(opts Options, more ...message.Option) (_ *view.View, warnings view.Warnings, _ error) {
	opts.Hiding = cmp.Or(opts.Hiding, &Hiding{})
	if err := opts.Hiding.check(); err != nil {
		return nil, nil, err
	}
	if m.core.Info.Unfinished {
		err := message.Errorf("%s is unfinished, so it would miss too much to redact with", m.core.Name())
		return nil, nil, err.Advise("finish its training with %s", message.Resume)
	}
	const shortKey = 16 // bytes
	if n := len(opts.Hiding.Key); n > 0 && n < shortKey {
		warnings = warnings.And("the key has only %d bytes, and whoever guesses it can test names against the pseudonyms; use at least %d",
			n, shortKey)
	}
	v, err := m.view("redaction", append(tagging(message.Recall, message.Hiding), more...), opts, nil)
	return v, warnings, err
}

func (h *Hiding) check() error {
	switch {
	case h.Numbered && h.Pseudonyms:
		return errors.New("a placeholder is either numbered or a pseudonym")
	case (h.Pseudonyms || h.ShiftDates) && len(h.Key) == 0:
		return message.Errorf("pseudonyms and shifted dates need a secret %s, which must not be empty", message.Key)
	case len(h.Key) > 0 && !h.Pseudonyms && !h.ShiftDates:
		return message.Errorf("%s is for %s and %s", message.Key, message.Pseudonyms, message.ShiftDates).Advise("ask for one of those")
	}
	return nil
}

// settings returns what the user has chosen of a redactor's. h may be nil.
func (h *Hiding) settings() redact.Settings {
	h = cmp.Or(h, &Hiding{})
	return redact.Settings{
		Propagate: h.Propagate || !h.NoPropagate, Numbered: h.Numbered, Key: h.Key, Pseudonyms: h.Pseudonyms, ShiftDates: h.ShiftDates,
	}
}

// textRedactor returns one for documents that are no rows of a table.
func textRedactor(ctx context.Context, v *view.View, h *Hiding) (*redact.Redactor, error) {
	if h.settings().ShiftDates {
		return nil, message.Errorf("%s is for a table, in which %s names the column of the patient", message.ShiftDates, message.Patient)
	}
	return v.Redactor(ctx, h.settings())
}

// redactAll redacts such documents.
func redactAll(ctx context.Context, v *view.View, h *Hiding, documents []data.Document) ([]redact.Result, error) {
	redactor, err := textRedactor(ctx, v, h)
	if err != nil {
		return nil, err
	}
	var results []redact.Result
	err = redactor.EachDocument(ctx, documents, func(result redact.Result) { results = append(results, result) })
	return results, err
}
