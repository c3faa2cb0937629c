package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/nerlib/experiment"
)

// Stats lays out the sizes of corpora by split, and their entities by tag.
func Stats(corpora ...*data.Stats) Page {
	sizes := Table{Header: []string{"corpus", "split", "documents", "sentences", "tokens", "entities", "tagged %"}, Numeric: numbersFrom(2, 7)}
	byTag := Table{Header: []string{"tag"}, Numeric: numbersFrom(1, 1+len(corpora))}
	var notes Page
	for _, c := range corpora {
		for _, split := range []data.Split{data.Train, data.Dev, data.Test} {
			if n, ok := c.Splits[split]; ok {
				name, _, _ := strings.Cut(c.Name, ":")
				sizes.Rows = append(sizes.Rows, []Line{strong(name), plain(string(split)), orDash(n.Documents), plain(number(n.Sentences)),
					plain(number(n.Tokens)), plain(number(n.Entities)), plain(percent(float64(n.Tagged) / float64(max(1, n.Tokens))))})
			}
		}
		byTag.Header = append(byTag.Header, c.Name)
		if domains := byFrequency(c.Domains); len(domains) > 1 && len(domains) <= 20 {
			for i, domain := range domains {
				domains[i] = fmt.Sprintf("%s %d", domain, c.Domains[domain])
			}
			notes = append(notes, Note("Documents of "+c.Name+" by domain: "+strings.Join(domains, ", ")+"."))
		}
	}
	for _, label := range labelsOf(corpora) {
		row := []Line{tag(label)}
		for _, c := range corpora {
			if n, marks := c.Tags[label]; marks {
				row = append(row, plain(number(n)))
			} else {
				row = append(row, faint("-"))
			}
		}
		byTag.Rows = append(byTag.Rows, row)
	}
	if len(corpora) > 1 {
		row := []Line{strong("tag-set size")}
		for _, c := range corpora {
			row = append(row, strong(number(len(c.Tags))))
		}
		byTag.Rows = append(byTag.Rows, row)
	}
	if slices.ContainsFunc(corpora, func(c *data.Stats) bool { return c.Synthetic }) {
		notes = append(notes, syntheticCorpus)
	}
	if len(byTag.Rows) == 0 {
		return append(Page{sizes, Note("There are no entities.")}, notes...)
	}
	return append(Page{sizes, byTag}, notes...)
}

// Frequencies lays out the share of each corpus's tokens that a tag takes.
func Frequencies(corpora []*data.Stats, all []experiment.Frequency) Page {
	if len(all) == 0 {
		return nil
	}
	table := Table{Header: []string{"tag"}, Numeric: numbersFrom(1, 1+len(corpora))}
	for _, c := range corpora {
		table.Header = append(table.Header, c.Name)
	}
	for ofTag := range slices.Chunk(all, len(corpora)) {
		row := []Line{tag(ofTag[0].Tag)}
		for _, f := range ofTag {
			share := func(split data.Split) Line {
				if x, has := f.Shares[split]; has {
					return plain(percent(x))
				}
				return faint("-")
			}
			row = append(row, slices.Concat(share(data.Train), faint(" / "), share(data.Test)))
		}
		table.Rows = append(table.Rows, row)
	}
	return Page{Title("Tokens with each tag, in % of train / test"), table}
}

const syntheticCorpus = Note("The clinical notes are synthetic: made from templates and invented names.")

func orDash(n int) Line {
	if n == 0 {
		return faint("-")
	}
	return plain(number(n))
}

func byFrequency(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}

func labelsOf(corpora []*data.Stats) []string {
	totals := map[string]int{}
	for _, c := range corpora {
		for label, n := range c.Tags {
			totals[label] += n
		}
	}
	return byFrequency(totals)
}

// Loaded lays out what was read, and everything that was repaired or left out. summary may be nil.
func Loaded(stats *data.Stats, summary *format.Summary) Page {
	if summary == nil || summary.Files == 0 {
		return Stats(stats)
	}
	page := append(Page{Text("Read %s as %s.", counted(summary.Files, "file", "files"), summary.Format)}, Stats(stats)...)
	if len(summary.Notes) == 0 {
		return append(page, Note("Nothing was repaired or left out."))
	}
	notes := Table{Header: []string{"times", "repaired or left out", "first at"}, Numeric: []bool{true}}
	for _, n := range summary.Notes {
		notes.Rows = append(notes.Rows, []Line{plain(number(n.Count)), plain(n.What), faint(n.First)})
	}
	return append(page, notes)
}

// A Sample is some numbered sentences of a corpus.
type Sample struct {
	Corpus    string     `json:"corpus"`
	Total     int        `json:"total"` // sentences in the corpus
	Sentences []Numbered `json:"sentences"`
	Synthetic bool       `json:"synthetic"`
}

// A Numbered is a sentence with its place in a corpus. Offsets count from its own text.
type Numbered struct {
	Sentence int           `json:"sentence"`
	Text     string        `json:"text"`
	Entities []data.Entity `json:"entities"`
}

// NewSample takes up to limit sentences from number from on. If label is not
// empty, it takes only sentences that have it.
func NewSample(c *data.Corpus, from, limit int, label string) *Sample {
	sample := &Sample{Corpus: c.String(), Sentences: []Numbered{}, Synthetic: c.Synthetic}
	for n, s := range c.Sentences() {
		sample.Total++
		if n >= from && len(sample.Sentences) < limit && (label == "" || slices.ContainsFunc(s.Spans, func(s data.Span) bool { return s.Label == label })) {
			sample.Sentences = append(sample.Sentences, Numbered{n, s.Text, s.Entities(s.Spans...)})
		}
	}
	return sample
}

// Sentences lays out numbered sentences with their entities highlighted.
func Sentences(sample *Sample) Page {
	const longest = 2000 // characters
	table := Table{Numeric: []bool{true}}
	for _, s := range sample.Sentences {
		text := []rune(s.Text)
		line := marked(text[:min(len(text), longest)], s.Entities, nil)
		if len(text) > longest {
			line = append(line, Run{Text: " … (cut short)", Style: Faint})
		}
		table.Rows = append(table.Rows, []Line{faint(fmt.Sprint(s.Sentence)), line})
	}
	page := Page{table}
	if len(sample.Sentences) < sample.Total {
		page = append(page, Note(fmt.Sprintf("%s of the %s sentences of %s.", number(len(sample.Sentences)), number(sample.Total), sample.Corpus)))
	}
	if sample.Synthetic {
		page = append(page, syntheticCorpus)
	}
	return page
}
