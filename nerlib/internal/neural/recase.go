package neural

import (
	"hash/crc32"
	"math/rand/v2"
	"strings"
)

// Recase adds copies of the passages without their letter case, which an epoch sometimes takes in place of their originals.
// It follows Mayhew, Tsygankova and Roth (2019), "ner and pos when nothing is capitalized". Call it after the last Add.
//
// Only one passage in so many gets a copy. Its text chooses it, so that all seeds share a pretrained encoder's cached states.
func (e *Examples) Recase(oneIn uint32, probability float64) {
	e.recasing = probability
	for i, words := range e.Words() {
		if crc32.ChecksumIEEE([]byte(strings.Join(words, " ")))%oneIn == 0 && e.AddUncased(i) {
			e.Targets[i].uncased = int32(len(e.Passages) - 1)
			e.originals = append(e.originals, int32(i))
		}
	}
}

// recased replaces some of an epoch's passages by their copies.
func (e *Examples) recased(passages []int32, rng *rand.Rand) []int32 {
	for i, passage := range passages {
		if uncased := e.Targets[passage].uncased; uncased > 0 && rng.Float64() < e.recasing {
			passages[i] = uncased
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
