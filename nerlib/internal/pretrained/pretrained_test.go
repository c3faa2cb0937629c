package pretrained

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
	"github.com/tagloom/tagloom/nerlib/internal/statecache"
	"github.com/tagloom/tagloom/nerlib/internal/transformer"
)

const tiny, width, weightsFile = "../../testdata/encoder", 16, "model.safetensors"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError[T any](t *testing.T, part string) func(T, error) {
	return func(_ T, err error) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error is %v, and should say %q", err, part)
		}
	}
}

func runner(t *testing.T, p transformer.Precision) *Runner {
	return must(must(new(Library).Open(t.Context(), tiny, nil)).Runner(t.Context(), transformer.Options{Precision: p}))
}

func statesOf(t *testing.T, r *Runner, threads int, passages ...[]string) [][]uint16 {
	all := make([][]uint16, len(passages))
	must(0, r.States(t.Context(), passages, threads, func(i int, states []uint16) error { all[i] = states; return nil }))
	return all
}

// randomPassages have words that the tokenizer drops, and words longer than a window.
func randomPassages(n int) (passages [][]string) {
	r := rand.New(rand.NewPCG(1, 0))
	for range n {
		words := make([]string, 1+r.IntN(40))
		for i := range words {
			words[i] = []string{"Ilsa", "left", "Tolvik", "\u200b", "", "a.b", "Varn", strings.Repeat("xy.", r.IntN(30))}[r.IntN(8)]
		}
		passages = append(passages, words)
	}
	return passages
}

func TestAWordIsTheMeanOfItsSubwordsOverTheLayers(t *testing.T) {
	var python struct {
		Words  []string
		States [][]float64
	}
	must(0, json.Unmarshal(must(os.ReadFile(tiny+"/expected.json")), &python))
	got := make([]float32, len(python.Words)*width)
	simd.FromHalf(got, statesOf(t, runner(t, transformer.Float32), 1, python.Words)[0])
	for k, want := range slices.Concat(python.States...) {
		if !(math.Abs(float64(got[k])-want) < 2e-3) {
			t.Fatalf("state %d of %q is %g, and %g in Python", k%width, python.Words[k/width], got[k], want)
		}
	}
}

func TestEverySubwordIsReadOnceAndInContext(t *testing.T) {
	r := runner(t, transformer.Float32)
	for _, words := range randomPassages(300) {
		l := r.layOut(words)
		got, shares := make([][]int32, len(words)), make([]float32, len(words))
		for _, run := range l.Runs {
			window := l.Windows[run.Window]
			got[run.Word] = append(got[run.Word], window[run.From:run.To]...)
			shares[run.Word] += run.Share * float32(run.To-run.From)
			if margin := r.window / 8; run.Window > 0 && run.From < margin || run.Window < len(l.Windows)-1 && len(window)-run.To < margin {
				t.Fatalf("%+v lies at the edge of its window", run)
			}
			if len(window) > r.window || window[0] != r.tokenizer.First || window[len(window)-1] != r.tokenizer.Last {
				t.Fatalf("the window is %v", window)
			}
		}
		for i, word := range words {
			want := r.tokenizer.Append(nil, word)
			if len(want) == 0 {
				want = []int32{r.tokenizer.Unknown}
			}
			if !slices.Equal(got[i], want) || math.Abs(float64(shares[i]-1)) > 1e-5 {
				t.Fatalf("%q has the subwords %v with shares of %g together, want %v", word, got[i], shares[i], want)
			}
		}
	}
}

func cachedIn(dir string, limit int64) *Library {
	return &Library{Cache: func() (string, int64, error) { return dir, limit, nil }}
}

func TestStatesHaveTheSameBitsAloneTogetherAndCached(t *testing.T) {
	passages, dir := randomPassages(40), t.TempDir()
	for _, precision := range []transformer.Precision{transformer.Float32, transformer.Int8} {
		r := runner(t, precision)
		together := statesOf(t, r, 3, passages...)
		// The second library has no files at all, so it can only read what the first has put.
		first := must(cachedIn(dir, 1<<30).Open(t.Context(), tiny, nil))
		lost := first.Reference()
		lost.ID = filepath.Join(dir, "gone")
		for _, m := range []*Model{first, cachedIn(dir, 1<<30).Find(lost, nil), must(cachedIn(dir, 0).Open(t.Context(), tiny, nil))} {
			cached := must(m.Cache(t.Context(), passages, Request{Precision: precision, Threads: 2}))
			for i, words := range passages {
				got := make([]uint16, len(words)*width)
				must(0, cached.Get(i, got))
				if !slices.Equal(got, together[i]) || !slices.Equal(got, statesOf(t, r, 1, words)[0]) {
					t.Fatalf("%s: passage %d has other states", precision, i)
				}
			}
			cached.Close()
		}
	}
}

func TestATrainingOutlastsATinyLimit(t *testing.T) {
	passages, dir := randomPassages(200), t.TempDir()
	cached := must(must(cachedIn(dir, 100).Open(t.Context(), tiny, nil)).Cache(t.Context(), passages, Request{Threads: 1}))
	for i, words := range passages {
		must(0, cached.Get(i, make([]uint16, len(words)*width)))
	}
	cached.Close()
	if size := must(statecache.Size(dir)); size > 100 {
		t.Errorf("%d bytes are left", size)
	}
}

func copyOfTiny(t *testing.T) string {
	dir := t.TempDir()
	must(0, os.CopyFS(dir, os.DirFS(tiny)))
	return dir
}

func TestOtherFilesNeverRun(t *testing.T) {
	for _, name := range []string{weightsFile, "vocab.txt", "tokenizer_config.json", ConfigFile} {
		dir := copyOfTiny(t)
		m := must(new(Library).Open(t.Context(), dir, nil))
		path := filepath.Join(dir, name)
		content := append(must(os.ReadFile(path)), '\n')
		if name == weightsFile {
			content = content[:len(content)-1]
			content[len(content)-4]++
		}
		must(0, os.WriteFile(path, content, 0o600))
		must(0, os.Chtimes(path, time.Time{}, time.Now().Add(time.Minute)))
		if name != weightsFile { // the open model holds the others in memory
			m = new(Library).Find(m.Reference(), nil)
		}
		wantError[*Runner](t, "not those that the model was trained with")(m.Runner(t.Context(), transformer.Options{}))
	}
}

func TestWhatCannotRunIsRefusedByName(t *testing.T) {
	dir := copyOfTiny(t)
	reference := must(new(Library).Open(t.Context(), dir, nil)).Reference()
	must(0, os.Rename(filepath.Join(dir, weightsFile), filepath.Join(dir, "tf_model.h5")))
	wantError[*Model](t, "must be in model.safetensors or pytorch_model.bin")(new(Library).Open(t.Context(), dir, nil))
	write(dir, "pytorch_model.bin", "\x80\x02cos\nsystem\n.")
	wantError[*Model](t, `pytorch_model.bin: the pickled weights hold "os.system"`)(new(Library).Open(t.Context(), dir, nil))
	must(0, os.WriteFile(filepath.Join(dir, ConfigFile), []byte(`{"model_type": "gpt2"}`), 0o600))
	wantError[*Model](t, `"gpt2" is not supported`)(new(Library).Open(t.Context(), dir, nil))
	must(0, os.RemoveAll(dir))
	wantError[Bundle](t, "is gone")(new(Library).Find(reference, nil).Bundle(t.Context()))
}
