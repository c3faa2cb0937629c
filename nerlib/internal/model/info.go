package model

import (
	"cmp"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/pretrained"
	"github.com/tagloom/tagloom/nerlib/internal/train"
	"github.com/tagloom/tagloom/nerlib/internal/transformer"
)

// Info describes a model.
type Info struct {
	Name      string        `json:"name,omitempty"`
	Kind      Kind          `json:"model"`
	Corpora   []string      `json:"corpora"`
	Vectors   string        `json:"vectors,omitempty"` // their hash
	Settings  Settings      `json:"settings"`
	States    int           `json:"states"` // of its CRFs together, counting begin and inside apart
	Curve     []train.Epoch `json:"curve"`
	BestEpoch int           `json:"best_epoch"` // whose weights it has; for Indep, the latest among its networks
	DevF1     float64       `json:"dev_f1"`
	// NoDevF1 says why the dev data gives no F1 that can be trusted, if it gives none. DevF1 is then 0, and the curve only chose the epoch.
	NoDevF1    string   `json:"no_dev_f1,omitempty"`
	Unfinished bool     `json:"unfinished"` // training was stopped
	Synthetic  bool     `json:"synthetic"`  // it was trained on generated text
	Warnings   []string `json:"warnings,omitempty"`

	Average bool `json:"average,omitempty"` // see Config.Average
	Tied    bool `json:"tied,omitempty"`    // see Config.Tie
	Recased bool `json:"recased,omitempty"` // see Config.Recase
	Divided bool `json:"divided,omitempty"` // HierPlus divided some corpus's labels among finer tags

	// InnerLayers is how many CRFs a nested model has below its first, and so how deep an entity may lie inside others.
	InnerLayers int `json:"inner_layers,omitzero"`

	From   Origin   `json:"from,omitzero"`
	Marked []Marked `json:"marked,omitempty"`
	// ReadyMade lists those of its Corpora that it knows only through the ready-made model, which it is or descends from.
	ReadyMade []string `json:"ready_made,omitempty"`

	Encoder   pretrained.Reference `json:"encoder,omitzero"` // if it has a pretrained one
	Tune      int                  `json:"tune,omitempty"`   // how many of its layers were fine-tuned
	Precision Precision            `json:"precision,omitempty"`

	// Cutting is the version of the tokenizer that splits its text into sentences and tokens.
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

// HasSampledCurve reports whether the curve scores only a sample of the dev data, and so ends elsewhere than at DevF1.
func (i Info) HasSampledCurve() bool {
	return i.Settings.Decay && i.HasDevF1() && len(i.Curve) > 0 && i.Curve[len(i.Curve)-1].DevF1 != i.DevF1
}

// IsReadyMade reports whether this is the model that comes with tagloom, under whatever name.
func (i Info) IsReadyMade() bool { return len(i.ReadyMade) > 0 && i.From.Hash == "" }

// Settings are the numbers that a model is trained with.
type Settings struct {
	Context  Context `json:"context"`
	Epochs   int     `json:"epochs"`
	Patience int     `json:"patience"` // 0: never stop early
	Rate     float64 `json:"lr"`
	Batch    int     `json:"batch"`
	Dropout  float64 `json:"dropout"`
	Hidden   int     `json:"hidden"`
	Seed     int64   `json:"seed"`
	Threads  int     `json:"threads"`

	// LeastSteps is how many steps a network takes before patience may stop it. Under Decay, it repeats its text to take them.
	LeastSteps int `json:"least_steps,omitzero"`
	// Tolerance is how many dev entities' worth of F1 an epoch may be below the best, and still replace an earlier epoch.
	Tolerance int `json:"tolerance,omitzero"`
	// Decay is the short schedule: the rate falls to 0 over the Epochs, and the last epoch is kept.
	Decay bool `json:"decay,omitzero"`
	// Int8 means that training computes the large products of the LSTMs in int8. The weights, and tagging, stay in float32.
	Int8 bool `json:"int8,omitzero"`
}

// A Context is how much text the network reads at once.
type Context string

// The contexts.
const (
	Sentence Context = "sentence"
	Document Context = "document"
)

// An Origin is the model that another started from; see Config.From.
type Origin struct {
	Model string `json:"model"`
	Hash  string `json:"hash"` // of its weights and all else
	// Corpora is how many of [Info.Corpora], at its end, were not read again. They are there for their tags.
	Corpora int `json:"corpora"`
}

// Marked is what training took to be true of a corpus whose tokens are mostly unknown.
type Marked struct {
	Corpus      string  `json:"corpus"`
	Share       float64 `json:"share"`        // of its entities that are marked
	EntityShare float64 `json:"entity_share"` // of its tokens that are in entities; see Config.EntityShare
}

// A Precision is the kind of number that an encoder's matrix products take. All else is float32.
type Precision string

// The precisions.
const (
	Auto    Precision = "auto" // int8 if it is quicker on this processor and known to suit the encoder's family
	Float32           = Precision(transformer.Float32)
	Int8              = Precision(transformer.Int8)
)

// Check returns an error unless the precision is empty or one of the three.
func (p Precision) Check() error {
	return message.OneOf("precision", cmp.Or(p, Auto), Auto, Float32, Int8)
}

// For returns the precision to ask of an encoder: Auto becomes Float32, unless int8 is known to keep its family's accuracy.
func (p Precision) For(e pretrained.Reference) Precision {
	if cmp.Or(p, Auto) == Auto && !e.SuitsInt8() {
		return Float32
	}
	return p
}

// Resolve returns the precision that this processor will use.
func (p Precision) Resolve() transformer.Precision {
	if cmp.Or(p, Auto) == Auto {
		return transformer.Auto()
	}
	return transformer.Precision(p)
}
