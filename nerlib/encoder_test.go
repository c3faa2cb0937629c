package nerlib

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/nerlib/score"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
)

// tinyEncoder has random weights; testdata/encoder.py writes it.
const tinyEncoder = "testdata/encoder"

func encoded(t *testing.T, kind Kind, epochs, tune int) Config {
	config := tiny(kind, epochs)
	config.Encoder, config.Tune, config.Precision = must(OpenEncoder(t.Context(), tinyEncoder)), tune, Float32
	return config
}

func TestEveryKindLearnsOnAnEncoder(t *testing.T) {
	for _, kind := range append(Kinds(), HierPlus) {
		for _, tune := range []int{0, 1, TuneAll} {
			config := encoded(t, kind, 12, tune)
			config.Context = []Context{Sentence, Document}[tune&1]
			m := mustTrain(t, config)
			if info := m.Info(); info.Curve[len(info.Curve)-1].Loss > info.Curve[0].Loss*0.7 || info.Tune != (4+tune)%4 {
				t.Errorf("%s, tuning %d: %+v", kind, tune, info)
			}
			again, text := must(Load(saved(m), LoadOptions{})), "Ilsa Varn lives in Tolvik \u200b "+strings.Repeat("far away ", 40)
			marginals := func(m *Model) string {
				return string(must(json.Marshal(must(m.Marginals(t.Context(), text, Options{})))))
			}
			same(t, "its marginals once loaded", marginals(again), marginals(m))
		}
	}
}

// Training reads cached states and runs the tuned layers as a graph, and tagging runs them all as packed weights.
func TestTrainingAndTaggingAgreeOnTheLoss(t *testing.T) {
	c := notes("T1")
	c.Documents = append(c.Documents, document(data.Train, strings.Repeat("Odo_Lind/Name came from Brest/City ", 9)))
	for _, tune := range []int{0, 2, TuneAll} {
		config := encoded(t, Hier, 3, tune)
		config.Dropout, config.Rate = Off, 0.1
		m := mustTrain(t, config, c)
		config.From, config.Epochs, config.Rate = m, 1, 1e-30 // one more epoch, which moves nothing
		inTraining := mustTrain(t, config, c).Info().Curve[0].Loss
		train, sum := must(c.Select(data.Train)), 0.0
		for n := range train.Sentences() {
			sum += must(m.Explain(t.Context(), train, n, Options{})).Loss
		}
		if got, want := inTraining, sum/float64(train.Stats().Tokens); !(math.Abs(got/want-1) < 0.003) {
			t.Errorf("tuning %d: the loss is %g in training, and %g in tagging", tune, got, want)
		}
	}
}

func TestTuningMovesTheTopLayersAndResumesToTheBit(t *testing.T) {
	var checkpoint bytes.Buffer
	config := encoded(t, Hier, 3, 2)
	config.Checkpoint = func(state io.WriterTo) error {
		checkpoint.Reset()
		return errorOf(state.WriteTo(&checkpoint))
	}
	whole := mustTrain(t, config)
	config.Checkpoint, config.Resume, config.Threads = nil, &checkpoint, 3
	if resumed := mustTrain(t, config); resumed.Run().ResumedFrom != 2 || !slices.Equal(weightsOf(resumed), weightsOf(whole)) {
		t.Error("a resumed training on more threads has other weights")
	}
	top, first := must(config.Encoder.model().Layer(t.Context(), 1)), networksOf(whole)[0].Weights[0]
	if moved := math.Abs(float64(first.Row(0)[0] - top[0].Row(0)[0])); first.Name != "tuned1.attention" || moved == 0 || moved > 0.02 {
		t.Errorf("%s has moved by %g", first.Name, moved)
	}
}

func TestMistakesAboutEncodersAreNamed(t *testing.T) {
	for part, change := range map[string]func(*Config){
		"has 3 layers":        func(c *Config) { c.Tune = 4 },
		"name one with":       func(c *Config) { c.Encoder, c.Tune = nil, 1 },
		"not both":            func(c *Config) { c.Vectors = table(t, "a 1 2\n") },
		`no precision "int4"`: func(c *Config) { c.Precision = "int4" },
		"is not trained":      func(c *Config) { c.Kind = Imported },
	} {
		config := encoded(t, Hier, 1, 0)
		change(&config)
		wantError(t, errorOf(Train(t.Context(), config, notes("T1"))), part)
	}
}

func TestAWholeFileNeedsNothingElse(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "encoder")
	must(0, os.CopyFS(dir, os.DirFS(tinyEncoder)))
	config := tiny(Hier, 1)
	config.Encoder = must(OpenEncoder(t.Context(), dir))
	m := mustTrain(t, config)
	var lean bytes.Buffer
	whole := must(saved(m), m.Save(&lean, SaveOptions{WithoutEncoder: true}))
	tag := func(file []byte) error {
		return errorOf(must(Load(file, LoadOptions{})).Tag(t.Context(), "Ilsa left", Options{}))
	}
	must(0, tag(lean.Bytes()))
	must(0, os.RemoveAll(dir))
	must(0, tag(whole))
	wantError(t, tag(lean.Bytes()), "is gone")
}

