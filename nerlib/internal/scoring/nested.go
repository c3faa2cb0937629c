package scoring

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/score"
)

// isNested reports whether two of some spans overlap.
func isNested(spans []data.Span) bool {
	for i := 1; i < len(spans); i++ {
		if spans[i].Start < spans[i-1].End {
			return true
		}
	}
	return false
}

// areInner reports, for each span, whether it overlaps an outermost one.
func areInner(spans []data.Span) []bool {
	inner, end := make([]bool, len(spans)), 0
	for i, span := range spans {
		inner[i] = i > 0 && span.Start < end
		if !inner[i] {
			end = span.End
		}
	}
	return inner
}

// addNested is Add for spans that overlap. Each entity is paired at most once, at whatever depth the other side has it.
func (t *Tally) addNested(gold, predicted []data.Span) (sentence score.Counts) {
	if t.byToken() { // a token has each label once
		golds, predictions := t.unions(gold), t.unions(predicted)
		for label, spans := range golds {
			sentence.Add(t.Add(spans, predictions[label]))
			delete(predictions, label)
		}
		for _, spans := range predictions {
			sentence.Add(t.Add(nil, spans))
		}
		return sentence
	}
	innerGold, innerPredicted := areInner(gold), areInner(predicted)
	count := func(label string, isInner bool, c score.Counts) {
		t.count(&sentence, label, c)
		if isInner {
			t.Inner.Add(c)
		}
	}
	rules := []func(g, p data.Span) bool{isSame}
	if t.Match == score.Fuzzy {
		rules = append(rules, func(g, p data.Span) bool { return g.Label == p.Label })
	}
	partners, paired := pair(gold, predicted, rules...)
	for i, g := range gold {
		count(g.Label, innerGold[i], score.Counts{Gold: 1})
		if partners[i] >= 0 {
			count(g.Label, innerGold[i], score.Counts{Correct: 1, Predicted: 1})
		}
	}
	for j, p := range predicted {
		if !paired[j] {
			count(p.Label, innerPredicted[j], score.Counts{Predicted: 1})
		}
	}
	return sentence
}

// unions returns, by label, the runs of tokens that have it.
func (t *Tally) unions(spans []data.Span) map[string][]data.Span {
	runs := map[string][]data.Span{}
	for _, span := range spans {
		if t.Match == score.Binary {
			span.Label = anyLabel
		}
		if own := runs[span.Label]; len(own) > 0 && span.Start < own[len(own)-1].End {
			own[len(own)-1].End = max(own[len(own)-1].End, span.End)
		} else {
			runs[span.Label] = append(own, span)
		}
	}
	return runs
}

// AddWithGaps is Add for a sentence that may also have discontinuous entities. One is correct only if the other side has the same parts.
func (t *Tally) AddWithGaps(gold, predicted []data.Span, goldGapped, predictedGapped []data.Discontinuous) score.Counts {
	if len(goldGapped)+len(predictedGapped) == 0 {
		return t.Add(gold, predicted)
	}
	if t.byToken() {
		with := func(spans []data.Span, gapped []data.Discontinuous) []data.Span {
			all := slices.Concat(spans, slices.Concat(gapped...))
			return slices.SortedFunc(slices.Values(all), func(a, b data.Span) int { return a.Start - b.Start })
		}
		return t.Add(with(gold, goldGapped), with(predicted, predictedGapped))
	}
	sentence, byFirstPart := t.Add(gold, predicted), map[data.Span][]data.Discontinuous{}
	count := func(label string, c score.Counts) {
		t.count(&sentence, label, c)
		t.Discontinuous.Add(c)
	}
	for _, parts := range predictedGapped {
		count(parts[0].Label, score.Counts{Predicted: 1})
		byFirstPart[parts[0]] = append(byFirstPart[parts[0]], parts)
	}
	for _, parts := range goldGapped {
		count(parts[0].Label, score.Counts{Gold: 1})
		if at := slices.IndexFunc(byFirstPart[parts[0]], func(p data.Discontinuous) bool { return slices.Equal(p, parts) }); at >= 0 {
			count(parts[0].Label, score.Counts{Correct: 1})
			byFirstPart[parts[0]] = slices.Delete(byFirstPart[parts[0]], at, at+1)
		}
	}
	return sentence
}

func isSame(g, p data.Span) bool { return g == p }

// pair gives each gold span the index of its predicted partner, or -1, and says which predicted spans have one. Partners
// overlap and satisfy a rule. The rules are tried in order, and under each the spans that are most alike go first.
func pair(gold, predicted []data.Span, rules ...func(g, p data.Span) bool) (partners []int, paired []bool) {
	partners, paired = slices.Repeat([]int{-1}, len(gold)), make([]bool, len(predicted))
	var candidates [][2]int
	for i, j := range allOverlaps(gold, predicted) {
		candidates = append(candidates, [2]int{i, j})
	}
	likeness := func(c [2]int) float64 {
		g, p := gold[c[0]], predicted[c[1]]
		return float64(min(g.End, p.End)-max(g.Start, p.Start)) / float64(max(g.End, p.End)-min(g.Start, p.Start))
	}
	slices.SortStableFunc(candidates, func(a, b [2]int) int { return cmp.Compare(likeness(b), likeness(a)) })
	for _, fits := range rules {
		for _, c := range candidates {
			if i, j := c[0], c[1]; partners[i] < 0 && !paired[j] && fits(gold[i], predicted[j]) {
				partners[i], paired[j] = j, true
			}
		}
	}
	return partners, paired
}

// allOverlaps yields each i and j for which a[i] and b[j] share a token. The spans of either may overlap each other.
func allOverlaps(a, b []data.Span) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		var open []int // those of b that start before a[i] and may reach it
		next := 0
		for i, span := range a {
			for ; next < len(b) && b[next].Start < span.Start; next++ {
				open = append(open, next)
			}
			open = slices.DeleteFunc(open, func(j int) bool { return b[j].End <= span.Start })
			for _, j := range open {
				if !yield(i, j) {
					return
				}
			}
			for j := next; j < len(b) && b[j].Start < span.End; j++ {
				if !yield(i, j) {
					return
				}
			}
		}
	}
}

// nestedMistakes is Mistakes for spans that overlap. It lists each span once, with the other side's most like it.
func nestedMistakes(gold, predicted []data.Span) (mistakes []score.Mistake) {
	partners, paired := pair(gold, predicted, isSame, func(_, _ data.Span) bool { return true })
	for i, g := range gold {
		if partners[i] < 0 {
			mistakes = append(mistakes, score.Mistake{Kind: score.Missed, Gold: &g})
		} else {
			mistakes = appendMismatch(mistakes, g, predicted[partners[i]])
		}
	}
	return inOrder(appendSpurious(mistakes, predicted, paired))
}
