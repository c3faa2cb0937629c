// Package plan decides how a model is trained. [Resolve] is the one place that has the defaults:
// it takes what was asked for and some counts of the corpora, and reads nothing else.
package plan

// A Kind is a way to learn from corpora whose tag-sets differ. Package nerlib describes each.
type Kind string

// The kinds of model.
const (
	Hier     Kind = "hier"
	HierPlus Kind = "hier+"
	Concat   Kind = "concat"
	Indep    Kind = "indep"
	MTL      Kind = "mtl"
	MaxEnt   Kind = "maxent"
	Imported Kind = "imported"
)

// A Context is how much text the network reads at once.
type Context string

// The contexts.
const (
	Sentence Context = "sentence"
	Document Context = "document"
)

// Off turns off Patience or Dropout, for which zero means the default. TuneAll tunes every layer of the encoder.
const Off, TuneAll = -1, -1

// A Role is what a model is trained for.
type Role int

// The roles.
const (
	Final   Role = iota // it is the model that the user gets
	Teacher             // it tells Hier+ where a corpus has the tags that it leaves unannotated
	Probe               // it reads labels for a suggested hierarchy, or for suspects
)

// A Request is what was asked for. A zero field, or a nil switch, asks for the default.
type Request struct {
	Role    Role
	Kind    Kind
	Context Context

	Epochs, Patience, Batch, Hidden int
	Rate, Dropout                   float64
	Average, Tie, Recase            *bool
	Seed                            int64
	Threads                         int

	EncoderLayers int // 0 without a pretrained encoder
	Tune          int

	From  *Plan // that of the initial model, if training continues from one
	Cores int   // of the machine
}

// Counts are what the defaults depend on in the corpora. They leave out text that is only rehearsed.
type Counts struct {
	Sentences, Tokens int  // to train on
	Partial           bool // some tokens have partial labels
	Sparse            bool // most tokens of some corpus are unknown
	Unannotated       bool // some corpus leaves unannotated a tag that another has

	// The rest matter only where training continues from a model.
	Rehearsed bool    // some of its corpora are trained on again, beside new ones
	NewTags   bool    // the model has fewer states than the new one
	NewShare  float64 // of the sentences of both trainings, the share that the model has not seen
	WasSparse bool    // it learnt from sparse labels
}

// A Plan is a request with every default filled in.
type Plan struct {
	Kind Kind
	Settings
	Average, Tie, Recase bool
	Tune                 int // layers of the encoder
}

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

	// LeastSteps is how many steps a network takes before patience may stop it.
	LeastSteps int `json:"least_steps,omitzero"`
	// Tolerance is how many dev entities' worth of F1 an epoch may be below the best, and still replace an earlier epoch.
	Tolerance int `json:"tolerance,omitzero"`
}
