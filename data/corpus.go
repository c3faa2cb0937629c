package data

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/tagloom/tagloom/internal/message"
)

// A Split is the part of a corpus that a document belongs to.
type Split string

// The splits. A document with an empty Split belongs to Train.
const (
	Train Split = "train"
	Dev   Split = "dev"
	Test  Split = "test"
)

// In reports whether the document belongs to the split.
func (d *Document) In(split Split) bool { return d.Split == split || d.Split == "" && split == Train }

// A Corpus is a set of documents annotated in one tag-set. Functions in this
// module never change a corpus that they are given; their results may share
// its memory.
type Corpus struct {
	Name      string
	Documents []Document
	Scheme    Scheme

	// Selected is the one split that Select kept, or empty.
	Selected Split
	// Synthetic marks generated text, on which scores say nothing of real accuracy.
	Synthetic bool
}

// String returns the corpus's name, with the split if one is selected.
func (c *Corpus) String() string {
	if c.Selected != "" {
		return c.Name + ":" + string(c.Selected)
	}
	return c.Name
}

// Has reports whether the corpus has a sentence in the split.
func (c *Corpus) Has(split Split) bool {
	return slices.ContainsFunc(c.Documents, func(d Document) bool { return d.In(split) && len(d.Sentences) > 0 })
}

// Select returns one split of the corpus. It keeps the whole corpus's tag-set.
func (c *Corpus) Select(split Split) (*Corpus, error) {
	if names := []string{string(Train), string(Dev), string(Test)}; !slices.Contains(names, string(split)) {
		return nil, fmt.Errorf("there is no split %q%s", split, message.DidYouMean(string(split), names))
	}
	if !c.Has(split) {
		return nil, message.Errorf("%s has no %s split", c.String(), split).
			Advise("load one with %s %s, or make one with %s 80,10,10", message.Split, split, message.Resplit)
	}
	part := c.with(slices.DeleteFunc(slices.Clone(c.Documents), func(d Document) bool { return !d.In(split) }))
	part.Selected = split
	return part, nil
}

// with returns a corpus of other documents that annotates what c does.
func (c *Corpus) with(documents []Document) *Corpus {
	other := *c
	other.Documents, other.Scheme.Labels = documents, c.Labels()
	return &other
}

// Sentences yields the sentences of every document, numbered from 0.
func (c *Corpus) Sentences() iter.Seq2[int, *Sentence] {
	return func(yield func(int, *Sentence) bool) {
		n := 0
		for _, d := range c.Documents {
			for i := range d.Sentences {
				if !yield(n, &d.Sentences[i]) {
					return
				}
				n++
			}
		}
	}
}

// Labels returns, sorted, the labels that the corpus annotates: those of its
// spans and those that its Scheme lists.
func (c *Corpus) Labels() []string {
	labels := map[string]bool{}
	for _, label := range c.Scheme.Labels {
		labels[label] = true
	}
	for _, s := range c.Sentences() {
		for _, span := range s.everyEntity() {
			labels[span.Label] = true
		}
	}
	return slices.Sorted(maps.Keys(labels))
}
