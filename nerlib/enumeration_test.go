package nerlib

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/fastcrf"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// A world is a random hierarchy with tag-sets, and the method's rules for it
// written out plainly. It asks nothing of the hierarchy package, or of this one.
type world struct {
	parents  map[string][]string // with the closure's tags
	fine     []string
	tagSets  [][]string // the first are trained on
	training int
}

func randomWorld(r *rand.Rand) (*world, *hierarchy.Hierarchy) {
	w, b := &world{parents: map[string][]string{}, fine: []string{"FG-Other"}, training: 1 + r.IntN(3)}, hierarchy.New()
	tags := []string{"A", "B", "C", "D", "E"}[:2+r.IntN(4)]
	for i, tag := range tags {
		b.Tag(tag)
		leaf := tag
		for _, child := range tags[i+1:] {
			if r.IntN(5) < 2 {
				b.Tag(tag, child)
				leaf = tag + "-Other"
				w.parents[child], w.parents[leaf] = append(w.parents[child], tag), []string{tag}
			}
		}
		w.fine = append(w.fine, leaf)
	}
	for k := range w.training + 2 {
		chosen := slices.Clone(tags)
		r.Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
		w.tagSets = append(w.tagSets, chosen[:1+r.IntN(min(3, len(tags)))])
		b.TagSet(fmt.Sprint("set", k), w.tagSets[k]...)
	}
	return w, must(b.Build())
}

func (w *world) under(tag, ancestor string) bool {
	return tag == ancestor || slices.ContainsFunc(w.parents[tag], func(p string) bool { return w.under(p, ancestor) })
}

func (w *world) allUnder(tags []string, ancestor string) bool {
	return !slices.ContainsFunc(tags, func(tag string) bool { return !w.under(tag, ancestor) })
}

// lowest returns the first tag of tag-set k that is above all the tags and above no other such.
func (w *world) lowest(k int, tags ...string) string {
	for _, d := range w.tagSets[k] {
		if w.allUnder(tags, d) && !slices.ContainsFunc(w.tagSets[k],
			func(e string) bool { return e != d && w.under(e, d) && w.allUnder(tags, e) }) {
			return d
		}
	}
	return "O"
}

// label returns what tag-set k calls a state that has these fine tags.
func (w *world) label(k int, members []string) string {
	for _, f := range members {
		if w.lowest(k, f) != w.lowest(k, members[0]) {
			return w.lowest(k, members...)
		}
	}
	return w.lowest(k, members[0])
}

// states returns the fine tags of each of a model's states, by its name.
func (w *world) states(t *testing.T, m *Model) map[string][]string {
	states := map[string][]string{"O": {"FG-Other"}}
	if m.core.Info.Kind == Concat {
		for k, set := range w.tagSets[:w.training] {
			for _, f := range w.fine {
				if tag := w.lowest(k, f); slices.Contains(set, tag) {
					states[tag] = append(states[tag], f)
				}
			}
		}
		return states
	}
	// The model only lends its names: the groups are found here.
	for _, s := range m.core.Heads[0].States {
		states[s.Name] = slices.DeleteFunc(slices.Clone(w.fine), func(f string) bool {
			for k := range w.training {
				if w.lowest(k, f) != w.lowest(k, s.Fine[0]) {
					return true
				}
			}
			return false
		})
	}
	all := slices.Concat(slices.Collect(maps.Values(states))...)
	if slices.Sort(all); !slices.Equal(all, slices.Sorted(slices.Values(w.fine))) || !slices.Contains(states["O"], "FG-Other") {
		t.Fatalf("the states %v do not part the fine tags %v", states, w.fine)
	}
	return states
}

// A toy is a model of a world with random scores, and all the paths through one sentence.
type toy struct {
	*world
	model  *Model
	states map[string][]string
	forms  []string // "O", "B-A", "I-A", ...
	words  []string
	paths  []path // best first
	logZ   float64
}

type path struct {
	forms []int
	score float64
}

func randomToy(t *testing.T, kind Kind, seed uint64) *toy {
	r := rand.New(rand.NewPCG(seed, 0))
	w, h := randomWorld(r)
	var corpora []*data.Corpus
	for k := range w.training {
		corpora = append(corpora, corpus(fmt.Sprint("set", k), data.Train, "x/"+w.tagSets[k][0]))
	}
	y := &toy{world: w, words: []string{"a", "b", "c", "d"}}
	emissions, steps := map[string][]float64{}, map[[2]int]float64{}
	y.model = rigged(Config{Kind: kind, Hierarchy: h}, corpora, y.words,
		func(_ *lattice.Head, word string, form int) float64 {
			emissions[word] = append(emissions[word], 1.5*r.NormFloat64())
			return emissions[word][form]
		},
		func(_ *lattice.Head, from, to int) float64 {
			steps[[2]int{from, to}] = r.NormFloat64()
			return steps[[2]int{from, to}]
		})
	y.states, y.forms = w.states(t, y.model), []string{"O"}
	for _, name := range y.model.core.Heads[0].StateNames()[1:] {
		y.forms = append(y.forms, "B-"+name, "I-"+name)
	}
	if len(y.forms) != 2*len(y.states)-1 {
		t.Fatalf("the model has the forms %v for the states %v", y.forms, y.states)
	}
	if y.words = y.words[:1+r.IntN(4)]; len(y.forms) > 7 {
		y.words = y.words[:min(3, len(y.words))]
	}

	edge, z := len(y.forms), 0.0
	for forms := range sequences(len(y.forms), len(y.words)) {
		score, before := 0.0, edge
		for i, form := range forms {
			if !y.mayFollow(before, form) {
				score = math.Inf(-1)
			}
			score, before = score+steps[[2]int{before, form}]+emissions[y.words[i]][form], form
		}
		if score += steps[[2]int{before, edge}]; !math.IsInf(score, -1) {
			y.paths, z = append(y.paths, path{forms, score}), z+math.Exp(score)
		}
	}
	slices.SortFunc(y.paths, func(a, b path) int { return cmp.Compare(b.score, a.score) })
	y.logZ = math.Log(z)
	return y
}

