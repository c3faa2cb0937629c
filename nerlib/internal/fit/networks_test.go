package fit

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/internal/plan"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// corpus has a document for each text. Its capitalised words have the label.
func corpus(name, label string, texts ...string) *data.Corpus {
	c := &data.Corpus{Name: name}
	for _, text := range texts {
		s := data.Words{Words: strings.Fields(text)}
		for t, word := range s.Words {
			if word != strings.ToLower(word) {
				s.Spans = append(s.Spans, data.Span{Start: t, End: t + 1, Label: label})
			}
		}
		d := data.FromWords(s, data.Words{Words: []string{"so", "far"}})
		d.Split = data.Train
		c.Documents = append(c.Documents, d)
	}
	return c
}

func TestEveryExampleGetsItsOwnDiscounts(t *testing.T) {
	people := corpus("people", "PER", strings.Repeat("Ilsa left ", tagger.LongestPassage)+"tolvik", "", "Odo")
	places := corpus("places", "LOC", "ilsa left Tolvik", "odo saw Brest and Tolvik")
	for _, context := range []model.Context{model.Sentence, model.Document} {
		request := plan.Request{Kind: model.HierPlus, Context: context, Epochs: 12, Hidden: 8, Rate: 0.05, Threads: 1}
		p := must(plan.New(plan.Config{Request: request}, people, places))
		f := &fitting{plan: p}
		must(0, errors.Join(f.setUp(t.Context(), Options{}), f.askTeachers(t.Context())))
		f.close()
		var got, want, undiscounted lattice.Evidence
		for _, target := range f.examples[0].Targets {
			got = append(got, target.Evidence...)
		}
		teachers := f.teachers.current()
		for _, c := range plan.Unannotated(p.Hierarchy, p.Heads[0], p.Sources) {
			var gold lattice.Evidence
			for _, s := range c.Text.Sentences() {
				gold = append(gold, c.AgreeWith(len(s.Tokens), s.Spans)...)
			}
			undiscounted = append(undiscounted, gold...)
			want = append(want, gold.And(must(c.Discounts(t.Context(), teachers.Scanner(teachers.Decoder(c.TagSet), 1), true)))...)
		}
		if !slices.EqualFunc(got, want, slices.Equal) || slices.EqualFunc(got, undiscounted, slices.Equal) {
			t.Errorf("in %s context the examples' discounts are not those of their tokens", context)
		}
	}
}
