package transformer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/nerlib/internal/block"
	"github.com/tagloom/tagloom/nerlib/internal/checkpoint"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// A Layer holds the weights of one layer in memory: a matrix for each [block.Weight].
type Layer []simd.Matrix

// Weights says where each of a model's weights lies in its files. It is safe for concurrent use.
type Weights struct {
	Config Config

	subwords                      *checkpoint.Tensor
	positions, segments, relative *checkpoint.Tensor // each is nil if the model has none
	relativeNorm                  stored

	embedding, head []stored   // by block.Weight
	layers          [][]stored // by layer and block.Weight
}

// Read checks that the tensors, which take size bytes on disk, have the weights that c describes. It reads none of their numbers.
func Read(c Config, tensors checkpoint.Tensors, size int64) (*Weights, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	f := finder{config: c, tensors: tensors, names: families[c.Family].names}
	for _, prefix := range encoderPrefixes {
		if _, found := tensors[prefix+f.names.subwords+".weight"]; found {
			f.prefix = prefix
		}
	}
	w := &Weights{Config: c, subwords: f.tensor(f.names.subwords+".weight", c.Vocabulary, c.embeddingWidth())}
	if !c.noPositions {
		w.positions = f.tensor("embeddings.position_embeddings.weight", c.firstPosition+c.Window, c.embeddingWidth())
	}
	if !c.noSegments {
		w.segments = f.segments()
	}
	if c.relative.Span > 0 {
		w.relative = f.tensor("encoder.rel_embeddings.weight", 2*c.relative.Span, c.Width)
	}
	if c.relativeNorm {
		w.relativeNorm = f.weight(block.Weight{Name: "relative_norm", Op: block.Norm, Inputs: 1, Outputs: c.Width}, 0)
	}
	w.embedding = f.weights(c.embeddingBlock(), 0)
	for i := 0; i < c.Layers && f.err == nil; i++ {
		w.layers = append(w.layers, f.weights(c.Block(i), i))
	}
	if c.Labels != nil {
		f.prefix, f.names.modules = "", headModules
		w.head = f.weights(c.headBlock(), 0)
	}
	const mostShared = 32 // a model may tie its layers, but a small file must not claim any amount of memory
	if f.err == nil && f.bytes > mostShared*size {
		f.err = errors.New("the weights are damaged: too many of their tensors lie in the same place")
	}
	if f.err != nil {
		return nil, f.err
	}
	return w, nil
}

// A finder looks tensors up by name, and keeps its first error.
type finder struct {
	config  Config
	tensors checkpoint.Tensors
	names   tensorNames
	prefix  string
	bytes   int64 // of the tensors so far
	err     error
}

func (f *finder) has(name string) bool {
	_, found := f.tensors[f.prefix+name]
	return found
}

func (f *finder) tensor(name string, shape ...int) *checkpoint.Tensor {
	t, found := f.tensors[f.prefix+name]
	switch {
	case f.err != nil:
	case !found:
		f.err = fmt.Errorf("the weights do not fit the configuration: they lack %s", f.prefix+name)
	case !slices.Equal(t.Shape, shape):
		f.err = fmt.Errorf("the weights do not fit the configuration: %s has the shape %v, not %v", f.prefix+name, t.Shape, shape)
	default:
		f.bytes, f.err = f.bytes+t.Bytes(), t.Check()
	}
	return &t
}

func (f *finder) weights(b block.Block, layer int) (all []stored) {
	for _, w := range b.Weights {
		all = append(all, f.weight(w, layer))
	}
	return all
}

