package nerlib

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/scoring"
	"github.com/tagloom/tagloom/nerlib/score"
)

// Agreement is Cohen's kappa between two annotations, over their tokens: 1 if they
// label all alike, and 0 if they agree no more than chance would have them.
type Agreement struct {
	Kappa float64            `json:"kappa"`
	Tags  map[string]float64 `json:"tags"` // of each label against all else
}

// Score compares two annotations of one text by its characters. They may differ in their
// white space, tokens and sentences, the letter case of their labels, and the order of their documents.
// Documents that only one has are left out, with a warning.
// Matching by tokens counts the pieces that both sides' tokens cut the text into.
func Score(gold, predicted *data.Corpus, opts Options) (*Report, error) {
	match, err := scoring.ParseMatch(string(opts.Match))
	if err := cmp.Or(err, checkSpans(gold), checkSpans(predicted)); err != nil {
		return nil, err
	}
	report := &Report{About: About{Model: predicted.String(), Corpus: gold.String(), Synthetic: gold.Synthetic}}
	a, b := visible(gold.Documents...), visible(predicted.Documents...)
	if a.text != b.text {
		ours, theirs := sharedDocuments(gold.Documents, predicted.Documents)
		if len(ours) == 0 {
			return nil, firstDifference(gold, predicted, a, b)
		}
		if len(ours) < max(len(gold.Documents), len(predicted.Documents)) {
			const warning = "only the %d documents whose text both have are scored, of %d in %s and %d in %s"
			report.Warnings = []string{fmt.Sprintf(warning, len(ours), len(gold.Documents), gold, len(predicted.Documents), predicted)}
		}
		a, b = visible(ours...), visible(theirs...)
	}
	b.spellAs(gold.Labels(), predicted.Labels())
	cuts := slices.Compact(slices.Sorted(slices.Values(slices.Concat([]int{0}, a.ends, b.ends))))
	ours, theirs := a.inPieces(cuts), b.inPieces(cuts)
	tally := &scoring.Tally{Match: match}
	tally.Add(ours, theirs)
	report.finish(tally)
	report.Agreement = agreement(ours, theirs, len(cuts)-1, match == score.Binary)
	return report, nil
}

// A visibleText is an annotated text without its white space. Its offsets count bytes.
type visibleText struct {
	text  string
	ends  []int // of the tokens
	spans []data.Span
}

func visible(documents ...data.Document) (v visibleText) {
	var text strings.Builder
	for _, s := range (&data.Corpus{Documents: documents}).Sentences() {
		edges := []int{text.Len()}
		for t := range s.Tokens {
			text.WriteString(withoutSpace(s.Word(t)))
			edges = append(edges, text.Len())
		}
		for _, span := range s.Spans {
			v.spans = append(v.spans, data.Span{Start: edges[span.Start], End: edges[span.End], Label: span.Label})
		}
		v.ends = append(v.ends, edges[1:]...)
	}
	v.text = text.String()
	return v
}

// spellAs respells labels that differ from the other side's only in letter case. Those that either side keeps apart stay apart.
func (v visibleText) spellAs(others, own []string) {
	spelt := func(labels []string, like string) []string {
		return slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return !strings.EqualFold(label, like) })
	}
	to := map[string]string{}
	for _, label := range own {
		if theirs := spelt(others, label); len(theirs) == 1 && len(spelt(own, label)) == 1 {
			to[label] = theirs[0]
		}
	}
	for i, span := range v.spans {
		v.spans[i].Label = cmp.Or(to[span.Label], span.Label)
	}
}

func withoutSpace(word string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, word)
}

// inPieces returns the spans, counted in the pieces between cuts.
func (v visibleText) inPieces(cuts []int) []data.Span {
	var spans []data.Span
	for _, span := range v.spans {
		span.Start, _ = slices.BinarySearch(cuts, span.Start)
		span.End, _ = slices.BinarySearch(cuts, span.End)
		if span.Start < span.End {
			spans = append(spans, span)
		}
	}
	return spans
}

// sharedDocuments pairs those that have the same text.
func sharedDocuments(a, b []data.Document) (ours, theirs []data.Document) {
	waiting := map[string][]data.Document{}
	for _, d := range b {
		text := visible(d).text
		waiting[text] = append(waiting[text], d)
	}
	for _, d := range a {
		if text := visible(d).text; len(waiting[text]) > 0 && text != "" {
			ours, theirs, waiting[text] = append(ours, d), append(theirs, waiting[text][0]), waiting[text][1:]
		}
	}
	return ours, theirs
}

func firstDifference(gold, predicted *data.Corpus, a, b visibleText) error {
	at := 0
	for at < min(len(a.text), len(b.text)) && a.text[at] == b.text[at] {
		at++
	}
	locate := func(c *data.Corpus, v visibleText) string {
		t, _ := slices.BinarySearch(v.ends, at+1)
		for n, s := range c.Sentences() {
			if t < len(s.Tokens) {
				return fmt.Sprintf("%s has %q in sentence %d", c, s.Word(t), n)
			}
			t -= len(s.Tokens)
		}
		return c.String() + " has ended"
	}
	return fmt.Errorf("scoring needs the same text, but %s where %s", locate(gold, a), locate(predicted, b))
}

func agreement(a, b []data.Span, tokens int, binary bool) *Agreement {
	labelled, unlabelled := scoring.Tally{Match: score.Token}, scoring.Tally{Match: score.Binary}
	labelled.Add(a, b)
	inside := unlabelled.Add(a, b)
	if binary {
		labelled = unlabelled
	}
	n := float64(max(1, tokens))
	// kappa takes the counts of some labels, and of the tokens that have one of them.
	kappa := func(all score.Counts, labels ...score.Counts) float64 {
		observed := (n - float64(all.Gold+all.Predicted-all.Correct)) / n
		byChance := (1 - float64(all.Gold)/n) * (1 - float64(all.Predicted)/n)
		for _, c := range labels {
			observed += float64(c.Correct) / n
			byChance += float64(c.Gold) * float64(c.Predicted) / (n * n)
		}
		if byChance >= 1 {
			return 1
		}
		return (observed - byChance) / (1 - byChance)
	}
	result := &Agreement{Tags: map[string]float64{}}
	var labels []score.Counts
	for _, label := range slices.Sorted(maps.Keys(labelled.Tags)) {
		c := labelled.Tags[label]
		result.Tags[label], labels = kappa(c, c), append(labels, c)
	}
	result.Kappa = kappa(inside, labels...)
	return result
}
