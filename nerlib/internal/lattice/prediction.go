package lattice

import (
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/fastcrf"
)

// A Prediction is what a model makes of one sentence.
type Prediction struct {
	*Decoder
	Number   int // among the sentences scanned
	Sentence *data.Sentence
	Heads    []HeadPrediction // by head

	Spans         []crf.Span // at every depth, in the order of [data.Sentence.Mentions]
	Collisions    []int      // the tokens at which heads vote for different labels
	Probabilities []float64  // of the spans, once weighed

	Raised, Dropped int // the answers that backing off made coarser, and the spans that it left out

	Causes          []crf.Span  // the tokens of which there is evidence, labelled with the number of its source
	WithoutEvidence *Prediction // without that evidence, if it was asked for

	suspected []Suspicion // from Suspect, until Suspicions takes them
}

// A HeadPrediction is what one head makes of it.
type HeadPrediction struct {
	Emissions [][]float64 // [token][form]
	Path      []int       // under Summed, each token's likeliest tag among those of its label
	Spans     []crf.Span
	Inner     [][][]float64 // [depth][token][form]: the emissions of a nested model's inner CRFs

	distribution   *crf.Distribution // once asked for
	marginals      [][]float64       // likewise; by wanted label
	ownMarginals   [][]float64       // likewise; by state
	logProbability *float64          // likewise; of what it decoded
}

// change replaces the emissions of each of the head's CRFs.
func (h *HeadPrediction) change(with func(emissions [][]float64) [][]float64) {
	h.Emissions, h.Inner = with(h.Emissions), slices.Clone(h.Inner)
	for depth, inner := range h.Inner {
		h.Inner[depth] = with(inner)
	}
}

// Decode finds the spans from the emissions. A head that has a path already keeps it.
func (r *Prediction) Decode() (err error) {
	for k, view := range r.PerHead {
		h := &r.Heads[k]
		if h.Path == nil {
			h.Path, err = crf.Viterbi(h.Emissions, view.Transitions)
		}
		if err != nil {
			return err
		}
		h.Spans = view.Reader.Read(h.Path)
		if r.Summed {
			r.sum(k)
		}
	}
	r.Spans = r.Heads[0].Spans
	if len(r.Heads) > 1 {
		r.merge()
	}
	if r.BackOff != nil {
		r.BackOff.apply(r)
	}
	if len(r.PerHead[0].Inner) > 0 {
		r.decodeInner()
	}
	if r.BackOff != nil && r.BackOff.Score {
		r.Sentence = r.BackOff.coarsened(r.Sentence, r.Spans)
	}
	return nil
}

// sum decodes head k through its summed marginals.
func (r *Prediction) sum(k int) {
	h, reader := &r.Heads[k], r.PerHead[k].Reader
	h.Spans = r.Distribution(k).Summed(reader)
	clear(h.Path)
	for _, span := range h.Spans {
		for t := span.Start; t < span.End; t++ {
			p := r.OwnMarginals(k)[t]
			for state := range p {
				if reader.Labels[BeginOf(state)] == span.Label && (h.Path[t] == 0 || p[state] > p[StateOf(h.Path[t])]) {
					h.Path[t] = BeginOf(state)
				}
			}
		}
	}
}

// Distribution returns head k's probability of every path.
func (r *Prediction) Distribution(k int) *crf.Distribution {
	h := &r.Heads[k]
	if h.distribution == nil {
		h.distribution, _ = crf.New(h.Emissions, r.PerHead[k].Transitions) // Decode has found a path
	}
	return h.distribution
}

// Marginals returns head k's probability of each wanted label at each token.
func (r *Prediction) Marginals(k int) [][]float64 {
	h, labels := &r.Heads[k], r.PerHead[k].Reader.Labels
	if h.marginals == nil {
		h.marginals = sumColumns(r.Distribution(k).Marginals(), len(r.Labels), func(form int) int { return labels[form] })
	}
	return h.marginals
}

