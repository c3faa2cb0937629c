package neural

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/encoder"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/nn"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A problem is a random network with two heads, and random passages whose tags follow from their words.
type problem struct {
	*Network
	documents []data.Document // a passage each; the odd ones teach the second head
	examples  Examples
	tagSets   []*hierarchy.TagSet
}

func newProblem(hidden, tags, passages, length int) *problem {
	rng, labels := rand.New(rand.NewPCG(1, 0)), []string{}
	for i := range tags {
		labels = append(labels, fmt.Sprint("T", i))
	}
	h := must(hierarchy.New().Tag("all", labels...).TagSet("a", labels...).TagSet("b", labels[1:]...).Build())
	p := &problem{tagSets: h.TagSets()}
	heads := lattice.PerCorpus.Heads(h, []string{"a", "b"}, p.tagSets)
	for i := range passages {
		sentences, head := make([]data.Words, 2), i%2
		for t := range length - rng.IntN(4) {
			s, word := &sentences[min(t/2, 1)], rng.IntN(500)
			if word%(tags+1) >= head && word%(tags+1) < tags {
				s.Spans = append(s.Spans, data.Span{Start: len(s.Words), End: len(s.Words) + 1, Label: labels[word%(tags+1)]})
			}
			s.Words = append(s.Words, fmt.Sprintf("%c%c", 'a'+word%25, 'a'+word/25)+strings.Repeat("z", word%7))
		}
		d := data.FromWords(sentences...)
		p.documents = append(p.documents, d)
		p.examples.Add(tagger.Passage{&d.Sentences[0], &d.Sentences[1]}, lattice.PerCorpus.Supervision(heads, head, p.tagSets[head]), head, false)
	}
	p.Network = New(encoder.NewBiLSTM(encoder.NewVocabulary(&p.examples.Text, true), nil, hidden), heads, 0)
	must(0, p.Initialize(context.Background(), rng))
	return p
}

// A trainer takes steps on all the examples at once.
type trainer struct {
	*Objective
	*nn.Adam
}

func (p *problem) trainer(t testing.TB, dropout float64, threads int) trainer {
	g := nn.NewTrainingGraph(threads, dropout)
	t.Cleanup(g.Close)
	o := must(NewObjective(t.Context(), g, p.Network, &p.examples, 32))
	adam := must(nn.NewAdam(g, o.cost, o.Weights()))
	g.Seed(rand.New(rand.NewPCG(2, 0)))
	return trainer{o, adam}
}

func (tr trainer) step() (float64, error) {
	loss, err := tr.Run(tr.Examples(rand.New(rand.NewPCG(0, 0))))
	if err != nil {
		return 0, err
	}
	return loss, tr.Step(0.01, 5, 99)
}

// scan calls visit with the reading of each sentence.
func (p *problem) scan(t testing.TB, threads int, documents []data.Document, visit func(*lattice.Prediction)) {
	tg := NewTagger(p.Network)
	d := lattice.NewDecoder(lattice.PerCorpus, p.Heads, tg.Transitions(), p.tagSets[0])
	must(0, (&tagger.Scanner{Decoder: d, Tagger: tg, InContext: true, Threads: threads}).Scan(t.Context(), documents, nil, visit))
}

// loss is log Z - log Z_y by the definition, from the scores that tagging gives.
func (p *problem) loss(t testing.TB) (sum float64) {
	p.scan(t, 1, p.documents, func(r *lattice.Prediction) {
		head := r.Number / 2 % len(p.Heads)
		add := func(emissions [][]float64, transitions *crf.Transitions, gold lattice.Evidence) {
			all := must(crf.New(emissions, transitions))
			sum += all.LogZ() - must(all.Given(gold.Mask(p.Heads[head].Forms()))).LogZ()
		}
		gold := lattice.PerCorpus.Supervision(p.Heads, head, p.tagSets[head])
		add(r.Heads[head].Emissions, r.PerHead[head].Transitions, gold.AgreeWith(len(r.Sentence.Tokens), r.Sentence.Spans))
		gold.Nested = true
		for _, run := range gold.AgreeWithin(r.Sentence, p.examples.Inner) {
			add(r.Heads[0].Inner[run.Depth-1][run.Start:][:len(run.Evidence)], r.PerHead[0].Inner[run.Depth-1], run.Evidence)
		}
	})
	return sum
}

// Training's gradient must be that of the loss of tagging's scores: this checks how the layers are wired, in both graphs.
func TestWholeGradientEqualsDifferences(t *testing.T) {
	p := newProblem(9, 3, 5, 6)
	p.transitions.Randomize(rand.New(rand.NewPCG(3, 0)), p.transitions.Rows, 1)
	p.checkGradient(t)
}

