package nerlib

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/nerlib/internal/model"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/nerlib/internal/archive"
)

const someVectors = "ilsa 1 0\nvarn 1 0.5\ntolvik -1 0\nmercy 0 -1\n"

// answers returns, to the last bit, what a model says of itself and of a text.
func answers(t *testing.T, m *Model) string {
	const text = "from Tolvik to Mercy came Ilsa Novak"
	return fmt.Sprintf("%s\n%s\n%s\n%s\n", must(json.Marshal(m.Info())), m.TagSets(),
		must(json.Marshal(must(m.Tag(t.Context(), text, Options{NBest: 3})))),
		must(json.Marshal(must(m.Marginals(t.Context(), text, Options{Fine: true})))))
}

func TestALoadedModelGivesTheSameAnswers(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		plain, flat, pretrained := tiny(kind, 1), tiny(kind, 1), tiny(kind, 1)
		flat.Hierarchy, pretrained.Vectors = nil, table(t, someVectors)
		for _, config := range []Config{plain, flat, pretrained} {
			m := mustTrain(t, config)
			file := saved(m)
			loaded := must(Load(file, LoadOptions{}))
			clear(file)
			same(t, "the answers", answers(t, loaded), answers(t, m))
			if !bytes.Equal(saved(loaded), saved(m)) {
				t.Error("saved again, it is another file")
			}
		}
	})
}

func TestANewProcessGivesTheSameAnswers(t *testing.T) {
	const variable = "TAGLOOM_TEST_MODEL"
	if path := os.Getenv(variable); path != "" {
		fmt.Print(answers(t, must(Load(must(os.ReadFile(path)), LoadOptions{}))))
		return
	}
	m, path := mustTrain(t, tiny(Hier, 1)), filepath.Join(t.TempDir(), "model")
	t.Setenv(variable, must(path, os.WriteFile(path, saved(m), 0o600)))
	out, err := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput()
	if want := answers(t, m); err != nil || !strings.Contains(string(out), want) {
		t.Errorf("the new process (%v) says\n%s\nand this one\n%s", err, out, want)
	}
}

func TestAModelSavedWithoutItsVectors(t *testing.T) {
	config := tiny(Hier, 1)
	config.Vectors = table(t, someVectors)
	m := mustTrain(t, config)
	var buffer bytes.Buffer
	file := must(&buffer, m.Save(&buffer, SaveOptions{WithoutVectors: true})).Bytes()
	with := func(table *vectors.Table) LoadOptions {
		return LoadOptions{Vectors: func(string) (*vectors.Table, error) { return table, nil }}
	}
	same(t, "the answers", answers(t, must(Load(file, with(config.Vectors)))), answers(t, m))
	wantError(t, errorOf(Load(file, LoadOptions{})), "saved without its pretrained vectors")
	wantError(t, errorOf(Load(file, with(table(t, "ilsa 0 1\n")))), "not the word vectors that the model was trained with")
}

// The sample is in format version 1. Never write it again: add one beside it for a new version.
func version1() []byte { return must(os.ReadFile("testdata/version1.safetensors")) }

func TestVersion1OpensWhole(t *testing.T) {
	m := must(Load(version1(), LoadOptions{}))
	info := m.Info()
	same(t, "what it is", fmt.Sprintf("%s %v %v %d %v", info.Kind, info.Corpora, info.Settings, len(info.Curve), info.Synthetic),
		"hier [T1 T2] {sentence 20 0 0.02 8 0.1 4 0 1 0 0 false false} 20 true")
	same(t, "its tag-sets", m.TagSets(), "[T1 T2 T3]")
	same(t, "its vectors", fmt.Sprint(m.Vectors().Lookup("varn"), m.Vectors().Verify()), "[1 0.5] <nil>")
	const text = "from Tolvik to Mercy came Ilsa Varn"
	same(t, "in T3", found(t, m, text, Options{TagSet: "T3"}), "Tolvik/LOC, Mercy/LOC, Ilsa Varn/PER")
	entities := must(m.Tag(t.Context(), text, Options{})).Entities
	for i, want := range []float64{0.97761, 0.97170, 0.98992, 0.98490} {
		near(t, "the probability of "+entities[i].Text, entities[i].Probability, want)
	}
	if warnings := must(m.Evaluate(t.Context(), must(notes("T1").Select("train")), Options{})).Warnings; !says(warnings,
		"100% of the entities") {
		t.Errorf("it does not know its training text: %q", warnings)
	}
}

func TestADamagedFileSaysSo(t *testing.T) {
	file, r := version1(), rand.New(rand.NewPCG(1, 0))
	for _, size := range []int{0, 1, 8, 9, 100, len(file) / 2, len(file) - 1} {
		wantError(t, errorOf(Load(file[:size], LoadOptions{})), "damaged")
	}
	wantError(t, errorOf(Load(append(bytes.Clone(file), 0), LoadOptions{})), "damaged")
	wantError(t, errorOf(Load([]byte("Ilsa\tB-PER\nVarn\tI-PER\n"), LoadOptions{})), "not a tagloom model")

	header := bytes.Index(file, []byte("]}}")) + 3
	for i := range 600 {
		flipped, at := bytes.Clone(file), r.IntN([]int{header, len(file)}[i%2])
		flipped[at] ^= 1 << r.IntN(8)
		m, err := Load(flipped, LoadOptions{})
		if err == nil && !bytes.Equal(saved(m), saved(must(Load(file, LoadOptions{})))) || err != nil &&
			!strings.Contains(err.Error(), "damaged") {
			t.Fatalf("with a bit flipped in byte %d, the error is %v", at, err)
		}
	}
}

