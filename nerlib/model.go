// Package nerlib trains named-entity taggers on corpora whose tag-sets differ,
// and looks inside them.
//
// [Train] makes a [Model]. The paper's four kinds are one network and one
// CRF, and differ only in their heads: which states each CRF has, and which of
// them a gold label allows. In internal/lattice, hier.go is the method of the
// paper, and baselines.go the three that it is compared with. HierPlus goes past the
// paper, and MaxEnt is Persson's logistic regression, which trains in seconds.
//
// A model answers in any tag-set of its hierarchy. Calls return plain values and
// never print. A Model is safe to use from several goroutines.
//
// Beryozkin, Drori, Gilon, Hartman and Szpektor (2019), "A Joint Named-Entity
// Recognizer for Heterogeneous Tag-sets Using a Tag Hierarchy".
package nerlib

import (
	"iter"
	"slices"
	"time"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/calibrate"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
)

// A Model is a trained tagger. It keeps the hierarchy and the settings that it
// was trained with, and never changes.
type Model struct {
	info Info
	run  Run

	hierarchy *hierarchy.Hierarchy
	flat      bool           // no hierarchy was given
	corpora   []*data.Corpus // the training corpora, without their documents
	seen      seenText
	dev       *calibrate.Record // or nil
	realDev   bool              // WithDev has given it dev data that is not generated
	vectors   *vectors.Table
	encoder   *Encoder
	start     *Model // Config.From through this one's hierarchy, until it is trained

	// These are set while it answers through another hierarchy.
	trained     *Model
	translation lattice.Translation

	design
	heads  []*lattice.Head
	engine engine
}

// Info describes a model.
type Info struct {
	Name      string   `json:"name,omitempty"`
	Kind      Kind     `json:"model"`
	Corpora   []string `json:"corpora"`
	Vectors   string   `json:"vectors,omitempty"` // their hash
	Settings  Settings `json:"settings"`
	States    int      `json:"states"` // of its CRFs together, counting begin and inside apart
	Curve     []Epoch  `json:"curve"`
	BestEpoch int      `json:"best_epoch"` // whose weights it has; for Indep, the latest among its networks
	DevF1     float64  `json:"dev_f1"`
	// NoDevF1 says why the dev data gives no F1 that can be trusted, if it gives none. DevF1 is then 0, and the curve only chose the epoch.
	NoDevF1    string   `json:"no_dev_f1,omitempty"`
	Unfinished bool     `json:"unfinished"` // training was stopped
	Synthetic  bool     `json:"synthetic"`  // it learnt from generated text
	Warnings   []string `json:"warnings,omitempty"`

	Average bool `json:"average,omitempty"` // see Config.Average
	Tied    bool `json:"tied,omitempty"`    // see Config.Tie
	Recased bool `json:"recased,omitempty"` // see Config.Recase
	Divided bool `json:"divided,omitempty"` // HierPlus divided some corpus's labels among finer tags

	From   Origin   `json:"from,omitzero"`
	Marked []Marked `json:"marked,omitempty"`

	Encoder   EncoderInfo `json:"encoder,omitzero"` // if it has a pretrained one
	Tune      int         `json:"tune,omitempty"`   // how many of its layers have learnt
	Precision Precision   `json:"precision,omitempty"`

	// Cutting is how it cuts running text into sentences and tokens.
	Cutting data.Cutting `json:"cutting,omitzero"`

	// The rest describes MaxEnt, which has no curve, best epoch or dev F1.
	Features   int      `json:"features,omitempty"`
	POS        bool     `json:"pos,omitempty"`        // it needs parts of speech
	Gazetteers []string `json:"gazetteers,omitempty"` // their keys
}

// HasDevF1 reports whether DevF1 and the F1 of the curve measure the model's accuracy.
func (i Info) HasDevF1() bool {
	return i.Kind != MaxEnt && i.Kind != Imported && i.NoDevF1 == "" && len(i.Marked) == 0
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
	info.Gazetteers, info.Marked = slices.Clone(info.Gazetteers), slices.Clone(info.Marked)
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

// passages yields the runs of a corpus's sentences that the model reads at once.
func (m *Model) passages(c *data.Corpus) iter.Seq[tagger.Passage] {
	return tagger.Passages(c.Documents, m.info.Settings.Context == Document)
}

// scanner returns one that reads the text of corpora with all the model's heads, in a tag-set.
func (m *Model) scanner(wanted *hierarchy.TagSet, threads int) *tagger.Scanner {
	t := m.engine.tagger()
	d := lattice.NewDecoder(m.layout, m.heads, t.Transitions(), wanted)
	d.Seed = m.info.Settings.Seed
	return &tagger.Scanner{
		Decoder: d, Tagger: t, Model: m.name(), InContext: m.info.Settings.Context == Document, Threads: threads,
		Wide: m.encoder != nil, Precision: m.info.Precision.resolve(), Keep: true,
	}
}
