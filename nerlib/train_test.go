package nerlib

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tagloom/tagloom/nerlib/internal/model"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
)

func eachKind(t *testing.T, check func(*testing.T, Kind)) {
	for _, kind := range append(Kinds(), HierPlus) {
		t.Run(string(kind), func(t *testing.T) { check(t, kind) })
	}
}

func TestEveryKindLearns(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		m := mustTrain(t, tiny(kind, 15))
		info := m.Info()
		if first, last := info.Curve[0], info.Curve[len(info.Curve)-1]; last.Loss > first.Loss/2 || info.Unfinished || !info.Synthetic {
			t.Errorf("training gave %+v", info)
		}
		// Concat is told that one text is both a Name and a First and Last, so it is asked only for T3.
		tagSets := map[Kind][]string{Concat: {"T3"}}[kind]
		if tagSets == nil {
			tagSets = []string{"T1", "T3"}
		}
		for _, tagSet := range tagSets {
			if r := must(m.Evaluate(t.Context(), notes("T1"), Options{TagSet: tagSet})); r.F1 < 0.8 {
				t.Errorf("in %s it scores %+v", tagSet, r.Scores)
			}
		}
	})
}

func TestHierLearnsWhatEachCorpusLeavesOut(t *testing.T) {
	m := mustTrain(t, tiny(Hier, 15))
	same(t, "in the union", found(t, m, "from Tolvik to Mercy came Ilsa Varn", Options{}),
		"Tolvik/City, Mercy/Hospital, Ilsa/First, Varn/Last")
}

func TestBadTrainingsAreRefused(t *testing.T) {
	for want, config := range map[string]Config{
		`no model "heir"; did you mean "hier"?`: {Kind: "heir"},
		`no context "doc"`:                      {Context: "doc"},
		"epochs and batch":                      {Epochs: -1},
		"patience":                              {Patience: -2},
		"learning rate":                         {Rate: math.NaN()},
		"dropout":                               {Dropout: 1},
		"hidden":                                {Hidden: 1 << 20},
		"threads":                               {Threads: -1},
	} {
		wantError(t, errorOf(Train(t.Context(), config, notes("T1"))), want)
	}
	for want, corpora := range map[string][]*data.Corpus{
		"nothing to learn":                    nil,
		"T1 has no entities to train on":      {corpus("T1", data.Train, "rain")},
		"T1 has no train split":               {corpus("T1", data.Test, "Ilsa/Name")},
		`two of the corpora are named "T1"`:   {notes("T1"), notes("T1")},
		`no tag "Ctiy"; did you mean "City"?`: {corpus("c", data.Train, "Oslo/Ctiy")},
		`"Date" is not in the tag-set T1`:     {corpus("T1", data.Train, "May/Date")},
	} {
		wantError(t, errorOf(Train(t.Context(), tiny(Hier, 1), corpora...)), want)
	}
	many := corpus("many", data.Train, "x/L0")
	for i := range model.MaxStates / 2 {
		many.Scheme.Labels = append(many.Scheme.Labels, fmt.Sprint("L", i))
	}
	wantError(t, errorOf(Train(t.Context(), Config{Kind: MTL}, many)), "need 1201 CRF states")
}

func TestTrainingThatOverflowsOrDivergesIsAnError(t *testing.T) {
	overflowing, diverging := tiny(Hier, 5), tiny(Hier, 5)
	overflowing.Vectors, overflowing.Dropout = table(t, "ilsa 3e38 -3e38 3e38 3e38\nvarn 3e38 3e38 3e38 -3e38\n"), 0.5
	diverging.Rate = 1e12
	for want, config := range map[string]Config{"no longer a finite number": overflowing, "diverged": diverging} {
		m, err := Train(t.Context(), config, notes("T1"))
		if wantError(t, err, "epoch 1", want); m != nil {
			t.Error("it gave a model")
		}
	}
}

