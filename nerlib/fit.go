package nerlib

import (
	"context"
	"errors"
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/encoder"
	"github.com/tagloom/tagloom/nerlib/internal/hierplus"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/neural"
	"github.com/tagloom/tagloom/nerlib/internal/nn"
	"github.com/tagloom/tagloom/nerlib/internal/plan"
	"github.com/tagloom/tagloom/nerlib/internal/pretrained"
	"github.com/tagloom/tagloom/nerlib/internal/sparse"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
	"github.com/tagloom/tagloom/nerlib/internal/train"
	"github.com/tagloom/tagloom/nerlib/score"
)

// A fitting is the training of one neural model.
type fitting struct {
	train.Training
	model    *Model
	networks []*neural.Network
	examples []*neural.Examples // by network, in the order of its sources and their text
	graphs   []*nn.Graph        // likewise

	newPassages int // of the sources that are not rehearsed

	teachers *fitting           // the Indep that HierPlus trains first, if a corpus hides a tag
	hiding   []*hierplus.Corpus // by source
}

func (*networks) fit(ctx context.Context, m *Model, config Config, sources []*source) error {
	if err := m.checkMemory(sources); err != nil {
		return err
	}
	f := &fitting{model: m}
	defer f.close()
	if err := f.setUp(ctx, config, sources); err != nil {
		return err
	}
	if err := f.useCheckpoints(config, sources); err != nil {
		return err
	}
	m.start, m.run.ResumedFrom = nil, len(f.Curve)
	if err := m.cacheDev(ctx, sources); err != nil {
		return err
	}
	if err := f.askTeachers(ctx); err != nil {
		return err
	}
	err := f.run(ctx)
	if err != nil {
		m.info.Unfinished = errors.Is(err, ctx.Err()) && len(f.Curve) > 0
		return err
	}
	m.dev, err = m.recordDev(context.WithoutCancel(ctx), sources, devTokensInTraining, m.info.Settings.Threads)
	return err
}

func (f *fitting) setUp(ctx context.Context, config Config, sources []*source) error {
	m, s := f.model, f.model.info.Settings
	f.Epochs, f.Patience, f.Batch, f.Rate, f.Seed = s.Epochs, s.Patience, s.Batch, s.Rate, s.Seed
	f.LeastSteps, f.Tolerance, f.Average, f.Progress = s.LeastSteps, s.Tolerance, m.info.Average, config.Progress
	f.NoDevF1 = whyNoDevF1(fresh(sources))
	for _, c := range fresh(sources) {
		for range m.passages(c.train) {
			f.newPassages++
		}
	}
	together := len(sources)
	if m.apart {
		together = 1
	}
	for group := range slices.Chunk(sources, together) {
		if err := f.addNetwork(ctx, group); err != nil {
			return err
		}
	}
	if !m.hinted {
		return nil
	}
	f.hiding = m.hiding(sources)
	if f.hiding == nil {
		return nil
	}
	config.Kind, config.Average, config.Tie, config.Recase, config.role = Indep, nil, nil, nil, plan.Teacher
	indep, theirs, err := planned(config, corporaOf(sources))
	if err != nil {
		return err
	}
	f.teachers = &fitting{model: indep, Training: train.Training{Teachers: true}}
	return f.teachers.setUp(ctx, config, theirs)
}

