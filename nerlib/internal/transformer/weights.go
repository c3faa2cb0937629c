package transformer

import (
	"cmp"
	"fmt"
	"io"

	"github.com/tagloom/tagloom/nerlib/internal/block"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// A Layer holds the weights of one layer in memory: a matrix for each [block.Weight].
type Layer []simd.Matrix

// Weights says where each of a model's weights lies in its file. It is safe for concurrent use.
type Weights struct {
	Config Config

	subwords, positions tensor
	segments            tensor // empty if the family has none
	norm                stored
	layers              [][]stored // by layer and block.Weight
	classifier          stored
}

// Read checks that a safetensors file has the weights that c describes. It reads only the file's header,
// so the file must stay open for as long as the Weights, or a Model made from them, is in use.
func Read(c Config, file io.ReaderAt, size int64) (*Weights, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	h, err := readHeader(file, size)
	if err != nil {
		return nil, err
	}
	f, family := finder{header: h}, families[c.Family]
	const subwords = "embeddings.word_embeddings.weight"
	for _, prefix := range encoderPrefixes {
		if h.tensors[prefix+subwords] != nil {
			f.prefix = prefix
		}
	}
	w := &Weights{
		Config:    c,
		subwords:  f.tensor(subwords, c.Vocabulary, c.Width),
		positions: f.tensor("embeddings.position_embeddings.weight", c.firstPosition+c.Window, c.Width),
		norm:      f.weight(block.Weight{Op: block.Norm, Inputs: 1, Outputs: c.Width}, "embeddings.", "LayerNorm"),
	}
	if family.segments {
		w.segments = f.segments(c.Width)
	}
	for i := 0; i < c.Layers && f.err == nil; i++ {
		var layer []stored
		for _, weight := range c.Block().Weights {
			layer = append(layer, f.weight(weight, fmt.Sprintf("%s.%d.", family.names.stem, i), family.names.modules[weight.Name]...))
		}
		w.layers = append(w.layers, layer)
	}
	if c.Labels != nil {
		f.prefix = ""
		w.classifier = f.weight(block.Weight{Op: block.Linear, Inputs: c.Width, Outputs: len(c.Labels)}, "", "classifier")
	}
	if f.err != nil {
		return nil, f.err
	}
	return w, nil
}

// A finder looks tensors up by name, and keeps its first error.
type finder struct {
	header header
	prefix string
	err    error
}

func (f *finder) tensor(name string, shape ...int) tensor {
	t, err := f.header.tensor(f.prefix+name, shape...)
	f.err = cmp.Or(f.err, err)
	return t
}

// weight finds the modules that make up a weight, each of which has an equal share of its outputs.
func (f *finder) weight(w block.Weight, stem string, modules ...string) stored {
	s, outputs := stored{Weight: w}, w.Outputs/len(modules)
	for _, module := range modules {
		weight, bias, shape := stem+module+".weight", stem+module+".bias", []int{outputs, w.Inputs}
		if w.Op == block.Norm {
			shape = shape[:1]
			if f.header.tensors[f.prefix+stem+module+".gamma"] != nil { // TensorFlow's names
				weight, bias = stem+module+".gamma", stem+module+".beta"
			}
		}
		s.weights, s.biases = append(s.weights, f.tensor(weight, shape...)), append(s.biases, f.tensor(bias, outputs))
	}
	return s
}

// segments accepts any number of rows, since only the first is used.
func (f *finder) segments(width int) tensor {
	const name = "embeddings.token_type_embeddings.weight"
	rows := 1
	if info := f.header.tensors[f.prefix+name]; info != nil && len(info.Shape) > 0 {
		rows = max(1, int(min(info.Shape[0], 1<<16)))
	}
	return f.tensor(name, rows, width)
}

// A stored is a Linear or a Norm that is still in its file.
type stored struct {
	block.Weight
	weights, biases stack // [Outputs][Inputs] and [Outputs]
}

// Layer reads layer i, counted from 0, into new memory.
func (w *Weights) Layer(i int) (layer Layer, err error) {
	if i < 0 || i >= len(w.layers) {
		return nil, fmt.Errorf("there is no layer %d among %d", i, len(w.layers))
	}
	for _, s := range w.layers[i] {
		m, rows := simd.NewMatrix(s.Inputs+1, s.Outputs), make([]float32, s.Outputs*s.Inputs)
		if err := cmp.Or(s.weights.read(rows, 0), s.biases.read(m.Row(s.Inputs), 0)); err != nil {
			return nil, err
		}
		simd.Transpose(m.RowRange(0, s.Inputs), asMatrix(rows, s.Inputs))
		layer = append(layer, m)
	}
	return layer, nil
}

func asMatrix(rows []float32, cols int) simd.Matrix {
	return simd.Matrix{Rows: len(rows) / cols, Cols: cols, Stride: cols, Data: rows}
}
