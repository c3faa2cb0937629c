package nerlib_test

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/clinic"
	"github.com/tagloom/tagloom/nerlib"
)

func TestATextInABatchGetsTheBitsThatItGetsAlone(t *testing.T) {
	t1, t2 := ok(clinic.Corpus("clinic-t1")), ok(clinic.Corpus("clinic-t2"))
	dev := []*data.Corpus{ok(t1.Select(data.Dev)), ok(t2.Select(data.Dev))}
	texts := []string{"", " \n", "Mail ann@x.org, Ann.", "Ann 🙂 Varn"}
	for _, d := range t1.Documents[:6] {
		texts = append(texts, d.Text, d.Sentences[0].Text, d.Sentences[2].Text)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for _, config := range []nerlib.Config{{Kind: nerlib.Hier, Context: nerlib.Document}, {Kind: nerlib.Indep}} {
		config.Hierarchy, config.Epochs, config.Hidden, config.Rate, config.Batch = clinic.Hierarchy(), 3, 17, 0.02, 1
		config.Patience = nerlib.Off
		m := ok(nerlib.Train(t.Context(), config, dev...))
		tagging, redacting := nerlib.Options{Consolidate: nerlib.ByRandom}, nerlib.Options{Hiding: &nerlib.Hiding{Numbered: true}}
		if config.Kind == nerlib.Hier {
			tagging = nerlib.Options{NBest: 2}
		}
		tagger, redactor, found := ok(m.NewTagger(tagging)), ok(m.NewRedactor(redacting)), 0
		for _, n := range []int{len(texts), 5, 2} {
			rng.Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
			tagged, redacted := ok(tagger.Tag(t.Context(), texts[:n]...)), ok(redactor.Redact(t.Context(), texts[:n]...))
			for i, text := range texts[:n] {
				got := ok(json.Marshal([]any{tagged[i], redacted[i]}))
				want := ok(json.Marshal([]any{ok(m.Tag(t.Context(), text, tagging)), ok(m.Redact(t.Context(), text, redacting))}))
				if string(got) != string(want) {
					t.Fatalf("%s, in a batch of %d:\n got %s\nwant %s", config.Kind, n, got, want)
				}
				found += len(tagged[i].Entities)
			}
		}
		if found == 0 {
			t.Errorf("%s finds nothing, so nothing was compared", config.Kind)
		}
	}
}
