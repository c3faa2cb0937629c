package plan

import (
	"github.com/tagloom/tagloom/nerlib/internal/model"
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
	Kind    model.Kind
	Context model.Context

	Epochs, Patience, Batch, Hidden int
	Rate, Dropout                   float64
	Average, Tie, Recase            *bool
	Seed                            int64
	Threads                         int

	EncoderLayers int // 0 without a pretrained encoder
	Tune          int
	Int8          bool // the precision is int8, as asked for or as the quicker on this machine

	Initial *Settings // those of the initial model, if training continues from one
	Cores   int       // of the machine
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
	WasSparse bool    // it was trained on sparse labels
	ReadyMade bool    // it is the ready-made model
}

// Settings are a request with every default filled in.
type Settings struct {
	Kind model.Kind
	model.Settings
	Average, Tie, Recase bool
	Tune                 int // layers of the encoder
}
