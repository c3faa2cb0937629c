package transformer

import (
	"context"

	"github.com/tagloom/tagloom/nerlib/internal/block"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// A batch owns the buffers of one thread. Its sequences lie end to end, with no padding.
// N is the number of their subwords, and W is the model's Width.
type batch struct {
	model *Model

	states simd.Matrix // [N][W]
	mean   simd.Matrix // [N][W]
	logits simd.Matrix // [N][Labels]

	qkv        simd.Matrix // [N][3W] queries, keys and values; the attention output overwrites the queries
	transposed simd.Matrix // [W][N] the queries
	scores     simd.Matrix // [a sequence's keys][Heads][maxQueries]
	scratch    simd.Matrix // for their softmax

	vars      [block.Vars]simd.Matrix // for one chunk of rows
	quantized simd.Quantized          // the chunk's input to an int8 product
}

func (b *batch) run(ctx context.Context, sequences [][]int32, want Want) error {
	if err := b.embed(sequences); err != nil {
		return err
	}
	m, rows := b.model, b.states.Rows
	b.qkv.Resize(rows, 3*m.config.Width)
	if want&Mean != 0 {
		b.mean.Resize(rows, m.config.Width)
		clear(b.mean.Data)
	}
	for i := range m.layers {
		if err := ctx.Err(); err != nil {
			return err
		}
		b.layer(m.layers[i], sequences)
		if want&Mean != 0 {
			for row := range rows {
				simd.Add(b.mean.Row(row), b.mean.Row(row), b.states.Row(row))
			}
		}
	}
	if want&Mean != 0 {
		simd.Scale(b.mean.Data, b.mean.Data, 1/float32(max(1, len(m.layers))))
	}
	if want&Logits != 0 {
		b.logits.Resize(rows, len(m.config.Labels))
		m.classifier.Apply(b.logits, b.states)
	}
	return nil
}

func (b *batch) output(from, to int, want Want) (out Output) {
	if want&Last != 0 {
		out.Last = b.states.RowRange(from, to)
	}
	if want&Mean != 0 {
		out.Mean = b.mean.RowRange(from, to)
	}
	if want&Logits != 0 {
		out.Logits = b.logits.RowRange(from, to)
	}
	return out
}

func (b *batch) embed(sequences [][]int32) error {
	m, c, rows := b.model, &b.model.config, 0
	for _, ids := range sequences {
		rows += len(ids)
	}
	b.states.Resize(rows, c.Width)
	row, padding := 0, c.firstPosition-1
	for _, ids := range sequences {
		next := c.firstPosition
		for _, id := range ids {
			state, position := b.states.Row(row), padding
			if int(id) != padding {
				position, next = next, next+1
			}
			if err := m.subwords.read(state, int(id)); err != nil {
				return err
			}
			simd.Add(state, state, m.positions[position*c.Width:])
			simd.LayerNorm(state, state, m.norm.gain, m.norm.bias, c.Epsilon)
			row++
		}
	}
	return nil
}
