package pretrained

import (
	"context"
	"sort"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/tagloom/tagloom/nerlib/internal/nn"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
	"github.com/tagloom/tagloom/nerlib/internal/transformer"
)

// A window is one of a passage's, as it comes out of the transformer.
type window struct {
	transformer.Output
	passage  int
	layout   Layout
	firstRow int // among the subwords of all the passage's windows
	from, to int // its runs in the layout
}

// run splits passages into windows, and visits each: one at a time, and in no fixed order.
func (r *Runner) run(ctx context.Context, passages [][]string, want transformer.Want, threads int, visit func(window) error) error {
	layouts := make([]Layout, len(passages))
	_ = nn.ShareRanges(threads, len(passages), 64, func(from, to, _ int) error {
		for i := from; i < to; i++ {
			layouts[i] = r.layOut(passages[i])
		}
		return nil
	})
	var windows []window
	var sequences [][]int32
	for i, l := range layouts {
		w := window{passage: i, layout: l}
		for k, ids := range l.Windows {
			w.from, w.to = w.to, sort.Search(len(l.Runs), func(run int) bool { return l.Runs[run].Window > k })
			windows, sequences = append(windows, w), append(sequences, ids)
			w.firstRow += len(ids)
		}
	}
	return r.Run(ctx, sequences, want, threads, func(i int, out transformer.Output) error {
		w := windows[i]
		w.Output = out
		return visit(w)
	})
}

// Logits visits each word with a token classifier's scores for its first subword, one at a time and in no fixed order.
func (r *Runner) Logits(ctx context.Context, passages [][]string, threads int, visit func(passage, word int, logits []float32)) error {
	return r.run(ctx, passages, transformer.Logits, threads, func(w window) error {
		for i := w.from; i < w.to; i++ {
			if run := w.layout.Runs[i]; i == 0 || w.layout.Runs[i-1].Word != run.Word {
				visit(w.passage, run.Word, w.Logits.Row(run.From))
			}
		}
		return nil
	})
}

// States visits each passage, one at a time and in no fixed order, with a row of half floats
// for each word: the mean of its subwords, over the layers, times [Reference.StateScale]. The visitor may keep the rows.
func (r *Runner) States(ctx context.Context, passages [][]string, threads int, visit func(passage int, states []uint16) error) error {
	return r.states(ctx, passages, transformer.Mean, threads, visit)
}

// unfinished is a passage some of whose windows are still to come.
type unfinished struct {
	states []uint16
	runs   simd.Matrix // each one's share of its word's state
	left   int         // windows
}

// states is States. If the last layer is wanted too, its row for each subword follows the words' rows.
func (r *Runner) states(
	ctx context.Context, passages [][]string, want transformer.Want, threads int, visit func(int, []uint16) error,
) error {
	width, open := r.files.config.Width, map[int]*unfinished{}
	scale := r.files.reference("", "").StateScale()
	var spare []simd.Matrix
	return r.run(ctx, passages, want, threads, func(w window) error {
		words, p := len(passages[w.passage]), open[w.passage]
		if p == nil {
			rows := words
			if want&transformer.Last != 0 {
				rows += w.layout.Subwords()
			}
			p = &unfinished{states: make([]uint16, rows*width), left: len(w.layout.Windows)}
			if len(spare) > 0 {
				p.runs, spare = spare[len(spare)-1], spare[:len(spare)-1]
			}
			p.runs.Resize(len(w.layout.Runs), width)
			open[w.passage] = p
		}
		for i := range w.Last.Rows {
			simd.Scale(w.Last.Row(i), w.Last.Row(i), scale)
			simd.ToHalf(p.states[(words+w.firstRow+i)*width:][:width], w.Last.Row(i))
		}
		for i := w.from; i < w.to; i++ {
			run := w.layout.Runs[i]
			simd.Scale(p.runs.Row(i), w.Mean.Row(run.From), scale*run.Share)
			for subword := run.From + 1; subword < run.To; subword++ {
				blas32.Implementation().Saxpy(width, scale*run.Share, w.Mean.Row(subword), 1, p.runs.Row(i), 1)
			}
		}
		p.left--
		if p.left > 0 {
			return nil
		}
		for i, run := range w.layout.Runs { // in order, so that the sums do not depend on that of the windows
			if i > 0 && w.layout.Runs[i-1].Word == run.Word {
				simd.Add(p.runs.Row(i), p.runs.Row(i), p.runs.Row(i-1))
			}
			simd.ToHalf(p.states[run.Word*width:][:width], p.runs.Row(i))
		}
		delete(open, w.passage)
		spare = append(spare, p.runs)
		return visit(w.passage, p.states)
	})
}