func TestGradientOfInnerCRFsEqualsDifferences(t *testing.T) {
	p := newProblem(9, 3, 5, 9)
	heads := p.Heads[:1]
	gold := lattice.PerCorpus.Supervision(heads, 0, p.tagSets[0])
	p.examples, gold.Nested = Examples{Inner: 2}, true
	for i, d := range p.documents {
		spans := []data.Span{{Start: 0, End: 4, Label: "T0"}, {Start: 1, End: 4, Label: "T1"}, {Start: 2, End: 3, Label: "T2"}}
		d.Sentences[1].SetMentions(spans[:1+i%3])
		p.examples.Add(tagger.Passage{&d.Sentences[0], &d.Sentences[1]}, gold, 0, false)
	}
	p.Network = New(encoder.NewBiLSTM(encoder.NewVocabulary(&p.examples.Text, true), nil, 9), heads, 2)
	must(0, p.Initialize(t.Context(), rand.New(rand.NewPCG(1, 0))))
	p.transitions.Randomize(rand.New(rand.NewPCG(3, 0)), p.transitions.Rows, 1)
	p.Tie(func(*lattice.Head) [][]int { return [][]int{{1}, {2}, {1, 2, 3}} })
	p.checkGradient(t)
}

func (p *problem) checkGradient(t *testing.T) {
	for range 9 { // training hides rare words at random, and tagging does not
		p.examples.Passages = append(p.examples.Passages, slices.Repeat(slices.Concat(p.examples.Passages[:5]...), 1000))
	}
	tr := p.trainer(t, 0, 2)
	if got, want := must(tr.Run(nn.Count(5))), p.loss(t); math.Abs(got-want) > 1e-4 {
		t.Fatalf("the loss is %g, want %g", got, want)
	}
	for _, w := range p.trainable() {
		gradient, selected := tr.Gradient(w)
		move := func(by float64) (squares float64) {
			for i := range gradient.Rows {
				row := i
				if selected != nil {
					row = int(selected.IDs[i])
				}
				for j, g := range gradient.Row(i) {
					w.Row(row)[j] += float32(by) * g
					squares += float64(g * g)
				}
			}
			return squares
		}
		squares := move(0)
		step := 0.02 / math.Sqrt(squares)
		move(step)
		above := p.loss(t) / 32
		move(-2 * step)
		below := p.loss(t) / 32
		move(step)
		if slope := (above - below) / (2 * step); !(math.Abs(slope/squares-1) < 0.01) {
			t.Errorf("%s: along its gradient the loss changes by %g, want %g", w.Name, slope, squares)
		}
	}
}

func TestThreadsChangeNoBit(t *testing.T) {
	var want nn.Weights
	for _, threads := range []int{1, 2, 5} {
		p := newProblem(20, 2, 32, 8)
		tr := p.trainer(t, 0.5, threads)
		var losses []float64
		for range 80 {
			losses = append(losses, must(tr.step()))
		}
		if losses[79] > losses[0]/2 {
			t.Errorf("the loss went from %g only to %g", losses[0], losses[79])
		}
		if threads == 1 {
			want = p.Weights
		} else if !reflect.DeepEqual(p.Weights, want) {
			t.Errorf("%d threads learn other weights than one", threads)
		}
	}
}

func TestScoresDoNotDependOnTheBatch(t *testing.T) {
	p := newProblem(20, 2, 30, 7)
	var together, alone []string
	p.scan(t, 3, p.documents, func(r *lattice.Prediction) { together = append(together, fmt.Sprint(r.Heads[1].Emissions)) })
	for one := range slices.Chunk(p.documents, 1) {
		p.scan(t, 1, one, func(r *lattice.Prediction) { alone = append(alone, fmt.Sprint(r.Heads[1].Emissions)) })
	}
	if len(alone) != 60 || !slices.Equal(alone, together) {
		t.Error("some sentence scores differently alone")
	}
}

func TestAdamMovesEachWeightByItsRateAtFirst(t *testing.T) {
	for pretrained, want := range map[bool]float64{false: 0.01, true: 0.01 / 30 / 10} { // a tenth of the way through the warm-up
		p := newProblem(9, 3, 5, 6)
		p.project.Pretrained = pretrained
		before := slices.Clone(p.project.Row(0))
		must(p.trainer(t, 0, 1).step())
		for j, x := range p.project.Row(0) {
			if moved := math.Abs(float64(x - before[j])); math.Abs(moved/want-1) > 0.02 {
				t.Errorf("weight %d moved by %g, want %g", j, moved, want)
			}
		}
	}
}

func TestNotANumberIsAnError(t *testing.T) {
	p := newProblem(9, 3, 5, 6)
	p.project.Row(0)[0] = float32(math.NaN())
	if _, err := p.trainer(t, 0, 1).step(); !errors.Is(err, nn.ErrNotFinite) {
		t.Errorf("the error is %v", err)
	}
}

func BenchmarkStep(b *testing.B) {
	for _, c := range [][2]int{{4, 1}, {4, 2}, {57, 2}} {
		b.Run(fmt.Sprintf("states=%d/threads=%d", 2*c[0]+1, c[1]), func(b *testing.B) {
			p := newProblem(100, c[0], 32, 20)
			tr := p.trainer(b, 0.5, c[1])
			b.ReportAllocs()
			for b.Loop() {
				must(tr.step())
			}
			b.ReportMetric(float64(b.N*len(slices.Concat(p.examples.Passages...)))/b.Elapsed().Seconds(), "tokens/s")
		})
	}
}
