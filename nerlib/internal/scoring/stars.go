package scoring

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Rival is a model's F1 on a test set: overall, and on each unit (a document or a sentence).
type Rival struct {
	F1    float64
	Units []float64
}

// beats reports whether a is ahead of b, overall and by unit, at the paper's level of significance.
func (a Rival) beats(b Rival) bool {
	return a.F1 > b.F1 && floats.Sum(a.Units) > floats.Sum(b.Units) && Wilcoxon(a.Units, b.Units).P < 0.01
}

// Stars returns the index of the best rival, and which rivals get a star: those that significantly beat every
// rival that the best one significantly beats. If the best one beats none, none gets a star.
func Stars(rivals []Rival) (best int, stars []bool) {
	for i, r := range rivals {
		if r.F1 > rivals[best].F1 {
			best = i
		}
	}
	beaten := slices.DeleteFunc(slices.Clone(rivals), func(r Rival) bool { return !rivals[best].beats(r) })
	for _, r := range rivals {
		stars = append(stars, len(beaten) > 0 && !slices.ContainsFunc(beaten, func(other Rival) bool { return !r.beats(other) }))
	}
	return best, stars
}
