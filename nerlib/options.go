package nerlib

import (
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/rules"
	"github.com/tagloom/tagloom/nerlib/score"
)

// Options say how a model should answer. Each call uses those that concern it.
type Options struct {
	// TagSet names the tag-set to answer in: one of the hierarchy's, that of a training
	// corpus, or a list such as "PER,LOC" (see [hierarchy.Hierarchy.ParseTagSet]). By default a corpus is
	// scored in its own, and text is tagged in the union of the training tag-sets, under the hierarchy's names.
	TagSet string
	// Like asks for the tag-set of a corpus instead.
	Like *data.Corpus
	// Hierarchy takes the place of the model's own, with other parents and tag-sets above its fine
	// tags. A tag-set of it, or a list, that needs finer tags than the model has is refused.
	Hierarchy *hierarchy.Hierarchy
	// BackOff gives each entity the finest tag that has this calibrated probability, and leaves out one that has
	// it under no tag, though redaction hides it. An answer is then correct if the gold tag lies under it.
	BackOff float64
	// Rules force tags on some tokens, or forbid them, and the model reads the rest in that light. A tag
	// that it never learnt is added to its answers, unless they are in a tag-set that lacks it.
	Rules *rules.Rules
	// Pins do the like for single tokens of the text of Tag and Marginals, and overrule Rules.
	Pins *Pins
	// Fine makes Marginals answer in the model's own states.
	Fine bool

	Match       score.Match   // default strict
	Consolidate Consolidation // default ByMarginal
	Decode      Decoding      // default Viterbi

	// By default probabilities and marginals are calibrated: scaled by a temperature that was fitted on dev
	// data, which changes no entity. Exact asks for the CRF's own instead. Calibrated makes it an error that a
	// model has no dev data, where by default such a model gives its exact ones.
	Exact, Calibrated bool
	// Recall makes redaction hide at least this share of the entity tokens of text like the
	// dev data, by a threshold on marginals. By default it promises no recall.
	Recall float64
	// Hiding says what else redaction hides or leaves, and how.
	Hiding  *Hiding
	redacts bool // the tag-set only names what is found, and the kept tags are Other

	// Precision is that of a pretrained encoder. By default it is that which the model was trained with.
	Precision Precision

	// Label makes Errors count and list only the mistakes in which it is the gold or the predicted label.
	Label string

	NBest   int // readings for Tag to list for each sentence; default none
	Limit   int // the most cases that Collisions, Errors and Features list, or tokens in Marginals; default no limit
	Threads int // default all cores
}

// TagSets returns the names that [Options.TagSet] may have, besides lists of tags.
func (m *Model) TagSets() []string {
	var names []string
	for _, t := range m.hierarchy.TagSets() {
		names = append(names, t.Name())
	}
	for _, c := range m.corpora {
		if !slices.Contains(names, c.Name) {
			names = append(names, c.Name)
		}
	}
	return names
}

// A Decoding picks one reading of a sentence.
type Decoding string

// The decodings. In Indep and MTL each head decodes for itself, and then they vote.
const (
	Viterbi Decoding = "viterbi" // the reading of the best path; for MaxEnt, of the greedy one
	Summed  Decoding = "summed"  // the best well-formed path through the marginals, summed to the tag-set asked for
)

// Decodings returns the ways to decode.
func Decodings() []Decoding { return []Decoding{Viterbi, Summed} }

// A Consolidation settles a collision: a token for which the heads of Indep or
// MTL vote for different labels. Other is no vote.
type Consolidation string

// The consolidations of section 3.1 of the paper.
const (
	ByRandom   = Consolidation(lattice.ByRandom)   // any of the labels, by a hash of the seed, the sentence and the position
	BySequence = Consolidation(lattice.BySequence) // that of the head whose best path is likeliest
	ByMarginal = Consolidation(lattice.ByMarginal) // that of the head whose own tag has the highest marginal
)

// Consolidations returns the ways to settle a collision.
func Consolidations() []Consolidation { return []Consolidation{ByRandom, BySequence, ByMarginal} }
