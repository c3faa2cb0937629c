package view

import (
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/nerlib/internal/gold"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/model"
)

// Gold is a split to score on, in the view's tag-set and in the model's tokens. The model may split its text into other
// sentences than the corpus has, so it keeps the numbers that people know the sentences by.
type Gold struct {
	*data.Corpus
	Numbers []int // for each sentence, that of the corpus as it was given
	Given   int   // how many sentences that has
}

// goldOf prepares a split for a decoder. c may be nil.
func (s scope) goldOf(c *data.Corpus, d *lattice.Decoder) (*Gold, Warnings, error) {
	if c == nil {
		return nil, nil, nil
	}
	to, err := s.goldLabels(c, d)
	if err != nil {
		return nil, nil, err
	}
	g := &Gold{Corpus: s.model.Tokenize(gold.Relabel(c, to))}
	for i, document := range c.Documents {
		n := 0
		for _, sentence := range g.Documents[i].Sentences {
			for n+1 < len(document.Sentences) && document.Sentences[n+1].Offset <= sentence.Offset {
				n++
			}
			g.Numbers = append(g.Numbers, g.Given+n)
		}
		g.Given += len(document.Sentences)
	}

	w, marked := warnOfOptimism(s.model, g.Corpus), g.Labels()
	if unmarked := slices.DeleteFunc(d.Wanted.Labels(), func(l string) bool { return slices.Contains(marked, l) }); len(unmarked) > 0 {
		w = w.And("%s has no gold %s, so every prediction of that counts as wrong", g.String(), strings.Join(unmarked, ", "))
	}
	if n := g.Stats().Nested; n > 0 && s.model.Info.InnerLayers == 0 {
		w = w.And("%s finds no entity inside another, so it misses most of the %d inner ones of %s", s.model.Name(), n, g.String())
	}
	return g, w, nil
}

// goldLabels returns the wanted label for each of a corpus's. Another hierarchy need not have the corpus's tag-set.
func (s scope) goldLabels(c *data.Corpus, d *lattice.Decoder) (map[string]string, error) {
	own, err := s.TagSetOf(c)
	if err == nil {
		return gold.Mapping(c, own, d.Wanted), nil
	}
	if !s.isTranslated() {
		return nil, err
	}
	own, errTrained := s.model.TagSetOf(c)
	to := map[string]string{}
	for _, label := range c.Labels() {
		if errTrained != nil || len(s.Translation.Of(own.Fine(label))) == 0 {
			return nil, err
		}
		to[label] = d.LabelOf(own.Fine(label))
	}
	return to, nil
}

// warnOfOptimism says where a model's score on some text will be better than on new text.
func warnOfOptimism(m *model.Model, c *data.Corpus) (w Warnings) {
	const noticeable = 0.05 // real corpora repeat a few sentences across their splits
	if share := m.Seen.Train.Share(c); share > noticeable {
		w = w.And("%s trained on the sentences that hold %.0f%% of the entities of %s, so this score is optimistic",
			m.Name(), 100*share, c.String())
	} else if m.Seen.Dev.Share(c) > noticeable && !m.Info.Settings.Decay {
		w = w.And("%s chose its best epoch on %s, so this score is a little optimistic", m.Name(), c.String())
	}
	if dataset.IsPartial(c) {
		const partial = "%s has partial labels: a prediction that they do not show to be wrong is not counted, so precision is optimistic"
		w = w.And(partial, c.String())
	}
	return w
}

// In reports, for each sentence of the corpus as it was given, whether any part of it is in a set.
func (g *Gold) In(set model.Sentences) []bool {
	in := make([]bool, g.Given)
	for i, s := range g.Sentences() {
		in[g.Numbers[i]] = in[g.Numbers[i]] || set.Has(s)
	}
	return in
}
