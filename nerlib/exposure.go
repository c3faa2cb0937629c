package nerlib

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/score"
)

// A RedactionReport says what redaction hides of a corpus. Its scores count tokens,
// and a hidden entity token is correct under any label.
type RedactionReport struct {
	About
	score.Scores
	Threshold *Threshold `json:"threshold,omitempty"`
	Tokens    int        `json:"tokens"` // of the whole text
	Exposure
	Tags map[string]Exposure `json:"tags"` // by gold label

	// Where a corpus marks no documents, each sentence counts as one.
	Documents  int     `json:"documents"`
	Clean      int     `json:"clean_documents"` // with nothing exposed
	CleanShare float64 `json:"clean_share"`
	// Missed lists the exposed entities: by tag, that with the lowest recall first, and then in the order of the text.
	Missed []Missed `json:"missed"`
}

// Missed is a gold entity of which redaction leaves a token.
type Missed struct {
	Document int    `json:"document"` // among those scored, from 0
	ID       string `json:"id,omitempty"`
	data.Entity
	Left   []string `json:"left"`   // its tokens that stay visible
	Before string   `json:"before"` // some of the text on either side
	After  string   `json:"after"`
}

// An Exposure counts what redaction leaves of some gold entities.
type Exposure struct {
	Entities     int `json:"entities"`
	Exposed      int `json:"exposed"` // entities with a token left
	EntityTokens int `json:"entity_tokens"`
	Left         int `json:"left"` // entity tokens
}

func (e Exposure) with(tokens, left int) Exposure {
	return Exposure{e.Entities + 1, e.Exposed + min(left, 1), e.EntityTokens + tokens, e.Left + left}
}

// EvaluateRedaction redacts the corpus's test split, or the split that is selected, and counts what is left.
func (m *Model) EvaluateRedaction(ctx context.Context, c *data.Corpus, opts Options) (*RedactionReport, error) {
	q, err := m.redactor(opts, c)
	if err != nil {
		return nil, err
	}
	report := &RedactionReport{About: q.about(), Threshold: q.from, Tags: map[string]Exposure{}, Missed: []Missed{}}
	hidden, err := q.hidden(ctx, q.gold.Documents)
	if err != nil {
		return nil, err
	}
	tally := &score.Tally{Match: score.Binary}
	for i := range hidden {
		report.add(i, &q.gold.Documents[i], &hidden[i], tally)
	}
	report.Scores, report.CleanShare = tally.Total.Scores(), float64(report.Clean)/float64(max(report.Documents, 1))
	left := func(m Missed) float64 {
		return float64(report.Tags[m.Label].Left) / float64(report.Tags[m.Label].EntityTokens)
	}
	slices.SortStableFunc(report.Missed, func(a, b Missed) int {
		return cmp.Or(cmp.Compare(left(b), left(a)), cmp.Compare(a.Label, b.Label))
	})
	return report, nil
}

// add counts a document, given the same one with the spans that are hidden.
func (r *RedactionReport) add(number int, gold, hidden *data.Document, tally *score.Tally) {
	type token struct {
		data.Token // in the document
		sentence   int
		visible    bool
	}
	var tokens []token
	for i, s := range hidden.Sentences {
		tally.Add(gold.Sentences[i].Spans, s.Spans)
		for t, label := range tokenLabels(len(s.Tokens), s.Spans) {
			place := data.Token{Start: s.Offset + s.Tokens[t].Start, End: s.Offset + s.Tokens[t].End}
			tokens = append(tokens, token{place, i, label == hierarchy.Other})
		}
	}
	r.Tokens += len(tokens)
	exposed, bytes, points := map[int]bool{}, 0, 0 // exposed: by sentence
	for _, mark := range gold.Marks() {
		for len(tokens) > 0 && tokens[0].End <= mark.Start {
			tokens = tokens[1:]
		}
		n, left := 0, []string(nil)
		for ; n < len(tokens) && tokens[n].Start < mark.End; n++ {
			if tokens[n].visible {
				left, exposed[tokens[n].sentence] = append(left, gold.Text[tokens[n].Start:tokens[n].End]), true
			}
		}
		r.Exposure, r.Tags[mark.Label] = r.with(n, len(left)), r.Tags[mark.Label].with(n, len(left))
		if len(left) > 0 {
			bytes, points = mark.Start, points+utf8.RuneCountInString(gold.Text[bytes:mark.Start])
			text := gold.Text[mark.Start:mark.End]
			entity := data.Entity{Start: points, End: points + utf8.RuneCountInString(text), Label: mark.Label, Text: text,
				ByteStart: mark.Start, ByteEnd: mark.End}
			before, after := around(gold.Text, mark)
			r.Missed = append(r.Missed, Missed{number, gold.ID, entity, left, before, after})
		}
	}
	if gold.Loose {
		r.Documents, r.Clean = r.Documents+len(gold.Sentences), r.Clean+len(gold.Sentences)-len(exposed)
	} else {
		r.Documents, r.Clean = r.Documents+1, r.Clean+1-min(1, len(exposed))
	}
}

// around returns a few words on either side of a mark.
func around(text string, m data.Mark) (before, after string) {
	const reach = 48 // bytes
	before, after = text[max(0, m.Start-reach):m.Start], text[m.End:min(len(text), m.End+reach)]
	if space := strings.IndexAny(before, " \n"); space >= 0 && m.Start > reach {
		before = before[space+1:]
	}
	if space := strings.LastIndexAny(after, " \n"); space >= 0 && m.End+reach < len(text) {
		after = after[:space]
	}
	return strings.ToValidUTF8(before, ""), strings.ToValidUTF8(after, "")
}
