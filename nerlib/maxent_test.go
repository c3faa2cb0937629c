package nerlib

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tagloom/tagloom/nerlib/internal/model"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/archive"
	"github.com/tagloom/tagloom/nerlib/internal/maxent"
)

// withPOS gives every token of a corpus the same part of speech.
func withPOS(c *data.Corpus, pos string) *data.Corpus {
	for _, s := range c.Sentences() {
		s.POS = slices.Repeat([]string{pos}, len(s.Tokens))
	}
	return c
}

var someGazetteers = map[string][]string{"place": {"Tolvik", "Arden", "Brest", "Quill", "Oslo"}, "person": {"Ilsa", "Odo"}}

func TestMaxEntAnswersInAnyTagSet(t *testing.T) {
	m := mustTrain(t, Config{Kind: MaxEnt, Hierarchy: figure1}, notes("T2"))
	const text = "Ilsa Varn lives in Tolvik"
	same(t, "in its own", found(t, m, text, Options{}), "Ilsa/First, Varn/Last, Tolvik/Address")
	same(t, "in T3", found(t, m, text, Options{TagSet: "T3"}), "Ilsa Varn/PER, Tolvik/LOC")
	near(t, "its F1", must(m.Evaluate(t.Context(), notes("T2"), Options{})).F1, 1)
	same(t, "its mistakes", must(m.Errors(t.Context(), notes("T2"), Options{})).Total, "0")
	same(t, "its collisions", must(m.Collisions(t.Context(), notes("T2"), Options{})).Total, "0")
	must(Compare(t.Context(), notes("T2"), Options{}, m, mustTrain(t, tiny(Hier, 1))))
}

func TestMaxEntProbabilitiesAreThoseOfTheGreedyPath(t *testing.T) {
	m := mustTrain(t, Config{Kind: MaxEnt}, corpus("c", data.Train, "a/X"))
	label := func(place maxent.Place) maxent.Label { return maxent.Label{Place: place, Tag: "X"} }
	var weights []float32
	for _, p := range []float64{ // O, B, L, U
		0.1, 0.6, 0.1, 0.2,
		0.2, 0.1, 0.6, 0.1,
		0.3, 0.1, 0.5, 0.1,
	} {
		weights = append(weights, float32(math.Log(p)))
	}
	labels := []maxent.Label{maxent.Outside, label(maxent.Begin), label(maxent.Last), label(maxent.Unit)}
	rigged := maxent.New(maxent.Templates{}, labels, []string{"word=a", "word=b", "word=c"}, weights)
	m.core.Tagger = maxent.NewTagger(rigged, m.core.Heads[0])

	same(t, "a last after a last starts a name", found(t, m, "a b c", Options{}), "a b/X, c/X")
	entities := must(m.Tag(t.Context(), "a b c", Options{})).Entities
	near(t, "a starts a name and b continues it", entities[0].Probability, 0.9*0.6)
	near(t, "c starts one", entities[1].Probability, 0.7)
	marginals := must(m.Marginals(t.Context(), "a b c", Options{}))
	same(t, "the marginals", fmt.Sprintf("%.3f", marginals.Marginals), "[[0.100 0.900] [0.200 0.800] [0.300 0.700]]")
	same(t, "it says what they are", says(marginals.Warnings, "greedy"), "true")
}

func TestMaxEntHoldsNothingOutAndReadsNoDev(t *testing.T) {
	var sentences []string
	for i := range 20 {
		sentences = append(sentences, fmt.Sprintf("N%d/Name left", i))
	}
	c, config := corpus("c", data.Train, sentences...), Config{Kind: MaxEnt, NoPOS: true}
	m := mustTrain(t, config, c)
	for i := range sentences {
		if !slices.Contains(m.core.Tagger.(*maxent.Tagger).Features, fmt.Sprint("word=N", i)) {
			t.Errorf("it did not train on sentence %d", i)
		}
	}
	c.Documents = append(c.Documents, document(data.Dev, "Odo/Name came"))
	if !bytes.Equal(saved(mustTrain(t, config, c)), saved(m)) {
		t.Error("a dev split changes the model")
	}
}

