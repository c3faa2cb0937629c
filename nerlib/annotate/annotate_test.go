package annotate_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/annotation"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/annotate"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func same[T any](t *testing.T, what string, got T, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s:\n got %v\nwant %s", what, got, want)
	}
}

func pool(text string) *data.Corpus {
	return &data.Corpus{Name: "pool", Documents: []data.Document{data.Tokenize(text)}}
}

// stored lists the labels of the answers, as the next process would find them.
func stored(w *workspace.Workspace) (labels [][]data.Span) {
	for _, s := range must(must(workspace.Open(w.Dir())).Corpus("answers")).Sentences() {
		labels = append(labels, s.Labelled())
	}
	return labels
}

func TestCorrections(t *testing.T) {
	h := must(hierarchy.New().Tag("Name", "First", "Last").Tag("City").Tag("Country").Build())
	opts := annotate.Options{Tags: []string{"First", "Last", "City", "Country"}, Hierarchy: h}
	for line, want := range map[string]string{
		"0 fi; 1=LAST;":         "[{0 1 First} {1 2 Last} {3 5 City}]",
		"0 - 1 name":            "[{0 2 ?Name} {3 5 City}]",
		"0 !City; 2 ?; 3-4 o":   "[{0 1 !City} {2 3 ?}]",
		"4 City":                "[{4 5 City}]",
		"3 Cou":                 "[{3 4 Country}]",
		"3 O":                   "[{4 5 City}]",
		"2-4 Cou":               "[{2 5 Country}]",
		"0-1 +Ship; 3-4 sh":     "[{0 2 Ship} {3 5 Ship}]",
		"0 First; 3 c":          `"c" could be City or Country`,
		"0 Ship":                `there is no tag "Ship", unless you add it as +Ship`,
		"4-6 City":              "4-6 City: the tokens run from 0 to 5",
		"99999999999999999999 ": `"99999999999999999999" is neither a key`,
		"0 +O":                  `"O" cannot be a tag`,
	} {
		loop := must(annotate.Open(must(workspace.Open(t.TempDir())), "answers", pool("Ilsa Varn left San Remo."), opts))
		draft := must(loop.Current(t.Context()))
		check(draft.Correct("3-4 City"))
		err := draft.Correct(line)
		if err == nil {
			same(t, line, draft.Sentence.Labelled(), want)
			check(loop.Undo())
		} else if !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s gives %q, and should give %q", line, err, want)
		}
		same(t, "what is left after "+line, draft.Sentence.Labelled(), "[{3 5 City}]")
	}
}

func TestOnlyAnswersAreStoredAndAtOnce(t *testing.T) {
	w, text := must(workspace.Open(t.TempDir())), pool("Ilsa left. Odo sank. Mira ran far. Ilsa left. Teo hid there.")
	var trainedOn []int
	opts := annotate.Options{Tags: []string{"Name"}, Batch: 2, Train: func(ctx context.Context, c *data.Corpus) (*nerlib.Model, error) {
		trainedOn = append(trainedOn, c.Stats().Sentences)
		return nerlib.Train(ctx, nerlib.Config{Epochs: 30, Patience: nerlib.Off, Hidden: 8, Rate: 0.05, Threads: 1}, c)
	}}
	loop := must(annotate.Open(w, "answers", text, opts))
	answer := func() {
		check(must(loop.Current(t.Context())).Correct("0 Name"))
		check(loop.Accept())
	}
	answer()
	same(t, "one answer", stored(w), "[[{0 1 Name}]]")
	check(loop.Undo())
	same(t, "taken back", stored(w), "[]")
	answer()
	answer()
	same(t, "the guess of the model of those two", must(loop.Current(t.Context())).Sentence.Spans, "[{0 1 Name}]")
	loop.Skip()
	must(loop.Current(t.Context()))
	same(t, "after a skip, and with a guess waiting", fmt.Sprint(len(stored(w)), trainedOn), "2 [2]")

	loop = must(annotate.Open(w, "answers", text, opts))
	answer()
	answer()
	if _, err := loop.Current(t.Context()); !errors.Is(err, nerlib.ErrPoolDone) || len(stored(w)) != 4 {
		t.Errorf("after a second sitting the four texts have %d answers, and the error is %v", len(stored(w)), err)
	}
}

func TestAGuessThatComesBackIsNoAnswer(t *testing.T) {
	text, path := pool("🚀 Ilsa left. Odo sank."), filepath.Join(t.TempDir(), "batch.jsonl")
	batch := &nerlib.Batch{Sentences: []nerlib.Candidate{
		{Sentence: 1, Text: "Odo sank.", Spans: []data.Span{{Start: 0, End: 1, Label: "City"}}},
		{Sentence: 0, Text: "🚀 Ilsa left.", Spans: []data.Span{{Start: 1, End: 2, Label: "Name"}}},
	}}
	check(annotation.Send(path, "doccano", text, batch))
	check(os.WriteFile(path, []byte(strings.Replace(string(must(os.ReadFile(path))), "City", "Name", 1)), 0o600))
	back, _, err := format.Read(t.Context(), "answers", []string{path}, format.Options{})
	answered, unchanged := annotation.Answered(must(back, err))
	w := must(workspace.Open(t.TempDir()))
	must(annotation.Receive((*storage.Workspace)(w), "answers", answered))
	same(t, "from doccano", fmt.Sprint(unchanged, stored(w)), "1 [[{0 1 Name}]]")
	must(annotation.Receive((*storage.Workspace)(w), "answers", back))
	same(t, "once all are confirmed", stored(w), "[[{0 1 Name}] [{1 2 Name}]]")

	check(annotation.Send(path, "label-studio", text, batch))
	if _, _, err := format.Read(t.Context(), "answers", []string{path}, format.Options{}); !strings.Contains(fmt.Sprint(err), "predictions") {
		t.Errorf("Label Studio's tasks, with no answers, give %v", err)
	}
}
