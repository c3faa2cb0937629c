package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/nerlib/internal/model"
)

func summary(p Settings) string {
	text := fmt.Sprintf("%s %s epochs=%d patience=%d least=%d tolerance=%d rate=%g batch=%d dropout=%g hidden=%d",
		p.Kind, p.Context, p.Epochs, p.Patience, p.LeastSteps, p.Tolerance, p.Rate, p.Batch, p.Dropout, p.Hidden)
	if p.Tune > 0 {
		text += fmt.Sprint(" tune=", p.Tune)
	}
	if p.Decay {
		text += " decay"
	}
	if p.Int8 {
		text += " int8"
	}
	if p.Average {
		text += " average"
	}
	if p.Tie {
		text += " tie"
	}
	return text
}

func TestEveryDefault(t *testing.T) {
	large, fifty := Counts{Sentences: 5000, Tokens: 100_000}, Counts{Sentences: 50, Tokens: 1000}
	with := func(n Counts, change func(*Counts)) Counts { change(&n); return n }
	differing := with(large, func(n *Counts) { n.Unannotated = true })
	old := &Settings{Kind: model.Hier, Settings: model.Settings{Context: model.Sentence, Hidden: 64}}
	for _, c := range []struct {
		name    string
		request Request
		counts  Counts
		want    string
	}{
		{"one tag-set", Request{}, large,
			"hier sentence epochs=50 patience=8 least=700 tolerance=15 rate=0.003 batch=32 dropout=0.5 hidden=100 average tie"},
		{"tag-sets that differ", Request{}, differing,
			"hier+ sentence epochs=50 patience=8 least=700 tolerance=15 rate=0.003 batch=32 dropout=0.5 hidden=100 average tie"},
		{"the paper's model", Request{Kind: model.Hier}, differing,
			"hier sentence epochs=50 patience=8 least=700 tolerance=15 rate=0.003 batch=32 dropout=0.5 hidden=100"},
		{"a baseline with Hier+'s help", Request{Kind: model.MTL, Average: new(true), Tie: new(true)}, differing,
			"mtl sentence epochs=50 patience=8 least=700 tolerance=15 rate=0.003 batch=32 dropout=0.5 hidden=100 average tie"},
		{"Hier+ without it", Request{Average: new(false), Tie: new(false)}, differing,
			"hier+ sentence epochs=50 patience=8 least=700 tolerance=15 rate=0.003 batch=32 dropout=0.5 hidden=100"},
		{"a patience, which keeps the best dev F1", Request{Kind: model.Hier, Patience: 6}, large,
			"hier sentence epochs=50 patience=6 least=0 tolerance=0 rate=0.003 batch=32 dropout=0.5 hidden=100"},
		{"no patience and no dropout", Request{Kind: model.Hier, Patience: Off, Dropout: Off}, large,
			"hier sentence epochs=50 patience=0 least=0 tolerance=0 rate=0.003 batch=32 dropout=0 hidden=100"},
		{"documents", Request{Kind: model.Hier, Context: model.Document, EncoderLayers: 6}, fifty,
			"hier document epochs=20 patience=0 least=0 tolerance=0 rate=0.003 batch=2 dropout=0.3 hidden=100 decay"},
		{"a small corpus", Request{Kind: model.Hier}, fifty,
			"hier sentence epochs=50 patience=8 least=700 tolerance=15 rate=0.003 batch=32 dropout=0.5 hidden=100"},
		{"a frozen encoder", Request{Kind: model.Concat, EncoderLayers: 6}, large,
			"concat sentence epochs=8 patience=0 least=0 tolerance=0 rate=0.003 batch=32 dropout=0.3 hidden=100 decay"},
		{"the same on a very large corpus", Request{Kind: model.Concat, EncoderLayers: 6}, Counts{Sentences: 10_000, Tokens: 200_000},
			"concat sentence epochs=4 patience=0 least=0 tolerance=0 rate=0.003 batch=24 dropout=0.1 hidden=100 decay"},
		{"the same where int8 is quick", Request{Kind: model.Concat, EncoderLayers: 6, Int8: true}, Counts{Sentences: 400, Tokens: 15_000},
			"concat sentence epochs=12 patience=0 least=0 tolerance=0 rate=0.003 batch=10 dropout=0.3 hidden=100 decay int8"},
		{"a frozen encoder with a patience", Request{Kind: model.Concat, EncoderLayers: 6, Patience: 3}, fifty,
			"concat sentence epochs=50 patience=3 least=0 tolerance=0 rate=0.003 batch=4 dropout=0.3 hidden=100 average"},
		{"its teachers", Request{Kind: model.Indep, Role: Teacher, EncoderLayers: 6, Epochs: 30, Hidden: 200, Rate: 0.1}, large,
			"indep sentence epochs=2 patience=0 least=60 tolerance=0 rate=0.01 batch=32 dropout=0.3 hidden=32 decay"},
		{"int8 on a large corpus", Request{Kind: model.Hier, Int8: true}, large,
			"hier sentence epochs=50 patience=8 least=700 tolerance=15 rate=0.003 batch=32 dropout=0.5 hidden=100 int8"},
		{"and not on a small one", Request{Kind: model.Hier, Int8: true}, fifty,
			"hier sentence epochs=50 patience=8 least=700 tolerance=15 rate=0.003 batch=32 dropout=0.5 hidden=100"},
		{"a frozen encoder on a small corpus", Request{EncoderLayers: 6}, fifty,
			"hier sentence epochs=20 patience=0 least=0 tolerance=0 rate=0.003 batch=4 dropout=0.3 hidden=100 decay tie"},
		{"a tuned encoder", Request{Kind: model.Hier, EncoderLayers: 6, Tune: TuneAll}, large,
			"hier sentence epochs=4 patience=0 least=0 tolerance=15 rate=0.003 batch=16 dropout=0.3 hidden=100 tune=6"},
		{"some partial labels", Request{Kind: model.Hier}, with(fifty, func(n *Counts) { n.Partial = true }),
			"hier sentence epochs=50 patience=8 least=700 tolerance=15 rate=0.003 batch=4 dropout=0.5 hidden=100"},
		{"sparse labels", Request{EncoderLayers: 6}, with(large, func(n *Counts) { n.Partial, n.Sparse = true, true }),
			"hier sentence epochs=50 patience=3 least=0 tolerance=0 rate=0.003 batch=32 dropout=0.3 hidden=100 average"},
		{"a few sparse labels", Request{EncoderLayers: 6}, with(fifty, func(n *Counts) { n.Partial, n.Sparse = true, true }),
			"hier sentence epochs=50 patience=8 least=0 tolerance=0 rate=0.003 batch=4 dropout=0.3 hidden=100 average"},
		{"more text for a model", Request{Initial: old}, with(fifty, func(n *Counts) { n.NewShare = 0.04 }),
			"hier sentence epochs=50 patience=8 least=700 tolerance=15 rate=0.0006 batch=4 dropout=0.5 hidden=64 average tie"},
		{"no new text for it", Request{Initial: old}, large,
			"hier sentence epochs=50 patience=8 least=700 tolerance=15 rate=0.0003 batch=32 dropout=0.5 hidden=64 average tie"},
		{"new tags for it", Request{Initial: old}, with(fifty, func(n *Counts) { n.NewTags = true }),
			"hier sentence epochs=50 patience=8 least=700 tolerance=15 rate=0.0009 batch=4 dropout=0.5 hidden=64 average tie"},
		{"those beside its own corpus", Request{Initial: old},
			with(fifty, func(n *Counts) { n.NewTags, n.Rehearsed, n.Unannotated = true, true, true }),
			"hier+ sentence epochs=50 patience=8 least=700 tolerance=15 rate=0.0015 batch=12 dropout=0.5 hidden=64 average tie"},
		{"a few labels for the ready-made model", Request{Initial: old}, with(fifty, func(n *Counts) { n.ReadyMade = true }),
			"hier sentence epochs=50 patience=8 least=700 tolerance=15 rate=0.0009 batch=4 dropout=0.5 hidden=64 average tie"},
		{"a model of sparse labels", Request{Initial: old}, with(large, func(n *Counts) { n.WasSparse = true }),
			"hier sentence epochs=50 patience=8 least=700 tolerance=15 rate=0.003 batch=32 dropout=0.5 hidden=64 average tie"},
		{"a baseline, which stays one", Request{Initial: &Settings{Kind: model.MTL, Tune: 2,
			Settings: model.Settings{Context: model.Document, Hidden: 8}},
			EncoderLayers: 6}, with(differing, func(n *Counts) { n.NewShare = 1 }),
			"mtl document epochs=4 patience=0 least=0 tolerance=15 rate=0.003 batch=2 dropout=0.3 hidden=8 tune=2"},
		{"teachers", Request{Kind: model.Indep, Role: Teacher}, differing,
			"indep sentence epochs=50 patience=8 least=350 tolerance=15 rate=0.003 batch=32 dropout=0.5 hidden=100"},
		{"a probe", Request{Kind: model.Hier, Role: Probe}, large,
			"hier sentence epochs=6 patience=8 least=700 tolerance=15 rate=0.008 batch=16 dropout=0.3 hidden=50"},
		{"a probe of a small corpus", Request{Kind: model.Hier, Role: Probe}, fifty,
			"hier sentence epochs=30 patience=8 least=700 tolerance=15 rate=0.008 batch=4 dropout=0.3 hidden=50"},
		{"MaxEnt", Request{Kind: model.MaxEnt, Epochs: 3, Tie: new(true)}, large,
			"maxent sentence epochs=0 patience=0 least=0 tolerance=0 rate=0 batch=0 dropout=0 hidden=0"},
		{"every number given", Request{Kind: model.Hier, Role: Probe, Epochs: 2, Patience: 1, Rate: 0.1, Batch: 3, Dropout: 0.2, Hidden: 5},
			fifty,
			"hier sentence epochs=2 patience=1 least=0 tolerance=0 rate=0.1 batch=3 dropout=0.2 hidden=5"},
	} {
		p, err := Resolve(c.request, c.counts)
		if got := summary(p); err != nil || got != c.want {
			t.Errorf("%s: %v\n got %s\nwant %s", c.name, err, got, c.want)
		}
	}
}