func TestMaxEntAndPartsOfSpeech(t *testing.T) {
	tagged := withPOS(notes("T1"), "X")
	m := mustTrain(t, Config{Kind: MaxEnt}, tagged)
	same(t, "with them", fmt.Sprint(m.Info().POS, m.Info().Warnings, must(m.Evaluate(t.Context(), tagged, Options{})).F1), "true [] 1")
	wantError(t, errorOf(m.Tag(t.Context(), "Ilsa Varn", Options{})), "Config.NoPOS")
	wantError(t, errorOf(m.Marginals(t.Context(), "Ilsa Varn", Options{})), "Config.NoPOS")
	wantError(t, errorOf(m.Evaluate(t.Context(), notes("T1"), Options{})), "Config.NoPOS")

	m = mustTrain(t, Config{Kind: MaxEnt, NoPOS: true}, tagged)
	same(t, "told not to", fmt.Sprint(m.Info().Warnings, found(t, m, "Ilsa Varn lives in Tolvik", Options{})), "[]Ilsa Varn/Name, Tolvik/City")

	m = mustTrain(t, Config{Kind: MaxEnt, Hierarchy: figure1}, tagged, notes("T2"))
	same(t, "where one corpus lacks them", fmt.Sprint(m.Info().POS, m.Info().Warnings),
		"false [parts of speech are missing in T2, so MaxEnt trains without those features]")
}

func TestMaxEntSaysWhatItCannotDo(t *testing.T) {
	m := mustTrain(t, Config{Kind: MaxEnt}, notes("T1"))
	wantError(t, errorOf(m.Explain(t.Context(), notes("T1"), 0, Options{})), "no lattice", "features")
	wantError(t, errorOf(m.Tag(t.Context(), "Ilsa", Options{NBest: 2})), "no lattice", "marginals")
	wantError(t, errorOf(m.Features("Nmae", Options{})), `did you mean "Name"`)
	wantError(t, errorOf(mustTrain(t, tiny(Hier, 1)).Features("Name", Options{})), "only MaxEnt")
	wantError(t, errorOf(Train(t.Context(), Config{Kind: MaxEnt, Gazetteers: map[string][]string{"place": {" "}}}, notes("T1"))),
		"at least one name")
	m = mustTrain(t, Config{Kind: MaxEnt, Gazetteers: map[string][]string{"place": {"Oslo"}}}, notes("T1"))
	same(t, "of an idle gazetteer", says(m.Info().Warnings, "no name of the gazetteer place occurs"), "true")
}

func TestMaxEntStopsWithNoModel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if m, err := Train(ctx, Config{Kind: MaxEnt, Progress: func(Progress) { cancel() }}, notes("T1")); m != nil ||
		!errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", m, err)
	}
}

func TestMaxEntFingerprint(t *testing.T) {
	listing := func(tag string, names ...string) Config {
		return Config{Kind: MaxEnt, Gazetteers: map[string][]string{tag: names}}
	}
	key := func(config Config, pos string) string { return must(Fingerprint(config, withPOS(notes("T1"), pos))) }
	usual, neural, noPOS := key(listing("place", "Arden", "Brest"), "X"), listing("place", "Arden", "Brest"),
		listing("place", "Arden", "Brest")
	neural.Epochs, neural.Threads, neural.Context, neural.Vectors, noPOS.NoPOS = 3, 7, Document, table(t, someVectors), true
	for what, c := range map[string]struct {
		key   string
		equal bool
	}{
		"the order of names":    {key(listing("place", "Brest", "Arden", "Brest"), "X"), true},
		"a network's settings":  {key(neural, "X"), true},
		"another name":          {key(listing("place", "Arden", "Quill"), "X"), false},
		"another tag":           {key(listing("town", "Arden", "Brest"), "X"), false},
		"other parts of speech": {key(listing("place", "Arden", "Brest"), "Y"), false},
		"no parts of speech":    {key(noPOS, "X"), false},
	} {
		same(t, "it is equal with "+what, c.key == usual, fmt.Sprint(c.equal))
	}
}