func TestVersion2OpensWhole(t *testing.T) {
	m := must(Load(must(os.ReadFile("testdata/version2.safetensors")), LoadOptions{}))
	info := m.Info()
	same(t, "what it is", fmt.Sprint(info.Kind, " ", string(must(json.Marshal(info.Encoder))), " ", info.Tune, " ", info.Precision),
		`hier {"id":"/tiny","hash":"9310bc790cd9e8e88d4e61be2d8f2f86","layers":3,"width":16,"inner":24} 1 float32`)
	entities := must(m.Tag(t.Context(), "Ilsa Varn lives in Tolvik", Options{TagSet: "T3"})).Entities
	same(t, "what it finds", fmt.Sprintf("%s %s %.2f", entities[0].Text, entities[0].Label, entities[0].Probability), "Ilsa Varn PER 0.98")
}

func TestAnImportedTaggerAnswersAsInPython(t *testing.T) {
	var python struct {
		Words, Labels []string
		Probabilities [][]float64
	}
	must(0, json.Unmarshal(must(os.ReadFile(tinyEncoder+"/expected.json")), &python))
	h := must(hierarchy.New().Tag("Thing", "Person", "Place").TagSet("coarse", "Thing").
		Labels("theirs", hierarchy.Label{Name: "PER", Tag: "Person"}, hierarchy.Label{Name: "LOC", Tag: "Place"}).Build())
	m := must(Import(t.Context(), must(OpenEncoder(t.Context(), tinyEncoder)), ImportOptions{Hierarchy: h, Precision: Float32}))
	m = must(Load(saved(m), LoadOptions{}))

	var want []data.Span
	for t, p := range python.Probabilities {
		prefix, label, marked := strings.Cut(python.Labels[slices.Index(p, slices.Max(p))], "-")
		if last := len(want) - 1; prefix == "I" && last >= 0 && want[last].End == t && want[last].Label == label {
			want[last].End++
		} else if marked {
			want = append(want, data.Span{Start: t, End: t + 1, Label: label})
		}
	}
	text := []data.Document{data.FromWords(data.Words{Words: python.Words})}
	predicted := must(m.Predict(t.Context(), &data.Corpus{Documents: text}, Options{TagSet: "theirs"}))
	same(t, "its spans", predicted[0].Sentences[0].Spans, fmt.Sprint(want))
	marginals := must(m.Marginals(t.Context(), strings.Join(python.Words, " "), Options{TagSet: "coarse"}))
	for i, p := range python.Probabilities {
		near(t, "the marginal of Thing at "+python.Words[i], marginals.Marginals[i][1], 1-p[0])
	}
	if len(want) == 0 {
		t.Error("Python finds no entity, so the spans show nothing")
	}
	wantError(t, errorOf(m.Explain(t.Context(), notes("T1"), 0, Options{})), "was imported")
}

func TestTheShortScheduleKeepsItsLastEpochAndADraftHasTheSameWeights(t *testing.T) {
	config := encoded(t, HierPlus, 5, 0)
	config.Patience, config.Precision = 0, Int8
	m := mustTrain(t, config)
	info := m.Info()
	same(t, "the schedule", fmt.Sprint(info.Settings.Decay, info.Settings.Int8, len(info.Curve), info.BestEpoch), "true true 5 5")
	var dev score.Counts
	for _, name := range []string{"T1", "T2"} {
		r := must(m.Evaluate(t.Context(), must(notes(name).Select(data.Dev)), Options{}))
		dev.Add(score.Counts{Correct: r.Correct, Predicted: r.Predicted, Gold: r.Gold})
	}
	same(t, "the F1 on all the dev data", info.DevF1, fmt.Sprint(dev.F1()))

	config.Draft, config.Threads = true, 3
	draft := mustTrain(t, config)
	same(t, "the draft", fmt.Sprint(slices.Equal(weightsOf(draft), weightsOf(m)), draft.core.Dev, draft.Info().HasDevF1()), "true <nil> false")
}

func TestASampleOfTheDevDataDrawsTheWholeCurve(t *testing.T) {
	c := corpus("T3", data.Train, slices.Repeat([]string{"ann/PER left the ward"}, 40)...)
	sampledAndNot := []string{"ann/PER left the ward", "ann left the ward"}
	c.Documents = append(c.Documents, document(data.Dev, slices.Repeat(sampledAndNot, 300)...))
	config := encoded(t, Hier, 5, 0)
	config.Patience = 0
	info := mustTrain(t, config, c).Info()
	near(t, "the last but one epoch", info.Curve[3].DevF1, 1)
	near(t, "the last epoch", info.Curve[4].DevF1, 1)
	near(t, "the model", info.DevF1, 2.0/3)
	same(t, "that it is a sample", info.HasSampledCurve(), "true")
}

func TestATaggerWhoseTokenizerCannotRunIsRefusedAtOnce(t *testing.T) {
	for want, file := range map[string][2]string{
		`"BertJapaneseTokenizer" is not supported`: {"tokenizer_config.json", `{"tokenizer_class": "BertJapaneseTokenizer"}`},
		"does not fit its weights":                 {"added_tokens.json", `{"Tolvik": 500}`},
	} {
		dir := t.TempDir()
		must(0, os.CopyFS(dir, os.DirFS(tinyEncoder)))
		must(0, os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o600))
		wantError(t, errorOf(Import(t.Context(), must(OpenEncoder(t.Context(), dir)), ImportOptions{})), want)
	}
}
