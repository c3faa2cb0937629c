package format

import (
	"context"
	"fmt"
	"iter"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/codec"
	"github.com/tagloom/tagloom/internal/files"
)

// stream yields the pieces of a file, or of the corpus in a folder, as a Source gives them.
const pieceBytes = 256 << 10

// stream yields the pieces of a file, or of the corpus in a folder, as a model gets them.
func stream(ctx context.Context, path string, opts Options) iter.Seq2[codec.Piece, error] {
	return func(yield func(codec.Piece, error) bool) {
		r, _ := newCollector(ctx, "", opts)
		found, err := r.find(ctx, []string{path})
		if err != nil {
			yield(codec.Piece{}, err)
		}
		for _, f := range found {
			for p, err := range untagged(ctx, f, opts) {
				if !yield(p, err) || err != nil {
					return
				}
			}
		}
	}
}

func untagged(ctx context.Context, f *files.File, opts Options) iter.Seq2[codec.Piece, error] {
	return func(yield func(codec.Piece, error) bool) {
		stored, _ := f.Open()
		defer stored.Close()
		in, err := codec.OpenUntagged(ctx, f, stored, codec.Options(opts))
		if err != nil {
			yield(codec.Piece{}, err)
		} else if !in.Blank() || f.Ext() == ".ann" {
			format, _ := in.Format()
			in.Pieces(format)(yield)
		}
	}
}

// streamed returns a file's pieces, having checked their size and offsets.
func streamed(t testing.TB, path string) []codec.Piece {
	t.Helper()
	var pieces []codec.Piece
	offset := 0
	for p, err := range stream(t.Context(), path, Options{}) {
		if err != nil {
			t.Fatal(err)
		}
		if !p.Continues {
			offset = 0
		}
		if p.Offset != offset || len(p.Text) > 2*pieceBytes || !utf8.ValidString(p.Text) {
			t.Fatalf("a piece of %d bytes at %d, want %d", len(p.Text), p.Offset, offset)
		}
		checkCorpus(t, &data.Corpus{Documents: []data.Document{p.Document}})
		pieces, offset = append(pieces, p), offset+utf8.RuneCountInString(p.Text)
	}
	return pieces
}

func TestStreamedTextIsTheWholeText(t *testing.T) {
	for name, unit := range map[string]string{
		"lines": "Dr. Värn såg 🚀 i Tolvik.\r\n", "one line": "Dr. Värn såg Tolvik. ",
		"no stops": "värn ", "no spaces": "ä", "spaces": " ",
	} {
		t.Run(name, func(t *testing.T) {
			text := strings.Repeat(unit, 3*pieceBytes/len(unit)) + "Slut"
			pieces := streamed(t, saved(t, "a.txt", text))
			d := join(pieces)
			if len(pieces) < 3 || d.Text != text {
				t.Fatalf("%d pieces give %d of %d bytes", len(pieces), len(d.Text), len(text))
			}
			if strings.HasPrefix(unit, "Dr.") && !reflect.DeepEqual(d.Sentences, data.Tokenize(text).Sentences) {
				t.Error("the sentences differ from those of the whole text")
			}
		})
	}
}

func TestStreamedColumnsNeedNoBlankLines(t *testing.T) {
	const rows = 60_000
	path := saved(t, "a.txt", strings.Repeat("Ilsa\tB-PER\nVarn\tI-PER\nsåg\tO\n", rows))
	pieces := streamed(t, path)
	stats := (&data.Corpus{Documents: []data.Document{join(pieces)}}).Stats()
	if len(pieces) < 3 || stats.Tokens != 3*rows || stats.Entities != rows {
		t.Errorf("%d pieces, %+v", len(pieces), stats.Counts)
	}
	for range stream(t.Context(), path, Options{}) {
		break // which panics if the reader goes on
	}
}

func TestProseIsNeverTakenForColumns(t *testing.T) {
	for _, text := range []string{
		"Hello", "Ilsa Varn\nOdo Pell\n", "Blood type O", "Take vitamin B-12\n", "So do I\nAnd I\n", "Plan B\nPlan B\nType O\n",
		"Name:\tIlsa\nBlood:\tO\n", "Na 0\nK 0\nCl 0\n", "Ilsa, O\n", "[1] Ilsa left.\n", "[\"Quoted\"] she said.", "{\"odd\" start}",
		"<b>Ilsa</b> left.", "# Notes\n\nIlsa left.\n", "Text label\nIlsa left\n", "Send an E-mail\nBuy an S-bend\n", "Route\tI-95\n",
		"Blood type O\nTake vitamin B-12\nGo by I-95\n", "Word, tag, and more\nare, in short, fine\n",
	} {
		if pieces := streamed(t, saved(t, "a.txt", text)); len(pieces) != 1 || pieces[0].Text != text {
			t.Errorf("%q became %+v", text, pieces)
		}
	}
}