func TestTrainingStopsOnDevF1AndKeepsTheBestEpoch(t *testing.T) {
	// The dev split leaves cities unmarked, so learning them well does not help.
	c := notes("T1")
	for _, d := range c.Documents {
		for i := 0; i < len(d.Sentences) && d.Split == data.Dev; i++ {
			d.Sentences[i].Spans = slices.DeleteFunc(d.Sentences[i].Spans, func(s data.Span) bool { return s.Label == "City" })
		}
	}
	dev := must(c.Select(data.Dev)).Documents
	c.Documents = slices.Concat(c.Documents, dev, dev, dev) // so that it has enough entities for an F1
	config := tiny(Hier, 50)
	config.Patience = 3
	m := mustTrain(t, config, c)
	info := m.Info()
	gain := slices.MaxFunc(info.Curve, func(a, b Epoch) int { return cmp.Compare(a.DevF1, b.DevF1) })
	if len(info.Curve) != gain.Epoch+3 || info.DevF1 != gain.DevF1 || info.Curve[info.BestEpoch-1].DevF1 != gain.DevF1 {
		t.Errorf("with a patience of 3 it kept epoch %d of %v", info.BestEpoch, info.Curve)
	}
	same(t, "F1 of the kept weights", must(m.Evaluate(t.Context(), must(c.Select(data.Dev)), Options{})).F1, fmt.Sprint(info.DevF1))
	config.Epochs = info.BestEpoch
	if !slices.Equal(weightsOf(m), weightsOf(mustTrain(t, config, c))) {
		t.Error("its weights are not those of its best epoch")
	}
	config.Epochs, config.Patience = len(info.Curve)+2, Off
	same(t, "epochs without patience", len(mustTrain(t, config, c).Info().Curve), fmt.Sprint(config.Epochs))
}

func TestDevF1CountsEachCorpusInItsOwnTagSet(t *testing.T) {
	m, correct, all := mustTrain(t, tiny(Hier, 2)), 0, 0
	for _, name := range []string{"T1", "T2"} {
		r := must(m.Evaluate(t.Context(), must(notes(name).Select(data.Dev)), Options{}))
		correct, all = correct+r.Correct, all+r.Predicted+r.Gold
	}
	near(t, "dev F1", m.Info().DevF1, 2*float64(correct)/float64(all))
}

func TestATenthIsHeldOutWhereThereIsNoDevSplit(t *testing.T) {
	var sentences []string
	for i := range 30 {
		sentences = append(sentences, fmt.Sprint("Ilsa/Name ", i))
	}
	p := must(Config{}.plan([]*data.Corpus{corpus("c", data.Train, sentences...)}))
	c := p.Sources[0]
	same(t, "train and dev", []int{c.Train.Stats().Sentences, c.Dev.Stats().Sentences}, "[27 3]")
	same(t, "the share of dev that is trained on", p.Seen.Train.Share(c.Dev), "0")

	m := mustTrain(t, tiny(Hier, 1), corpus("c", data.Train, sentences[:3]...))
	same(t, "why three sentences give no F1", m.Info().NoDevF1, "c is too small to hold anything out")
}

func TestTheTestSplitSteersNothing(t *testing.T) {
	for _, without := range []data.Split{"", data.Dev} {
		c := notes("T1")
		c.Documents = slices.DeleteFunc(c.Documents, func(d data.Document) bool { return d.Split == without })
		other := *c
		other.Documents = append(slices.DeleteFunc(slices.Clone(c.Documents), func(d data.Document) bool {
			return d.Split == data.Test
		}), document(data.Test, "Zyx/City qqq Zyx/Name"))
		if !bytes.Equal(saved(mustTrain(t, tiny(Hier, 2), c)), saved(mustTrain(t, tiny(Hier, 2), &other))) {
			t.Error("another test split gave another model")
		}
		same(t, "the fingerprint", must(Fingerprint(tiny(Hier, 2), &other)), must(Fingerprint(tiny(Hier, 2), c)))
	}
}

func TestSameInputsGiveTheSameBits(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		config := tiny(kind, 2)
		m := mustTrain(t, config)
		if !bytes.Equal(saved(m), saved(mustTrain(t, config))) {
			t.Error("a second run gave another file")
		}
		if config.Threads = 3; !slices.Equal(weightsOf(m), weightsOf(mustTrain(t, config))) {
			t.Error("three threads gave other weights")
		}
		if config.Seed++; slices.Equal(weightsOf(m), weightsOf(mustTrain(t, config))) {
			t.Error("another seed gave the same weights")
		}
	})
}

