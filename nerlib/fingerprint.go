package nerlib

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/text"
)

// algorithmVersion changes whenever the same inputs would train to other weights.
const algorithmVersion = 1

// Fingerprint returns a name for everything that [Train] depends on: the text and labels
// that it would read, the hierarchy, the vectors, encoder or gazetteers, the settings but for the threads,
// and the version of the algorithm. On one machine, equal fingerprints give equal models.
func Fingerprint(config Config, corpora ...*data.Corpus) (string, error) {
	m, sources, err := planned(config, corpora)
	if err != nil {
		return "", err
	}
	return m.fingerprint(sources), nil
}

// fingerprint is for a model that is planned, and not yet trained.
func (m *Model) fingerprint(sources []*source) string {
	h, hash := m.header(), sha256.New()
	h.Info.Warnings, h.Info.Settings.Threads = nil, 1
	h.Info.Cutting = ""                 // the text shows all that the tokenizer does to the weights
	_ = json.NewEncoder(hash).Encode(h) // the plan has refused the numbers that JSON cannot hold
	hash.Write(m.trainingText(sources))
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// trainingText returns all that training reads of the corpora.
func (m *Model) trainingText(sources []*source) (all []byte) {
	put := func(text string, numbers ...int) {
		all = append(binary.AppendUvarint(all, uint64(len(text))), text...)
		for _, n := range numbers {
			all = binary.AppendUvarint(all, uint64(n))
		}
	}
	for _, c := range sources {
		for _, part := range []*data.Corpus{c.train, c.dev} {
			for passage := range m.passages(part) {
				put("passage", len(passage))
				for _, s := range passage {
					put("sentence", len(s.Tokens), len(s.Spans)+len(s.Partial))
					for t := range s.Tokens {
						put(text.Word(s.Word(t)))
						if m.info.POS {
							put(s.POS[t])
						}
					}
					for _, span := range s.Labelled() {
						put(span.Label, span.Start, span.End)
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
