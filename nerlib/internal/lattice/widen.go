package lattice

import (
	"math"
	"slices"

	"github.com/tagloom/tagloom/nerlib/crf"
)

// Widened returns a decoder whose heads also have states that the model never learnt. Only evidence can
// lead a path through one, and the tokens around it are scored as if it were Other.
func (d *Decoder) Widened(added []State) *Decoder {
	if len(added) == 0 {
		return d
	}
	widened := *d
	widened.narrow, widened.PerHead = d, slices.Clone(d.PerHead)
	for k, v := range d.PerHead {
		wide := newHead(v.Name, slices.Concat(v.States, added))
		for from, row := range v.Follows {
			copy(wide.Follows[from], row)
		}
		own := func(form int) int {
			if form >= v.Forms() {
				return 0
			}
			return form
		}
		widened.PerHead[k].Head = wide
		widened.PerHead[k].change(func(narrow *crf.Transitions) *crf.Transitions {
			return crf.NewTransitions(wide.Forms(), func(from, to int) float64 {
				if max(from, to) >= v.Forms() && !wide.Allowed(from, to) {
					return math.Inf(-1)
				}
				return narrow.Score(own(from), own(to))
			})
		})
		widened.PerHead[k].Reader = crf.Reader{Labels: d.labelsOf(wide), Joins: func(from, to int) bool {
			if max(from, to) >= v.Forms() {
				return isInside(to)
			}
			return v.Reader.Joins(from, to)
		}}
	}
	return &widened
}

// Narrow returns the decoder with only the model's own states.
func (d *Decoder) Narrow() *Decoder {
	if d.narrow == nil {
		return d
	}
	return d.narrow
}

// Widen moves a prediction whose emissions have been found from the narrow decoder to the wide one.
func (r *Prediction) Widen(d *Decoder) {
	if r.Decoder == d {
		return
	}
	r.Decoder = d
	for k, v := range d.PerHead {
		r.Heads[k].change(func(emissions [][]float64) [][]float64 {
			rows := slices.Collect(slices.Chunk(slices.Repeat([]float64{math.Inf(-1)}, len(r.Sentence.Tokens)*v.Forms()), v.Forms()))
			for t, row := range emissions {
				copy(rows[t], row)
			}
			return rows
		})
	}
}
