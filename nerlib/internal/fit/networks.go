package fit

import (
	"context"
	"errors"
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/scoring"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/encoder"
	"github.com/tagloom/tagloom/nerlib/internal/exact"
	"github.com/tagloom/tagloom/nerlib/internal/gold"
	"github.com/tagloom/tagloom/nerlib/internal/hierplus"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/internal/neural"
	"github.com/tagloom/tagloom/nerlib/internal/nn"
	"github.com/tagloom/tagloom/nerlib/internal/plan"
	"github.com/tagloom/tagloom/nerlib/internal/sparse"
	"github.com/tagloom/tagloom/nerlib/internal/train"
	"github.com/tagloom/tagloom/nerlib/score"
)

// A fitting is the training of one neural model.
type fitting struct {
	train.Training
	plan     *plan.Plan
	draft    bool
	networks []*neural.Network
	examples []*neural.Examples // by network, in the order of its sources and their text
	graphs   []*nn.Graph        // likewise

	teachers    *fitting           // the Indep that Hier+ trains first, if a corpus leaves a tag unannotated
	unannotated []*hierplus.Corpus // by source
}

func (f *fitting) setUp(ctx context.Context, opts Options) error {
	p, s := f.plan, f.plan.Info.Settings
	f.Epochs, f.Patience, f.Batch, f.Rate, f.Seed = s.Epochs, s.Patience, s.Batch, s.Rate, s.Seed
	f.LeastSteps, f.Tolerance, f.Average, f.Progress = s.LeastSteps, s.Tolerance, p.Info.Average, opts.Progress
	f.Decay, f.NoDevF1, f.draft = s.Decay, p.WhyNoDevF1(), opts.Draft
	if f.Decay && (f.draft || f.Teachers) {
		f.NoDevF1 = "the dev data was not read"
	}
	together := len(p.Sources)
	if p.Design().Separate {
		together = 1
	}
	for group := range slices.Chunk(p.Sources, together) {
		if err := f.addNetwork(ctx, group); err != nil {
			return err
		}
	}
	if p.Design().Teachers {
		f.unannotated = plan.Unannotated(p.Hierarchy, p.Heads[0], p.Sources)
	}
	if f.unannotated == nil {
		return nil
	}
	teachers, err := p.Teachers()
	if err != nil {
		return err
	}
	f.teachers = &fitting{plan: teachers, Training: train.Training{Teachers: true}}
	return f.teachers.setUp(ctx, opts)
}

// addNetwork adds one that is trained on the given sources.
func (f *fitting) addNetwork(ctx context.Context, sources []plan.Source) error {
	p, s := f.plan, f.plan.Info.Settings
	examples, heads := examplesOf(p, sources), p.Heads[sources[0].Head:sources[len(sources)-1].Head+1]
	vocabulary := encoder.NewVocabulary(&examples.Text, p.Vectors == nil)
	if p.Initial != nil {
		vocabulary = vocabulary.With(p.Initial.NetworkFor(heads).Encoder.Vocabulary())
	}
	net := p.NewNetwork(vocabulary, heads)
	if err := net.Initialize(ctx, f.Rand(len(f.networks), 0)); err != nil {
		return err
	}
	if p.Initial != nil {
		net.Inherit(p.Initial.NetworkFor(heads), p.Initial.Translation)
	}
	if p.Info.Tied {
		net.Tie(func(head *lattice.Head) [][]int { return p.Design().Layout.Families(p.Hierarchy, head) })
	}
	graph := nn.NewTrainingGraph(s.Threads, s.Dropout)
	graph.Int8 = s.Int8
	f.networks, f.examples, f.graphs = append(f.networks, net), append(f.examples, examples), append(f.graphs, graph)
	objective, err := neural.NewObjective(ctx, graph, net, examples, s.Batch)
	if err != nil {
		return err
	}
	return f.Add(objective, func(ctx context.Context) (score.Counts, error) { return f.evaluate(ctx, f.devOf(sources)) })
}

// devOf returns a network's sources with the dev data that scores an epoch. Those that are rehearsed count only where it has no others.
//
// Under the short schedule the dev data chooses nothing, and may be larger than the training data. So a sample of it draws
// the curve, and teachers and drafts read none.
func (f *fitting) devOf(sources []plan.Source) []plan.Source {
	const leastSample, ofTheTrain = 1000, 0.05 // tokens of each corpus
	if fresh := plan.Fresh(sources); len(fresh) > 0 {
		sources = fresh
	}
	if f.Decay && (f.Teachers || f.draft) {
		return nil
	}
	sources = slices.Clone(sources)
	for k := 0; k < len(sources) && f.Decay; k++ {
		c := sources[k]
		every := max(1, c.Dev.Stats().Tokens/max(leastSample, int(ofTheTrain*float64(c.Train.Stats().Tokens))))
		sample := *c.Dev
		sample.Documents = nil
		for some := range slices.Chunk(slices.Collect(f.plan.Passages(c.Dev)), every) {
			sample.Documents = append(sample.Documents, some[0].Document())
		}
		sources[k].Dev = &sample
	}
	return sources
}

