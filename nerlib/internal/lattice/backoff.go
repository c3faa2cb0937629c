package lattice

import (
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/crf"
)

// A BackOff answers with the finest tag that is sure enough. Under it a
// label stands for its tag, and so for all the wanted labels under that.
type BackOff struct {
	Least float64 // the probability that an answer must have
	Keep  bool    // a span that has it under no tag stays, under its likeliest
	Score bool    // a sentence's own spans are gold, and are read at the depth of the answers

	Answers []Answer // by the label of a span: the wanted labels, Other first, and then the tags above them
	Weigher *Decoder // gives the probabilities
}

// An Answer is a label that a span may get.
type Answer struct {
	Name, Tag string
	Depth     int // of the tag: 1 for a root, and else one more than that of its deepest parent

	covers  map[string]bool // the wanted labels under it
	above   []int           // the answers to try in its place, finest first
	readers []crf.Reader    // by head; what it covers has label 1
}

// BackingOff returns a decoder that backs off through the hierarchy of its tag-set, by the probabilities at a temperature.
func (d *Decoder) BackingOff(b BackOff, h *hierarchy.Hierarchy, temperature float64) *Decoder {
	depth := map[string]int{}
	for _, tag := range h.Tags() {
		depth[tag] = 1
		for _, parent := range h.Parents(tag) {
			depth[tag] = max(depth[tag], depth[parent]+1)
		}
	}
	b.Answers = []Answer{{Name: hierarchy.Other}}
	for _, label := range d.Labels[1:] {
		b.Answers = append(b.Answers, Answer{Name: label, Tag: d.Wanted.Tag(label)})
	}
	own := len(b.Answers)
	for _, tag := range h.Tags() {
		has := slices.ContainsFunc(b.Answers, func(a Answer) bool { return a.Tag == tag })
		if !has && slices.ContainsFunc(b.Answers[:own], func(a Answer) bool { return h.Under(a.Tag, tag) }) {
			b.Answers = append(b.Answers, Answer{Name: tag, Tag: tag})
		}
	}
	for i := 1; i < len(b.Answers); i++ {
		a := &b.Answers[i]
		a.Depth, a.covers = max(1, depth[a.Tag]), map[string]bool{}
		if i >= own && slices.Contains(d.Labels, a.Name) { // the tag-set has that name for another tag
			a.Name += " (any)"
		}
		for j, other := range b.Answers {
			if j < own && (j == i || h.Under(other.Tag, a.Tag)) {
				a.covers[other.Name] = true
			}
			if other.Tag != a.Tag && h.Under(a.Tag, other.Tag) {
				a.above = append(a.above, j)
			}
		}
		slices.SortStableFunc(a.above, func(x, y int) int { return depth[b.Answers[y].Tag] - depth[b.Answers[x].Tag] })
		a.readers = d.readersOf(a.covers)
	}
	backing := *d
	backing.BackOff = &b
	b.Weigher = backing.Tempered(temperature)
	return &backing
}

func (d *Decoder) readersOf(covered map[string]bool) (readers []crf.Reader) {
	for _, v := range d.PerHead {
		reader := crf.Reader{Labels: make([]int, v.Forms()), Joins: v.Reader.Joins}
		for form, label := range v.Reader.Labels {
			if covered[d.Labels[label]] {
				reader.Labels[form] = 1
			}
		}
		readers = append(readers, reader)
	}
	return readers
}

// probability returns that of exactly this span being under its answer's tag. Among several heads it is the highest.
func (b *BackOff) probability(r *Prediction, span crf.Span) (highest float64) {
	for k, reader := range b.Answers[span.Label].readers {
		highest = max(highest, r.Distribution(k).SpanProbability(reader, crf.Span{Start: span.Start, End: span.End, Label: 1}))
	}
	return highest
}

// apply replaces a prediction's decoded spans.
func (b *BackOff) apply(r *Prediction) {
	warm, rest := r.By(b.Weigher), r.Spans
	var answers []crf.Span
	for len(rest) > 0 {
		answer, probability := b.choose(warm, answers, rest)
		if probability < b.Least && !b.Keep {
			r.Dropped, rest = r.Dropped+1, rest[1:]
			continue
		}
		for len(answers) > 0 && answers[len(answers)-1].End > answer.Start {
			answers = answers[:len(answers)-1]
		}
		for len(rest) > 0 && rest[0].Start < answer.End {
			rest = rest[1:]
		}
		answers = append(answers, answer)
	}
	for _, answer := range answers {
		if !slices.Contains(r.Spans, answer) {
			r.Raised++
		}
	}
	r.Spans = answers
}

