package annotate_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/annotate"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

var (
	names = must(hierarchy.New().Tag("Name", "First", "Last").Tag("Place", "City").Build())
	tiny  = nerlib.Config{Hierarchy: names, Kind: nerlib.Hier, Epochs: 40, Patience: nerlib.Off, Hidden: 8, Rate: 0.05, Threads: 1}
)

func span(start, end int, label string) data.Span {
	return data.Span{Start: start, End: end, Label: label}
}

func sentence(text string, spans ...data.Span) data.Words {
	return data.Words{Words: strings.Fields(text), Spans: spans}
}

// ambiguous is a model to which Santa Clara is a city, or less often a person.
var ambiguous = sync.OnceValue(func() *nerlib.Model {
	city, person := sentence("We met Santa Clara", span(2, 4, "City")), sentence("We met Santa Clara", span(2, 3, "First"), span(3, 4, "Last"))
	text := data.FromWords(slices.Repeat([]data.Words{city, city, city, person}, 2)...)
	return must(nerlib.Train(context.Background(), tiny, &data.Corpus{Name: "known", Documents: []data.Document{text}}))
})

func sit(t *testing.T, loop *annotate.Loop, err error) *annotate.Sitting {
	s := must(annotate.Sit(t.Context(), must(loop, err)))
	t.Cleanup(s.Close)
	return s
}

func finishWork(s *annotate.Sitting) annotate.Status {
	for s.Status().Working {
		time.Sleep(5 * time.Millisecond)
	}
	return s.Status()
}

func TestTheGuessFollowsACorrection(t *testing.T) {
	ctx, w := t.Context(), must(workspace.Open(t.TempDir()))
	loop, err := annotate.Open(w, "answers", pool("We met Santa Clara"), annotate.Options{Model: ambiguous()})
	s := sit(t, loop, err)
	d := must(s.Current(ctx))
	same(t, "the choices", d.Choices(), "[{?Name [{First []} {Last []}]} {City []}]")
	for _, c := range []struct {
		what    string
		correct func() error
		want    string
	}{
		{"a pin", func() error { return d.Mark(ctx, span(2, 3, "First"), false) }, "[{2 3 First} {3 4 Last}]"},
		{"a coarse pin", func() error { return d.Mark(ctx, span(2, 3, "?Name"), false) }, "[{2 3 ?Name} {3 4 Last}]"},
		{"narrowed", func() error { return d.Mark(ctx, span(3, 4, "City"), false) }, "[{3 4 City}]"},
		{"nested", func() error { return d.Mark(ctx, span(3, 4, "First"), true) }, "[{2 4 City} {3 4 First}]"},
		{"a tag that the model lacks", func() error { return d.Relabel(ctx, span(2, 4, "City"), "Ship") }, "[{2 4 Ship}]"},
		{"removed", func() error { return d.Relabel(ctx, span(2, 4, "City"), "O") }, "[]"},
	} {
		check(c.correct())
		same(t, c.what, annotate.Labels(&d.Sentence), c.want)
		d.Undo()
		same(t, "the guess, after undoing "+c.what, annotate.Labels(&d.Sentence), "[{2 4 City}]")
	}
	check(d.Mark(ctx, span(3, 4, "First"), true))
	check(d.Mark(ctx, span(2, 3, "Last"), true))
	check(d.Mark(ctx, span(1, 4, "City"), false))
	check(s.Accept(d))
	same(t, "an outer span that is drawn again keeps those inside it", annotate.Labels(&must(s.Reopen(0)).Sentence),
		"[{1 4 City} {2 3 Last} {3 4 First}]")
	same(t, "guesses, and right ones", fmt.Sprint(s.Status().Guesses, s.Status().Right), "1 0")
}

func TestNoAnswerWaitsForTraining(t *testing.T) {
	ctx, w, finish := t.Context(), must(workspace.Open(t.TempDir())), make(chan struct{})
	var trainedOn []int
	opts := annotate.Options{Tags: []string{"First"}, Batch: 2, Train: func(ctx context.Context, c *data.Corpus) (*nerlib.Model, error) {
		trainedOn = append(trainedOn, c.Stats().Sentences)
		<-finish
		return nerlib.Train(ctx, tiny, c)
	}}
	loop, err := annotate.Open(w, "answers", pool("Ilsa left. Odo sank. Mira ran. Teo hid. Una sang. Ivo ate. Ada won."), opts)
	s := sit(t, loop, err)
	for range 5 {
		d := must(s.Current(ctx))
		check(d.Mark(ctx, span(0, 1, "First"), false))
		check(s.Accept(d))
	}
	same(t, "stored while the first training is held up", len(stored(w)), "5")
	close(finish)
	same(t, "models, and what they were trained on", fmt.Sprint(finishWork(s).Models, trainedOn), "2 [2 5]")
	d := must(s.Current(ctx))
	same(t, "the latest model's guess", d.Sentence.Spans, "[{0 1 First}]")
	check(s.Accept(d))
	same(t, "guesses, and right ones", fmt.Sprint(s.Status().Guesses, s.Status().Right), "1 1")
}

