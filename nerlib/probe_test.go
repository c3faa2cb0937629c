package nerlib

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
)

var tinyScouts = ScoutOptions{Config: Config{Epochs: 8, Hidden: 8, Batch: 8, Rate: 0.03, Dropout: Off, Threads: 1}}

// visits generates a synthetic corpus with the given labels for people, cities and hospitals. "" leaves one unmarked.
func visits(name, person, city, hospital string) *data.Corpus {
	r := rand.New(rand.NewPCG(uint64(name[0]), 0))
	pick := func(words, label string) string {
		list := strings.Fields(words)
		return strings.TrimSuffix(list[r.IntN(len(list))]+"/"+label, "/")
	}
	var sentences []string
	for i := range 60 {
		who, where := pick("Ilsa Odo Mira Teo", person), " lives in "+pick("Tolvik Arden Brest", city)
		if i%2 == 0 {
			where = " works at " + pick("Mercy Unity", hospital)
		}
		sentences = append(sentences, who+where)
	}
	return corpus(name, data.Train, sentences...)
}

func relationsOf(s *Suggestion) (all []string) {
	for _, r := range s.Relations {
		if r.Kind == Same && r.A > r.B {
			r.A, r.B = r.B, r.A
		}
		all = append(all, fmt.Sprint(r.A, " ", r.Kind, " ", r.B))
	}
	slices.Sort(all)
	return all
}

func TestSuggestRelatesLabelsByTheirMentions(t *testing.T) {
	// X is a person in a, and a place in b. A label of c's is only in its test split, and the catalogue names c's tag-set.
	corpora := []*data.Corpus{visits("a", "X", "City", "Hospital"), visits("b", "PER", "X", "X"), visits("c", "Name", "", "")}
	corpora[2].Documents, corpora[2].Scheme.Usual = append(corpora[2].Documents, document(data.Test, "aged 91/Age")), "other"
	s := must(Suggest(t.Context(), tinyScouts, corpora...))
	same(t, "relations", relationsOf(s), "[a/City under b/X a/Hospital under b/X a/X same b/PER a/X same c/Name b/PER same c/Name]")
	same(t, "unrelated", s.Unrelated, "[c/Age]")
	city := s.Relations[slices.IndexFunc(s.Relations, func(r Relation) bool { return r.A == "a/City" })]
	same(t, "evidence", fmt.Sprint(city.Gold, city.Tagged, slices.Sorted(slices.Values(city.Examples))),
		"{30 30} {30 30} [Arden Brest Tolvik]")

	text := string(must(s.Hierarchy.MarshalText()))
	if !strings.Contains(text, "# a/City is under b/X: support 0.9") || strings.Contains(text, "Tolvik") {
		t.Errorf("the comments should give the evidence, and quote no text:\n%s", text)
	}
	h := must(hierarchy.Read(strings.NewReader(text), "suggested"))
	a, b := must(corpora[0].TagSet(h)), must(corpora[1].TagSet(h))
	same(t, "a's labels in b", []string{b.Label(a.Fine("X")...), b.Label(a.Fine("City")...)}, "[PER X]")
	must(Fingerprint(Config{Hierarchy: h}, corpora...))
}

func TestSuggestReadsNeitherSpellingsNorTestSplits(t *testing.T) {
	suggest := func(labels []string, test ...data.Document) string {
		a, b := visits("a", labels[0], labels[1], labels[2]), visits("b", labels[3], labels[4], labels[4])
		a.Documents = append(test, a.Documents...)
		s := must(Suggest(t.Context(), tinyScouts, a, b))
		var places []string
		for i, label := range labels {
			places = append(places, fmt.Sprintf(`"%c/%s"`, "aaabb"[i], label), fmt.Sprint(i))
		}
		return strings.NewReplacer(places...).Replace(string(must(json.Marshal(s.Relations))))
	}
	plain := []string{"Name", "City", "Hospital", "PER", "LOC"}
	want := suggest(plain)
	if strings.Count(want, "relation") != 3 {
		t.Fatalf("want three relations, got %s", want)
	}
	same(t, "with misleading labels", suggest([]string{"LOC", "PER", "Aa", "City", "Name"}), want)
	same(t, "with names that the closure takes", suggest([]string{"FG", "Z-Other", "Z-Other-Other", "y", "Z"}), want)
	same(t, "with a test split", suggest(plain, document(data.Test, slices.Repeat([]string{"Tolvik/Name lives in Ilsa/City"}, 99)...)), want)
}

