package data

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tagloom/tagloom/internal/message"
)

// Units returns the parts that are split, sampled and counted as independent:
// the corpus's documents. Where it marks none, runs of ten sentences stand in;
// the runs are shorter in a corpus of under a thousand sentences, so that there
// are about a hundred of them. A document with no sentence is no unit.
func (c *Corpus) Units() []Document {
	sentences := 0
	for _, d := range c.Documents {
		sentences += len(d.Sentences)
	}
	run := min(max(sentences/100, 1), 10)
	var units []Document
	for _, d := range c.Documents {
		if !d.Loose && len(d.Sentences) > 0 {
			units = append(units, d)
			continue
		}
		for from := 0; from < len(d.Sentences); from += run {
			units = append(units, d.Slice(from, min(from+run, len(d.Sentences))))
		}
	}
	return units
}

// subset carries out the steps of d that choose documents.
func (c *Corpus) subset(d Derivation) (*Corpus, error) {
	if d.Domain != "" {
		domains := slices.Sorted(maps.Keys(c.Stats().Domains))
		if !slices.Contains(domains, d.Domain) {
			return nil, fmt.Errorf("%s has no domain %q%s", c, d.Domain, message.DidYouMean(d.Domain, domains))
		}
		c = c.with(slices.DeleteFunc(slices.Clone(c.Documents), func(doc Document) bool { return doc.Domain != d.Domain }))
	}
	if d.Part != 0 || d.Parts != 0 {
		if d.Part < 1 || d.Part > d.Parts {
			return nil, fmt.Errorf("there is no part %d of %d; parts count from 1, as in 1/2 and 2/2", d.Part, d.Parts)
		}
		c = c.keep(func(int) func(int) bool {
			return func(i int) bool { return i%d.Parts == d.Part-1 }
		})
	}
	if d.Sample != 0 {
		if !(d.Sample > 0 && d.Sample <= 1) {
			return nil, fmt.Errorf("a sample is a share above 0 and at most 1, such as 0.25, not %g", d.Sample)
		}
		c = c.keep(func(n int) func(int) bool {
			rank := shuffled(n, d.Seed)
			return func(i int) bool { return rank[i] < max(1, int(math.Round(d.Sample*float64(n)))) }
		})
	}
	if len(c.Documents) == 0 {
		return nil, errors.New("that leaves no documents")
	}
	if d.Resplit != [3]float64{} {
		return c.Resplit(d.Resplit, d.Seed)
	}
	return c, nil
}

// keep filters the units of each split. choose is told how many the split has.
func (c *Corpus) keep(choose func(n int) func(i int) bool) *Corpus {
	var kept []Document
	all := c.Units()
	for _, split := range []Split{Train, Dev, Test} {
		units := slices.DeleteFunc(slices.Clone(all), func(d Document) bool { return !d.In(split) })
		chosen := choose(len(units))
		for i, unit := range units {
			if chosen(i) {
				kept = append(kept, unit)
			}
		}
	}
	return c.with(kept)
}

// Resplit assigns the corpus's [Corpus.Units] at random to train, dev and test,
// in the given proportions. Every split with a share gets at least one.
func (c *Corpus) Resplit(shares [3]float64, seed int64) (*Corpus, error) {
	total := shares[0] + shares[1] + shares[2]
	if !(total > 0) || math.IsInf(total, 0) || slices.Min(shares[:]) < 0 {
		return nil, errors.New("the shares of train, dev and test must be numbers that are not negative, as in 80,10,10")
	}
	units := c.Units()
	var sizes [3]int
	largest := slices.Index(shares[:], slices.Max(shares[:]))
	sizes[largest] = len(units)
	for i, share := range shares {
		if i != largest && share > 0 {
			sizes[i] = max(1, int(math.Round(share/total*float64(len(units)))))
			sizes[largest] -= sizes[i]
		}
	}
	if sizes[largest] < 1 {
		return nil, fmt.Errorf("%s has too few documents (%d) to fill the splits, and documents are kept whole", c, len(units))
	}
	for i, rank := range shuffled(len(units), seed) {
		switch {
		case rank < sizes[0]:
			units[i].Split = Train
		case rank < sizes[0]+sizes[1]:
			units[i].Split = Dev
		default:
			units[i].Split = Test
		}
	}
	out := c.with(units)
	out.Selected = ""
	return out, nil
}

func shuffled(n int, seed int64) []int { return rand.New(rand.NewPCG(uint64(seed), 0)).Perm(n) }
