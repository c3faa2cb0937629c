package nerlib

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tagloom/tagloom/data"
)

// partly is a corpus whose sentences may have partial labels, as "Odo/?Name left/? Tolvik/!City".
func partly(name string, split data.Split, sentences ...string) *data.Corpus {
	c := corpus(name, split, sentences...)
	for _, s := range c.Sentences() {
		s.SetLabelled(s.Spans)
	}
	return c
}

func TestLossOfPartialLabelsEqualsEnumeration(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	eachToy(t, Hier, 60, func(t *testing.T, y *toy) {
		// One token is not under a tag, or is the whole of an entity under it. The rest are unknown.
		pin := Pin{Token: r.IntN(len(y.words)), Tag: y.tagSets[0][0], Not: r.IntN(2) == 0}
		sign, share, last := map[bool]string{true: data.Not, false: data.Unknown}[pin.Not], 0.0, len(y.words)-1
		spans := []data.Span{{Start: pin.Token, End: pin.Token + 1, Label: sign + pin.Tag}}
		for _, p := range y.given([]Pin{pin}).paths {
			goesOn := pin.Token < last && y.inside(p.forms[pin.Token+1]) && slices.ContainsFunc(y.states[y.state(p.forms[pin.Token+1])],
				func(fine string) bool { return y.under(fine, pin.Tag) })
			if pin.Not || !y.inside(p.forms[pin.Token]) && !goesOn {
				share += y.p(p)
			}
		}
		c := &data.Corpus{Name: "set0", Documents: []data.Document{data.FromWords(data.Words{Words: y.words})}}
		c = c.Edit(func(s *data.Sentence) { s.SetLabelled(spans) }).UnmarkedUnknown()
		near(t, fmt.Sprint("the loss of ", spans), must(y.model.Explain(t.Context(), c, 0, Options{})).Loss, -math.Log(share))
	})
}

func TestPartialLabelsAllowTheseStates(t *testing.T) {
	m, c := lincoln(Hier), partly("T2", data.Train, "a/First b/?Name c/Name d/!Location e/? f")
	e := must(m.Explain(t.Context(), c, 0, Options{}))
	var allowed [][]string
	for _, row := range e.Mask {
		tags := slices.DeleteFunc(slices.Clone(e.Tags), func(tag string) bool { return !row[slices.Index(e.Tags, tag)] })
		allowed = append(allowed, slices.Sorted(slices.Values(tags)))
	}
	same(t, "a fine tag", allowed[0], "[First]")
	same(t, "a coarse one", allowed[1:3], "[[First Last Name-Other] [First Last Name-Other]]")
	same(t, "not a tag", allowed[3], "[Age-Other Age>90 First Last Name-Other O]")
	same(t, "an unknown token", allowed[4], fmt.Sprint(slices.Sorted(slices.Values(e.Tags))))
	same(t, "an unmarked one", allowed[5], "[Hospital Name-Other O]")

	wantError(t, errorOf(Train(t.Context(), tiny(Hier, 1), partly("T2", data.Train, "a/First b/!Nme"))), "!Nme", "did you mean")
}

func TestForgottenEntitiesAreLearntWhereTheyAreUnknown(t *testing.T) {
	whole := notes("T1")
	whole.Documents = slices.Repeat(whole.Documents, 6) // enough for the share to be estimated
	hidden := must(whole.Derive("T1", data.Derivation{Hide: 0.7}))
	scored := func(kind Kind, c *data.Corpus) (*Model, *Report) {
		config := tiny(kind, 12)
		config.Patience = Off
		m := mustTrain(t, config, must(c.Select(data.Train)))
		return m, must(m.Evaluate(t.Context(), whole, Options{}))
	}
	for _, kind := range []Kind{Hier, Concat} {
		m, unknown := scored(kind, hidden)
		_, outside := scored(kind, hidden.Edit(func(s *data.Sentence) { s.Partial = nil }))
		if unknown.F1 < 0.75 || unknown.F1 < outside.F1+0.2 {
			t.Errorf("%s has F1 %.2f with the rest unknown, and %.2f with the rest outside", kind, unknown.F1, outside.F1)
		}
		if share := m.Info().Marked[0].Share; math.Abs(share-0.3) > 0.12 {
			t.Errorf("%s takes it that %.2f of the entities are marked", kind, share)
		}
	}
}

func TestAModelOfRulesLooksBeyondThem(t *testing.T) {
	whole := notes("T1")
	whole.Documents = slices.Repeat(whole.Documents, 3)
	marked := ruled("tag: City, words: [Tolvik]").Label(whole)
	var bits [][]byte
	for threads := range 2 {
		config := tiny(Hier, 10)
		config.EntityShare, config.Threads = 0.15, 1+threads // about that of all four cities
		m := mustTrain(t, config, marked)
		expected, tokens := 0.0, 0.0
		for _, s := range whole.Sentences() {
			for _, row := range must(m.Marginals(t.Context(), s.Text, Options{})).Marginals {
				expected, tokens = expected+1-row[0], tokens+1
			}
		}
		if share := expected / tokens; share < 0.06 || share > 0.25 {
			t.Errorf("the rule marks 0.03, and the model expects %.2f of the tokens to be in entities", share)
		}
		m.core.Info.Settings.Threads = 0
		bits = append(bits, saved(m))
	}
	same(t, "whether threads change no bit", bytes.Equal(bits[0], bits[1]), "true")
}

func TestAGuessOnUnknownTokensIsNoMistake(t *testing.T) {
	gold := partly("T1", data.Test, "Tolvik/City and Lincoln/?", "Odo/Name in Lincoln", "by Tolvik/!City")
	report := must(lincoln(Hier).Evaluate(t.Context(), gold, Options{}))
	near(t, "precision", report.Precision, 1.0/3)
	near(t, "recall", report.Recall, 1.0/2)
}

func TestAnUnlabelledCorpusGetsAdvice(t *testing.T) {
	wantError(t, errorOf(Train(t.Context(), Config{}, corpus("raw", data.Train, "Odo left"))), "annotate NAME raw", "rules R FILE")
}
