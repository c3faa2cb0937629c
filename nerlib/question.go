package nerlib

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
	"github.com/tagloom/tagloom/nerlib/internal/scoring"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
	"github.com/tagloom/tagloom/nerlib/score"
)

// A question is a scanner for the tag-set that the options ask for, with what the asker should know.
type question struct {
	*tagger.Scanner
	model    *Model
	match    score.Match
	gold     *data.Corpus // in that tag-set, and cut as the model cuts text; nil for plain text
	numbers  []int        // for each sentence of gold, that of the corpus as it was given
	given    int          // how many sentences that has
	scaledBy float64      // the temperature of its probabilities, if they have one
	warnings []string

	labels *redact.Labels                        // if it redacts
	ruling *ruling                               // or nil
	pinned map[*data.Sentence][]lattice.Evidence // by view
}

func (m *Model) ask(opts Options, gold *data.Corpus) (*question, error) {
	threads, consolidate := cmp.Or(opts.Threads, runtime.GOMAXPROCS(0)), cmp.Or(opts.Consolidate, ByMarginal)
	match, err := scoring.ParseMatch(string(opts.Match))
	if err := cmp.Or(err, checkThreads(threads), oneOf("consolidation", consolidate, Consolidations()...),
		oneOf("decoding", cmp.Or(opts.Decode, Viterbi), Decodings()...), opts.Precision.check(),
		require(opts.Limit >= 0, "the limit cannot be negative")); err != nil {
		return nil, err
	}
	if m, err = m.through(opts.Hierarchy); err == nil {
		m, err = m.knowing(opts.Rules)
	}
	if err != nil {
		return nil, err
	}
	q := &question{model: m, match: match}
	if gold != nil {
		if gold, err = testSplit(gold.Coarse(m.hierarchy)); err != nil {
			return nil, err
		}
	}
	wanted, listed, err := m.wanted(opts, gold)
	if err == nil && opts.redacts {
		wanted, err = q.hidden(wanted, opts)
	}
	if err != nil {
		return nil, err
	}
	q.Scanner = m.scanner(wanted, threads)
	q.Summed, q.Consolidate = opts.Decode == Summed, lattice.Consolidation(consolidate)
	q.Precision, q.Keep = cmp.Or(opts.Precision, m.info.Precision).resolve(), gold != nil

	if listed || opts.Hierarchy != nil {
		q.Through(m.translation)
	}
	q.Widen(m.unlearnt(opts.Rules))
	if listed || opts.Hierarchy != nil {
		err = q.checkFineEnough(listed)
	}
	if err := cmp.Or(err, q.obey(opts.Rules)); err != nil {
		return nil, err
	}
	if untaught := q.Untaught(); len(untaught) > 0 {
		q.warn("%s cannot predict %s: its training corpora did not teach that", m.name(), strings.Join(untaught, ", "))
	}
	if m.info.Unfinished {
		q.warn("%s is unfinished: its training was stopped", m.name())
	}
	if gold != nil {
		to, err := q.goldLabels(gold)
		if err != nil {
			return nil, err
		}
		q.cutGold(relabelled(gold, to))
		q.warnOfGold()
	}
	return q, q.backOff(opts.BackOff)
}

// hidden returns the tag-set of a redaction. It has the wanted labels, and its own for whatever else the model or the rules find.
func (q *question) hidden(wanted *hierarchy.TagSet, opts Options) (*hierarchy.TagSet, error) {
	m := q.model
	found := m.addedTagSets(opts.Rules)
	if training, err := m.trainingTagSets(); err == nil {
		found = append(training, found...)
	}
	wanted = wanted.CompletedBy(m.hierarchy.Union("union", found...))
	labels, err := redact.NewLabels(m.hierarchy, wanted, opts.Hiding.Keep)
	if err != nil {
		return nil, err
	}
	q.labels = labels
	return labels.Hidden, nil
}

func (q *question) warn(format string, args ...any) {
	q.warnings = append(q.warnings, fmt.Sprintf(format, args...))
}

