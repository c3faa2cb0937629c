package whatif

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/score"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t *testing.T, what string, got T, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s:\n got %v\nwant %s", what, got, want)
	}
}

// corpus has the same sentences in each split. A word such as Tolvik/City is an entity.
func corpus(name string, sentences ...string) *data.Corpus {
	c := &data.Corpus{Name: name}
	for _, split := range []data.Split{data.Train, data.Dev, data.Test} {
		for i := range 24 {
			var s data.Words
			for field := range strings.FieldsSeq(fmt.Sprint(sentences[i%len(sentences)], " ", split, i)) {
				word, label, marked := strings.Cut(field, "/")
				if marked {
					s.Spans = append(s.Spans, data.Span{Start: len(s.Words), End: len(s.Words) + 1, Label: label})
				}
				s.Words = append(s.Words, word)
			}
			d := data.FromWords(s)
			d.Split = split
			c.Documents = append(c.Documents, d)
		}
	}
	return c
}

var tags = must(hierarchy.New().Tag("Place", "City", "Ship").Tag("Name").Build())

// prepared has a model m of the corpora people and cities, and a corpus places that it was not trained on.
func prepared(t *testing.T, config nerlib.Config) *workspace.Workspace {
	w := must(workspace.Open(t.TempDir()))
	all := []*data.Corpus{
		corpus("people", "Ilsa/Name left", "we saw Odo/Name"),
		corpus("cities", "left Tolvik/City", "we saw Brest/City"),
		corpus("places", "left Tolvik/Place", "we saw Brest/Place"),
	}
	for _, c := range all {
		must(0, w.PutCorpus(c))
	}
	config.Hierarchy, config.Epochs, config.Hidden, config.Rate, config.Batch, config.Threads = tags, 6, 8, 0.05, 4, 1
	must(w.Train(t.Context(), "m", workspace.TrainOptions{Config: config}, all[:2]...))
	return w
}

func TestALostCorpusHurtsAndAskingAgainTrainsNothing(t *testing.T) {
	w := prepared(t, nerlib.Config{})
	opts := Options{On: []*data.Corpus{must(w.Corpus("cities"))}, Threads: 1}
	first := must(Ask(t.Context(), w, "m", Change{Without: "cities"}, opts))
	same(t, "the answer", fmt.Sprintln(first.Verdict, first.Corpus, first.Before, first.After, first.Trainings, first.Warnings),
		"hurts cities:dev 1 0 1 []\n")
	same(t, "the tags", first.Tags, "[{cities:dev City 24 1 0}]")
	same(t, "the sentences", fmt.Sprint(first.Differing, " ", len(first.Changed), " ", first.Changed[0].Outcome), "24 4 broken")
	same(t, "the models", w.Names(workspace.Model), "[m]")

	again := must(Ask(t.Context(), w, "m", Change{Without: "cities"}, opts))
	same(t, "the trainings of a repeat", again.Trainings, "0")
	again.Trainings = first.Trainings
	same(t, "its answer", *again, fmt.Sprint(*first))
}

func TestTheVariantThatIsKeptIsTheOneThatWasScored(t *testing.T) {
	w := prepared(t, nerlib.Config{})
	change := Change{Config: func(c *nerlib.Config) { c.Epochs, c.Rate = 1, 0.01 }}
	draft := must(Ask(t.Context(), w, "m", change, Options{Threads: 1}))
	must(Ask(t.Context(), w, "m", change, Options{Threads: 1, Keep: "short"}))
	for i, name := range []string{"people", "cities"} {
		dev := must(w.Corpus(name + ":dev"))
		for model, got := range map[string]float64{"m": draft.Results[i].Before, "short": draft.Results[i].After} {
			same(t, model+" on "+name, got, fmt.Sprint(must(must(w.Model(model)).Evaluate(t.Context(), dev, nerlib.Options{})).F1))
		}
	}
	if draft.After >= draft.Before {
		t.Errorf("one short epoch gives %g, against %g", draft.After, draft.Before)
	}
}

func TestOnlyAChangeThatTrainingSeesIsTrained(t *testing.T) {
	w := prepared(t, nerlib.Config{})
	opts := Options{On: []*data.Corpus{must(w.Corpus("places"))}, Threads: 1}
	unlinked := must(Ask(t.Context(), w, "m", Change{Hierarchy: must(tags.Edit().Unlink("City", "Place").Build())}, opts))
	same(t, "City from under Place", fmt.Sprintln(unlinked.Verdict, unlinked.Before, unlinked.After, unlinked.Trainings), "hurts 1 0 0\n")
	idle := must(Ask(t.Context(), w, "m", Change{Hierarchy: must(tags.Edit().Unlink("Ship", "Place").Build())}, opts))
	same(t, "a tag that nothing has", fmt.Sprintln(idle.Verdict, idle.Interval, idle.Trainings), "unchanged {0 0} 0\n")
	linked := must(Ask(t.Context(), w, "m", Change{Hierarchy: must(tags.Edit().Tag("Name", "City").Build())}, opts))
	same(t, "City under another corpus's label", linked.Trainings, "1")
}