func TestEveryInputChangesTheFingerprint(t *testing.T) {
	seen := map[string]string{}
	for what, change := range map[string]func(*Config, *data.Corpus){
		"nothing":       func(*Config, *data.Corpus) {},
		"kind":          func(c *Config, _ *data.Corpus) { c.Kind = Concat },
		"hierarchy":     func(c *Config, _ *data.Corpus) { c.Hierarchy = must(figure1.Edit().Tag("Name", "Hospital").Build()) },
		"no hierarchy":  func(c *Config, _ *data.Corpus) { c.Hierarchy = nil },
		"vectors":       func(c *Config, _ *data.Corpus) { c.Vectors = table(t, "a 1 2\n") },
		"other vectors": func(c *Config, _ *data.Corpus) { c.Vectors = table(t, "a 1 3\n") },
		"context":       func(c *Config, _ *data.Corpus) { c.Context = Document },
		"epochs":        func(c *Config, _ *data.Corpus) { c.Epochs++ },
		"patience":      func(c *Config, _ *data.Corpus) { c.Patience++ },
		"rate":          func(c *Config, _ *data.Corpus) { c.Rate *= 2 },
		"batch":         func(c *Config, _ *data.Corpus) { c.Batch++ },
		"dropout":       func(c *Config, _ *data.Corpus) { c.Dropout = Off },
		"hidden":        func(c *Config, _ *data.Corpus) { c.Hidden++ },
		"seed":          func(c *Config, _ *data.Corpus) { c.Seed++ },
		"a word":        func(_ *Config, c *data.Corpus) { c.Documents[0] = document(data.Train, "Ilsa/Name came") },
		"a label":       func(_ *Config, c *data.Corpus) { c.Documents[0] = document(data.Train, "Ilsa/City left") },
		"a span":        func(_ *Config, c *data.Corpus) { c.Documents[0] = document(data.Train, "Ilsa_left/Name") },
		"a token":       func(_ *Config, c *data.Corpus) { c.Documents[0] = document(data.Train, "Il/Name saleft") },
		"a split":       func(_ *Config, c *data.Corpus) { c.Documents[0].Split = data.Dev },
		"the dev split": func(_ *Config, c *data.Corpus) { c.Documents[4] = document(data.Dev, "Odo/Name") },
	} {
		config, c := tiny(Hier, 2), notes("T1")
		c.Documents[0] = document(data.Train, "Ilsa/Name left")
		change(&config, c)
		key := must(Fingerprint(config, c))
		if seen[key] != "" {
			t.Errorf("changing %s and changing %s give one fingerprint", what, seen[key])
		}
		seen[key] = what
	}
}

// stopIn returns a context that ends once training is under way in an epoch.
func stopIn(t *testing.T, config *Config, epoch int) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	config.Progress = func(p Progress) {
		if p.Epoch == epoch && !p.Teachers {
			cancel()
		}
	}
	return ctx
}

// checkpoints returns the files that a training with this config will write.
func checkpoints(config *Config) *[][]byte {
	var files [][]byte
	config.Checkpoint = func(state io.WriterTo) error {
		var file bytes.Buffer
		_, err := state.WriteTo(&file)
		files = append(files, file.Bytes())
		return err
	}
	return &files
}

func TestStoppedTrainingKeepsItsBestEpoch(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		config := tiny(kind, 5)
		m, err := Train(stopIn(t, &config, 3), config, notes("T1"), notes("T2"))
		if !errors.Is(err, context.Canceled) || m == nil {
			t.Fatalf("it gave the model %v and the error %v", m, err)
		}
		if m = must(Load(saved(m), LoadOptions{})); !m.Info().Unfinished || len(m.Info().Curve) != 2 ||
			!says(must(m.Tag(t.Context(), "x", Options{})).Warnings, "unfinished") {
			t.Errorf("it is not marked unfinished after two epochs: %+v", m.Info())
		}
		if kind != HierPlus && !slices.Equal(weightsOf(m), weightsOf(mustTrain(t, tiny(kind, 2)))) { // whose teachers would have two epochs too
			t.Error("its weights are not the best of two epochs")
		}
		if m, err := Train(stopIn(t, &config, 1), config, notes("T1")); m != nil || !errors.Is(err, context.Canceled) {
			t.Errorf("stopped in the first epoch, it gave the model %v and the error %v", m, err)
		}
	})
}