func TestFeatures(t *testing.T) {
	c := corpus("T3", data.Train, "Ilsa/PER left Tolvik/LOC", "from Arden/LOC came Odo/PER", "we saw Brest/LOC", "we saw Una/PER")
	m := mustTrain(t, Config{Kind: MaxEnt, Hierarchy: figure1, Gazetteers: someGazetteers}, c)
	for _, tag := range []string{"Location", "LOC"} {
		got := must(m.Features(tag, Options{Limit: 3})).Features
		same(t, "the strongest for "+tag, fmt.Sprintf("%d %s %s", len(got), got[0].Name, got[0].Label), "3 gazetteer=place U-Location")
	}
	same(t, "the strongest for Other", must(m.Features("O", Options{})).Features[0].Name, "capitalisation=xxx")
	same(t, "those for a tag that it never saw", must(m.Features("Date", Options{})).Features, "[]")
}

func TestReadGazetteer(t *testing.T) {
	path := filepath.Join(t.TempDir(), "towns.csv")
	wantError(t, errorOf(ReadGazetteer(path)), path)
	must(path, os.WriteFile(path, []byte("name;county\r\nTolvik;Arden\r\n"), 0o600))
	same(t, "the names", must(ReadGazetteer(path)), "[Tolvik]")
}

func TestALoadedMaxEntIsTheSame(t *testing.T) {
	m := mustTrain(t, Config{Kind: MaxEnt, Gazetteers: someGazetteers}, notes("T1"))
	file := saved(m)
	loaded := must(Load(file, LoadOptions{}))
	clear(file)
	tagging := func(m *Model) string {
		return string(must(json.Marshal(must(m.Tag(t.Context(), "from Oslo to Mercy came Ilsa Novak", Options{})))))
	}
	if same(t, "the tagging", tagging(loaded), tagging(m)); !bytes.Equal(saved(loaded), saved(m)) {
		t.Error("saved again, it is another file")
	}
}

// The sample is in format version 1. Never write it again: add one beside it for a new version.
func maxEntSample() []byte { return must(os.ReadFile("testdata/version1-maxent.safetensors")) }

func TestVersion1MaxEntOpensWhole(t *testing.T) {
	m := must(Load(maxEntSample(), LoadOptions{}))
	info := m.Info()
	same(t, "what it is", fmt.Sprintf("%s %v %v %d %v", info.Kind, info.Corpora, info.Gazetteers, info.Features, info.POS),
		"maxent [T1] [person place] 190 false")
	const text = "from Oslo to Mercy came Ilsa Varn"
	same(t, "in T3", found(t, m, text, Options{TagSet: "T3"}), "Oslo/LOC, Mercy/LOC, Ilsa Varn/PER")
	entities := must(m.Tag(t.Context(), text, Options{})).Entities
	for i, want := range []float64{0.67626, 0.86467, 0.84235} {
		near(t, "the probability of "+entities[i].Text, entities[i].Probability, want)
	}
}

func TestAMaxEntFileThatDoesNotFitIsDamage(t *testing.T) {
	for what, change := range map[string]func(*model.Header, *archive.Archive){
		"no classifier": func(h *model.Header, _ *archive.Archive) { h.Classifier = nil },
		"another kind":  func(h *model.Header, _ *archive.Archive) { h.Info.Kind = Concat },
		"two heads":     func(h *model.Header, _ *archive.Archive) { h.Heads = append(h.Heads, h.Heads[0]) },
		"a missing tag": func(h *model.Header, _ *archive.Archive) {
			h.Classifier.Labels[1] = maxent.Label{Place: maxent.Unit, Tag: "?"}
		},
		"a label less":    func(h *model.Header, _ *archive.Archive) { h.Classifier.Labels = h.Classifier.Labels[1:] },
		"POS by halves":   func(h *model.Header, _ *archive.Archive) { h.Classifier.POS = true },
		"a weight of NaN": func(_ *model.Header, a *archive.Archive) { copy(a.Bytes("maxent.weights"), "\xff\xff\xff\xff") },
	} {
		var h model.Header
		a := must(archive.Open(maxEntSample(), "model", &h))
		change(&h, a)
		archive.SetHeader(a, h)
		var file bytes.Buffer
		must(a.WriteTo(&file))
		t.Run(what, func(t *testing.T) { wantError(t, errorOf(Load(file.Bytes(), LoadOptions{})), "damaged") })
	}
}