// examplesOf returns the training text of some sources, with the states that its labels allow.
func examplesOf(p *plan.Plan, sources []plan.Source) *neural.Examples {
	examples := &neural.Examples{Precision: p.Info.Precision.Resolve(), Inner: p.Info.InnerLayers}
	examples.Caseless = p.Info.Recased
	for _, c := range plan.Fresh(p.Sources) { // an epoch rehearses as many passages as are new
		for range p.Passages(c.Train) {
			examples.Rehearse++
		}
	}
	for _, c := range sources {
		for passage := range p.Passages(c.Train) {
			for _, example := range passage.Examples() {
				examples.Add(example, c.Supervision, c.Head-sources[0].Head, c.Rehearsed)
			}
		}
	}
	if p.Info.Recased {
		examples.Recase(p.Recasing())
	}
	return examples
}

// askTeachers trains them to the end, and adds their discounts to the evidence of the examples.
func (f *fitting) askTeachers(ctx context.Context) error {
	if f.teachers == nil {
		return nil
	}
	teachers, err := f.teachers.run(ctx)
	if err != nil {
		return err
	}
	var all lattice.Evidence
	for _, c := range f.unannotated {
		discounts, err := c.Discounts(ctx, teachers.Scanner(teachers.Decoder(c.TagSet), f.plan.Info.Settings.Threads), f.plan.Encoder == nil)
		if err != nil {
			return err
		}
		all = append(all, discounts...)
	}
	f.examples[0].And(all)
	return nil
}

// run takes the epochs that are left, and returns the model with the best weights so far.
// If it fails there is no model, unless it was only stopped, and after an epoch.
func (f *fitting) run(ctx context.Context) (*model.Model, error) {
	err := f.Run(ctx)
	if err != nil && (!errors.Is(err, ctx.Err()) || len(f.Curve) == 0) {
		return nil, err
	}
	best, f1 := f.KeepBest()
	switch {
	case f.NoDevF1 != "":
		f1 = 0
	case f.Decay && err == nil: // the curve is that of a sample
		whole, errDev := f.evaluate(context.WithoutCancel(ctx), f.plan.Sources)
		if errDev != nil {
			return nil, errDev
		}
		f1 = whole.F1()
	}
	m := f.current()
	m.Info.Curve, m.Info.BestEpoch, m.Info.DevF1, m.Info.NoDevF1, m.Info.Unfinished = f.Curve, best, f1, f.NoDevF1, err != nil
	return m, err
}

// current returns a model with the weights as they now are.
func (f *fitting) current() *model.Model {
	return &model.Model{Spec: f.plan.Spec, Tagger: neural.NewTagger(f.networks...)}
}

// evaluate scores the dev data of a network's sources, each in its own tag-set and by the head that it supervises.
func (f *fitting) evaluate(ctx context.Context, sources []plan.Source) (total score.Counts, _ error) {
	m := f.current()
	for _, c := range sources {
		d := m.Decoder(c.TagSet).Only(c.Head)
		if !c.Nested {
			d = d.Outermost()
		}
		s := m.Scanner(d, m.Info.Settings.Threads)
		dev := gold.Canonical(c.Dev, c.TagSet)
		isSparse := c.Marked > 0 && sparse.MarkedShare(dev, 0) > 0
		if isSparse { // its unknown tokens count as outside, and the counts are corrected for that
			dev = dev.Edit(func(s *data.Sentence) { s.Partial = nil })
		}
		tally := exact.Tally{Tally: scoring.Tally{Match: score.Strict}}
		count := func(r *lattice.Prediction) { tally.Sentence(r.Sentence, s.Named(r.Spans)) }
		if err := s.Scan(ctx, dev.Documents, nil, count); err != nil {
			return total, err
		}
		if isSparse {
			tally.Total = sparse.Completed(tally.Total, c.Marked)
		}
		total.Add(tally.Total)
	}
	return total, nil
}

func (f *fitting) close() {
	for _, graph := range f.graphs {
		graph.Close()
	}
	if f.teachers != nil {
		f.teachers.close()
	}
}
