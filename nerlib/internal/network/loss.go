package network

import (
	"errors"

	"gorgonia.org/gorgonia"

	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// An Example is a passage to learn from. The LSTMs read it whole, and the CRF a sentence at a time.
type Example struct {
	Words []int32    // indices into the trainer's words; at least one
	Head  int        // the CRF that it teaches
	Masks []crf.Mask // one for each sentence

	Discounts crf.Discounts // nil, or a row for each word
}

// A crfLoss is the loss of a batch, summed over its examples and divided by
// the batch size. It finds its gradient on the way.
type crfLoss struct {
	net      *Network
	pool     *pool
	packing  *packing
	examples []Example
	divisor  float64

	sum float64 // of the last batch's losses
	err error

	transitions []*crf.Transitions // by head
	workers     []lossWorker       // by thread
	shares      []lossShare        // by example
	dScores     simd.Matrix
}

type lossWorker struct {
	crf.Loss
	emissions
}

type lossShare struct {
	loss         float64
	err          error
	dTransitions simd.Matrix
}

// emissions is reusable memory for one sentence's scores, as package crf takes them.
type emissions struct {
	cells []float64
	rows  [][]float64
}

func (e *emissions) of(scores simd.Matrix, p *packing, sentence int) [][]float64 {
	if n := p.lengths[sentence] * scores.Cols; len(e.cells) < n {
		e.cells = make([]float64, 2*n)
	}
	e.rows = e.rows[:0]
	for t := range p.lengths[sentence] {
		row := e.cells[t*scores.Cols:][:scores.Cols]
		for s, x := range scores.Row(p.row(sentence, t)) {
			row[s] = float64(x)
		}
		e.rows = append(e.rows, row)
	}
	return e.rows
}

// loss applies l to the scores of all heads. It is the cost itself, so its
// gradient nodes take the gradient of the cost to be 1.
func (g *graph) loss(scores, transitions *node, l *crfLoss) *node {
	l.pool, l.workers = g.pool, make([]lossWorker, g.pool.threads)
	for head := range l.net.shape.Heads {
		l.transitions = append(l.transitions, l.net.Transitions(head))
	}
	var cost *node
	total := new(gorgonia.F32)
	cost = g.apply(&op{
		name:  "loss",
		total: total,
		do: func(_ *simd.Matrix, in []simd.Matrix) {
			l.forward(in[0])
			*total = gorgonia.F32(l.sum / l.divisor)
		},
		diff: func(*node) gorgonia.Nodes {
			return gorgonia.Nodes{
				g.apply(&op{name: "loss/scores", do: func(out *simd.Matrix, _ []simd.Matrix) { *out = l.dScores }}, cost),
				g.apply(&op{name: "loss/transitions", do: l.byTransitions}, cost),
			}
		},
	}, scores, transitions)
	return cost
}

func (l *crfLoss) forward(scores simd.Matrix) {
	for head, transitions := range l.transitions {
		transitions.Reset(l.net.transitionScore(head), func(n int, do func(from, to int)) { l.pool.split(n, tileCols, do) })
	}
	l.dScores.Resize(scores.Rows, scores.Cols)
	for len(l.shares) < len(l.examples) {
		l.shares = append(l.shares, lossShare{})
	}
	l.pool.run(len(l.examples), func(i, thread int) { l.example(i, scores, &l.workers[thread]) })
	l.sum, l.err = 0, nil
	for _, share := range l.shares[:len(l.examples)] {
		l.sum, l.err = l.sum+share.loss, errors.Join(l.err, share.err)
	}
}

func (l *crfLoss) example(i int, scores simd.Matrix, w *lossWorker) {
	e, share := l.examples[i], &l.shares[i]
	first, S := l.net.firstColumn(e.Head), l.net.shape.Heads[e.Head].States
	share.dTransitions.Resize(S+1, S+1)
	clear(share.dTransitions.Data)
	scale := 1 / l.divisor
	narrow := func(x float64) float32 {
		const big = 1 << 12 // adding it rounds away what would breed denormal numbers
		return float32((x + big - big) * scale)
	}
	emissions, at := w.of(scores.ColRange(first, first+S), l.packing, i), 0
	share.loss = 0
	for _, mask := range e.Masks {
		var loss float64
		var discounts crf.Discounts
		if e.Discounts != nil {
			discounts = e.Discounts[at : at+len(mask)]
		}
		if loss, share.err = w.ComputeDiscounted(emissions[at:at+len(mask)], l.transitions[e.Head], mask, discounts); share.err != nil {
			return
		}
		for t := range mask {
			row := l.dScores.Row(l.packing.row(i, at+t))
			clear(row)
			for s, x := range w.DEmissions(t) {
				row[first+s] = narrow(x)
			}
		}
		for from := crf.Edge; from < S; from++ {
			row := share.dTransitions.Row(edgeLast(from, S))
			for to, x := range w.DTransitions(from)[:len(row)] {
				row[to] += narrow(x)
			}
		}
		share.loss, at = share.loss+loss, at+len(mask)
	}
}

func (l *crfLoss) byTransitions(out *simd.Matrix, _ []simd.Matrix) {
	out.Resize(l.net.transitions.Rows, l.net.transitions.Cols)
	clear(out.Data)
	l.pool.split(out.Cols, 1, func(from, to int) {
		for i, e := range l.examples {
			sum := l.net.headTransitions(*out, e.Head)
			for row := from; row < min(to, sum.Rows); row++ {
				addTo(sum.Row(row), l.shares[i].dTransitions.Row(row))
			}
		}
	})
}
