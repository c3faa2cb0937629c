package data

import (
	"fmt"
	"testing"
)

func labelled(c *Corpus) string { return fmt.Sprint(c.Documents[0].Sentences[0].Labelled()) }

func TestHidingForgetsEntitiesAndAllThatIsOutside(t *testing.T) {
	whole := news()
	before := labelled(whole)
	for seed := range int64(20) {
		c := derived(t, whole, "few", Derivation{Hide: 0.7, Seed: seed})
		counts := c.Stats().Counts
		check(t, "entities, and unknown tokens", fmt.Sprint(counts.Entities, counts.Partial), "2 7")
		check(t, "the labels", fmt.Sprint(c.Labels()), fmt.Sprint(whole.Labels()))
	}
	check(t, "the old corpus", labelled(whole), before)
	for _, share := range []float64{1, -0.5} {
		if _, err := whole.Derive("few", Derivation{Hide: share}); err == nil {
			t.Errorf("%v of the entities could be hidden", share)
		}
	}
}

func TestPartialLabelsAreRenamedWithTheRest(t *testing.T) {
	c := corpusOf("c", "a/person b/!person c/?city d/!date e").Edit(func(s *Sentence) { s.SetLabelled(s.Spans) })
	renamed := c.Relabel(map[string]string{"person": "PER", "city": "LOC", "date": "O"})
	check(t, "renamed", labelled(renamed), "[{0 1 PER} {1 2 !PER} {2 3 ?LOC} {3 4 ?}]")
	check(t, "with the rest unknown", labelled(renamed.UnmarkedUnknown()), "[{0 1 PER} {1 2 !PER} {2 3 ?LOC} {3 5 ?}]")
}

func TestPartialLabelsOutlastCuttingAnew(t *testing.T) {
	c := corpusOf("c", "to/? Oslo-Lima/?city via/!city Ulm/city now").Edit(func(s *Sentence) { s.SetLabelled(s.Spans) })
	c.Documents[0].Raw = true
	c.Documents[0] = ByClusters.Recut(c.Documents[0])
	s := &c.Documents[0].Sentences[0]
	var got []string
	for _, span := range s.Labelled() {
		got = append(got, s.Text[s.Tokens[span.Start].Start:s.Tokens[span.End-1].End]+"/"+span.Label)
	}
	check(t, "the labels", fmt.Sprint(len(s.Tokens), got), "7 [to/? Oslo-Lima/?city via/!city Ulm/city]")
}