// addNetwork adds one that learns from the given sources.
func (f *fitting) addNetwork(ctx context.Context, sources []*source) error {
	m, s := f.model, f.model.info.Settings
	first, last := sources[0].Head, sources[len(sources)-1].Head
	examples := &neural.Examples{Precision: m.info.Precision.resolve(), Rehearse: f.newPassages}
	examples.Caseless = m.isCaseless()
	for _, c := range sources {
		for passage := range m.passages(c.train) {
			for _, example := range passage.Examples() {
				examples.Add(example, c.Supervision, c.Head-first, c.rehearsed)
			}
		}
	}
	if m.info.Recased {
		examples.Recase()
	}
	vocabulary, heads := encoder.NewVocabulary(&examples.Text, m.vectors == nil), m.heads[first:last+1]
	old := m.forerunner(heads)
	if old != nil {
		vocabulary = vocabulary.With(old.Encoder.Vocabulary())
	}
	net := m.newNetwork(vocabulary, heads)
	if err := net.Initialize(ctx, f.Rand(len(f.networks), 0)); err != nil {
		return err
	}
	if old != nil {
		net.Inherit(old, m.start.translation)
	}
	if m.info.Tied {
		net.Tie(func(head *lattice.Head) [][]int { return m.layout.Families(m.hierarchy, head) })
	}
	graph := nn.NewTrainingGraph(s.Threads, s.Dropout)
	f.networks, f.examples, f.graphs = append(f.networks, net), append(f.examples, examples), append(f.graphs, graph)
	objective, err := neural.NewObjective(ctx, graph, net, examples, s.Batch)
	if err != nil {
		return err
	}
	return f.Add(objective, func(ctx context.Context) (score.Counts, error) { return f.evaluate(ctx, fresh(sources)) })
}

// cacheDev computes a frozen encoder's states of the dev data now, since the end of an epoch cannot be stopped.
func (m *Model) cacheDev(ctx context.Context, sources []*source) error {
	if m.encoder == nil || m.info.Tune > 0 {
		return nil
	}
	var dev tagger.Chunk
	for _, c := range sources {
		dev.Passages = slices.AppendSeq(dev.Passages, m.passages(c.dev))
	}
	var text encoder.Text
	neural.TextOf(&dev, &text)
	request := pretrained.Request{Precision: m.info.Precision.resolve(), Threads: m.info.Settings.Threads}
	cached, err := m.encoder.model().Cache(ctx, text.Words(), request)
	if err == nil {
		cached.Close() // the training holds the cache open
	}
	return err
}

// publish makes the model answer with the weights as they now are.
func (f *fitting) publish() { f.model.engine = &networks{neural.NewTagger(f.networks...)} }

// evaluate scores each corpus's dev data, in its own tag-set and by the head that it teaches.
func (f *fitting) evaluate(ctx context.Context, sources []*source) (total score.Counts, err error) {
	f.publish()
	for _, c := range sources {
		s := f.model.scanner(c.TagSet, f.model.info.Settings.Threads)
		s.Only(c.Head)
		gold := regold(c.dev, c.TagSet, c.TagSet)
		estimated := c.chance > 0 && sparse.Chance(gold, 0) > 0
		if estimated {
			gold = withoutPartial(gold)
		}
		report, err := evaluate(ctx, s, gold, score.Strict)
		if err != nil {
			return total, err
		}
		counts := score.Counts{Correct: report.Correct, Predicted: report.Predicted, Gold: report.Gold}
		if estimated {
			counts = sparse.Completed(counts, c.chance)
		}
		total.Add(counts)
	}
	return total, nil
}

// run takes the epochs that are left, and gives the model the best weights so far.
func (f *fitting) run(ctx context.Context) error {
	err := f.Run(ctx)
	m := f.model
	m.info.BestEpoch, m.info.DevF1 = f.KeepBest()
	if f.NoDevF1 != "" {
		m.info.DevF1, m.info.NoDevF1 = 0, f.NoDevF1
	}
	m.info.Curve, m.run.TokensPerSecond = f.Curve, f.Speed()
	f.publish()
	return err
}

// askTeachers trains them to the end, and adds their discounts to the evidence of the examples.
func (f *fitting) askTeachers(ctx context.Context) error {
	if f.teachers == nil {
		return nil
	}
	if err := f.teachers.run(ctx); err != nil {
		return err
	}
	var all lattice.Evidence
	for _, c := range f.hiding {
		discounts, err := c.Discounts(ctx, f.teachers.model.scanner(c.TagSet, f.model.info.Settings.Threads), f.model.encoder == nil)
		if err != nil {
			return err
		}
		all = append(all, discounts...)
	}
	f.examples[0].And(all)
	return nil
}

func (f *fitting) close() {
	for _, graph := range f.graphs {
		graph.Close()
	}
	if f.teachers != nil {
		f.teachers.close()
	}
}
