package nerlib

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/plan"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// A Context is how much text the network reads at once.
type Context = plan.Context

// The contexts. In a document the LSTMs read across sentences; entities still end with their sentence.
const (
	Sentence = plan.Sentence
	Document = plan.Document
)

// Off turns off Patience or Dropout, for which zero means the default.
const Off = plan.Off

// A Config says what to train. The zero Config trains the best model that there is for the corpora, with the paper's sizes.
//
// Each kind ignores the fields that do not concern it, so one Config can serve
// several. MaxEnt has no use for Vectors, an Encoder, Context, the numbers or checkpoints.
type Config struct {
	Kind      Kind                 // by default HierPlus; or, where no corpus leaves a tag unannotated, Hier with Average and Tie
	Hierarchy *hierarchy.Hierarchy // by default equal labels are one tag, and nothing else is related
	Vectors   *vectors.Table       // pretrained and frozen; by default word vectors are learnt
	Context   Context              // default Sentence

	// From is a neural model whose weights training starts from. The new one has its encoder, vectors and
	// sizes, and by default its hierarchy. It keeps that model's tags, and the corpora may bring more.
	// Corpora that it was trained on are rehearsed: each epoch takes as much of them as of the new text.
	// A workspace adds those by itself.
	From *Model

	// Encoder is a pretrained transformer, which takes the place of word vectors, characters and
	// the first BiLSTM; see [OpenEncoder]. With one, Dropout is 0.3 by default.
	Encoder *Encoder
	// Tune is how many of its layers learn, from the top, or TuneAll. By default it is frozen. If any learn,
	// their rate is a thirtieth of Rate, and by default there are 4 Epochs, no Patience, and a Batch of 16.
	Tune      int
	Precision Precision // of its frozen layers, and of all in tagging; default Auto

	Epochs int // at most; default 50
	// Patience stops training after this many epochs without a gain on the dev data, and keeps the epoch with the
	// best dev F1. The default is a steadier rule, which a small dev set cannot mislead; see [Settings].
	Patience int
	Rate     float64 // Adam's learning rate; default 0.003
	Batch    int     // examples in a step; default 32 sentences, or 2 pieces of documents
	Dropout  float64 // default 0.5
	Hidden   int     // units in each direction of each layer; default 100
	// Average scores and keeps a running mean of the weights. Tie shares weights of the CRF among tags in training.
	// Both are on unless Kind names one of the paper's four, and a frozen Encoder turns Average on for those too.
	// Write new(true) or new(false) to choose.
	Average, Tie *bool
	// Recase shows the network some of its sentences in lower case or in capitals, so that it can tag such text.
	// It is on unless Kind names one of the paper's four.
	Recase  *bool
	Seed    int64
	Threads int // default all cores; their number changes no bit of the model

	// EntityShare is the share of tokens that are in entities, marked or not, in a corpus whose
	// tokens are mostly unknown. By default it is estimated; see [Info.Marked].
	EntityShare float64

	// Gazetteers are lists of names for MaxEnt; see [ReadGazetteer]. Each list is one
	// feature, and its key, such as "person", only names it: training finds what it means.
	Gazetteers map[string][]string
	// NoPOS makes MaxEnt do without parts of speech, so that it can tag raw text.
	NoPOS bool

	// Progress is called after every step and every epoch.
	Progress func(Progress)
	// Warn is called, before training starts, with each thing that looks wrong.
	Warn func(message string)
	// Checkpoint is called after every epoch with the whole state of training.
	// Given to Resume, what it writes leads to the same bits as an unbroken run.
	Checkpoint func(state io.WriterTo) error
	Resume     io.Reader

	firstCutting bool // the model cuts text by data.FirstCutting
	role         plan.Role
}

// Settings are the numbers that a model was trained with: the fields of [Config], with their defaults filled in, and two more.
// A network takes LeastSteps before its Patience may stop it.
// The latest epoch is kept that is within Tolerance dev entities of the best F1.
type Settings = plan.Settings

// request returns what the config asks of the plan.
func (c Config) request() plan.Request {
	r := plan.Request{
		Role: c.role, Kind: c.Kind, Context: c.Context, Epochs: c.Epochs, Patience: c.Patience, Batch: c.Batch, Hidden: c.Hidden,
		Rate: c.Rate, Dropout: c.Dropout, Average: c.Average, Tie: c.Tie, Recase: c.Recase, Seed: c.Seed, Threads: c.Threads,
		EncoderLayers: c.Encoder.Info().Layers, Tune: c.Tune, Cores: runtime.GOMAXPROCS(0),
	}
	if c.From != nil {
		r.From = &plan.Plan{Kind: c.From.info.Kind, Settings: c.From.info.Settings, Tune: c.From.info.Tune, Recase: c.From.info.Recased}
	}
	return r
}

const maxThreads = 1024

func checkThreads(threads int) error {
	return cmp.Or(require(threads > 0 && threads <= maxThreads, fmt.Sprint("threads must be from 1 to ", maxThreads)), simd.Err())
}

func require(ok bool, message string) error {
	if !ok {
		return errors.New(message)
	}
	return nil
}

func oneOf[S ~string](what string, value S, valid ...S) error {
	if slices.Contains(valid, value) {
		return nil
	}
	var names []string
	for _, name := range valid {
		names = append(names, string(name))
	}
	return fmt.Errorf("there is no %s %q%s", what, value, message.DidYouMean(string(value), names))
}
