package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/internal/count"
	"github.com/tagloom/tagloom/nerlib/experiment"
)

// Stats lays out the sizes of corpora by split, and their entities by tag.
func Stats(corpora ...*data.Stats) Page {
	sizes := newTable(2, "corpus", "split", "documents", "sentences", "tokens", "entities", "tagged %")
	byTag := byCorpus(corpora)
	var notes Page
	for _, c := range corpora {
		for _, split := range []data.Split{data.Train, data.Dev, data.Test} {
			if n, ok := c.Splits[split]; ok {
				name, _, _ := strings.Cut(c.Name, ":")
				sizes.Add(strong(name), plain(string(split)), orDash(n.Documents), numeral(n.Sentences),
					numeral(n.Tokens), numeral(n.Entities), plain(percent(float64(n.Tagged)/float64(max(1, n.Tokens)))))
			}
		}
		if c.Partial > 0 {
			notes = append(notes, notef("%s%% of the tokens of %s are unknown, or have only a partial label.",
				percent(float64(c.Partial)/float64(c.Tokens)), c.Name))
		}
		if domains := count.Ranked(c.Domains); len(domains) > 1 && len(domains) <= 20 {
			for i, domain := range domains {
				domains[i] = fmt.Sprintf("%s %d", domain, c.Domains[domain])
			}
			notes = append(notes, Note("Documents of "+c.Name+" by domain: "+strings.Join(domains, ", ")+"."))
		}
	}
	for _, label := range labelsOf(corpora) {
		byTag.Add(across(corpora, func(c *data.Stats) Line {
			if n, marks := c.Tags[label]; marks {
				return numeral(n)
			}
			return faint("-")
		}, tag(label))...)
	}
	if len(corpora) > 1 {
		byTag.Add(across(corpora, func(c *data.Stats) Line { return strong(number(len(c.Tags))) }, strong("tag-set size"))...)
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
	share := func(f experiment.Frequency, split data.Split) Line {
		if x, has := f.Shares[split]; has {
			return plain(percent(x))
		}
		return faint("-")
	}
	shares := func(f experiment.Frequency) Line {
		return slices.Concat(share(f, data.Train), faint(" / "), share(f, data.Test))
	}
	table := byCorpus(corpora)
	for ofTag := range slices.Chunk(all, len(corpora)) {
		table.Add(across(ofTag, shares, tag(ofTag[0].Tag))...)
	}
	return Page{Title("Tokens with each tag, in % of train / test"), table}
}

// byCorpus returns a table for a tag a row, and a corpus a column.
func byCorpus(corpora []*data.Stats) Table {
	return newTable(1, across(corpora, func(c *data.Stats) string { return c.Name }, "tag")...)
}

const syntheticCorpus = Note("The clinical notes are synthetic: made from templates and invented names.")

func orDash(n int) Line {
	if n == 0 {
		return faint("-")
	}
	return numeral(n)
}

func labelsOf(corpora []*data.Stats) []string {
	totals := map[string]int{}
	for _, c := range corpora {
		for label, n := range c.Tags {
			totals[label] += n
		}
	}
	return count.Ranked(totals)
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
		notes.Add(numeral(n.Count), plain(n.What), faint(n.First))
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
	Partial  []data.Entity `json:"partial,omitempty"`
}

// NewSample takes up to limit sentences from number from on. If label is not
// empty, it takes only sentences that have it.
func NewSample(c *data.Corpus, from, limit int, label string) *Sample {
	sample := &Sample{Corpus: c.String(), Sentences: []Numbered{}, Synthetic: c.Synthetic}
	for n, s := range c.Sentences() {
		sample.Total++
		wanted := label == "" || slices.ContainsFunc(s.Spans, func(s data.Span) bool { return s.Label == label })
		if wanted && n >= from && len(sample.Sentences) < limit {
			sample.Sentences = append(sample.Sentences, Numbered{n, s.Text, s.Entities(s.Spans...), s.Entities(s.Partial...)})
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
		labelled := slices.Concat(s.Entities, s.Partial)
		slices.SortFunc(labelled, func(a, b data.Entity) int { return a.Start - b.Start })
		line := marked(text[:min(len(text), longest)], labelled, nil)
		if len(text) > longest {
			line = append(line, Run{Text: " … (cut short)", Style: Faint})
		}
		table.Add(faint(fmt.Sprint(s.Sentence)), line)
	}
	page := Page{table}
	if len(sample.Sentences) < sample.Total {
		page = append(page, notef("%s of the %s sentences of %s.", number(len(sample.Sentences)), number(sample.Total), sample.Corpus))
	}
	if sample.Synthetic {
		page = append(page, syntheticCorpus)
	}
	return page
}