// weight finds the modules that make up a weight, each of which has an equal share of its outputs.
func (f *finder) weight(w block.Weight, layer int) stored {
	modules, c := f.names.modules[w.Name], &f.config
	s, outputs := stored{w, make(stack, len(modules)), make(stack, len(modules))}, w.Outputs/len(modules)
	for i, module := range modules {
		module = strings.Replace(module, "#", strconv.Itoa(layer), 1)
		weight, bias, shape, unbiased := module+".weight", module+".bias", []int{outputs, w.Inputs}, f.names.unbiased
		switch {
		case w.Op == block.Norm && f.has(module+".gamma"): // TensorFlow's names
			weight, bias, shape = module+".gamma", module+".beta", shape[:1]
		case w.Op == block.Norm:
			shape = shape[:1]
		case w.Name == "convolution":
			shape = []int{outputs, c.Width, c.Layout.Kernel}
		case w.Name == "projection":
			unbiased = families[c.Family].projectFirst
		case w.Name == "positions" && !c.relative.Uses(i):
			continue
		}
		s.weights[i] = f.tensor(weight, shape...)
		if !unbiased || f.has(bias) {
			s.biases[i] = f.tensor(bias, outputs)
		}
	}
	return s
}

// segments accepts any number of rows, since only the first is used.
func (f *finder) segments() *checkpoint.Tensor {
	const name = "embeddings.token_type_embeddings.weight"
	rows := 1
	if shape := f.tensors[f.prefix+name].Shape; len(shape) > 0 {
		rows = max(1, shape[0])
	}
	return f.tensor(name, rows, f.config.embeddingWidth())
}

// A stored is a Linear or a Norm that is still in its file.
type stored struct {
	block.Weight
	weights, biases stack // [Outputs][Inputs] and [Outputs]
}

// A stack is tensors of one shape, read as if the rows of each came after those of the one before. A nil tensor is all zeros.
type stack []*checkpoint.Tensor

// reader returns a reader of the stack, which has so many rows and columns in all.
func (s stack) reader(allRows, cols int) (simd.RowReader, error) {
	readers, rows := make([]simd.RowReader, len(s)), allRows/len(s)
	for i, t := range s {
		var err error
		readers[i] = func(dst []float32, _ int) error { clear(dst); return nil }
		if t != nil {
			readers[i], err = t.Rows()
		}
		if err != nil {
			return nil, err
		}
	}
	return func(dst []float32, first int) error {
		for len(dst) > 0 {
			n := min(len(dst)/cols, rows-first%rows)
			if err := readers[first/rows](dst[:n*cols], first%rows); err != nil {
				return err
			}
			dst, first = dst[n*cols:], first+n
		}
		return nil
	}, nil
}

// read returns the whole stack in new memory, with no gaps between its rows.
func (s stack) read(rows, cols int) (simd.Matrix, error) {
	read, err := s.reader(rows, cols)
	if err != nil {
		return simd.Matrix{}, err
	}
	m := asMatrix(make([]float32, rows*cols), cols)
	return m, read(m.Data, 0)
}

// Layer reads layer i, counted from 0, into new memory.
func (w *Weights) Layer(i int) (layer Layer, err error) {
	if i < 0 || i >= len(w.layers) {
		return nil, fmt.Errorf("there is no layer %d among %d", i, len(w.layers))
	}
	for _, s := range w.layers[i] {
		rows, errRows := s.weights.read(s.Outputs, s.Inputs)
		bias, errBias := s.biases.read(s.Outputs, 1)
		if err := cmp.Or(errRows, errBias); err != nil {
			return nil, err
		}
		m := simd.NewMatrix(s.Inputs+1, s.Outputs)
		simd.Transpose(m.RowRange(0, s.Inputs), rows)
		copy(m.Row(s.Inputs), bias.Data)
		layer = append(layer, m)
	}
	return layer, nil
}

// Relative reads the embeddings of relative positions, as every layer takes them. It has no rows if the model has none.
func (w *Weights) Relative() (simd.Matrix, error) {
	c := &w.Config
	if w.relative == nil {
		return simd.Matrix{}, nil
	}
	m, err := stack{w.relative}.read(2*c.relative.Span, c.Width)
	if err != nil || !c.relativeNorm {
		return m, err
	}
	norm, err := w.relativeNorm.pack(Float32)
	for i := 0; i < m.Rows && err == nil; i++ {
		simd.LayerNorm(m.Row(i), m.Row(i), norm.gain, norm.bias, c.Epsilon)
	}
	return m, err
}

func asMatrix(rows []float32, cols int) simd.Matrix {
	return simd.Matrix{Rows: len(rows) / cols, Cols: cols, Stride: cols, Data: rows}
}
