package lattice

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/crf"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.IsNaN(got) || math.Abs(got-want) > 1e-9 {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// list sorts names and joins them, for comparisons in which order does not matter.
func list(names []string) string { return strings.Join(slices.Sorted(slices.Values(names)), ", ") }

func span(start, end int, label string) data.Span {
	return data.Span{Start: start, End: end, Label: label}
}

// A model is the heads of a layout, without a network: each test supplies the emissions.
type model struct {
	layout   Layout
	tags     *hierarchy.Hierarchy
	training []*hierarchy.TagSet
	heads    []*Head
}

// newModel lays out a model for corpora that have the named tag-sets of Figure 4.
func newModel(layout Layout, corpora ...string) model {
	m := model{layout: layout, tags: figure4()}
	for _, name := range corpora {
		m.training = append(m.training, must(m.tags.TagSet(name)))
	}
	m.heads = layout.Heads(m.tags, corpora, m.training)
	return m
}

// decoder reads the model in a tag-set. Every transition that a head allows scores 0.
func (m model) decoder(tagSet string) *Decoder {
	var transitions []*crf.Transitions
	for _, h := range m.heads {
		transitions = append(transitions, transitionsOf(h, func() float64 { return 0 }))
	}
	return NewDecoder(m.layout, m.heads, transitions, must(m.tags.TagSet(tagSet)))
}

// allowed lists the states that a gold label of training corpus k allows.
func (m model) allowed(k int, label string) string {
	s := m.layout.Supervision(m.heads, k, m.training[k])
	if label == hierarchy.Other {
		return statesAt(m.heads[s.Head], s.AgreeWith(1, nil), 0)
	}
	return statesAt(m.heads[s.Head], s.AgreeWith(1, []data.Span{span(0, 1, label)}), 0)
}

// statesAt lists the states that the evidence allows at a token.
func statesAt(h *Head, e Evidence, token int) string {
	var names []string
	for i, s := range h.States {
		if e.Allows(token, i) {
			names = append(names, s.Name)
		}
	}
	return list(names)
}

func transitionsOf(h *Head, score func() float64) *crf.Transitions {
	return crf.NewTransitions(h.Forms(), func(from, to int) float64 {
		if !h.Allowed(from, to) {
			return math.Inf(-1)
		}
		return score()
	})
}

func formOf(h *Head, name string) int {
	for form := range h.Forms() {
		if h.FormName(form) == name {
			return form
		}
	}
	panic(fmt.Sprintf("no form %q among the states %q", name, h.StateNames()))
}

// weights gives the forms of one token their weights, by name. Every other form is ruled out.
type weights map[string]float64

func emissionsOf(h *Head, tokens ...weights) (emissions [][]float64) {
	for _, token := range tokens {
		row := slices.Repeat([]float64{math.Inf(-1)}, h.Forms())
		for name, weight := range token {
			row[formOf(h, name)] = math.Log(weight)
		}
		emissions = append(emissions, row)
	}
	return emissions
}

func randomEmissions(rng *rand.Rand, h *Head, tokens int) [][]float64 {
	emissions := make([][]float64, tokens)
	for t := range emissions {
		for range h.Forms() {
			emissions[t] = append(emissions[t], 2*rng.NormFloat64())
		}
	}
	return emissions
}

// decode reads a sentence from the emissions of each head.
func decode(t *testing.T, d *Decoder, byHead ...[][]float64) *Prediction {
	t.Helper()
	document := data.FromWords(data.Words{Words: slices.Repeat([]string{"word"}, len(byHead[0]))})
	r := &Prediction{Decoder: d, Sentence: &document.Sentences[0]}
	for _, emissions := range byHead {
		r.Heads = append(r.Heads, HeadPrediction{Emissions: emissions})
	}
	if err := r.Decode(); err != nil {
		t.Fatal(err)
	}
	return r
}

// eachPath visits every possible path with its weight φ, by plain enumeration.
func eachPath(emissions [][]float64, transitions *crf.Transitions, visit func(path []int, weight float64)) {
	var extend func(path []int, last int, score float64)
	extend = func(path []int, last int, score float64) {
		switch {
		case math.IsInf(score, -1):
		case len(path) == len(emissions):
			visit(path, math.Exp(score+transitions.Score(last, crf.Edge)))
		default:
			for form, emission := range emissions[len(path)] {
				extend(append(path, form), form, score+transitions.Score(last, form)+emission)
			}
		}
	}
	extend(nil, crf.Edge, 0)
}
