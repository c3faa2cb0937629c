package transformer

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/nerlib/internal/checkpoint"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

var tiny = Config{
	Family: BERT, Layers: 3, Width: 64, Heads: 4, Inner: 136, Vocabulary: 50, Window: 400, Epsilon: 1e-12,
	Labels: []string{"O", "B-X", "I-X"},
}

// A sample is a tensor for a file that a test writes.
type sample struct {
	kind    string
	shape   []int
	numbers []float32
}

type samples map[string]sample

// randomBERT returns the tensors of a token classifier, which are the same at each call.
func randomBERT(c Config) samples {
	r, s := rand.New(rand.NewPCG(1, 0)), samples{}
	add := func(name string, mean float64, rows, cols int) {
		numbers := make([]float32, max(1, rows)*cols)
		for i := range numbers {
			numbers[i] = float32(mean + (4*r.Float64()-2)/math.Sqrt(float64(cols)))
		}
		s[name] = sample{"F32", slices.DeleteFunc([]int{rows, cols}, func(n int) bool { return n == 0 }), numbers}
	}
	linear := func(name string, outputs, inputs int) {
		add(name+".weight", 0, outputs, inputs)
		add(name+".bias", 0, 0, outputs)
	}
	norm := func(name string) {
		add(name+".LayerNorm.weight", 1, 0, c.Width)
		add(name+".LayerNorm.bias", 0, 0, c.Width)
	}
	add("bert.embeddings.word_embeddings.weight", 0, c.Vocabulary, c.Width)
	add("bert.embeddings.position_embeddings.weight", 0, c.Window, c.Width)
	add("bert.embeddings.token_type_embeddings.weight", 0, 2, c.Width)
	norm("bert.embeddings")
	for i := range c.Layers {
		layer := fmt.Sprintf("bert.encoder.layer.%d.", i)
		for _, part := range []string{"self.query", "self.key", "self.value", "output.dense"} {
			linear(layer+"attention."+part, c.Width, c.Width)
		}
		norm(layer + "attention.output")
		linear(layer+"intermediate.dense", c.Inner, c.Width)
		linear(layer+"output.dense", c.Width, c.Inner)
		norm(layer + "output")
	}
	linear("classifier", len(c.Labels), c.Width)
	return s
}

func (s samples) file() []byte {
	type entry struct {
		Kind    string `json:"dtype"`
		Shape   []int  `json:"shape"`
		Offsets [2]int `json:"data_offsets"`
	}
	var data []byte
	entries := map[string]entry{}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		from := len(data)
		data = must(binary.Append(data, binary.LittleEndian, s[name].numbers))
		entries[name] = entry{s[name].kind, s[name].shape, [2]int{from, len(data)}}
	}
	contents := must(json.Marshal(entries))
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(contents))), contents, data)
}

func readBytes(c Config, file []byte) (*Weights, error) {
	return readFile(c, bytes.NewReader(file), int64(len(file)))
}

func readFile(c Config, file io.ReaderAt, size int64) (*Weights, error) {
	tensors, err := checkpoint.Read(io.NewSectionReader(file, 0, size))
	if err != nil {
		return nil, err
	}
	return Read(c, tensors, size)
}

func (s samples) weights() *Weights { return must(readBytes(tiny, s.file())) }

func randomSequences(c Config, lengths ...int) [][]int32 {
	r := rand.New(rand.NewPCG(2, 0))
	sequences := make([][]int32, len(lengths))
	for i, n := range lengths {
		for range n {
			sequences[i] = append(sequences[i], r.Int32N(int32(c.Vocabulary)))
		}
	}
	return sequences
}

// A result is a copy of the outputs of sequences, end to end.
type result struct{ Last, Mean, Logits [][]float32 }

func (r *result) extend(more result) {
	*r = result{append(r.Last, more.Last...), append(r.Mean, more.Mean...), append(r.Logits, more.Logits...)}
}

func copyRows(m simd.Matrix) (rows [][]float32) {
	for i := range m.Rows {
		rows = append(rows, slices.Clone(m.Row(i)))
	}
	return rows
}

func runAll(t testing.TB, w *Weights, o Options, sequences [][]int32) result {
	return runModel(t, must(New(w, o)), sequences, o.Threads)
}

func runModel(t testing.TB, m *Model, sequences [][]int32, threads int) (all result) {
	t.Helper()
	want, results := Last|Mean, make([]result, len(sequences))
	if m.head != nil {
		want |= Logits
	}
	err := m.Run(t.Context(), sequences, want, threads, func(i int, out Output) error {
		results[i].extend(result{copyRows(out.Last), copyRows(out.Mean), copyRows(out.Logits)})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for i, r := range results {
		if len(r.Last) != len(sequences[i]) {
			t.Fatalf("sequence %d has %d subwords and %d states", i, len(sequences[i]), len(r.Last))
		}
		all.extend(r)
	}
	return all
}
