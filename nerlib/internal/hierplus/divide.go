package hierplus

import (
	"math"

	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// A division says which of a label's mentions have an unannotated tag. The loss does not care how a
// label is divided, so left to itself it gives every mention to one side.
type division struct {
	*Share
	texts map[string]*opinion
}

// An opinion is what the teachers make of all the mentions that have one text.
type opinion struct {
	mentions float64
	logOdds  float64 // of the tag against the plain state, added up over the mentions
	weight   float64 // of the tag in Z_y, against the plain state's 1
}

// note takes the teachers' opinion of each mention of the label in a sentence.
func (d *division) note(h *unannotatedTag, r *lattice.Prediction, spans []labelled) {
	for _, span := range spans {
		if span.label != d.Label {
			continue
		}
		if d.texts[span.text] == nil {
			d.texts[span.text] = &opinion{}
		}
		o := d.texts[span.text]
		o.mentions++
		for t := span.Start; t < span.End; t++ {
			o.logOdds += h.logOdds(r, t) / float64(span.End-span.Start)
		}
	}
}

// settle gives each text its weight. One that the source knows has the tag that it has there. For the
// others, the teachers' odds are lowered until they give the tag no more than the rest of its share.
func (d *division) settle(texts []string) {
	const sure, sharp, rounds = 100.0, 2, 40 // squaring the odds leaves the model little to decide
	var all, named float64
	var unknown []*opinion
	for _, text := range texts {
		o := d.texts[text]
		all += o.mentions
		switch has, known := d.names[text]; {
		case has:
			o.weight, named = sure, named+o.mentions
		case known:
			o.weight = 1 / sure
		default:
			unknown = append(unknown, o)
		}
	}
	room := d.Here*all - named
	if d.absent {
		room = 0
	}
	low, high := -40.0, 0.0
	for range rounds {
		bias, given := (low+high)/2, 0.0
		for _, o := range unknown {
			given += o.mentions / (1 + math.Exp(-o.logOdds/o.mentions-bias))
		}
		if given > room {
			high = bias
		} else {
			low = bias
		}
	}
	for _, o := range unknown {
		o.weight = min(sure, max(1/sure, math.Exp(sharp*(o.logOdds/o.mentions+low))))
	}
}
