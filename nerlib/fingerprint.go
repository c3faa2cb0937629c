package nerlib

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"hash/fnv"
	"slices"

	"github.com/tagloom/tagloom/data"
)

// algorithmVersion changes whenever the same inputs would train to other weights.
const algorithmVersion = 1

// Fingerprint returns a name for everything that [Train] depends on: the text
// and labels that it would read, the hierarchy, the vectors or gazetteers, the settings,
// and the version of the algorithm. On one machine, equal fingerprints give equal models.
func Fingerprint(config Config, corpora ...*data.Corpus) (string, error) {
	m, courses, err := plan(config, corpora)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	w := bufio.NewWriter(hash)
	enc := json.NewEncoder(w)
	info := m.info
	info.Warnings = nil
	if err := enc.Encode(m.header(info, algorithmVersion)); err != nil {
		return "", err
	}
	var line []byte
	put := func(text string, numbers ...int) {
		line = append(binary.AppendUvarint(line[:0], uint64(len(text))), text...)
		for _, n := range numbers {
			line = binary.AppendUvarint(line, uint64(n))
		}
		_, _ = w.Write(line) // a hash takes whatever it is given
	}
	for _, c := range courses {
		for _, part := range []*data.Corpus{c.train, c.dev} {
			for passage := range passages(part.Documents, info.Settings.Context) {
				put("passage", len(passage))
				for _, s := range passage {
					put("sentence", len(s.Tokens), len(s.Spans))
					for t := range s.Tokens {
						if put(s.Word(t)); info.POS {
							put(s.POS[t])
						}
					}
					for _, span := range s.Spans {
						put(span.Label, span.Start, span.End)
					}
				}
			}
			put("end")
		}
	}
	if err := w.Flush(); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)[:16]), nil
}

// seenText holds sorted hashes of the sentences that a model trained on, and of
// those that chose its epoch, so that scoring can warn of them under any name.
type seenText struct{ train, dev []uint32 }

func sentenceHash(s *data.Sentence) uint32 {
	h := fnv.New32a()
	for t := range s.Tokens {
		h.Write([]byte(s.Word(t)))
		h.Write([]byte{0})
	}
	return h.Sum32()
}

func newSeenText(courses []*course) (seen seenText) {
	for _, c := range courses {
		for _, s := range c.train.Sentences() {
			seen.train = append(seen.train, sentenceHash(s))
		}
		for _, s := range c.dev.Sentences() {
			seen.dev = append(seen.dev, sentenceHash(s))
		}
	}
	slices.Sort(seen.train)
	slices.Sort(seen.dev)
	return seenText{slices.Compact(seen.train), slices.Compact(seen.dev)}
}

// shareSeen returns the share of a corpus's entities whose sentence is among the hashes.
func shareSeen(hashes []uint32, c *data.Corpus) float64 {
	seen, all := 0, 0
	for _, s := range c.Sentences() {
		if len(s.Spans) == 0 {
			continue
		}
		if _, found := slices.BinarySearch(hashes, sentenceHash(s)); found {
			seen += len(s.Spans)
		}
		all += len(s.Spans)
	}
	return float64(seen) / float64(max(all, 1))
}