// sequences yields every list of n numbers below base.
func sequences(base, n int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		for number := range int(math.Pow(float64(base), float64(n))) {
			digits := make([]int, n)
			for i := range digits {
				digits[i], number = number%base, number/base
			}
			if !yield(digits) {
				return
			}
		}
	}
}

func (y *toy) state(form int) string {
	if form == 0 || form == len(y.forms) {
		return "O"
	}
	return y.forms[form][2:]
}

func (y *toy) inside(form int) bool { return y.forms[form][0] == 'I' }

func (y *toy) mayFollow(from, to int) bool {
	a, b := y.state(from), y.state(to)
	if a == "O" || b == "O" || y.model.core.Info.Kind == Concat {
		return !y.inside(to) || a == b
	}
	for k := range y.training {
		if label := y.label(k, y.states[a]); label != "O" && label == y.label(k, y.states[b]) {
			return true
		}
	}
	related := slices.ContainsFunc(strings.Split("ABCDE", ""), func(d string) bool {
		return y.allUnder(y.states[a], d) && y.allUnder(y.states[b], d)
	})
	return y.inside(to) == related
}

// labels returns what tag-set k calls each form.
func (y *toy) labels(k int) (labels []string) {
	for form := range y.forms {
		labels = append(labels, y.label(k, y.states[y.state(form)]))
	}
	return labels
}

// read maps a path to spans.
func (y *toy) read(labels []string, forms []int) (spans []data.Span) {
	for i, form := range forms {
		switch {
		case labels[form] == "O":
		case i > 0 && labels[forms[i-1]] == labels[form] &&
			(y.inside(form) || y.model.core.Info.Kind == Concat && y.state(form) != y.state(forms[i-1])):
			spans[len(spans)-1].End++
		default:
			spans = append(spans, data.Span{Start: i, End: i + 1, Label: labels[form]})
		}
	}
	return spans
}

func (y *toy) p(of path) float64 { return math.Exp(of.score - y.logZ) }

// tokensOf turns entities into spans, in a text whose words are single letters.
func tokensOf(entities ...data.Entity) (spans []data.Span) {
	for _, e := range entities {
		spans = append(spans, data.Span{Start: e.Start / 2, End: (e.End + 1) / 2, Label: e.Label})
	}
	return spans
}

func eachToy(t *testing.T, kind Kind, n uint64, check func(*testing.T, *toy)) {
	for seed := range n {
		t.Run(fmt.Sprint(kind, seed), func(t *testing.T) { check(t, randomToy(t, kind, seed)) })
	}
}

func TestAnswersEqualEnumeration(t *testing.T) {
	check := func(t *testing.T, y *toy) {
		for k := range y.tagSets {
			y.checkMarginals(t, Options{TagSet: fmt.Sprint("set", k)}, y.labels(k))
			y.checkTagging(t, k)
		}
		var states []string
		for form := range y.forms {
			states = append(states, y.state(form))
		}
		y.checkMarginals(t, Options{Fine: true}, states)
	}
	eachToy(t, Hier, 100, check)
	eachToy(t, Concat, 40, check)
}

func (y *toy) checkMarginals(t *testing.T, opts Options, labels []string) {
	got := must(y.model.Marginals(t.Context(), strings.Join(y.words, " "), opts))
	for token := range y.words {
		want, sum := map[string]float64{}, 0.0
		for _, path := range y.paths {
			want[labels[path.forms[token]]] += y.p(path)
		}
		for i, tag := range got.Tags {
			near(t, "the marginal of "+tag+" in "+got.TagSet, got.Marginals[token][i], want[tag])
			sum += got.Marginals[token][i]
		}
		if math.Abs(sum-1) > 1e-12 {
			t.Fatalf("the marginals in %s add up to %v", got.TagSet, sum)
		}
	}
}