func TestAnAnswerDoesNotOverwriteOneThatItHasNotSeen(t *testing.T) {
	ctx, w := t.Context(), must(workspace.Open(t.TempDir()))
	var sittings [2]*annotate.Sitting
	var drafts [2]*annotate.Draft
	for i, label := range []string{"First", "Last"} {
		loop, err := annotate.Open(w, "answers", pool("Ilsa left."), annotate.Options{Tags: []string{"First", "Last"}})
		sittings[i] = sit(t, loop, err)
		drafts[i] = must(sittings[i].Current(ctx))
		check(drafts[i].Mark(ctx, span(0, 1, label), false))
	}
	check(sittings[0].Accept(drafts[0]))
	same(t, "refused", errors.Is(sittings[1].Accept(drafts[1]), annotate.ErrChanged), "true")
	same(t, "stored, and shown to the second", fmt.Sprint(stored(w), drafts[1].Sentence.Spans), "[[{0 1 First}]] [{0 1 First}]")
	drafts[1].Undo()
	check(sittings[1].Accept(drafts[1]))
	same(t, "once the second insists", stored(w), "[[{0 1 Last}]]")
}

func TestAnEarlierSentenceCanBeCheckedForANewTag(t *testing.T) {
	ctx, w := t.Context(), must(workspace.Open(t.TempDir()))
	loop, err := annotate.Open(w, "answers", pool("Ilsa left. Odo sank."), annotate.Options{})
	s := sit(t, loop, err)
	for _, label := range []string{"First", "Ship"} {
		d := must(s.Current(ctx))
		check(d.Mark(ctx, span(0, 1, label), false))
		check(s.Accept(d))
	}
	same(t, "after the new tag", stored(w), "[[{0 1 First} {1 3 ?O|Ship}] [{0 1 Ship}]]")
	d := must(s.Reopen(s.Before(must(s.Reopen(s.Before(nil))))))
	same(t, "unchecked", d.Unchecked(), "[Ship]")
	check(s.Accept(d))
	same(t, "after the check", stored(w), "[[{0 1 First}] [{0 1 Ship}]]")
}

func TestAReviewStartsWithTheWrongLabel(t *testing.T) {
	var all []data.Words
	for i := range 40 {
		all = append(all, sentence(fmt.Sprint("Émile left Tolvik on day ", i), span(0, 1, "First"), span(2, 3, "City")))
	}
	all[31].Spans = []data.Span{span(0, 1, "First"), span(2, 3, "First")}
	train, dev := data.FromWords(all[:10]...), data.FromWords(all[10:]...)
	dev.Split = data.Dev
	dev.Sentences[0].SetMentions([]data.Span{span(0, 1, "?Name"), span(2, 3, "City")})
	w := must(workspace.Open(t.TempDir()))
	check(w.PutCorpus(&data.Corpus{Name: "answers", Documents: []data.Document{train, dev}}))
	var opts annotate.Options
	opts.Suspects.Folds, opts.Suspects.Config = 2, nerlib.Config{Hidden: 8, Rate: 0.05, Threads: 1}

	loop := must(annotate.Review(w, "answers:dev", opts))
	d := must(loop.Current(t.Context()))
	same(t, "the first", fmt.Sprint(loop.Unranked, d.Number, *d.Doubt.Given, *d.Doubt.Predicted), "<nil> 31 {2 3 First} {2 3 City}")
	check(d.Correct("2 City"))
	check(loop.Accept())
	corpus := must(w.Corpus("answers"))
	same(t, "corrected in place", fmt.Sprint(len(corpus.Documents), corpus.Documents[1].Split, stored(w)[31]), "2dev[{0 1 First} {2 3 City}]")
	check(loop.Undo())
	same(t, "taken back", fmt.Sprint(loop.Changed, len(stored(w)), stored(w)[31]), "0 40 [{0 1 First} {2 3 First}]")

	check(w.PutCorpus(&data.Corpus{Name: "few", Documents: []data.Document{data.FromWords(all[:2]...)}}))
	loop, err := annotate.Review(w, "few", opts)
	s := sit(t, loop, err)
	same(t, "too few to rank", fmt.Sprint(finishWork(s).Left, loop.Unranked != nil, must(s.Current(t.Context())).Number), "2 true 0")
}

func TestANestedGuessKeepsItsInnerSpansUntilTheyAreRemoved(t *testing.T) {
	ctx, w := t.Context(), must(workspace.Open(t.TempDir()))
	text := data.FromWords(slices.Repeat([]data.Words{sentence("We met Santa Clara", span(2, 4, "City"), span(3, 4, "First"))}, 8)...)
	nested := must(nerlib.Train(ctx, tiny, &data.Corpus{Name: "known", Documents: []data.Document{text}}))
	loop, err := annotate.Open(w, "answers", pool("We met Santa Clara"), annotate.Options{Model: nested})
	d := must(sit(t, loop, err).Current(ctx))
	same(t, "the guess", annotate.Labels(&d.Sentence), "[{2 4 City} {3 4 First}]")
	check(d.Mark(ctx, span(2, 4, "City"), false))
	same(t, "with the outer span pinned", annotate.Labels(&d.Sentence), "[{2 4 City} {3 4 First}]")
	check(d.Relabel(ctx, span(3, 4, "First"), "O"))
	same(t, "with the inner one removed", annotate.Labels(&d.Sentence), "[{2 4 City}]")
}

func TestAPinnedEntityEndsWhereItWasMarked(t *testing.T) {
	s := data.FromWords(sentence("We met Santa Clara")).Sentences[0]
	for _, known := range [][]data.Span{{span(2, 3, "City")}, {span(3, 4, "City")}, {span(3, 4, "City"), span(2, 3, "City")}} {
		if got := must(ambiguous().Guess(t.Context(), s, known, nerlib.Options{})); !slices.Contains(got, known[0]) {
			t.Errorf("given %v, the guess is %v", known, got)
		}
	}
}
