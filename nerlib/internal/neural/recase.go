package neural

import (
	"hash/crc32"
	"math/rand/v2"
	"strings"

	"github.com/tagloom/tagloom/nerlib/internal/encoder"
)

// Recase adds copies of the passages in one letter case, which an epoch sometimes takes in place of their originals.
// It follows Mayhew, Tsygankova and Roth (2019), "ner and pos when nothing is capitalized". Call it after the last Add.
//
// A network that marks all text in one letter case alike needs one kind of copy; see [encoder.Text.Caseless].
// A pretrained encoder needs lower case and capitals, and must read each copy once, which is most of the cost of training. So with
// one, only some passages have a copy. Their text chooses them, so that all seeds share the encoder's cached states.
// With lowerAll, every passage has a copy in lower case all the same.
func (e *Examples) Recase(lowerAll bool) {
	oneIn, cases := []uint32{10, 10}, []func(string) string{strings.ToLower, strings.ToUpper}
	if lowerAll {
		oneIn[0] = 1
	}
	e.recasing = 0.35
	if e.Caseless {
		oneIn, cases, e.recasing = []uint32{1}, []func(string) string{encoder.Uncased}, 0.05
	}
	for i, words := range e.Words() {
		hash := crc32.ChecksumIEEE([]byte(strings.Join(words, " ")))
		for k, recase := range cases {
			if (hash+uint32(k))%oneIn[k] == 0 && e.AddCopy(i, recase) {
				e.Targets[i].copies = append(e.Targets[i].copies, int32(len(e.Passages)-1))
				e.originals = append(e.originals, int32(i))
			}
		}
	}
}

// recased replaces some of an epoch's passages by their copies.
func (e *Examples) recased(passages []int32, rng *rand.Rand) []int32 {
	for i, passage := range passages {
		copies := e.Targets[passage].copies
		if len(copies) == 0 {
			continue
		}
		if k := int(rng.Float64() / e.recasing); k < len(copies) {
			passages[i] = copies[k]
		}
	}
	return passages
}

// target returns the target of a passage, or of the passage that it is a copy of.
func (e *Examples) target(passage int32) *Target {
	if n := int(passage) - len(e.Targets); n >= 0 {
		passage = e.originals[n]
	}
	return &e.Targets[passage]
}
