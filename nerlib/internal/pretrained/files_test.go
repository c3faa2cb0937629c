package pretrained

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"github.com/tagloom/tagloom/nerlib/internal/transformer"
)

func write(dir, name, content string) {
	must(0, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
}

// shardedTiny returns a copy of the tiny model with its weights in three shards.
func shardedTiny(t *testing.T) string {
	dir := copyOfTiny(t)
	whole := must(safetensors.Deserialize(must(os.ReadFile(filepath.Join(dir, weightsFile)))))
	must(0, os.Remove(filepath.Join(dir, weightsFile)))
	shards, index := map[string]map[string]safetensors.TensorView{}, map[string]string{}
	for i, tensor := range whole.Tensors() {
		shard := fmt.Sprintf("model-%05d-of-00003.safetensors", 1+i%3)
		if shards[shard] == nil {
			shards[shard] = map[string]safetensors.TensorView{}
		}
		shards[shard][tensor.Name], index[tensor.Name] = tensor.TensorView, shard
	}
	for name, tensors := range shards {
		write(dir, name, string(must(safetensors.Serialize(tensors, nil))))
	}
	write(dir, weightsFile+indexSuffix, `{"weight_map": `+string(must(json.Marshal(index)))+"}")
	return dir
}

func wantTinysStates(t *testing.T, m *Model) {
	t.Helper()
	passages := randomPassages(3)
	got := statesOf(t, must(m.Runner(t.Context(), transformer.Options{})), 1, passages...)
	if !reflect.DeepEqual(got, statesOf(t, runner(t, transformer.Float32), 1, passages...)) {
		t.Errorf("%s has other states", m.Reference().ID)
	}
}

func TestShardsAreReadAndBundled(t *testing.T) {
	m := must(new(Library).Open(t.Context(), shardedTiny(t), nil))
	wantTinysStates(t, m)
	wantTinysStates(t, must(FromBundle(m.Reference(), must(m.Bundle(t.Context())).get)))
}

func TestAWrongIndexIsRefused(t *testing.T) {
	dir := shardedTiny(t)
	for shard, want := range map[string]string{
		`"../model.safetensors"`:             "cannot be a shard",
		`"config.json"`:                      "cannot be a shard",
		`"lost.safetensors"`:                 "has no file lost.safetensors",
		`"model-00001-of-00003.safetensors"`: "they lack",
		`3`:                                  "index.json: json",
	} {
		write(dir, weightsFile+indexSuffix, `{"weight_map": {"w": `+shard+"}}")
		wantError[*Model](t, want)(new(Library).Open(t.Context(), dir, nil))
	}
}

// The pickled encoder has the tiny one's weights in the old format of torch.save, each matrix transposed in memory. Its
// configuration has no model_type, and it has no tokenizer_config.json. The early clinical encoders were published like this.
func TestTheLayoutOfEarlyModelsIsRead(t *testing.T) {
	m := must(new(Library).Open(t.Context(), "../../testdata/pickled", nil))
	tokenizer := must(m.Tokenizer(t.Context()))
	if tokenizer.IsCased() {
		t.Error("as in transformers, it should read lower case")
	}
	words := [][]string{{"the", "dog", "left", "."}}
	got := statesOf(t, must(m.Runner(t.Context(), transformer.Options{})), 1, words...)
	if !reflect.DeepEqual(got, statesOf(t, runner(t, transformer.Float32), 1, words...)) {
		t.Error("it has other states than the tiny encoder")
	}
}

func TestAModelKeepsItsWeightsWhenItsFolderGainsOthers(t *testing.T) {
	dir := shardedTiny(t)
	reference := must(new(Library).Open(t.Context(), dir, nil)).Reference()
	write(dir, weightsFile, string(must(os.ReadFile(filepath.Join(tiny, weightsFile)))))
	wantTinysStates(t, new(Library).Find(reference, nil))
}

func TestTheReferenceOfABERTStaysTheSame(t *testing.T) {
	r := must(new(Library).Open(t.Context(), tiny, nil)).Reference()
	r.ID = ""
	const want = `{"id":"","hash":"9310bc790cd9e8e88d4e61be2d8f2f86","layers":3,"width":16,"inner":24}`
	if got := string(must(json.Marshal(r))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestACacheThatPythonFilledServesWhileTheHubIsDown(t *testing.T) {
	requests := 0
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests++
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer down.Close()
	cache, commit := t.TempDir(), strings.Repeat("1", 40)
	t.Setenv("HF_ENDPOINT", down.URL)
	t.Setenv("HF_HUB_CACHE", cache)
	t.Setenv("HF_HUB_OFFLINE", "0")
	repository := filepath.Join(cache, "models--owner--tiny")
	must(0, os.CopyFS(filepath.Join(repository, "snapshots", commit), os.DirFS(tiny)))
	must(0, os.Mkdir(filepath.Join(repository, "refs"), 0o700))
	write(repository, "refs/main", commit)

	reference := must(new(Library).Open(t.Context(), "owner/tiny", nil)).Reference()
	wantTinysStates(t, new(Library).Find(reference, nil))
	if requests != 1 {
		t.Errorf("it made %d requests", requests)
	}
	wantTinysStates(t, must(new(Library).Open(t.Context(), "owner/tiny@"+commit, nil)))
	must(0, os.Remove(filepath.Join(repository, "snapshots", commit, "vocab.txt")))
	wantError[*Model](t, "is unreachable")(new(Library).Open(t.Context(), "owner/tiny", nil))
}
