package nerlib

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/nerlib/internal/model"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/encoder"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/neural"
	"github.com/tagloom/tagloom/nerlib/internal/nn"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error is %v, and should say %q", err, part)
		}
	}
}

// same compares a value, as it prints, with a text.
func same[T any](t *testing.T, what string, got T, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s:\n got %v\nwant %s", what, got, want)
	}
}

// near allows for the network's 32-bit arithmetic.
func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-4) {
		t.Fatalf("%s is %.6f, and should be %.6f", what, got, want)
	}
}

func says[M string | Warning](messages []M, part string) bool {
	return slices.ContainsFunc(messages, func(m M) bool { return strings.Contains(fmt.Sprint(m), part) })
}

// figure1 is the hierarchy of the paper's Figure 1.
var figure1 = must(hierarchy.New().
	Tag("Name", "First", "Last").Tag("Location", "Address", "Hospital").Tag("Address", "Street", "City").Tag("Age", "Age>90").Tag("Date").
	TagSet("T1", "Name", "Street", "City", "Hospital", "Age>90").
	TagSet("T2", "First", "Last", "Address", "Age").
	Labels("T3", hierarchy.Label{Name: "PER", Tag: "Name"}, hierarchy.Label{Name: "LOC", Tag: "Location"},
		hierarchy.Label{Name: "DATE", Tag: "Date"}).
	Build())

// document reads sentences such as "Ilsa_Varn/Name left Tolvik/City".
func document(split data.Split, sentences ...string) data.Document {
	var all []data.Words
	for _, sentence := range sentences {
		var s data.Words
		for field := range strings.FieldsSeq(sentence) {
			phrase, label, marked := strings.Cut(field, "/")
			start := len(s.Words)
			s.Words = append(s.Words, strings.Split(phrase, "_")...)
			if marked {
				s.Spans = append(s.Spans, data.Span{Start: start, End: len(s.Words), Label: label})
			}
		}
		all = append(all, s)
	}
	d := data.FromWords(all...)
	d.Split = split
	return d
}

// corpus has a document for each sentence, all in one split.
func corpus(name string, split data.Split, sentences ...string) *data.Corpus {
	c := &data.Corpus{Name: name}
	for _, s := range sentences {
		c.Documents = append(c.Documents, document(split, s))
	}
	return c
}

// annotating returns corpora that have figure1's tag-sets, and next to no text.
func annotating(tagSets ...string) (corpora []*data.Corpus) {
	for _, name := range tagSets {
		corpora = append(corpora, corpus(name, data.Train, "x/"+must(figure1.TagSet(name)).Labels()[0]))
	}
	return corpora
}

// notes generates a synthetic corpus in figure1's T1 or T2, easy enough for a tiny network.
func notes(tagSet string) *data.Corpus {
	r := rand.New(rand.NewPCG(uint64(tagSet[1]), 0))
	pick := func(words string) string { list := strings.Fields(words); return list[r.IntN(len(list))] }
	c := &data.Corpus{Name: tagSet, Synthetic: true}
	for i := range 24 {
		var sentences []string
		for range 2 {
			first, last := pick("Ilsa Odo Mira Teo Una Bram"), pick("Varn Okoro Lind Sato Brandt Ruiz")
			name, city, hospital := first+"_"+last+"/Name", pick("Tolvik Arden Brest Quill")+"/City", pick("Mercy Unity")+"/Hospital"
			if tagSet == "T2" {
				name, city, hospital = first+"/First "+last+"/Last", strings.Replace(city, "City", "Address", 1),
					strings.TrimSuffix(hospital, "/Hospital")
			}
			sentences = append(sentences, []string{name + " lives in " + city, "we saw " + name + " at " + hospital,
				"from " + city + " to " + hospital + " came " + name}[r.IntN(3)])
		}
		c.Documents = append(c.Documents, document([]data.Split{data.Train, data.Train, data.Train, data.Train, data.Dev, data.Test}[i%6],
			sentences...))
	}
	return c
}

func tiny(kind Kind, epochs int) Config {
	return Config{Kind: kind, Hierarchy: figure1, Epochs: epochs, Hidden: 8, Batch: 8, Rate: 0.02, Dropout: 0.1, Threads: 1}
}

