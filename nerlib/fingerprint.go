package nerlib

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"iter"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/text"
)

// algorithmVersion changes whenever the same inputs would train to other weights.
const algorithmVersion = 1

// Fingerprint returns a name for everything that [Train] depends on: the text and labels
// that it would read, the hierarchy, the vectors, encoder or gazetteers, the settings but for the threads,
// and the version of the algorithm. On one machine, equal fingerprints give equal models.
func Fingerprint(config Config, corpora ...*data.Corpus) (string, error) {
	keys, err := Fingerprints(config, corpora...)
	if err != nil {
		return "", err
	}
	return first(keys), nil
}

// Fingerprints yields the [Fingerprint], and then those under which earlier releases
// may have stored the same training: there, the number of threads was part of it, and text was cut otherwise.
func Fingerprints(config Config, corpora ...*data.Corpus) (iter.Seq[string], error) {
	m, sources, err := planned(config, corpora)
	if err != nil {
		return nil, err
	}
	return func(yield func(string) bool) {
		for key := range m.fingerprints(sources) {
			if !yield(key) {
				return
			}
		}
		if !slices.ContainsFunc(corpora, wasCutOtherwise) {
			return
		}
		config.firstCutting = true
		if earlier, sources, err := planned(config, corpora); err == nil {
			earlier.fingerprints(sources)(yield)
		}
	}, nil
}

func first(keys iter.Seq[string]) (key string) {
	for key = range keys {
		break
	}
	return key
}

// fingerprints is for a model that is planned, and not yet trained.
func (m *Model) fingerprints(sources []*source) iter.Seq[string] {
	const usualThreads = 128 // at most
	h, threads := m.header(), []int{1, m.info.Settings.Threads}
	for n := 2; n <= usualThreads; n++ {
		threads = append(threads, n)
	}
	h.Info.Warnings, h.Info.Cutting = nil, "" // the text shows all that the cutting does to the weights
	return func(yield func(string) bool) {
		text := m.trainingText(sources)
		for _, h.Info.Settings.Threads = range threads {
			hash := sha256.New()
			_ = json.NewEncoder(hash).Encode(h) // the plan has refused the numbers that JSON cannot hold
			hash.Write(text)
			if !yield(hex.EncodeToString(hash.Sum(nil)[:16])) {
				return
			}
		}
	}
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