// applyInside gives each inner mention the finest answer that is sure enough, and drops it if none is.
func (b *BackOff) applyInside(r *Prediction, mentions []crf.Span) (answers []crf.Span) {
	tried := *r
	tried.Spans = nil
	for _, m := range mentions {
		for _, label := range append([]int{m.Label}, b.Answers[m.Label].above...) {
			tried.Spans = append(tried.Spans, crf.Span{Start: m.Start, End: m.End, Label: label})
		}
	}
	tried.Weigh(b.Weigher)
	at := 0
	for _, m := range mentions {
		n := 1 + len(b.Answers[m.Label].above)
		switch sure := slices.IndexFunc(tried.Probabilities[at:at+n], func(p float64) bool { return p >= b.Least }); {
		case sure >= 0 || b.Keep:
			answers, r.Raised = append(answers, tried.Spans[at+max(0, sure)]), r.Raised+min(1, max(0, sure))
		default:
			r.Dropped++
		}
		at += n
	}
	return answers
}

// choose returns the finest answer for the span rest[0] that is sure enough, else the likeliest. A
// tag may take in the touching spans under it, as a Name does a First Name and a Last Name.
func (b *BackOff) choose(r *Prediction, before, rest []crf.Span) (best crf.Span, highest float64) {
	const reach = 3 // spans on either side
	span := rest[0]
	best, highest = span, b.probability(r, span)
	for _, label := range append([]int{span.Label}, b.Answers[span.Label].above...) {
		if highest >= b.Least {
			break
		}
		under := func(s crf.Span) bool { return s.Label == label || slices.Contains(b.Answers[s.Label].above, label) }
		starts, ends := []int{span.Start}, []int{span.End}
		for i := len(before) - 1; i >= 0 && len(starts) <= reach && before[i].End == starts[len(starts)-1] && under(before[i]); i-- {
			starts = append(starts, before[i].Start)
		}
		for i := 1; i < len(rest) && i <= reach && rest[i].Start == rest[i-1].End && under(rest[i]); i++ {
			ends = append(ends, rest[i].End)
		}
		for _, start := range starts {
			for _, end := range ends {
				wider := crf.Span{Start: start, End: end, Label: label}
				if p := b.probability(r, wider); p > highest {
					best, highest = wider, p
				}
			}
		}
	}
	return best, highest
}

// coarsened returns a sentence whose gold entities have the label of an answer that overlaps them and lies above theirs.
func (b *BackOff) coarsened(s *data.Sentence, answers []crf.Span) *data.Sentence {
	coarse, inBytes := *s, make([]crf.Span, len(answers))
	for i, a := range answers {
		inBytes[i] = crf.Span{Start: s.Tokens[a.Start].Start, End: s.Tokens[a.End-1].End, Label: a.Label}
	}
	coarse.Spans = coarsen(b, s.Spans, answers, func(end, start int) bool { return end == start })
	coarse.Nested = coarsen(b, s.Nested, answers, func(end, start int) bool { return end == start })
	coarse.Marks = coarsen(b, s.Marks, inBytes, func(end, start int) bool { return strings.TrimSpace(s.Text[end:start]) == "" })
	return &coarse
}

// coarsen joins the entities of different labels that touch under one answer, as any coarser tag-set does.
func coarsen[S data.Span | data.Mark](b *BackOff, gold []S, answers []crf.Span, touch func(end, start int) bool) (coarse []S) {
	last, lastAt := data.Span{}, -1
	for _, entity := range gold {
		span := data.Span(entity)
		isExact := func(a crf.Span) bool { return a.Start == span.Start && a.End == span.End }
		hasExact := slices.ContainsFunc(answers, isExact) // then an answer at another depth is not about this entity
		at := slices.IndexFunc(answers, func(a crf.Span) bool {
			return a.Start < span.End && span.Start < a.End && b.Answers[a.Label].covers[span.Label] && isExact(a) == hasExact
		})
		if at >= 0 {
			joined := data.Span{Start: span.Start, End: span.End, Label: b.Answers[answers[at].Label].Name}
			if at == lastAt && last.Label != span.Label && last.End <= span.Start && touch(last.End, span.Start) {
				joined.Start, coarse = data.Span(coarse[len(coarse)-1]).Start, coarse[:len(coarse)-1]
			}
			entity = S(joined)
		}
		coarse, last, lastAt = append(coarse, entity), span, at
	}
	return coarse
}