// OwnMarginals returns head k's probability of each of its states at each token.
func (r *Prediction) OwnMarginals(k int) [][]float64 {
	h := &r.Heads[k]
	if h.ownMarginals == nil {
		h.ownMarginals = sumColumns(r.Distribution(k).Marginals(), len(r.PerHead[k].States), StateOf)
	}
	return h.ownMarginals
}

// FindMarginals computes every head's OwnMarginals now, which another thread may be free to do.
func (r *Prediction) FindMarginals() {
	for k := range r.Heads {
		r.OwnMarginals(k)
	}
}

// sumColumns adds each column of p to the one of n columns that into names.
func sumColumns(p [][]float64, n int, into func(column int) int) [][]float64 {
	sums := make([][]float64, len(p))
	for t, row := range p {
		sums[t] = make([]float64, n)
		for column, x := range row {
			sums[t][into(column)] = min(1, sums[t][into(column)]+x)
		}
	}
	return sums
}

// Weigh finds the probability of each span, at the temperature of a decoder. Among
// several heads, it is the highest that any gives to exactly that span. In a nested model, it is the sum over the depths.
func (r *Prediction) Weigh(d *Decoder) {
	warm := r.By(d)
	r.Probabilities = make([]float64, len(r.Spans))
	for i, span := range r.Spans {
		if r.BackOff != nil {
			r.Probabilities[i] = r.BackOff.probability(warm, span)
			continue
		}
		for k, view := range r.PerHead {
			r.Probabilities[i] = max(r.Probabilities[i], warm.Distribution(k).SpanProbability(view.Reader, span))
		}
	}
	warm.addInner(r.Probabilities, negligible)
}

// WeighQuickly is Weigh to within rounding, where nothing else is asked of the distributions.
func (r *Prediction) WeighQuickly(d *Decoder) {
	r.Probabilities = nil
	if len(r.Spans) == 0 {
		return
	} else if r.BackOff != nil { // a tag's probability is then that of all the tags under it
		r.Weigh(d)
		return
	}
	warm := r.By(d)
	for k, view := range warm.PerHead {
		quick := fastcrf.SpanProbabilities(warm.Heads[k].Emissions, view.Transitions, view.Reader, r.Spans)
		if quick == nil {
			r.Weigh(d)
			return
		}
		for i, p := range r.Probabilities {
			quick[i] = max(quick[i], p)
		}
		r.Probabilities = quick
	}
	warm.addInner(r.Probabilities, negligible)
}

// By returns the same spans, with the probabilities of a tempered decoder.
func (r *Prediction) By(d *Decoder) *Prediction {
	if d == r.Decoder {
		return r
	}
	warm := &Prediction{Decoder: d, Number: r.Number, Sentence: r.Sentence, Spans: r.Spans}
	for _, h := range r.Heads {
		tempered := HeadPrediction{Emissions: h.Emissions, Path: h.Path, Spans: h.Spans, Inner: h.Inner}
		tempered.change(func(cold [][]float64) [][]float64 {
			emissions := make([][]float64, len(cold))
			for t, row := range cold {
				emissions[t] = make([]float64, len(row))
				for form, score := range row {
					emissions[t][form] = score / d.temperature
				}
			}
			return emissions
		})
		warm.Heads = append(warm.Heads, tempered)
	}
	return warm
}

// IsGold reports whether the sentence's own mentions have exactly this one.
func (r *Prediction) IsGold(span crf.Span) bool {
	s, label := r.Sentence, r.Name(span.Label)
	if s.Marks != nil {
		return slices.Contains(s.Marks, data.Mark{Start: s.Tokens[span.Start].Start, End: s.Tokens[span.End-1].End, Label: label})
	}
	named := data.Span{Start: span.Start, End: span.End, Label: label}
	return slices.Contains(s.Spans, named) || slices.Contains(s.Nested, named)
}
