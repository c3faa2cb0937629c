package data

import "cmp"

// Counts is the size of a corpus or of one split.
type Counts struct {
	Documents int `json:"documents"` // 0 if the source marks none
	Sentences int `json:"sentences"`
	Tokens    int `json:"tokens"`
	Entities  int `json:"entities"`      // at every depth
	Tagged    int `json:"tagged_tokens"` // tokens inside an entity

	Partial       int `json:"partial_tokens,omitzero"` // see Sentence.Partial
	Nested        int `json:"nested,omitzero"`         // of the entities, those that lie inside another or cross it
	Discontinuous int `json:"discontinuous,omitzero"`  // and those that have gaps
}

// Stats describes a corpus.
type Stats struct {
	Name string `json:"name"`
	Counts
	Tags      map[string]int   `json:"tags"` // entities by label
	Splits    map[Split]Counts `json:"splits"`
	Domains   map[string]int   `json:"domains,omitempty"` // documents by domain
	Synthetic bool             `json:"synthetic"`
}

// Stats counts the corpus.
func (c *Corpus) Stats() *Stats {
	stats := &Stats{Name: c.String(), Tags: map[string]int{}, Splits: map[Split]Counts{}, Domains: map[string]int{}, Synthetic: c.Synthetic}
	for _, label := range c.Scheme.Labels {
		stats.Tags[label] = 0
	}
	for _, d := range c.Documents {
		split := cmp.Or(d.Split, Train)
		counts := stats.Splits[split]
		counts.add(d)
		stats.add(d)
		stats.Splits[split] = counts
		if d.Domain != "" {
			stats.Domains[d.Domain]++
		}
	}
	for _, s := range c.Sentences() {
		for _, span := range s.everyEntity() {
			stats.Tags[span.Label]++
		}
	}
	if len(stats.Domains) == 0 { // as it is after being stored, so that the two compare equal
		stats.Domains = nil
	}
	return stats
}

func (n *Counts) add(d Document) {
	if !d.Loose {
		n.Documents++
	}
	n.Sentences += len(d.Sentences)
	for _, s := range d.Sentences {
		n.Tokens += len(s.Tokens)
		mentions := len(s.Mentions())
		n.Entities += mentions + len(s.Discontinuous)
		n.Nested += mentions - len(s.Spans)
		n.Discontinuous += len(s.Discontinuous)
		for _, span := range s.Spans {
			n.Tagged += span.End - span.Start
		}
		for _, span := range s.Partial {
			n.Partial += span.End - span.Start
		}
	}
}
