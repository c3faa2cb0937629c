package layout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/internal/count"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/nerlib/experiment"
	"github.com/tagloom/tagloom/plots/page"
)

// Stats lays out the sizes of corpora by split, and their entities by tag.
func Stats(corpora ...*data.Stats) page.Page {
	sizes := NewTable(2, "corpus", "split", "documents", "sentences", "tokens", "entities", "tagged %")
	byTag := byCorpus(corpora)
	var notes page.Page
	for _, c := range corpora {
		for _, split := range []data.Split{data.Train, data.Dev, data.Test} {
			if n, ok := c.Splits[split]; ok {
				name, _, _ := strings.Cut(c.Name, ":")
				sizes.Add(Strong(name), Plain(string(split)), orDash(n.Documents), numeral(n.Sentences),
					numeral(n.Tokens), numeral(n.Entities), Plain(Percent(float64(n.Tagged)/float64(max(1, n.Tokens)))))
			}
		}
		if overlaps := overlaps(c.Counts); overlaps != "" {
			notes = append(notes, Notef("Of the %s entities of %s, %s.", number(c.Entities), c.Name, overlaps))
		}
		if c.Partial > 0 {
			notes = append(notes, Notef("%s%% of the tokens of %s are unknown, or have only a partial label.",
				Percent(float64(c.Partial)/float64(c.Tokens)), c.Name))
		}
		if domains := count.Ranked(c.Domains); len(domains) > 1 && len(domains) <= 20 {
			for i, domain := range domains {
				domains[i] = fmt.Sprintf("%s %d", domain, c.Domains[domain])
			}
			notes = append(notes, page.Note("Documents of "+c.Name+" by domain: "+strings.Join(domains, ", ")+"."))
		}
	}
	for _, label := range labelsOf(corpora) {
		byTag.Add(across(corpora, func(c *data.Stats) page.Line {
			if n, marks := c.Tags[label]; marks {
				return numeral(n)
			}
			return Faint("-")
		}, Tag(label))...)
	}
	if len(corpora) > 1 {
		byTag.Add(across(corpora, func(c *data.Stats) page.Line { return Strong(number(len(c.Tags))) }, Strong("tag-set size"))...)
	}
	if slices.ContainsFunc(corpora, func(c *data.Stats) bool { return c.Synthetic }) {
		notes = append(notes, syntheticCorpus)
	}
	if len(byTag.Rows) == 0 {
		return append(page.Page{sizes, page.Note("There are no entities.")}, notes...)
	}
	return append(page.Page{sizes, byTag}, notes...)
}

// overlaps says how many entities are nested and how many have gaps, or nothing for a flat corpus.
func overlaps(n data.Counts) string {
	var kinds []string
	if n.Nested > 0 {
		kinds = append(kinds, Counted(n.Nested, "is nested", "are nested"))
	}
	if n.Discontinuous > 0 {
		kinds = append(kinds, Counted(n.Discontinuous, "is discontinuous", "are discontinuous"))
	}
	return strings.Join(kinds, " and ")
}

// Frequencies lays out the share of each corpus's tokens that a tag takes.
func Frequencies(corpora []*data.Stats, all []experiment.Frequency) page.Page {
	if len(all) == 0 {
		return nil
	}
	share := func(f experiment.Frequency, split data.Split) page.Line {
		if x, has := f.Shares[split]; has {
			return Plain(Percent(x))
		}
		return Faint("-")
	}
	shares := func(f experiment.Frequency) page.Line {
		return slices.Concat(share(f, data.Train), Faint(" / "), share(f, data.Test))
	}
	table := byCorpus(corpora)
	for ofTag := range slices.Chunk(all, len(corpora)) {
		table.Add(across(ofTag, shares, Tag(ofTag[0].Tag))...)
	}
	return page.Page{page.Title("Tokens with each tag, in % of train / test"), table}
}

// byCorpus returns a table with a column for each corpus, to which a row is added for each tag.
func byCorpus(corpora []*data.Stats) page.Table {
	return NewTable(1, across(corpora, func(c *data.Stats) string { return c.Name }, "tag")...)
}

