package nerlib

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"time"

	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/network"
)

// A Kind is a way to learn from corpora whose tag-sets differ.
type Kind string

// The kinds of model.
const (
	Hier   Kind = "hier"   // one CRF over the fine tags; a gold label allows every fine tag under it
	Concat Kind = "concat" // one CRF over all the tags, as if every corpus marked them all
	Indep  Kind = "indep"  // a network and a CRF for each corpus
	MTL    Kind = "mtl"    // one network, and a CRF for each corpus
	MaxEnt Kind = "maxent" // Persson's tagger: no network, but logistic regression over all the tags, and greedy search

	// HierPlus is Hier with hints of where a corpus hides the tags that it does not mark, and with
	// averaged weights. The hints come from an Indep that it trains first, so it takes twice as long.
	HierPlus Kind = "hier+"
)

// hierarchical reports whether the kind has Hier's one CRF over fine tags.
func (k Kind) hierarchical() bool { return k == Hier || k == HierPlus }

// Kinds returns the four neural kinds, which the paper of Beryozkin et al. compares. MaxEnt and HierPlus are not among them.
func Kinds() []Kind { return []Kind{Hier, Concat, Indep, MTL} }

// A Context is how much text the network reads at once.
type Context string

// The contexts. In a document the LSTMs read across sentences; entities still end with their sentence.
const (
	Sentence Context = "sentence"
	Document Context = "document"
)

// Off turns off Patience or Dropout, for which zero means the default.
const Off = -1

// A Config says what to train. The zero Config trains Hier with the paper's sizes.
//
// Each kind ignores the fields that do not concern it, so one Config can serve
// several. MaxEnt has no use for Vectors, Context, the numbers or checkpoints.
type Config struct {
	Kind      Kind                 // default Hier
	Hierarchy *hierarchy.Hierarchy // by default equal labels are one tag, and nothing else is related
	Vectors   *vectors.Table       // pretrained and frozen; by default word vectors are learnt
	Context   Context              // default Sentence

	Epochs   int     // at most; default 50
	Patience int     // stop after this many epochs without a gain on the dev data; default 8
	Rate     float64 // Adam's learning rate; default 0.003
	Batch    int     // examples in a step; default 32 sentences, or 2 pieces of documents
	Dropout  float64 // default 0.5
	Hidden   int     // units in each direction of each layer; default 100
	Seed     int64
	Threads  int // default all cores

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
}

// Settings are the numbers that a model was trained with; see [Config].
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
}

const maxHidden, maxThreads = 2048, 1024

func (c Config) settle() (Kind, Settings, error) {
	kind := cmp.Or(c.Kind, Hier)
	if kind == MaxEnt {
		return kind, Settings{Context: Sentence, Seed: c.Seed, Threads: 1}, nil
	}
	s := Settings{
		Context:  cmp.Or(c.Context, Sentence),
		Epochs:   cmp.Or(c.Epochs, 50),
		Patience: max(0, cmp.Or(c.Patience, 8)),
		Rate:     cmp.Or(c.Rate, 0.003),
		Batch:    cmp.Or(c.Batch, map[Context]int{Document: 2}[c.Context], 32),
		Dropout:  max(0, cmp.Or(c.Dropout, 0.5)),
		Hidden:   cmp.Or(c.Hidden, 100),
		Seed:     c.Seed,
		Threads:  cmp.Or(c.Threads, runtime.GOMAXPROCS(0)),
	}
	return kind, s, cmp.Or(
		oneOf("model", kind, append(Kinds(), MaxEnt, HierPlus)...),
		oneOf("context", s.Context, Sentence, Document),
		require(s.Epochs > 0 && s.Batch > 0, "epochs and batch must be at least 1"),
		require(c.Patience >= Off, "patience cannot be negative"),
		require(s.Rate > 0 && s.Rate <= 1e30, "the learning rate must be a number above 0"),
		require(s.Dropout < 1 && (c.Dropout >= 0 || c.Dropout == Off), "dropout must be at least 0 and below 1"),
		require(s.Hidden > 0 && s.Hidden <= maxHidden, fmt.Sprint("hidden must be from 1 to ", maxHidden)),
		checkThreads(s.Threads),
	)
}

func checkThreads(threads int) error {
	return cmp.Or(require(threads > 0 && threads <= maxThreads, fmt.Sprint("threads must be from 1 to ", maxThreads)), network.Err())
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
	return fmt.Errorf("there is no %s %q%s", what, value, hierarchy.DidYouMean(string(value), names))
}

// An Epoch is one point of a training curve.
type Epoch struct {
	Epoch int     `json:"epoch"` // from 1
	Loss  float64 `json:"loss"`  // a token
	DevF1 float64 `json:"dev_f1"`
}

// Progress is how far a training has come. All of MaxEnt's counts as one epoch, whose Done is a guess.
type Progress struct {
	Epoch, Epochs   int     // the one under way, from 1, and the most there will be
	Done            float64 // the share of this epoch, from 0 to 1
	Loss            float64 // a token, in this epoch so far
	Curve           []Epoch // the finished epochs
	TokensPerSecond float64
	Left            time.Duration // until training stops, if the dev data gains no more
	Teachers        bool          // HierPlus is still training its teachers, and the figures are theirs
}
