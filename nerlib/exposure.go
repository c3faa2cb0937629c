package nerlib

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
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

// EvaluateRedaction redacts the corpus's test split, or the split that is selected, just as [Model.Redact] does.
// It counts which characters of the gold entities are left. The model need not know the corpus's labels.
func (m *Model) EvaluateRedaction(ctx context.Context, c *data.Corpus, opts Options) (*RedactionReport, error) {
	v, warnings, err := m.redacting(opts, opts.backingOff()...)
	if err != nil {
		return nil, err
	}
	gold, ofGold, err := v.GoldToRedact(c)
	if err != nil {
		return nil, err
	}
	results, err := redactAll(ctx, v, opts.Hiding, gold.Documents)
	if err != nil {
		return nil, err
	}
	report := &RedactionReport{Threshold: v.Threshold, Tags: map[string]Exposure{}, Missed: []Missed{}}
	report.About = about(v, append(warnings, ofGold...)...)
	report.Corpus, report.Synthetic = gold.String(), gold.Synthetic
	counts := score.Counts{}
	for i := range results {
		counts.Add(report.add(i, &gold.Documents[i], &results[i]))
	}
	report.Scores, report.CleanShare = counts.Scores(), float64(report.Clean)/float64(max(report.Documents, 1))
	left := func(m Missed) float64 {
		return float64(report.Tags[m.Label].Left) / float64(report.Tags[m.Label].EntityTokens)
	}
	slices.SortStableFunc(report.Missed, func(a, b Missed) int {
		return cmp.Or(cmp.Compare(left(b), left(a)), cmp.Compare(a.Label, b.Label))
	})
	return report, nil
}

// add counts a document's entities, given its redaction, and returns the counts of its tokens.
func (r *RedactionReport) add(number int, gold *data.Document, hidden *redact.Result) (counts score.Counts) {
	type token struct {
		data.Token // in the document
		sentence   int
		visible    bool
	}
	var tokens []token
	all := identifiersIn(gold)
	edits, marks, unknown := hidden.Edits, all, unknownIn(gold)
	for i, s := range hidden.Sentences {
		for _, t := range s.Tokens {
			t.Start, t.End = s.Offset+t.Start, s.Offset+t.End
			for len(edits) > 0 && edits[0].End <= t.Start {
				edits = edits[1:]
			}
			visible := len(edits) == 0 || edits[0].Start > t.Start || edits[0].End < t.End
			tokens = append(tokens, token{t, i, visible})
			switch isGold := touches(&marks, t); {
			case isGold && !visible:
				counts.Add(score.Counts{Correct: 1, Predicted: 1, Gold: 1})
			case isGold:
				counts.Gold++
			case !visible && !touches(&unknown, t):
				counts.Predicted++
			}
		}
	}
	r.Tokens += len(tokens)
	exposed, bytes, points := map[int]bool{}, 0, 0 // exposed: by sentence
	for _, mark := range all {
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
		r.Documents, r.Clean = r.Documents+len(hidden.Sentences), r.Clean+len(hidden.Sentences)-len(exposed)
	} else {
		r.Documents, r.Clean = r.Documents+1, r.Clean+1-min(1, len(exposed))
	}
	return counts
}

// touches reports whether a token has a character of one of the marks. It drops those that lie before the token.
func touches(marks *[]data.Mark, t data.Token) bool {
	for len(*marks) > 0 && (*marks)[0].End <= t.Start {
		*marks = (*marks)[1:]
	}
	return len(*marks) > 0 && (*marks)[0].Start < t.End
}

// identifiersIn returns a document's mentions at every depth and the parts of its discontinuous entities, by their starts.
func identifiersIn(d *data.Document) []data.Mark {
	marks := d.Marks()
	for i := range d.Sentences {
		s := &d.Sentences[i]
		for _, part := range slices.Concat(s.Discontinuous...) {
			start, end := s.Offset+s.Tokens[part.Start].Start, s.Offset+s.Tokens[part.End-1].End
			marks = append(marks, data.Mark{Start: start, End: end, Label: part.Label})
		}
	}
	slices.SortStableFunc(marks, func(a, b data.Mark) int { return a.Start - b.Start })
	return marks
}

// unknownIn returns the text of a document that has only partial labels, which cannot show a placeholder to be wrong.
func unknownIn(d *data.Document) (marks []data.Mark) {
	for _, s := range d.Sentences {
		for _, span := range s.Partial {
			marks = append(marks, data.Mark{Start: s.Offset + s.Tokens[span.Start].Start, End: s.Offset + s.Tokens[span.End-1].End})
		}
	}
	return marks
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