// warnOfSeen says so if the model knows the text that it is scored on.
func (q *question) warnOfSeen() {
	const noticeable = 0.05 // real corpora repeat a few sentences across their splits
	if share := shareSeen(q.model.seen.train, q.gold); share > noticeable {
		q.warn("%s trained on the sentences that hold %.0f%% of the entities of %s, so this score is optimistic",
			q.model.name(), 100*share, q.gold)
	} else if shareSeen(q.model.seen.dev, q.gold) > noticeable {
		q.warn("%s chose its best epoch on %s, so this score is a little optimistic", q.model.name(), q.gold)
	}
	if q.gold.IsPartial() {
		q.warn("%s has partial labels: a prediction that they do not show to be wrong is not counted, so precision is optimistic", q.gold)
	}
}

func (q *question) warnOfGold() {
	q.warnOfSeen()
	marked := q.gold.Labels()
	if unmarked := slices.DeleteFunc(q.Wanted.Labels(), func(l string) bool { return slices.Contains(marked, l) }); len(unmarked) > 0 {
		q.warn("%s has no gold %s, so every prediction of that counts as wrong", q.gold, strings.Join(unmarked, ", "))
	}
}

// testSplit returns the split that scores a model.
func testSplit(c *data.Corpus) (*data.Corpus, error) {
	test, err := splitOf(c, data.Test)
	if err != nil {
		return nil, err
	}
	return test, checkSpans(test)
}

// wanted returns the tag-set to answer in, and whether it was given as a list. gold may be nil.
func (m *Model) wanted(opts Options, gold *data.Corpus) (t *hierarchy.TagSet, listed bool, err error) {
	switch {
	case opts.Like != nil:
		t, err = m.tagSetOf(opts.Like)
		return t, false, err
	case opts.TagSet != "":
		return m.tagSetNamed(opts.TagSet)
	case gold != nil:
		t, err = m.tagSetOf(gold)
	default:
		var training []*hierarchy.TagSet
		training, err = m.trainingTagSets()
		t = m.hierarchy.Union("union", append(training, m.addedTagSets(opts.Rules)...)...)
	}
	if err != nil {
		t, err = m.onlyTagSet(err)
	}
	return t, false, err
}

func (m *Model) tagSetNamed(name string) (t *hierarchy.TagSet, listed bool, err error) {
	if t, err := m.hierarchy.TagSet(name); err == nil {
		return t, false, nil
	}
	var training []*hierarchy.TagSet
	for _, c := range m.corpora {
		t, err := m.tagSetOf(c)
		if c.Name == name {
			return t, false, err
		}
		if err == nil {
			training = append(training, t.Relabel(c.Name, nil))
		}
	}
	t, err = m.hierarchy.ParseTagSet(name, training...)
	if err != nil && m.trained == nil {
		err = fmt.Errorf("%w (%s keeps the hierarchy that it was trained with, unless Options.Hierarchy gives another)", err, m.name())
	}
	return t, true, err
}

// tagSetOf binds a corpus to the model's hierarchy. Where the model has none, any new label is a new tag.
func (m *Model) tagSetOf(c *data.Corpus) (*hierarchy.TagSet, error) {
	if !m.flat {
		return c.TagSet(m.hierarchy)
	}
	h, err := data.Flat(append([]*data.Corpus{c}, m.corpora...)...)
	if err != nil {
		return nil, err
	}
	return h.TagSet(c.Name)
}

// regold reads a corpus's labels in another tag-set.
func regold(c *data.Corpus, own, wanted *hierarchy.TagSet) *data.Corpus {
	return relabelled(c, relabelling(c, own, wanted))
}

func relabelling(c *data.Corpus, own, wanted *hierarchy.TagSet) map[string]string {
	to := map[string]string{}
	for _, label := range c.Labels() {
		to[label] = wanted.Label(own.Fine(label)...)
	}
	return to
}

// relabelled makes no copy if no label changes.
func relabelled(c *data.Corpus, to map[string]string) *data.Corpus {
	for label, now := range to {
		if label != now {
			return c.Relabel(to)
		}
	}
	return c
}
