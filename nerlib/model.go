// Package nerlib trains named-entity taggers on corpora whose tag-sets differ,
// and looks inside them.
//
// [Train] makes a [Model]. The paper's four kinds are one network and one
// CRF, and differ only in their heads: which states each CRF has, and which of
// them a gold label allows. hier.go is the method of the paper, and baselines.go
// the three that it is compared with. hierplus.go goes past the paper, and maxent.go
// is Persson's logistic regression, which trains in seconds.
//
// A model answers in any tag-set of its hierarchy. Calls return plain values and
// never print. A Model is safe to use from several goroutines.
//
// Beryozkin, Drori, Gilon, Hartman and Szpektor (2019), "A Joint Named-Entity
// Recognizer for Heterogeneous Tag-sets Using a Tag Hierarchy".
package nerlib

import (
	"slices"
	"time"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/maxent"
	"github.com/tagloom/tagloom/nerlib/internal/network"
)

// A Model is a trained tagger. It keeps the hierarchy and the settings that it
// was trained with, and never changes.
type Model struct {
	info Info
	run  Run

	hierarchy *hierarchy.Hierarchy
	flat      bool           // no hierarchy was given
	sources   []*data.Corpus // the training corpora, without their documents
	seen      seenText
	dev       *devRecord // or nil
	vectors   *vectors.Table

	heads       []*head
	transitions []*crf.Transitions // by head
	members     []*member

	classifier  *maxent.Model // MaxEnt has this in place of members
	labelStates []int         // the state of each of its labels
}

// A member is a network and the heads that it feeds. Only Indep has several.
type member struct {
	vocabulary *vocabulary
	heads      []int
	net        *network.Network
}

// Info describes a model.
type Info struct {
	Name       string   `json:"name,omitempty"`
	Kind       Kind     `json:"model"`
	Corpora    []string `json:"corpora"`
	Vectors    string   `json:"vectors,omitempty"` // their hash
	Settings   Settings `json:"settings"`
	States     int      `json:"states"` // of its CRFs together, counting begin and inside apart
	Curve      []Epoch  `json:"curve"`
	BestEpoch  int      `json:"best_epoch"` // whose weights it has; for Indep, the latest among its networks
	DevF1      float64  `json:"dev_f1"`
	Unfinished bool     `json:"unfinished"` // training was stopped
	Synthetic  bool     `json:"synthetic"`  // it learnt from generated text
	Warnings   []string `json:"warnings,omitempty"`

	// The rest describes MaxEnt, which has no curve, best epoch or dev F1.
	Features   int      `json:"features,omitempty"`
	POS        bool     `json:"pos,omitempty"`        // it needs parts of speech
	Gazetteers []string `json:"gazetteers,omitempty"` // their keys
}

// A Run is what one call of [Train] did. It is not stored with the model.
type Run struct {
	ResumedFrom     int // the epochs that a checkpoint already had
	Time            time.Duration
	TokensPerSecond float64 // in the training steps alone
}

// Info describes the model.
func (m *Model) Info() Info {
	info := m.info
	info.Corpora, info.Curve, info.Warnings = slices.Clone(info.Corpora), slices.Clone(info.Curve), slices.Clone(info.Warnings)
	info.Gazetteers = slices.Clone(info.Gazetteers)
	return info
}

// Run returns what training did, or zeros for a model that was read from a file.
func (m *Model) Run() Run { return m.run }

// Named returns the same model under a name, which its results carry.
func (m *Model) Named(name string) *Model {
	named := *m
	named.info.Name = name
	return &named
}

func (m *Model) name() string {
	if m.info.Name == "" {
		return string(m.info.Kind)
	}
	return m.info.Name
}

// Hierarchy returns the hierarchy that the model was trained with.
func (m *Model) Hierarchy() *hierarchy.Hierarchy { return m.hierarchy }

// Vectors returns the model's pretrained word vectors, or nil if it learnt its own.
func (m *Model) Vectors() *vectors.Table { return m.vectors }

func (m *Model) shape(part *member) network.Shape {
	const learntWordDim = 100
	shape := network.Shape{Chars: len(part.vocabulary.Chars) + 1, Hidden: m.info.Settings.Hidden}
	if m.vectors != nil {
		shape.WordDim = m.vectors.Dim()
	} else {
		shape.Words, shape.WordDim = len(part.vocabulary.Words)+1, learntWordDim
	}
	for _, i := range part.heads {
		shape.Heads = append(shape.Heads, network.Head{States: m.heads[i].forms(), Allowed: m.heads[i].allowed})
	}
	return shape
}

// refresh reads the CRFs' transitions from the networks' present weights.
func (m *Model) refresh() {
	m.transitions = make([]*crf.Transitions, len(m.heads))
	if m.classifier != nil {
		m.transitions[0], m.labelStates = crf.NewTransitions(m.heads[0].forms(), func(int, int) float64 { return 0 }), m.statesOfLabels()
	}
	for _, part := range m.members {
		for own, i := range part.heads {
			m.transitions[i] = part.net.Transitions(own)
		}
	}
}