func (y *toy) checkTagging(t *testing.T, k int) {
	const n = 5
	var order []string // of the readings' best paths
	labels, ofReading, ofSpan := y.labels(k), map[string]float64{}, map[data.Span]float64{}
	for _, path := range y.paths {
		spans := y.read(labels, path.forms)
		reading := fmt.Sprint(spans)
		if ofReading[reading] == 0 {
			order = append(order, reading)
		}
		ofReading[reading] += y.p(path)
		for _, span := range spans {
			ofSpan[span] += y.p(path)
		}
	}
	got := must(y.model.Tag(t.Context(), strings.Join(y.words, " "), Options{TagSet: fmt.Sprint("set", k), NBest: n}))
	var best []data.Span
	for _, e := range got.Entities {
		best = append(best, tokensOf(e.Entity)...)
		near(t, fmt.Sprint("the probability of ", e.Entity), e.Probability, ofSpan[best[len(best)-1]])
	}
	same(t, "the best path's reading", best, order[0])

	var readings []string
	for _, r := range got.Readings {
		readings = append(readings, fmt.Sprint(tokensOf(r.Entities...)))
		near(t, fmt.Sprint("the probability of ", r.Entities), r.Probability, ofReading[readings[len(readings)-1]])
	}
	order = order[:min(n, len(order))]
	slices.SortFunc(order[1:], func(a, b string) int { return cmp.Compare(ofReading[b], ofReading[a]) })
	same(t, "the best readings", readings, fmt.Sprint(order))

	for _, label := range y.tagSets[k] {
		_, untaught, _ := strings.Cut(fmt.Sprint(got.Warnings), "cannot predict")
		if strings.Contains(untaught, label) == slices.Contains(labels, label) {
			t.Errorf("the states read as %v, and of %s the warnings say %q", labels, label, got.Warnings)
		}
	}
}

// golds returns every way to mark n tokens with the labels.
func golds(labels []string, n int) [][]data.Span {
	if n == 0 {
		return [][]data.Span{nil}
	}
	all := golds(labels, n-1)
	for start := range n {
		for _, before := range golds(labels, start) {
			for _, label := range labels {
				all = append(all, append(slices.Clip(before), data.Span{Start: start, End: n, Label: label}))
			}
		}
	}
	return all
}

func allows(mask crf.Mask, forms []int) bool {
	for t, form := range forms {
		if !mask[t][form] {
			return false
		}
	}
	return true
}

func TestMaskIsEveryPathThatReadsAsTheGold(t *testing.T) {
	eachToy(t, Hier, 100, func(t *testing.T, y *toy) {
		for k, tagSet := range must(y.model.core.TrainingTagSets()) {
			labels, supervision := y.labels(k), y.model.core.Design().Layout.Supervision(y.model.core.Heads, k, tagSet)
			readings := make([][]data.Span, len(y.paths))
			for i, path := range y.paths {
				readings[i] = y.read(labels, path.forms)
			}
			for _, gold := range golds(y.tagSets[k], len(y.words)) {
				mask, agreeing := supervision.AgreeWith(len(y.words), gold).Mask(len(y.forms)), 0
				for i, path := range y.paths {
					agrees := slices.Equal(readings[i], gold)
					if allows(mask, path.forms) != agrees {
						t.Fatalf("the path %v of %v reads as %v, and the mask of %v is %v", path.forms, y.forms, readings[i], gold, mask)
					} else if agrees {
						agreeing++
					}
				}
				if agreeing == 0 {
					t.Fatalf("no path reads as %v, so it could not be learnt", gold)
				}
			}
		}
	})
}

func TestLossEqualsEnumeration(t *testing.T) {
	check := func(t *testing.T, y *toy) {
		for k := range y.training {
			// Concat's gold path has the gold tags themselves.
			labels, all := y.labels(k), golds(y.tagSets[k], len(y.words))
			for form := 0; form < len(labels) && y.model.core.Info.Kind == Concat; form++ {
				labels[form] = y.state(form)
			}
			for _, gold := range [][]data.Span{all[0], all[len(all)/3], all[len(all)/2], all[len(all)-1]} {
				c := &data.Corpus{Name: fmt.Sprint("set", k), Documents: []data.Document{data.FromWords(data.Words{Words: y.words, Spans: gold})}}
				got, share := must(y.model.Explain(t.Context(), c, 0, Options{})), 0.0
				agreeing := slices.DeleteFunc(slices.Clone(y.paths), func(p path) bool { return !slices.Equal(y.read(labels, p.forms), gold) })
				for _, path := range agreeing {
					share += y.p(path)
				}
				near(t, "log Z", got.LogZ, y.logZ)
				near(t, "log Z_y", got.LogZy, y.logZ+math.Log(share))
				near(t, "the loss", got.Loss, -math.Log(share))
				near(t, "the loss of training", must(new(fastcrf.Loss).Compute(got.Lattice.Emissions, got.Lattice.Transitions, got.Lattice.Mask, nil)),
					-math.Log(share))
				for token := range y.words {
					want := map[string]float64{}
					for _, path := range agreeing {
						want[y.state(path.forms[token])] += y.p(path) / share
					}
					for i, tag := range got.Tags {
						near(t, "the marginal of "+tag+" given the gold labels", got.Masked[token][i], want[tag])
					}
				}
			}
		}
	}
	eachToy(t, Hier, 60, check)
	eachToy(t, Concat, 20, check)
}
