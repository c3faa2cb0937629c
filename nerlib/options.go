package nerlib

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/view"
	"github.com/tagloom/tagloom/nerlib/rules"
	"github.com/tagloom/tagloom/nerlib/score"
)

// Options say how a model should answer. The zero value works. A call refuses an option that it would not use.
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
	// Pins do the same for single tokens of the text of Tag and Marginals, and overrule Rules.
	Pins []Pin
	// Fine makes Marginals answer in the model's own states.
	Fine bool

	Match       score.Match   // default strict
	Consolidate Consolidation // default ByMarginal
	Decode      Decoding      // default Viterbi; Summed for the ready-made model, and those that start from it

	// By default probabilities and marginals are calibrated: scaled by a temperature that was fitted on dev
	// data, which changes no entity. Exact asks for the CRF's own instead. Calibrated makes it an error that a
	// model has no dev data, where by default such a model gives its exact ones.
	Exact, Calibrated bool
	// Recall makes redaction hide at least this share of the entity tokens of text like the
	// dev data, by a threshold on marginals. By default it promises no recall.
	Recall float64
	// Hiding says what else redaction hides or leaves, and how.
	Hiding *Hiding

	// Precision is that of a pretrained encoder. By default it is that which the model was trained with.
	Precision Precision

	// Label makes Errors count and list only the mistakes in which it is the gold or the predicted label.
	Label string

	NBest   int // label sequences for Tag to list for each sentence; default none
	Limit   int // the most cases that Collisions, Errors and Features list, or tokens in Marginals; default no limit
	Threads int // default all cores
}

// tagging returns the options of every call that tags text, and some more.
func tagging(more ...message.Option) []message.Option {
	return append(more, message.TagSet, message.Like, message.Hierarchy, message.Rules, message.Consolidate, message.Decode, message.Precision)
}

// check refuses any option but Threads and those that a task uses, and values that no task takes.
func (o Options) check(task string, uses ...message.Option) error {
	for field, value := range reflect.ValueOf(o).Fields() {
		option := message.Option("Options." + field.Name)
		isSet := !value.IsZero() && (value.Kind() != reflect.Slice || value.Len() > 0)
		if isSet && field.Name != "Threads" && !slices.Contains(uses, option) {
			return message.Errorf("%s has no effect on %s", option, task).Advise("leave it out")
		}
	}
	if o.Limit < 0 {
		return errors.New("the limit cannot be negative")
	}
	return cmp.Or(message.OneOf("consolidation", cmp.Or(o.Consolidate, ByMarginal), Consolidations()...),
		message.OneOf("decoding", cmp.Or(o.Decode, Viterbi), Viterbi, Summed))
}

// view checks the options of a task, and returns the model as it answers under them. scored is nil for plain text.
func (m *Model) view(task string, uses []message.Option, opts Options, scored *data.Corpus) (*view.View, error) {
	if err := opts.check(task, uses...); err != nil {
		return nil, err
	}
	asked := view.Options{
		TagSet: opts.TagSet, Like: opts.Like, Hierarchy: opts.Hierarchy, Rules: opts.Rules, BackOff: opts.BackOff,
		Consolidate: lattice.Consolidation(opts.Consolidate), Precision: opts.Precision, Threads: opts.Threads,
		Probabilities: slices.Contains(uses, message.Exact), Exact: opts.Exact, Calibrated: opts.Calibrated, Gold: scored,
	}
	if opts.Decode != "" {
		asked.Summed = new(opts.Decode == Summed)
	}
	if opts.Hiding != nil {
		asked.Redaction = &view.Redaction{Keep: opts.Hiding.Keep, Recall: opts.Recall}
	}
	return view.New(m.core, asked)
}

// backingOff returns the options of backing off, for a call that gives no probabilities of its own.
func (o Options) backingOff() []message.Option {
	if o.BackOff == 0 {
		return nil
	}
	return []message.Option{message.BackOff, message.Exact, message.Calibrated}
}

// A Pin says that a token is under a Tag or, with Not, that it is not. Answers are then conditional on that.
// It names the Token by its number, counting from 0 through the whole text, or every token that has a Text.
type Pin = view.Pin

// ParsePin reads one such as "3=City" or "Lincoln=!Name".
func ParsePin(text string) (pin Pin, err error) {
	at := strings.LastIndex(text, "=")
	pin.Tag, pin.Not = strings.CutPrefix(strings.TrimSpace(text[at+1:]), data.Not)
	pin.Text = strings.TrimSpace(text[:max(at, 0)])
	if pin.Text == "" || pin.Tag == "" {
		return pin, fmt.Errorf("%q is not a pin such as 3=City or Lincoln=!Name", text)
	}
	if n, err := strconv.Atoi(pin.Text); err == nil {
		pin.Token, pin.Text = n, ""
	}
	return pin, nil
}

// A Decoding picks one label sequence for a sentence.
type Decoding string

// The decodings. In Indep and MTL each head decodes for itself, and then they vote.
const (
	Viterbi Decoding = "viterbi" // the labels of the best path; for MaxEnt, of the greedy one
	Summed  Decoding = "summed"  // the best well-formed path through the marginals, summed to the tag-set asked for
)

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