func TestThreadsAreTheCoresByDefault(t *testing.T) {
	for threads, want := range map[int]int{0: 8, 3: 3} {
		if p, _ := Resolve(Request{Threads: threads, Cores: 8}, Counts{}); p.Threads != want {
			t.Errorf("%d threads became %d, not %d", threads, p.Threads, want)
		}
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	for want, r := range map[string]Request{
		"at least 1": {Epochs: -1}, "negative": {Patience: -2}, "above 0": {Rate: -1}, "below 1": {Dropout: 1},
		"from 1 to 2048": {Hidden: 4096}, "name one": {Tune: 1}, "imported": {Kind: model.Imported},
	} {
		if _, err := Resolve(r, Counts{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: the error is %v, and should say %q", r, err, want)
		}
	}
}

func TestRecasingIsForOurOwnModelsAndFollowsTheInitialOne(t *testing.T) {
	old := model.Settings{Context: model.Sentence, Hidden: 1}
	for want, requests := range map[bool][]Request{
		true: {{}, {Kind: model.HierPlus}, {Kind: model.MTL, Recase: new(true)},
			{Kind: model.Hier, Initial: &Settings{Recase: true, Settings: old}}},
		false: {{Kind: model.Hier}, {Kind: model.Concat}, {Recase: new(false)},
			{Initial: &Settings{Kind: model.Hier, Settings: old}}},
	} {
		for _, r := range requests {
			if p, err := Resolve(r, Counts{}); err != nil || p.Recase != want {
				t.Errorf("%+v recases: %v (%v)", r, p.Recase, err)
			}
		}
	}
}
