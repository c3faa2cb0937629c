package nerlib

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/network"
	"github.com/tagloom/tagloom/nerlib/score"
)

// A learner trains one network. All the neural kinds of model use it alike.
type learner struct {
	model    *Model
	member   *member
	index    int // of the member
	courses  []*course
	examples []network.Example // in the order of the courses and their text
	tokens   int
	trainer  *network.Trainer

	stepped *network.Network // what the trainer changes: the member's own network, unless that is an average
	best    *network.Network
	standing
}

// standing is how a learner has done on the dev data.
type standing struct {
	Best      score.Counts `json:"best"`
	BestEpoch int          `json:"best_epoch"`
	LastGain  int          `json:"last_gain"` // patience counts from this epoch
}

func newLearner(m *Model, courses []*course) (*learner, error) {
	l := &learner{model: m, member: &member{}, index: len(m.members), courses: courses}
	m.members = append(m.members, l.member)
	var text lexicon
	var corpora []*data.Corpus
	for _, c := range courses {
		if !slices.Contains(l.member.heads, c.head) {
			l.member.heads = append(l.member.heads, c.head)
		}
		corpora = append(corpora, c.train)
		for passage := range passages(c.train.Documents, m.info.Settings.Context) {
			if len(passage[0].Tokens) <= longestPassage {
				l.addExample(c, passage, &text)
				continue
			}
			for piece := range slices.Chunk(pieces(passage[0]), 1) {
				l.addExample(c, piece, &text)
			}
		}
	}
	s := m.info.Settings
	l.member.vocabulary = newVocabulary(corpora, m.vectors == nil)
	l.member.net, l.best = network.New(m.shape(l.member)), network.New(m.shape(l.member))
	l.member.net.Randomize(l.chance(0))
	if l.stepped = l.member.net; m.info.Kind == HierPlus {
		l.member.net = network.New(m.shape(l.member))
	}
	var err error
	l.trainer, err = network.NewTrainer(l.stepped, text.words(l.member.vocabulary, m.vectors, s.Threads),
		network.Settings{Rate: s.Rate, Clip: 5, Dropout: s.Dropout, Batch: s.Batch, Threads: s.Threads})
	return l, err
}

func (l *learner) addExample(c *course, passage []*data.Sentence, text *lexicon) {
	e := network.Example{Head: slices.Index(l.member.heads, c.head)}
	for _, s := range passage {
		if len(s.Tokens) > 0 {
			e.Words, e.Masks = text.encode(e.Words, s), append(e.Masks, c.agreeWith(len(s.Tokens), s.Spans))
		}
	}
	if len(e.Words) > 0 {
		l.examples, l.tokens = append(l.examples, e), l.tokens+len(e.Words)
	}
}

// chance returns the random numbers of an epoch. They depend on no earlier
// epoch's, which is what lets training resume exactly.
func (l *learner) chance(epoch int) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(l.model.info.Settings.Seed), uint64(l.index)<<32|uint64(epoch)))
}

// batches returns an epoch's examples, those of like length together, in random order.
func (l *learner) batches(epoch int) [][]network.Example {
	r, examples := l.chance(epoch), slices.Clone(l.examples)
	shuffle(r, examples)
	slices.SortStableFunc(examples, func(a, b network.Example) int { return cmp.Compare(len(a.Words), len(b.Words)) })
	batches := slices.Collect(slices.Chunk(examples, l.model.info.Settings.Batch))
	shuffle(r, batches)
	l.trainer.Seed(r)
	return batches
}

func shuffle[E any](r *rand.Rand, s []E) {
	r.Shuffle(len(s), func(i, j int) { s[i], s[j] = s[j], s[i] })
}

// average is called after each step, with how many of the epoch's steps are done.
// Eight times an epoch, HierPlus's network moves 1/epoch of the way to the stepped
// one, so it is a mean of about the last ninth of training. Fewer steps make longer moves.
func (l *learner) average(epoch, done, steps int) {
	const often = 8
	if times := min(often, steps); l.stepped != l.member.net && done*times/steps > (done-1)*times/steps {
		l.member.net.MoveToward(l.stepped, min(1, often/float32(times*epoch)))
	}
}

// examine scores each corpus's dev data, in its own tag-set and by the head that
// it teaches, and keeps the weights if they are the best so far.
func (l *learner) examine(ctx context.Context, epoch int) (score.Counts, error) {
	var total score.Counts
	for _, c := range l.courses {
		d := l.model.newDecoder(c.tagSet, ByMarginal, l.model.info.Settings.Threads, c.head)
		report, err := d.evaluate(ctx, regold(c.dev, c.tagSet, c.tagSet), score.Strict)
		if err != nil {
			return total, err
		}
		total.Add(score.Counts{Correct: report.Correct, Predicted: report.Predicted, Gold: report.Gold})
	}
	// A network that finds nothing yet has not stalled: it has not started.
	if total.F1() > l.Best.F1() || l.Best.Correct == 0 {
		l.LastGain = epoch
	}
	if total.F1() >= l.Best.F1() {
		l.Best, l.BestEpoch = total, epoch
		l.best.CopyFrom(l.member.net)
	}
	return total, nil
}

// lastEpoch returns the epoch after which the learner stops, unless it gains before then.
func (l *learner) lastEpoch() int {
	s := l.model.info.Settings
	if s.Patience == 0 || s.Patience >= s.Epochs {
		return s.Epochs
	}
	return min(s.Epochs, l.LastGain+s.Patience)
}