const syntheticCorpus = page.Note("The clinical notes are synthetic: they are made from templates and invented names.")

func orDash(n int) page.Line {
	if n == 0 {
		return Faint("-")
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
func Loaded(stats *data.Stats, summary *format.Summary) page.Page {
	if summary == nil || summary.Files == 0 {
		return Stats(stats)
	}
	out := append(page.Page{Text("Read %s as %s.", Counted(summary.Files, "file", "files"), summary.Format)}, Stats(stats)...)
	if len(summary.Notes) == 0 {
		return append(out, page.Note("Nothing was repaired or left out."))
	}
	notes := page.Table{Header: []string{"times", "repaired or left out", "first at"}, Numeric: []bool{true}}
	for _, n := range summary.Notes {
		notes.Add(numeral(n.Count), Plain(n.What.String()), Faint(n.First))
	}
	return append(out, notes)
}

// A Sample is some numbered sentences of a corpus.
type Sample struct {
	Corpus    string     `json:"corpus"`
	Total     int        `json:"total"` // sentences in the corpus
	Sentences []Numbered `json:"sentences"`
	Synthetic bool       `json:"synthetic"`
}

// A Numbered is a sentence with its number in a corpus. Offsets count from its own text.
type Numbered struct {
	Sentence int           `json:"sentence"`
	Text     string        `json:"text"`
	Entities []data.Entity `json:"entities"`
	Partial  []data.Entity `json:"partial,omitempty"`

	Discontinuous [][]data.Entity `json:"discontinuous,omitempty"` // the parts of each
}

// NewSample takes up to limit sentences from number from on. If label is not
// empty, it takes only sentences that have it.
func NewSample(c *data.Corpus, from, limit int, label string) *Sample {
	sample := &Sample{Corpus: c.String(), Sentences: []Numbered{}, Synthetic: c.Synthetic}
	for n, s := range c.Sentences() {
		sample.Total++
		all := slices.Concat(s.Mentions(), slices.Concat(s.Discontinuous...))
		wanted := label == "" || slices.ContainsFunc(all, func(s data.Span) bool { return s.Label == label })
		if !wanted || n < from || len(sample.Sentences) >= limit {
			continue
		}
		coarse := slices.DeleteFunc(slices.Clone(s.Nested), func(span data.Span) bool { return slices.Contains(all, span) })
		next := Numbered{n, s.Text, dataset.Entities(s, s.Mentions()...), dataset.Entities(s, slices.Concat(s.Partial, coarse)...), nil}
		for _, parts := range s.Discontinuous {
			next.Discontinuous = append(next.Discontinuous, dataset.Entities(s, parts...))
		}
		sample.Sentences = append(sample.Sentences, next)
	}
	return sample
}

// Sentences lays out numbered sentences with their entities highlighted.
func Sentences(sample *Sample) page.Page {
	const longest = 2000 // characters
	table := page.Table{Numeric: []bool{true}}
	for _, s := range sample.Sentences {
		text := []rune(s.Text)
		labelled, parts := slices.Concat(s.Entities, s.Partial, slices.Concat(s.Discontinuous...)), map[data.Entity]string{}
		slices.SortStableFunc(labelled, func(a, b data.Entity) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
		for _, entity := range s.Discontinuous {
			for i, part := range entity {
				parts[part] = fmt.Sprintf("part %d/%d", i+1, len(entity))
			}
		}
		line := marked(text[:min(len(text), longest)], labelled, func(i int, r *page.Run) {
			r.Detail = parts[labelled[i]]
			delete(parts, labelled[i]) // a whole entity may have the same words
		})
		if len(text) > longest {
			line = append(line, page.Run{Text: " … (truncated)", Style: page.Faint})
		}
		table.Add(Faint(fmt.Sprint(s.Sentence)), line)
	}
	out := page.Page{table}
	if len(sample.Sentences) < sample.Total {
		out = append(out, Notef("This shows %s of the %s sentences of %s.", number(len(sample.Sentences)), number(sample.Total), sample.Corpus))
	}
	if sample.Synthetic {
		out = append(out, syntheticCorpus)
	}
	return out
}
