package nerlib

import (
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/exact"
	"github.com/tagloom/tagloom/nerlib/score"
)

// cut returns a corpus with the sentences and tokens that the model reads, which never depend on its entities.
func (m *Model) cut(c *data.Corpus) *data.Corpus { return exact.Cut(c, m.info.Cutting) }

// withoutEntities returns a document whose sentences are its own.
func withoutEntities(d data.Document) data.Document {
	d.Sentences = slices.Clone(d.Sentences)
	for i := range d.Sentences {
		d.Sentences[i].Spans, d.Sentences[i].Marks, d.Sentences[i].Partial = nil, nil, nil
	}
	return d
}

// asRaw marks the documents of a corpus as running text, if they are, and the first release stored them without that mark.
func asRaw(c *data.Corpus) *data.Corpus {
	if slices.ContainsFunc(c.Documents, func(d data.Document) bool { return d.Raw }) || !data.WereRaw(c.Documents...) {
		return c
	}
	raw := *c
	raw.Documents = slices.Clone(c.Documents)
	for i := range raw.Documents {
		raw.Documents[i].Raw = true
	}
	return &raw
}

// cutGold makes a corpus the question's gold, and keeps the numbers that people know its sentences by.
func (q *question) cutGold(given *data.Corpus) {
	given = asRaw(given)
	q.gold = q.model.cut(given)
	first := 0
	for i, d := range given.Documents {
		n := 0
		for _, s := range q.gold.Documents[i].Sentences {
			for n+1 < len(d.Sentences) && d.Sentences[n+1].Offset <= s.Offset {
				n++
			}
			q.numbers = append(q.numbers, first+n)
		}
		first += len(d.Sentences)
	}
	q.given = first
}

// byGivenSentence sums the counts of the gold's sentences by those of the corpus as it was given.
func (q *question) byGivenSentence(counts []score.Counts) []score.Counts {
	sums := make([]score.Counts, q.given)
	for i, c := range counts {
		sums[q.numbers[i]].Add(c)
	}
	return sums
}

// cutAround returns the corpus as the model reads it, and the sentence there that has most of s.
func (m *Model) cutAround(c *data.Corpus, s *data.Sentence) (cut *data.Corpus, same *data.Sentence) {
	cut = m.cut(c)
	for i, d := range c.Documents {
		for j := range d.Sentences {
			if &d.Sentences[j] != s {
				continue
			}
			most := -1
			for k, other := range cut.Documents[i].Sentences {
				if shared := min(s.Offset+len(s.Text), other.Offset+len(other.Text)) - max(s.Offset, other.Offset); shared > most {
					most, same = shared, &cut.Documents[i].Sentences[k]
				}
			}
		}
	}
	return cut, same
}
