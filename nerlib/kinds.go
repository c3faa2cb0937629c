package nerlib

import (
	"context"
	"errors"
	"strings"

	"github.com/tagloom/tagloom/nerlib/internal/archive"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/plan"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
)

// A Kind is a way to learn from corpora whose tag-sets differ.
type Kind = plan.Kind

// The kinds of model.
const (
	Hier   = plan.Hier   // one CRF over the fine tags; a gold label allows every fine tag under it
	Concat = plan.Concat // one CRF over all the tags, as if every corpus marked them all
	Indep  = plan.Indep  // a network and a CRF for each corpus
	MTL    = plan.MTL    // one network, and a CRF for each corpus
	MaxEnt = plan.MaxEnt // Persson's tagger: no network, but logistic regression over all the tags, and greedy search

	// HierPlus is Hier with hints of where a corpus hides the tags that it does not mark, and with
	// tied and averaged weights. The hints come from an Indep that it trains first, so it takes twice as long.
	HierPlus = plan.HierPlus

	// Imported is a token classifier that someone else has trained; see [Import].
	Imported = plan.Imported
)

// Kinds returns the four neural kinds, which the paper of Beryozkin et al. compares. MaxEnt and HierPlus are not among them.
func Kinds() []Kind { return []Kind{Hier, Concat, Indep, MTL} }

// A design is all that sets a kind apart.
type design struct {
	layout    lattice.Layout
	newEngine func() engine
	apart     bool // each head has a network of its own
	hinted    bool // it trains with package hierplus's evidence
	revision  int  // of its training algorithm, which rises whenever the same inputs would train to other weights

	refusals, caveats remarks
}

var designs = map[Kind]design{
	Hier:   {layout: lattice.Fine, newEngine: newNetworks, refusals: noFeatures},
	Concat: {layout: lattice.Union, newEngine: newNetworks, refusals: noFeatures},
	Indep:  {layout: lattice.PerCorpus, newEngine: newNetworks, refusals: noFeatures, apart: true},
	MTL:    {layout: lattice.PerCorpus, newEngine: newNetworks, refusals: noFeatures},
	HierPlus: {layout: lattice.Fine, newEngine: newNetworks, refusals: noFeatures, hinted: true, revision: 1, caveats: remarks{
		onLoss: "this is the paper's loss: {model} does not keep the discounts that its teachers gave in training",
	}},
	MaxEnt: {layout: lattice.Union, newEngine: newClassifier, refusals: remarks{
		onReadings: noLattice + " to rank; marginals shows its runners-up at each token",
		onLoss:     noLattice + " to explain; features shows what it has learnt",
		onDev:      "MaxEnt reads none",
	}, caveats: remarks{
		onMarginals: "these are MaxEnt's local probabilities along its greedy path: each takes the label chosen before it as given",
	}},
	Imported: {layout: lattice.Union, newEngine: newImported, refusals: remarks{
		onLoss:     "{model} was imported, so it has no loss of ours to explain; marginals shows its probabilities",
		onFeatures: noFeatures[onFeatures],
		onDev:      "it was imported",
	}, caveats: remarks{
		onMarginals: "{model} has no CRF: these are its probabilities for each word by itself",
	}},
}

// An engine is what stands behind the seam: it learns a model's scores, gives them, and stores them.
type engine interface {
	// prepare takes what else it needs of a Config, once the model has its heads.
	prepare(*Model, Config, []*source) error
	// fit trains. If it is stopped and has something to show, it marks the model unfinished.
	fit(context.Context, *Model, Config, []*source) error
	tagger() tagger.Tagger

	describe(*modelHeader)
	save(*Model, *archive.Archive, SaveOptions)
	load(*Model, *modelHeader, *archive.Archive, LoadOptions) error
}

// A topic is something to ask that not every kind answers alike.
type topic int

const (
	onReadings topic = iota
	onMarginals
	onLoss
	onFeatures
	onDev
)

// remarks are what a kind has to say on some topics.
type remarks map[topic]string

const noLattice = "MaxEnt labels one token at a time, and has no lattice of whole readings"

var noFeatures = remarks{
	onFeatures: "{model} is a neural model ({kind}), and only MaxEnt has features to list; train one with Config.Kind maxent",
}

func (m *Model) remark(text string) string {
	return strings.NewReplacer("{model}", m.name(), "{kind}", string(m.info.Kind)).Replace(text)
}

// refusal returns why the model cannot answer on a topic, or nil if it can.
func (m *Model) refusal(t topic) error {
	if why, refused := m.refusals[t]; refused {
		return errors.New(m.remark(why))
	}
	return nil
}

// caveat warns of what the asker should know of this kind's answer on a topic.
func (q *question) caveat(t topic) {
	if text, found := q.model.caveats[t]; found {
		q.warnings = append(q.warnings, q.model.remark(text))
	}
}
