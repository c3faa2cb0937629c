package exact

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tagloom/tagloom/data"
)

// An Alignment is two annotations of one text. Their spans count the segments that both sides' tokens divide the text into.
type Alignment struct {
	Gold, Predicted             []data.Span
	GoldGapped, PredictedGapped []data.Discontinuous
	Segments                    int
	Documents                   int // that both have
}

// Align compares two corpora by the characters of their text. They may differ in their white space, tokens and sentences,
// the letter case of their labels, and the order of their documents. Documents that only one has are left out.
func Align(gold, predicted *data.Corpus) (Alignment, error) {
	a, b, documents := visible(gold.Documents...), visible(predicted.Documents...), max(len(gold.Documents), len(predicted.Documents))
	if a.text != b.text {
		ours, theirs := sharedDocuments(gold.Documents, predicted.Documents)
		if len(ours) == 0 {
			return Alignment{}, firstDifference(gold, predicted, a, b)
		}
		a, b, documents = visible(ours...), visible(theirs...), len(ours)
	}
	b.spellAs(gold.Labels(), predicted.Labels())
	edges := slices.Compact(slices.Sorted(slices.Values(slices.Concat([]int{0}, a.ends, b.ends))))
	return Alignment{inSegments(a.spans, edges), inSegments(b.spans, edges),
		a.gappedIn(edges), b.gappedIn(edges), len(edges) - 1, documents}, nil
}

// A visibleText is an annotated text without its white space. Its offsets count bytes.
type visibleText struct {
	text   string
	ends   []int // of the tokens
	spans  []data.Span
	gapped []data.Discontinuous
}

func visible(documents ...data.Document) (v visibleText) {
	var text strings.Builder
	for _, s := range (&data.Corpus{Documents: documents}).Sentences() {
		edges := []int{text.Len()}
		for t := range s.Tokens {
			text.WriteString(withoutSpace(s.Word(t)))
			edges = append(edges, text.Len())
		}
		place := func(placed, spans []data.Span) []data.Span {
			for _, span := range spans {
				placed = append(placed, data.Span{Start: edges[span.Start], End: edges[span.End], Label: span.Label})
			}
			return placed
		}
		v.spans = place(v.spans, s.Mentions())
		for _, parts := range s.Discontinuous {
			v.gapped = append(v.gapped, place(nil, parts))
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
	for _, spans := range append([]data.Discontinuous{v.spans}, v.gapped...) {
		for i, span := range spans {
			spans[i].Label = cmp.Or(to[span.Label], span.Label)
		}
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

// gappedIn returns the discontinuous entities, counted in the segments between edges.
func (v visibleText) gappedIn(edges []int) (all []data.Discontinuous) {
	for _, parts := range v.gapped {
		if parts := inSegments(parts, edges); parts != nil {
			all = append(all, parts)
		}
	}
	return all
}

// inSegments returns spans, counted in the segments between edges.
func inSegments(given []data.Span, edges []int) (spans []data.Span) {
	for _, span := range given {
		span.Start, _ = slices.BinarySearch(edges, span.Start)
		span.End, _ = slices.BinarySearch(edges, span.End)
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