// A kill leaves only the last checkpoint, so every checkpoint is tried.
func TestResumedTrainingEndsWithTheSameBits(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		config := tiny(kind, 4)
		if kind == Indep || kind == HierPlus { // so that the networks stop apart
			config.Epochs, config.Patience = 8, 1
		}
		writing := config
		files := checkpoints(&writing)
		unbroken := mustTrain(t, writing)
		first := 0 // of the checkpoints that are not the teachers'
		if indep := config; kind == HierPlus {
			indep.Kind = Indep
			first = len(mustTrain(t, indep).Info().Curve)
		}
		same(t, "checkpoints", len(*files), fmt.Sprint(first+len(unbroken.Info().Curve)-1))
		for i, file := range *files {
			config.Resume = bytes.NewReader(file)
			if m := mustTrain(t, config); m.Run().ResumedFrom != max(0, i+1-first) || !bytes.Equal(saved(m), saved(unbroken)) {
				t.Errorf("resumed after epoch %d, which it takes for %d, it ends as another model", i+1, m.Run().ResumedFrom)
			}
		}
	})
}

func TestOnlyItsOwnCheckpointResumesATraining(t *testing.T) {
	config := tiny(Hier, 2)
	files := checkpoints(&config)
	model, file := saved(mustTrain(t, config, notes("T1"))), (*files)[0]
	resume := func(file []byte, c *data.Corpus) error {
		config.Resume = bytes.NewReader(file)
		return errorOf(Train(t.Context(), config, c))
	}
	wantError(t, resume(file, notes("T2")), "cannot resume", "other corpora or settings")
	wantError(t, resume(file[:len(file)/2], notes("T1")), "cannot resume", "damaged")
	wantError(t, resume(model, notes("T1")), "not a tagloom checkpoint")

	config.Resume, config.Checkpoint = nil, func(io.WriterTo) error { return errors.New("the disk is full") }
	wantError(t, errorOf(Train(t.Context(), config, notes("T1"))), "saving a checkpoint: the disk is full")
}

func TestProgress(t *testing.T) {
	var last Progress
	config := tiny(Indep, 3)
	config.Progress = func(p Progress) {
		if float64(p.Epoch)+p.Done < float64(last.Epoch)+last.Done || p.Done <= 0 || p.Done > 1 || !(p.Loss > 0) || p.Left < 0 || p.Epochs != 3 {
			t.Errorf("after %+v came %+v", last, p)
		}
		last = p
	}
	m := mustTrain(t, config)
	same(t, "the last report", fmt.Sprint(last.Epoch, last.Done, last.Left, last.Curve), fmt.Sprint("3 1 0s ", m.Info().Curve))
}

func TestAResultDoesNotDependOnItsBatch(t *testing.T) {
	const sentence = "we saw Ilsa Novak"
	others := strings.Repeat("from Tolvik to Mercy came Odo Lind and then Una Sato\nRain\n", 40)
	eachKind(t, func(t *testing.T, kind Kind) {
		m := mustTrain(t, tiny(kind, 1))
		alone := must(m.Marginals(t.Context(), sentence, Options{Threads: 1})).Marginals
		var wg sync.WaitGroup
		for threads := 1; threads <= 3; threads++ {
			wg.Go(func() {
				all := must(m.Marginals(t.Context(), others+sentence, Options{Threads: threads})).Marginals
				if !reflect.DeepEqual(all[len(all)-4:], alone) {
					t.Errorf("on %d threads, among others: %v; alone: %v", threads, all[len(all)-4:], alone)
				}
			})
		}
		wg.Wait()
	})
}

func TestDocumentContextReadsAcrossSentences(t *testing.T) {
	// Only the sentence before says what Lincoln is.
	c := &data.Corpus{Name: "T1"}
	for range 10 {
		c.Documents = append(c.Documents, document(data.Train, "who", "Lincoln/Name"), document(data.Train, "where", "Lincoln/City"))
	}
	c.Documents = append(c.Documents, document(data.Dev, "who", "Lincoln/Name"), document(data.Dev, "where", "Lincoln/City"))
	config := tiny(Hier, 40)
	config.Context, config.Batch, config.Rate, config.Hidden, config.Patience = Document, 4, 0.01, 16, Off
	m := must(Load(saved(mustTrain(t, config, c)), LoadOptions{}))
	same(t, "after who", found(t, m, "who\nLincoln", Options{}), "Lincoln/Name")
	same(t, "after where", found(t, m, "where\nLincoln", Options{}), "Lincoln/City")
	same(t, "documents are read apart", must(m.Evaluate(t.Context(), must(c.Select(data.Train)), Options{})).F1, "1")
	e, want := must(m.Explain(t.Context(), c, 3, Options{})), must(m.Marginals(t.Context(), "where\nLincoln", Options{Fine: true}))
	same(t, "explained in its document", e.Marginals[0], fmt.Sprint(want.Marginals[1]))

	sure := scripted(Config{Hierarchy: figure1, Context: Document}, sure, annotating("T3")...)
	same(t, "an entity ends with its sentence", found(t, sure, "Ilsa\nVarn", Options{}), "Ilsa/Name")
}