func TestStreamReadsWhatReadDoes(t *testing.T) {
	for _, s := range samples {
		if s.name == "bare" || s.name == "Label Studio" {
			continue // six bare rows could be prose, and tasks without annotations are to be tagged too
		}
		var c data.Corpus
		for _, p := range streamed(t, s.files.save(t)) {
			c.Documents = append(c.Documents, p.Document)
		}
		if got := show(&c); got != s.want {
			t.Errorf("%s: got %s, want %s", s.name, got, s.want)
		}
	}
}

func TestPiecesAreWrittenAsOneDocument(t *testing.T) {
	text := strings.Repeat("Värn såg 🚀 ]]> Tolvik.\n", 25_000)
	pieces := streamed(t, saved(t, "a.txt", text))
	for _, p := range pieces {
		p.Sentences[1].Spans = []data.Span{{Start: 0, End: 1, Label: "PER"}}
	}
	want := join(pieces)
	for _, format := range []string{"jsonl", "brat", "i2b2"} {
		path := t.TempDir() + "/out"
		w, err := codec.Create(path, format)
		if err != nil {
			t.Fatal(err)
		}
		for _, p := range pieces {
			if err := w.Write(p); err != nil {
				t.Fatal(err)
			}
		}
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		got := mustRead(t, Options{}, path).Documents
		if len(got) != 1 || got[0].Text != text || fmt.Sprint(got[0].Entities()) != fmt.Sprint(want.Entities()) {
			t.Errorf("%s: %d documents, entities %v", format, len(got), got[0].Entities())
		}
	}
}

func TestTextToTagNeedsNoUsableLabels(t *testing.T) {
	for name, content := range map[string]string{
		"two columns.conll": "Ilsa B-X O\nleft O B-Y\n",
		"numbers.conll":     "Ilsa 3\nleft 0\n",
		"numbers.jsonl":     `{"tokens":["Ilsa","left"],"ner_tags":[3,0]}`,
		"no tags.jsonl":     `{"tokens":["Ilsa","left"]}`,
		"no layer.tsv":      "#FORMAT=WebAnno TSV 3.3\n#T_SP=a.B|x|y\n\n#Text=Ilsa left\n1-1\t0-4\tIlsa\t_\t_\n1-2\t5-9\tleft\t_\t_\n",
		"no gold.text":      "START_OF_RECORD=1||||1||||\nIlsa left||||END_OF_RECORD\n",
		"task.json":         `[{"data":{"text":"Ilsa left"}}]`,
	} {
		path := saved(t, name, content)
		if _, _, err := Read(t.Context(), "test", []string{path}, Options{}); err == nil {
			t.Errorf("%s is read as a corpus", name)
		}
		var texts []string
		for p, err := range untagged(t.Context(), files.OnDisk(path), Options{Format: map[string]string{"numbers.conll": "conll"}[name]}) {
			texts = append(texts, fmt.Sprint(p.Text, " ", err))
		}
		if fmt.Sprint(texts) != "[Ilsa left <nil>]" {
			t.Errorf("%s gives %q", name, texts)
		}
	}
}

func TestAdviceSuitsTheConsumer(t *testing.T) {
	var got error
	for _, got = range stream(t.Context(), saved(t, "a.txt", "a NN\nb VB\n"), Options{Format: "conll"}) {
	}
	if !strings.HasSuffix(fmt.Sprint(got), "B-PER; to take the file for prose, add Options.Format text") {
		t.Errorf("text to tag: %v", got)
	}
	path := saved(t, "a.json", `[{"data":{"text":"Ilsa"},"predictions":[{"result":[]}]}]`)
	for _, ignored := range []bool{false, true} {
		_, _, err := Read(t.Context(), "test", []string{path}, Options{NoPredictions: ignored})
		if !strings.Contains(fmt.Sprint(err), "only predictions") || strings.Contains(err.Error(), "Options.Annotator") == ignored {
			t.Errorf("with NoPredictions %v: %v", ignored, err)
		}
	}
}
