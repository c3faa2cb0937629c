package transformer

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

// configWith returns a config.json in which the given members override those of a sound one.
func configWith(members string) []byte {
	return []byte(`{"model_type": "roberta", "num_hidden_layers": 2, "hidden_size": 8, "num_attention_heads": 2,
		"intermediate_size": 16, "vocab_size": 9, "max_position_embeddings": 514, ` + members + "}")
}

func TestParseConfig(t *testing.T) {
	const labels = `"layer_norm_eps": 1e-5, "id2label": {"1": "B-X", "0": "O"}, `
	got := must(ParseConfig(append([]byte("\ufeff"), configWith(labels+`"architectures": ["RobertaForTokenClassification"]`)...)))
	want := Config{
		Family: RoBERTa, Layers: 2, Width: 8, Heads: 2, Inner: 16, Vocabulary: 9, Window: 512, Epsilon: 1e-5,
		Labels: []string{"O", "B-X"}, firstPosition: 2,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	got = must(ParseConfig(configWith(labels + `"architectures": ["RobertaForSequenceClassification"]`)))
	if got.Labels != nil {
		t.Errorf("a classifier of sentences has the labels %v", got.Labels)
	}
}

func TestAConfigurationWithLittleInItHasTheDefaultsOfItsFamily(t *testing.T) {
	for config, want := range map[string]string{
		`{"hidden_size": 768, "vocab_size": 28996}`:                      "bert 12 768 3072 28996 512",
		`{"architectures": ["BertForMaskedLM"]}`:                         "bert 12 768 3072 30522 512",
		`{"architectures": ["RobertaModel"], "type_vocab_size": 1}`:      "roberta 12 768 3072 30522 510",
		`{"model_type": "electra"}`:                                      "electra 12 256 1024 30522 512",
		`{"model_type": "modernbert", "position_embedding_type": "any"}`: "modernbert 22 768 1152 50368 8192",
	} {
		c := must(ParseConfig([]byte(config)))
		if got := fmt.Sprint(c.Family, " ", c.Layers, c.Width, c.Inner, c.Vocabulary, c.Window); got != want {
			t.Errorf("%s gives %s, want %s", config, got, want)
		}
	}
}

func TestOtherArchitecturesAndDamagedConfigurationsAreRefused(t *testing.T) {
	for members, message := range map[string]string{
		`"model_type": "deberta", "hidden_size": [1]`:        `"deberta" is not supported: choose a BERT, CamemBERT, DeBERTa-v2 or v3`,
		`"model_type": "", "type_vocab_size": 1`:             "does not name its architecture",
		`"model_type": "", "architectures": ["AlbertModel"]`: "does not name its architecture",

		`"model_type": "modernbert", "rope_scaling": {"rope_type": "yarn"}`:   `"yarn" are not supported`,
		`"model_type": "modernbert", "layer_types": ["full_attention"]`:       "it says of 1 layers",
		`"model_type": "modernbert", "local_attention": 0`:                    "local_attention is 0",
		`"model_type": "modernbert", "num_attention_heads": 8`:                "heads of an even size",
		`"model_type": "modernbert", "classifier_activation": "silu"`:         `"silu" is not supported`,
		`"model_type": "deberta-v2", "conv_kernel_size": 3, "conv_groups": 2`: "in 2 groups is not supported",
		`"model_type": "electra", "embedding_size": -1`:                       "its embeddings' width is -1",

		`"hidden_act": "relu"`:                      `the activation "relu" is not supported`,
		`"position_embedding_type": "relative_key"`: `"relative_key" are not supported`,
		`"is_decoder": true`:                        "a decoder is not supported",
		`"hidden_size": "wide"`:                     "the configuration is damaged",
		`"hidden_size": 0`:                          "its width is 0",
		`"num_attention_heads": 3`:                  "3 heads do not divide a width of 8",
		`"layer_norm_eps": 0`:                       "layer_norm_eps is 0",
		`"pad_token_id": -5`:                        "pad_token_id is -5",
		`"cut`:                                      "the configuration is damaged",

		`"architectures": ["RobertaForTokenClassification"], "id2label": {"0": "O", "2": "X"}`: "no label for 1",
	} {
		_, err := ParseConfig(configWith(members))
		wantError(t, err, message)
	}
}

func load(file []byte, precision Precision) error {
	w, err := readBytes(tiny, file)
	if err == nil {
		_, err = New(w, Options{Precision: precision})
	}
	return err
}

func TestDamagedWeightsAreRefused(t *testing.T) {
	const name = "bert.encoder.layer.1.output.dense.weight"
	sound := randomBERT(tiny).file()
	with := func(change func(s *sample)) []byte {
		all := randomBERT(tiny)
		s := all[name]
		change(&s)
		all[name] = s
		return all.file()
	}
	for _, c := range []struct {
		file    []byte
		message string
	}{
		{nil, "cut short, at 0 bytes"},
		{sound[:100], "cut short"},
		{sound[:len(sound)-1], "cut short"},
		{[]byte("PK\x03\x04 and an archive"), "damaged or cut short"},
		{[]byte("version https://git-lfs.github.com/spec/v1"), "git lfs pull"},
		{[]byte("<!DOCTYPE html>"), "neither in the safetensors format"},
		{bytes.Replace(sound, []byte(`"shape":`), []byte(`"shape";`), 1), "damaged"},
		{bytes.Replace(sound, []byte(name), []byte(strings.ToUpper(name)), 1), "they lack " + name},
		{with(func(s *sample) { slices.Reverse(s.shape) }), "has the shape [136 64], not [64 136]"},
		{with(func(s *sample) { s.kind = "I32" }), "is stored as I32"},
		{with(func(s *sample) { s.numbers = s.numbers[1:] }), "does not fit its shape"},
		{with(func(s *sample) { s.numbers[99] = float32(math.NaN()) }), name + " holds a number that is not finite"},
		{with(func(s *sample) { s.numbers[99] = float32(math.Inf(-1)) }), name + " holds a number that is not finite"},
	} {
		wantError(t, load(c.file, Float32), c.message)
		wantError(t, load(c.file, Int8), c.message)
	}
}

func TestAChangedHeaderNeverPanics(t *testing.T) {
	const bytesOfJSON = `0123456789-.e[]{}",:`
	r, file, refused := rand.New(rand.NewPCG(3, 0)), randomBERT(tiny).file(), 0
	for range 300 {
		at := r.IntN(bytes.Index(file, []byte("}}")))
		was := file[at]
		file[at] = bytesOfJSON[r.IntN(len(bytesOfJSON))]
		if load(file, Int8) != nil {
			refused++
		}
		file[at] = was
	}
	if refused < 270 {
		t.Errorf("only %d of 300 were refused", refused)
	}
}

func TestOlderAndShorterNamesAreRead(t *testing.T) {
	usual, renamed, sequences := randomBERT(tiny), samples{}, randomSequences(tiny, 8)
	for name, s := range usual {
		renamed[strings.NewReplacer("bert.", "", "Norm.weight", "Norm.gamma", "Norm.bias", "Norm.beta").Replace(name)] = s
	}
	if !reflect.DeepEqual(runAll(t, renamed.weights(), Options{}, sequences), runAll(t, usual.weights(), Options{}, sequences)) {
		t.Error("the outputs differ")
	}
}

type countingReader struct {
	io.ReaderAt
	bytes atomic.Int64
}

func (c *countingReader) ReadAt(dst []byte, offset int64) (int, error) {
	c.bytes.Add(int64(len(dst)))
	return c.ReaderAt.ReadAt(dst, offset)
}

func TestTheVocabularysEmbeddingsStayInTheFile(t *testing.T) {
	c := tiny
	c.Vocabulary = 20000
	file := randomBERT(c).file()
	reader := &countingReader{ReaderAt: bytes.NewReader(file)}
	runAll(t, must(readFile(c, reader, int64(len(file)))), Options{}, randomSequences(c, 30))
	if read := reader.bytes.Load(); read > int64(len(file))/8 {
		t.Errorf("%d bytes of %d were read", read, len(file))
	}
}