func TestPassages(t *testing.T) {
	sized := func(loose bool, lengths ...int) data.Document {
		d := data.Document{Loose: loose}
		for _, n := range lengths {
			d.Sentences = append(d.Sentences, data.Sentence{Tokens: make([]data.Token, n)})
		}
		return d
	}
	documents := []data.Document{sized(false, 500, 12, 1, 600, 2), sized(false, 3), sized(true, 4), sized(true, 5, 6)}
	for context, want := range map[Context]string{
		Sentence: "[[500] [12] [1] [600] [2] [3] [4] [5] [6]]",
		Document: "[[500 12] [1] [600] [2] [3] [4 5 6]]",
	} {
		var all [][]int
		for passage := range tagger.Passages(documents, context == Document) {
			var lengths []int
			for _, s := range passage {
				lengths = append(lengths, len(s.Tokens))
			}
			all = append(all, lengths)
		}
		same(t, string(context), all, want)
	}
}

func TestALongSentenceIsCutOutsideEntitiesAndNothingIsDropped(t *testing.T) {
	r, text := rand.New(rand.NewPCG(1, 0)), ""
	for strings.Count(text, "w") < 5000 {
		text += strings.Repeat("w_", r.IntN(20)) + []string{"w ", "w/Name ", "w/City "}[r.IntN(3)]
	}
	d := document(data.Train, text)
	var again data.Sentence
	parts := tagger.Passage{&d.Sentences[0]}.Examples()
	for _, piece := range slices.Concat(parts...) {
		for _, s := range piece.Spans {
			again.Spans = append(again.Spans, data.Span{Start: s.Start + len(again.Tokens), End: s.End + len(again.Tokens), Label: s.Label})
		}
		if n := len(piece.Spans); len(piece.Tokens) >= tagger.LongestPassage+20 || n > 0 && piece.Spans[n-1].End > len(piece.Tokens) {
			t.Errorf("a piece has %d tokens and the spans %v", len(piece.Tokens), piece.Spans)
		}
		again.Tokens = append(again.Tokens, piece.Tokens...)
	}
	if !slices.Equal(again.Tokens, d.Sentences[0].Tokens) || !slices.Equal(again.Spans, d.Sentences[0].Spans) {
		t.Error("the pieces do not make the whole")
	}

	c := &data.Corpus{Name: "T1", Documents: []data.Document{d}}
	config := tiny(Hier, 1)
	config.Batch = 1
	steps := -1 // one report ends the epoch
	config.Progress = func(Progress) { steps++ }
	m := mustTrain(t, config, c)
	same(t, "steps", steps, fmt.Sprint(len(parts)))
	same(t, "rows of marginals", len(must(m.Marginals(t.Context(), d.Text, Options{})).Marginals), fmt.Sprint(len(again.Tokens)))
}

func TestPretrainedVectorsCoverWordsThatTrainingNeverSaw(t *testing.T) {
	// The words are of single, unrepeated characters, so that only their vectors tell them apart.
	var rows, sentences []string
	for i := range 42 {
		word := string(rune('一' + i))
		rows = append(rows, word+[]string{" 3 0", " 0 3"}[i%2])
		sentences = append(sentences, word+[]string{"/Name", "/City"}[i%2])
	}
	config := tiny(Hier, 30)
	config.Vectors, config.Patience = table(t, strings.Join(rows, "\n")+"\n"), Off
	m := mustTrain(t, config, corpus("T1", data.Train, sentences[:40]...))
	same(t, "two new words", found(t, m, rows[40][:3]+"\n"+rows[41][:3], Options{}), sentences[40]+", "+sentences[41])
	same(t, "the vectors are unchanged", config.Vectors.Verify(), "<nil>")
}