func TestANewerFileSaysSo(t *testing.T) {
	version := func(v string) error {
		return errorOf(Load(bytes.Replace(version1(), []byte(`"version":"1"`), []byte(`"version":"`+v+`"`), 1), LoadOptions{}))
	}
	wantError(t, version("9"), "the format is version 9", "use a newer tagloom")
	wantError(t, version("0"), "damaged")
}

func TestAHeaderThatDoesNotFitIsDamage(t *testing.T) {
	for what, change := range map[string]func(*model.Header){
		"no hierarchy":        func(h *model.Header) { h.Hierarchy = nil },
		"no heads":            func(h *model.Header) { h.Heads = nil },
		"a null head":         func(h *model.Header) { h.Heads[0] = nil },
		"a short rule":        func(h *model.Header) { h.Heads[0].Follows[1] = nil },
		"a head out of range": func(h *model.Header) { h.Networks[0].Heads[0] = 7 },
		"an idle network":     func(h *model.Header) { h.Networks = slices.Grow(h.Networks, 1)[:len(h.Networks)+1] },
		"no sources":          func(h *model.Header) { h.Corpora = nil },
		"an unknown kind":     func(h *model.Header) { h.Info.Kind = "other" },
		"a network too large": func(h *model.Header) { h.Info.Settings.Hidden = model.MaxHidden },
		"unsorted characters": func(h *model.Header) { slices.Reverse(h.Networks[0].Chars) },
		"a state of no tag":   func(h *model.Header) { h.Heads[0].States[1].Fine = []string{"Ship"} },
		"a label of no tag": func(h *model.Header) {
			h.Corpora[0].Scheme = data.Scheme{Labels: []string{"Ship"}}
			h.Corpora[0].Name = "x"
		},
		"a huge network":        func(h *model.Header) { h.Info.Settings.Hidden = 1 << 30 },
		"weights of other size": func(h *model.Header) { h.Info.Settings.Hidden++ },
	} {
		var h model.Header
		a := must(archive.Open(version1(), "model", &h))
		change(&h)
		archive.SetHeader(a, h)
		var file bytes.Buffer
		must(a.WriteTo(&file))
		t.Run(what, func(t *testing.T) { wantError(t, errorOf(Load(file.Bytes(), LoadOptions{})), "damaged") })
	}
}

func TestWeightsOfAnotherShapeAreDamage(t *testing.T) {
	a := must(archive.Open(version1(), "model", new(model.Header)))
	cells := archive.Numbers[float32](a, "network0.project")
	a.PutMatrix("network0.project", cells, 1, len(cells))
	var file bytes.Buffer
	must(a.WriteTo(&file))
	wantError(t, errorOf(Load(file.Bytes(), LoadOptions{})), "damaged", "network0.project")
}

func TestWeightsThatAreNotFiniteAreDamage(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		m := must(Load(version1(), LoadOptions{}))
		networksOf(m)[0].Weights[0].Row(1)[2] = float32(bad)
		wantError(t, errorOf(Load(saved(m), LoadOptions{})), "damaged", "not finite")
	}
}

func TestAFileIsReadNoFurtherThanItsHeaderAccountsFor(t *testing.T) {
	anySize := func(float64) error { return nil }
	content := must(archive.Read(io.MultiReader(bytes.NewReader(version1()), &endless{row: "x"}), "model", anySize))
	same(t, "bytes too many", len(content)-len(version1()), "1")
	for _, row := range []string{"\x00", "y\n", "\x00\x00\x01\x00\x00\x00\x00\x00{\""} {
		wantError(t, errorOf(archive.Read(&endless{row: row}, "model", anySize)), "damaged")
	}
	header := `{"__metadata__":{"tagloom":"model"},"x":{"data_offsets":[0,9000000000000000]}}`
	path := filepath.Join(t.TempDir(), "huge")
	must(0, os.WriteFile(path, append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...), 0o600))
	wantError(t, errorOf(LoadFile(path, LoadOptions{})), "cut short")
	same(t, "a sound one", must(LoadFile("testdata/version1.safetensors", LoadOptions{})).TagSets(), "[T1 T2 T3]")
}

func TestTheSizeOfANetworkIsKnownBeforeItIsMade(t *testing.T) {
	for _, m := range []*Model{mustTrain(t, tiny(MTL, 1)), must(LoadFile("testdata/version2.safetensors", LoadOptions{}))} {
		v := networksOf(m)[0].Encoder.Vocabulary()
		counted, real := m.core.SizeOfNetwork(len(v.Words), len(v.Chars), m.core.Heads).Weights, float64(len(weightsOf(m)))
		if counted > real || counted < 0.9*real {
			t.Errorf("it counts %g weights, and there are %g", counted, real)
		}
	}
}
