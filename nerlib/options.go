package nerlib

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/score"
)

// Options say how a model should answer. Each call uses those that concern it.
type Options struct {
	// TagSet names the tag-set to answer in: one of the hierarchy's, or that of a
	// training corpus. By default a corpus is scored in its own, and text is
	// tagged in the union of the training tag-sets, under the hierarchy's names.
	TagSet string
	// Like asks for the tag-set of a corpus instead.
	Like *data.Corpus
	// Fine makes Marginals answer in the model's own states.
	Fine bool

	Match       score.Match   // default strict
	Consolidate Consolidation // default ByMarginal
	Decode      Decoding      // default Viterbi

	// Calibrated scales probabilities and marginals by the temperature that was fitted
	// on dev data. It changes no entity. By default they are the CRF's exact ones.
	Calibrated bool
	// Recall makes redaction hide at least this share of the entity tokens of the dev
	// data, by a threshold on marginals. By default it hides what Tag finds.
	Recall float64

	NBest   int // readings for Tag to list for each sentence; default none
	Limit   int // the most cases that Collisions, Errors and Features list, or tokens in Marginals; default no limit
	Threads int // default all cores
}

// TagSets returns the names that [Options.TagSet] may have.
func (m *Model) TagSets() []string {
	var names []string
	for _, t := range m.hierarchy.TagSets() {
		names = append(names, t.Name())
	}
	for _, c := range m.sources {
		if !slices.Contains(names, c.Name) {
			names = append(names, c.Name)
		}
	}
	return names
}

// A question is a decoder for the tag-set that the options ask for, with what the asker should know.
type question struct {
	*decoder
	match    score.Match
	gold     *data.Corpus // in that tag-set; nil for plain text
	scaledBy float64      // the temperature of its probabilities, if they have one
	warnings []string
}

func (m *Model) ask(opts Options, gold *data.Corpus) (*question, error) {
	threads, consolidate := cmp.Or(opts.Threads, runtime.GOMAXPROCS(0)), cmp.Or(opts.Consolidate, ByMarginal)
	match, err := score.ParseMatch(string(opts.Match))
	if err := cmp.Or(err, checkThreads(threads), oneOf("consolidation", consolidate, Consolidations()...),
		oneOf("decoding", cmp.Or(opts.Decode, Viterbi), Decodings()...),
		require(opts.Limit >= 0, "the limit cannot be negative")); err != nil {
		return nil, err
	}
	q := &question{match: match}
	var own, wanted *hierarchy.TagSet
	if gold != nil {
		if q.gold, err = testSplit(gold); err != nil {
			return nil, err
		}
		if err := checkSpans(q.gold); err != nil {
			return nil, err
		}
		if own, err = m.tagSetOf(q.gold); err != nil {
			return nil, err
		}
	}
	if wanted, err = m.wanted(opts, own); err != nil {
		return nil, err
	}
	q.decoder = m.newDecoder(wanted, consolidate, threads)
	q.decoding = cmp.Or(opts.Decode, q.decoding)

	if untaught := q.untaught(); len(untaught) > 0 {
		q.warn("%s cannot predict %s: its training corpora did not teach that", m.name(), strings.Join(untaught, ", "))
	}
	if m.info.Unfinished {
		q.warn("%s is unfinished: its training was stopped", m.name())
	}
	if gold != nil {
		q.gold = regold(q.gold, own, wanted)
		q.warnOfGold()
	}
	return q, nil
}

func (q *question) warn(format string, args ...any) {
	q.warnings = append(q.warnings, fmt.Sprintf(format, args...))
}

func (q *question) warnOfGold() {
	const noticeable = 0.2 // real corpora repeat a few sentences across their splits
	if share := shareSeen(q.model.seen.train, q.gold); share > noticeable {
		q.warn("%s trained on the sentences that hold %.0f%% of the entities of %s, so this score is too kind", q.model.name(), 100*share, q.gold)
	} else if shareSeen(q.model.seen.dev, q.gold) > noticeable {
		q.warn("%s chose its best epoch on %s, so this score is a little too kind", q.model.name(), q.gold)
	}
	marked := q.gold.Labels()
	if unmarked := slices.DeleteFunc(q.wanted.Labels(), func(l string) bool { return slices.Contains(marked, l) }); len(unmarked) > 0 {
		q.warn("%s has no gold %s, so every prediction of that counts as wrong", q.gold, strings.Join(unmarked, ", "))
	}
}

// testSplit returns the split that scores a model: the selected one, else test.
func testSplit(c *data.Corpus) (*data.Corpus, error) {
	if c.Selected != "" {
		return c, nil
	}
	return c.Select(data.Test)
}

func (m *Model) wanted(opts Options, byDefault *hierarchy.TagSet) (*hierarchy.TagSet, error) {
	switch {
	case opts.Like != nil:
		return m.tagSetOf(opts.Like)
	case opts.TagSet != "":
		if t, err := m.hierarchy.TagSet(opts.TagSet); err == nil {
			return t, nil
		}
		for _, c := range m.sources {
			if c.Name == opts.TagSet {
				return m.tagSetOf(c)
			}
		}
		return nil, fmt.Errorf("%s knows no tag-set %q%s", m.name(), opts.TagSet, hierarchy.DidYouMean(opts.TagSet, m.TagSets()))
	case byDefault != nil:
		return byDefault, nil
	}
	training, err := m.trainingTagSets()
	if err != nil {
		return nil, err
	}
	return m.hierarchy.Union("union", training...), nil
}

// tagSetOf binds a corpus to the model's hierarchy. Where the model has none, any new label is a new tag.
func (m *Model) tagSetOf(c *data.Corpus) (*hierarchy.TagSet, error) {
	if !m.flat {
		return c.TagSet(m.hierarchy)
	}
	h, err := data.Flat(append([]*data.Corpus{c}, m.sources...)...)
	if err != nil {
		return nil, err
	}
	return h.TagSet(c.Name)
}

// regold reads a corpus's labels in another tag-set.
func regold(c *data.Corpus, own, wanted *hierarchy.TagSet) *data.Corpus {
	to, same := map[string]string{}, true
	for _, label := range c.Labels() {
		to[label] = wanted.Label(own.Fine(label)...)
		same = same && to[label] == label
	}
	if same {
		return c
	}
	return c.Relabel(to)
}
