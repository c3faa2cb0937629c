package experiment

import (
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tagloom/tagloom/data"
)

// route picks a domain for each text, by a classifier that has seen no text of its fold.
func (f *crossValidation) route() map[*data.Document]int {
	routes := map[*data.Document]int{}
	for fold := range f.Folds {
		c := newClassifier(len(f.Domains), f.where(func(t text) bool { return t.fold != fold }))
		for _, t := range f.where(func(t text) bool { return t.fold == fold }) {
			routes[t.Document] = c.pick(t.Document)
			if routes[t.Document] == t.domain {
				f.Domains[t.domain].Recognised++
			}
		}
	}
	return routes
}

// A classifier is multinomial naive Bayes over lower-cased words, with add-one smoothing.
type classifier struct {
	counts        map[string][]float64 // [word][domain]
	tokens, texts []float64            // [domain]
}

func newClassifier(domains int, texts []text) *classifier {
	c := &classifier{map[string][]float64{}, make([]float64, domains), make([]float64, domains)}
	for _, t := range texts {
		c.texts[t.domain]++
		for _, word := range words(t.Document) {
			if c.counts[word] == nil {
				c.counts[word] = make([]float64, domains)
			}
			c.counts[word][t.domain]++
			c.tokens[t.domain]++
		}
	}
	return c
}

func (c *classifier) pick(d *data.Document) int {
	logOdds := make([]float64, len(c.texts))
	for domain, n := range c.texts {
		logOdds[domain] = math.Log(n)
	}
	for _, word := range words(d) {
		for domain, n := range c.counts[word] {
			logOdds[domain] += math.Log((n + 1) / (c.tokens[domain] + float64(len(c.counts))))
		}
	}
	return floats.MaxIdx(logOdds)
}

func words(d *data.Document) (all []string) {
	for _, s := range d.Sentences {
		for _, word := range s.Words() {
			all = append(all, strings.ToLower(word))
		}
	}
	return all
}