func TestEveryKindOfModelIsFoundAgainByItsSettings(t *testing.T) {
	for _, config := range []nerlib.Config{
		{}, {Kind: nerlib.Hier}, {Kind: nerlib.MTL, Patience: 2, Dropout: nerlib.Off, Seed: 3}, {Tie: new(false), Context: nerlib.Document},
		{Kind: nerlib.MaxEnt, Gazetteers: map[string][]string{"place": {"Tolvik"}}}, {Kind: nerlib.Concat, Patience: nerlib.Off},
		{Encoder: must(nerlib.OpenEncoder(t.Context(), "../testdata/encoder"))},
	} {
		answer := must(Ask(t.Context(), prepared(t, config), "m", Change{Config: func(*nerlib.Config) {}}, Options{Threads: 1}))
		same(t, fmt.Sprintf("%+v", config), fmt.Sprintln(answer.Verdict, answer.Trainings, answer.Warnings), "unchanged 0 []\n")
	}
}

func TestAnEditedCorpusIsNotTakenForTheEffect(t *testing.T) {
	w := prepared(t, nerlib.Config{})
	must(0, w.Replacing().PutCorpus(corpus("people", "Una/Name came")))
	answer := must(Ask(t.Context(), w, "m", Change{Config: func(*nerlib.Config) {}}, Options{Threads: 1}))
	same(t, "the answer", fmt.Sprintln(answer.Verdict, answer.Trainings, len(answer.Warnings)), "unchanged 1 1\n")
}

func TestATestSplitIsScoredOnlyIfItIsNamed(t *testing.T) {
	w, none := prepared(t, nerlib.Config{}), Change{Config: func(*nerlib.Config) {}}
	test := must(w.Corpus("places:test"))
	same(t, "named", must(Ask(t.Context(), w, "m", none, Options{On: []*data.Corpus{test}})).Corpus, "places:test")
	onlyTest := &data.Corpus{Name: "places", Documents: test.Documents}
	for want, ask := range map[string]func() (*Answer, error){
		"name places:test":      func() (*Answer, error) { return Ask(t.Context(), w, "m", none, Options{On: []*data.Corpus{onlyTest}}) },
		"needs a change":        func() (*Answer, error) { return Ask(t.Context(), w, "m", Change{}, Options{}) },
		"not trained on places": func() (*Answer, error) { return Ask(t.Context(), w, "m", Change{Without: "places"}, Options{}) },
		"already trained on cities": func() (*Answer, error) {
			return Ask(t.Context(), w, "m", Change{With: must(w.Corpus("cities"))}, Options{})
		},
	} {
		if _, err := ask(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, and should say %q", err, want)
		}
	}
}

// Two models that are equally good but for scattered mistakes must seldom be told apart, and a clear gain must be found.
func TestTheIntervalCoversChanceAndShrinksWithSeeds(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	draw := func(seeds int, recall [2]float64) []counts {
		var c counts
		for side := range 2 {
			for range seeds {
				units := make([]score.Counts, 60)
				for u := range units {
					for range 5 {
						units[u].Add(score.Counts{Gold: 1, Predicted: 1, Correct: int(rng.Float64() + recall[side])})
					}
				}
				c.units[side] = append(c.units[side], units)
			}
		}
		return []counts{c}
	}
	claims := 0
	for range 100 {
		if effectOf(draw(1, [2]float64{0.8, 0.8}), 0).Verdict != Noise {
			claims++
		}
	}
	if claims == 0 || claims > 10 {
		t.Errorf("the bootstrap alone claims %d effects in 100 pairs of equal models, and should claim about 5", claims)
	}
	width := func(e Effect) float64 { return e.Interval.High - e.Interval.Low }
	pair := draw(1, [2]float64{0.6, 0.8})
	plain, noisy, three := effectOf(pair, 0), effectOf(pair, 1), effectOf(draw(3, [2]float64{0.6, 0.8}), 1)
	if noisy.Verdict != Helps || math.Abs(width(noisy)/width(plain)-math.Sqrt2) > 1e-9 || width(three) > 0.8*width(noisy) {
		t.Errorf("the effects are %v without seed noise, %v with it, and %v with three seeds", plain, noisy, three)
	}
}

func TestDiffSortsSentencesAndKeepsTheirOffsets(t *testing.T) {
	text := &text{corpus("c", "Åsa/Name left Tolvik/City", "Odo/Name", "we left", "Una/Name"), "c"}
	text.Documents = text.Documents[:4]
	name, city := data.Mark{End: 4, Label: "Name"}, data.Mark{Start: 10, End: 16, Label: "City"}
	odo, we := data.Mark{End: 3, Label: "Name"}, data.Mark{End: 2, Label: "Name"}
	got := text.differences(prediction{{name}, {odo}, {we}, nil}, prediction{{name, city}, nil, {{End: 2, Label: "City"}}, nil})
	same(t, "the outcomes", fmt.Sprintln(len(got), got[0].Outcome, got[1].Outcome, got[2].Outcome), "3 fixed broken wrong in both\n")
	same(t, "an entity after a letter of two bytes", got[0].After[1], "{9 15 City Tolvik 10 16}")
}
