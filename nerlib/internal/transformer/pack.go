package transformer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/block"
	"github.com/tagloom/tagloom/nerlib/internal/checkpoint"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// A packed is a Linear or a Norm, ready to be applied. It has one of floats, bytes and gain.
type packed struct {
	floats     *simd.Packed
	bytes      *simd.PackedInt8
	gain, bias []float32
}

// pack packs a weight whose rows, [Outputs][Inputs], come from read.
func pack(w block.Weight, read simd.RowReader, bias []float32, precision Precision) (p packed, err error) {
	switch {
	case w.Op == block.Norm:
		p.gain, p.bias = make([]float32, w.Outputs), bias
		err = read(p.gain, 0)
	case precision == Int8:
		p.bytes, err = simd.PackInt8(w.Inputs, read, bias)
	default:
		p.floats, err = simd.Pack(w.Inputs, read, bias)
	}
	return p, err
}

func (s stored) pack(precision Precision) (packed, error) {
	bias, errBias := s.biases.read(s.Outputs, 1)
	read, err := s.weights.reader(s.Outputs, s.Inputs)
	if err := cmp.Or(err, errBias); err != nil {
		return packed{}, err
	}
	return pack(s.Weight, read, bias.Data, precision)
}

// multiply applies a Linear. In int8 it reads the input from quantized, and else from in.
func (p *packed) multiply(out, in simd.Matrix, quantized *simd.Quantized) {
	if p.bytes != nil {
		p.bytes.Apply(out, quantized)
	} else {
		p.floats.Apply(out, in)
	}
}

// packTuned packs a weight from a matrix of a [Layer].
func packTuned(w block.Weight, m simd.Matrix, precision Precision) (packed, error) {
	if m.Rows != w.Inputs+1 || m.Cols != w.Outputs {
		return packed{}, fmt.Errorf("a tuned layer has %d weights where this model has %d", m.Rows*m.Cols, (w.Inputs+1)*w.Outputs)
	}
	for i := range m.Rows {
		if !checkpoint.Finite(m.Row(i)) {
			return packed{}, errors.New("a tuned layer holds a number that is not finite")
		}
	}
	read := func(dst []float32, first int) error {
		rows := asMatrix(dst, w.Inputs)
		simd.Transpose(rows, m.RowRange(0, w.Inputs).ColRange(first, first+rows.Rows))
		return nil
	}
	return pack(w, read, slices.Clone(m.Row(w.Inputs)), precision)
}

// packStage packs a block's weights from their file or, if tuned is not nil, from that.
func packStage(b block.Block, weights []stored, tuned *Layer, precision Precision) (s *stage, err error) {
	if tuned != nil && len(*tuned) != len(weights) {
		return nil, fmt.Errorf("a tuned layer has %d weights where this model has %d", len(*tuned), len(weights))
	}
	s = &stage{Block: b, precision: precision, weights: make([]packed, len(weights))}
	for i := 0; i < len(weights) && err == nil; i++ {
		if tuned != nil {
			s.weights[i], err = packTuned(weights[i].Weight, (*tuned)[i], precision)
		} else {
			s.weights[i], err = weights[i].pack(precision)
		}
	}
	return s, err
}

// projectPositions computes a layer's queries and keys of relative positions, which no text changes.
func (s *stage) projectPositions(embeddings simd.Matrix) {
	_, rest := splitAt(s.Steps, block.Attention)
	w := rest[0].Weight
	var quantized simd.Quantized
	quantized.Resize(embeddings.Rows, s.Width)
	for i := 0; i < embeddings.Rows && s.precision == Int8; i++ {
		quantized.SetRow(i, embeddings.Row(i))
	}
	projected := simd.NewMatrix(embeddings.Rows, s.Weights[w].Outputs)
	s.weights[w].multiply(projected, embeddings, &quantized)
	s.positionQueries, s.positionKeys = simd.NewMatrix(s.Width, embeddings.Rows), simd.NewMatrix(embeddings.Rows, s.Width)
	simd.Transpose(s.positionQueries, projected.ColRange(0, s.Width))
	for i := range embeddings.Rows {
		copy(s.positionKeys.Row(i), projected.Row(i)[s.Width:])
	}
}