func mustTrain(t *testing.T, config Config, corpora ...*data.Corpus) *Model {
	t.Helper()
	if corpora == nil {
		corpora = []*data.Corpus{notes("T1"), notes("T2")}
	}
	m, err := Train(t.Context(), config, corpora...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func saved(m *Model) []byte {
	var file bytes.Buffer
	return must(&file, m.Save(&file, SaveOptions{})).Bytes()
}

func networksOf(m *Model) []*neural.Network { return m.core.Networks() }

func weightsOf(m *Model) (all []float32) {
	for _, net := range networksOf(m) {
		for _, tensor := range net.Weights {
			for i := range tensor.Rows {
				all = append(all, tensor.Row(i)...)
			}
		}
	}
	return all
}

func table(t *testing.T, rows string) *vectors.Table {
	t.Helper()
	path := filepath.Join(t.TempDir(), "vectors.txt")
	var indexed bytes.Buffer
	must(vectors.Convert(t.Context(), must(path, os.WriteFile(path, []byte(rows), 0o600)), &indexed))
	return must(vectors.FromBytes(indexed.Bytes()))
}

// A script gives, for each word, the weight φ of some forms, as "B-Name", or as
// "T1:B-Name" for one head alone. Other forms weigh next to nothing, and a word
// that the script lacks is Other.
type script map[string]weights

type weights map[string]float64

// scripted returns a model whose scores are known without training: each token's
// are those of its word in the script, and all allowed transitions score 0.
func scripted(config Config, s script, corpora ...*data.Corpus) *Model {
	words := slices.Sorted(maps.Keys(s))
	return rigged(config, corpora, words, func(h *lattice.Head, word string, form int) float64 {
		if s[word] == nil && form == 0 {
			return 0
		}
		return max(-30, math.Log(s[word][h.FormName(form)]+s[word][h.Name+":"+h.FormName(form)]))
	}, func(*lattice.Head, int, int) float64 { return 0 })
}

// rigged sets a network's weights so that each LSTM passes on which word it reads,
// and nothing else. The words are in lower case, and the unknown word is "".
func rigged(config Config, corpora []*data.Corpus, words []string, emission func(h *lattice.Head, word string, form int) float64,
	step func(h *lattice.Head, from, to int) float64) *Model {
	const saturated = 20
	words = append([]string{""}, words...)
	config.Kind, config.Hidden = cmp.Or(config.Kind, Hier), len(words)
	p := must(config.plan(corpora))
	net := p.NewNetwork(encoder.Vocabulary{Words: words[1:]}, p.Heads)
	tensors := map[string]*nn.Weight{}
	for _, tensor := range net.Weights {
		tensors[tensor.Name] = tensor
	}
	for i := range words {
		tensors["words"].Row(i)[i] = 1
		for _, layer := range []*nn.Weight{tensors["layer1.input"], tensors["layer2.input"]} {
			bias, n := layer.Row(layer.Rows-1), len(words) // the gates are input, forget, candidate and output
			bias[i], bias[n+i], layer.Row(i)[2*n+i], bias[3*n+i] = saturated, -saturated, saturated, saturated
		}
	}
	first := 0
	for k, h := range p.Heads {
		for form := range h.Forms() {
			for i, word := range words {
				tensors["project"].Row(i)[first+form] = float32(emission(h, word, form) / math.Tanh(1))
			}
		}
		for from := range h.Forms() + 1 {
			for to := range h.Forms() + 1 {
				tensors["transitions"].Row(first + k + from)[to] = float32(step(h, from, to))
			}
		}
		first += h.Forms()
	}
	return &Model{core: &model.Model{Spec: p.Spec, Tagger: neural.NewTagger(net)}}
}

// found lists the entities in a text as "Ilsa Varn/PER, Tolvik/LOC".
func found(t *testing.T, m *Model, text string, opts Options) string {
	t.Helper()
	var list []string
	for _, e := range must(m.Tag(t.Context(), text, opts)).Entities {
		list = append(list, e.Text+"/"+e.Label)
	}
	return strings.Join(list, ", ")
}
