package transformer

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/block"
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
	bias := make([]float32, s.Outputs)
	if err := s.biases.read(bias, 0); err != nil {
		return packed{}, err
	}
	return pack(s.Weight, s.weights.read, bias, precision)
}

// packTuned packs a weight from a matrix of a [Layer].
func packTuned(w block.Weight, m simd.Matrix, precision Precision) (packed, error) {
	if m.Rows != w.Inputs+1 || m.Cols != w.Outputs {
		return packed{}, fmt.Errorf("a tuned layer has %d weights where this model has %d", m.Rows*m.Cols, (w.Inputs+1)*w.Outputs)
	}
	for i := range m.Rows {
		if !finite(m.Row(i)) {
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

// packLayer packs a layer from its file or, if tuned is not nil, from that.
func packLayer(layer []stored, tuned *Layer, precision Precision) (weights []packed, err error) {
	if tuned != nil && len(*tuned) != len(layer) {
		return nil, fmt.Errorf("a tuned layer has %d weights where this model has %d", len(*tuned), len(layer))
	}
	weights = make([]packed, len(layer))
	for i := 0; i < len(layer) && err == nil; i++ {
		if tuned != nil {
			weights[i], err = packTuned(layer[i].Weight, (*tuned)[i], precision)
		} else {
			weights[i], err = layer[i].pack(precision)
		}
	}
	return weights, err
}
