package plan

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/text"
	"github.com/tagloom/tagloom/nerlib/internal/maxent"
	"github.com/tagloom/tagloom/nerlib/internal/model"
)

// Fingerprint is a hash of all that the weights will depend on.
func (p *Plan) Fingerprint() string {
	untrained := model.Model{Spec: p.Spec}
	if p.Info.Kind == model.MaxEnt {
		untrained.Tagger = &maxent.Tagger{Model: &maxent.Model{Templates: p.Features}}
	}
	h, hash := untrained.Header(), sha256.New()
	h.Info.Warnings, h.Info.Settings.Threads = nil, 1
	h.Info.Cutting = ""                 // the text shows all that the tokenizer does to the weights
	_ = json.NewEncoder(hash).Encode(h) // the plan has refused the numbers that JSON cannot hold
	hash.Write(p.trainingText())
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// trainingText returns all that training reads of the corpora.
func (p *Plan) trainingText() (all []byte) {
	put := func(text string, numbers ...int) {
		all = append(binary.AppendUvarint(all, uint64(len(text))), text...)
		for _, n := range numbers {
			all = binary.AppendUvarint(all, uint64(n))
		}
	}
	for _, c := range p.Sources {
		for _, part := range []*data.Corpus{c.Train, c.Dev} {
			for passage := range p.Passages(part) {
				put("passage", len(passage))
				for _, s := range passage {
					put("sentence", len(s.Tokens), len(s.Spans)+len(s.Partial))
					for t := range s.Tokens {
						put(text.Word(s.Word(t)))
						if p.Info.POS {
							put(s.POS[t])
						}
					}
					for _, span := range s.Labelled() {
						put(span.Label, span.Start, span.End)
					}
					for _, spans := range append([]data.Discontinuous{s.Nested}, s.Discontinuous...) {
						for _, span := range spans {
							put(span.Label, span.Start, span.End, len(spans))
						}
					}
					for _, mark := range s.Marks {
						put(mark.Label, mark.Start, mark.End)
					}
				}
			}
			put("end")
		}
	}
	return all
}