func TestScoutsRefuseBadInputBeforeTraining(t *testing.T) {
	opts, good := tinyScouts, visits("a", "Name", "City", "")
	opts.Starting = func(int, int) { t.Error("training started") }
	small, tests := corpus("small", data.Train, "Ilsa/Name left"), corpus("tests", data.Test, "Ilsa/Name left")
	wantError(t, errorOf(Suggest(t.Context(), opts, good)), "at least two corpora")
	wantError(t, errorOf(Suggest(t.Context(), opts, good, good)), `named "a"`)
	wantError(t, errorOf(Suggest(t.Context(), opts, good, small)), "small is too small", "it has 1")
	wantError(t, errorOf(Suggest(t.Context(), opts, good, tests)), "only a test split", "Corpus.Resplit")
	wantError(t, errorOf(FindSuspects(t.Context(), small, SuspectOptions{ScoutOptions: opts})), "small is too small")
	wantError(t, errorOf(FindSuspects(t.Context(), good, SuspectOptions{ScoutOptions: opts, Folds: 11})), "from 2 to 10")
}

func TestSuspectsAreTheWrongLabels(t *testing.T) {
	c := visits("a", "Name", "City", "Hospital")
	c.Documents[7], c.Documents[40] = document(data.Train, "Ilsa/Name lives in Tolvik/Hospital"),
		document(data.Test, "Odo works at Mercy/Hospital")
	opts := SuspectOptions{ScoutOptions: tinyScouts, Folds: 3}
	var taught []int // how often each probe meets a wrong sentence
	opts.Train = func(ctx context.Context, config Config, corpora ...*data.Corpus) (*Model, error) {
		taught = append(taught, 0)
		for _, s := range must(corpora[0].Select(data.Train)).Sentences() {
			taught[len(taught)-1] += 2 - len(s.Spans)
		}
		return Train(ctx, config, corpora...)
	}
	found := must(FindSuspects(t.Context(), c, opts))
	same(t, "probes that trained on sentence 40", slices.Sorted(slices.Values(taught)), "[0 1 1]")
	top := found.Suspects[:2]
	slices.SortFunc(top, func(a, b Suspect) int { return a.Sentence - b.Sentence })
	same(t, "the swapped label", fmt.Sprint(top[0].Sentence, top[0].Gold[1], top[0].Predicted[1]),
		"7 {14 20 Hospital Tolvik 14 20} {14 20 City Tolvik 14 20}")
	same(t, "the missing one", fmt.Sprint(top[1].Sentence, top[1].Doubt.Sentence, top[1].Doubt.Predicted), "40 40 &{0 3 Name Odo 0 3}")

	ctx, cancel := context.WithCancel(t.Context())
	opts.Progress = func(p Progress) {
		if p.Epoch == 2 {
			cancel()
		}
	}
	if found, err := FindSuspects(ctx, c, opts); found != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("a stopped search gave %v and %v", found, err)
	}
}

func TestSuspectsIncludeWhatTheProbesLetPass(t *testing.T) {
	c := visits("a", "Name", "City", "Hospital")
	c.Documents[7] = document(data.Train, "Ilsa/Name lives in Tolvik/Hospital")
	opts := SuspectOptions{ScoutOptions: tinyScouts, Folds: 2, Top: 1}
	opts.Epochs, opts.Rate = 1, 1e-9 // they learn nothing
	top := must(FindSuspects(t.Context(), c, opts)).Suspects[0]
	same(t, "the first", fmt.Sprint(top.Sentence, top.Doubt.Predicted, top.Predicted[len(top.Predicted)-1]),
		"7 &{14 20 City Tolvik 14 20} {14 20 City Tolvik 14 20}")
}
