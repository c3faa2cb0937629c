package transformer

import (
	"context"

	"github.com/tagloom/tagloom/nerlib/internal/block"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// A batch owns the buffers of one thread. Its sequences lie end to end, with no padding.
type batch struct {
	model  *Model
	starts []int // the first row of each sequence, and then the number of rows

	whole     [block.Vars]simd.Matrix // the variables that have a row for every subword; the attention output overwrites the queries
	mean      simd.Matrix             // of the states after each layer
	attention attention

	vars      [block.Vars]simd.Matrix // for one chunk of rows
	quantized simd.Quantized          // the chunk's input to an int8 product
}

func newBatch(m *Model) *batch {
	return &batch{model: m, attention: attention{positions: map[block.Scoring]*block.Positions{}}}
}

func (b *batch) run(ctx context.Context, sequences [][]int32, want Want) error {
	m, rows := b.model, 0
	b.starts = append(b.starts[:0], 0)
	for _, ids := range sequences {
		rows += len(ids)
		b.starts = append(b.starts, rows)
	}
	states := &b.whole[block.States]
	states.Resize(rows, m.config.Width)
	b.whole[block.QKV].Resize(rows, 3*m.config.Width)
	if err := b.embed(sequences); err != nil {
		return err
	}
	if want&Mean != 0 {
		b.mean.Resize(rows, m.config.Width)
		clear(b.mean.Data)
	}
	for _, layer := range m.layers {
		if err := ctx.Err(); err != nil {
			return err
		}
		b.apply(layer)
		if want&Mean != 0 {
			for row := range rows {
				simd.Add(b.mean.Row(row), b.mean.Row(row), states.Row(row))
			}
		}
	}
	if want&Mean != 0 {
		simd.Scale(b.mean.Data, b.mean.Data, 1/float32(max(1, len(m.layers))))
	}
	if want&Logits != 0 {
		b.whole[block.Logits].Resize(rows, len(m.config.Labels))
		b.apply(m.head)
	}
	return nil
}

func (b *batch) output(from, to int, want Want) (out Output) {
	if want&Last != 0 {
		out.Last = b.whole[block.States].RowRange(from, to)
	}
	if want&Mean != 0 {
		out.Mean = b.mean.RowRange(from, to)
	}
	if want&Logits != 0 {
		out.Logits = b.whole[block.Logits].RowRange(from, to)
	}
	return out
}

func (b *batch) embed(sequences [][]int32) error {
	m, c, embedded := b.model, &b.model.config, &b.whole[block.Embedded]
	embedded.Resize(b.whole[block.States].Rows, c.embeddingWidth())
	row, padding := 0, c.firstPosition-1
	for _, ids := range sequences {
		next := c.firstPosition
		for _, id := range ids {
			sum, position := embedded.Row(row), padding
			if int(id) != padding {
				position, next = next, next+1
			}
			if err := m.subwords(sum, int(id)); err != nil {
				return err
			}
			simd.Add(sum, sum, m.positions.Row(position))
			row++
		}
	}
	b.apply(m.embedding)
	return nil
}
