package nerlib

import (
	"io"
	"os"
	"runtime"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/internal/names"
	"github.com/tagloom/tagloom/nerlib/internal/plan"
)

// A Kind is a way to learn from corpora whose tag-sets differ.
type Kind = model.Kind

// The kinds of model.
const (
	Hier   = model.Hier   // one CRF over the fine tags; a gold label allows every fine tag under it
	Concat = model.Concat // one CRF over all the tags, as if every corpus marked them all
	Indep  = model.Indep  // a network and a CRF for each corpus
	MTL    = model.MTL    // one network, and a CRF for each corpus
	MaxEnt = model.MaxEnt // Persson's tagger: no network, but logistic regression over all the tags, and greedy search

	// HierPlus is Hier with soft labels for the tags that a corpus leaves unannotated, and with tied and averaged weights.
	// The soft labels come from teachers: an Indep that it trains first, so it takes twice as long.
	HierPlus = model.HierPlus

	// Imported is a token classifier that someone else has trained; see [Import].
	Imported = model.Imported
)

// Kinds returns the four neural kinds, which the paper of Beryozkin et al. compares. MaxEnt and HierPlus are not among them.
func Kinds() []Kind { return []Kind{Hier, Concat, Indep, MTL} }

// A Context is how much text the network reads at once.
type Context = model.Context

// The contexts. In a document the LSTMs read across sentences; entities still end with their sentence.
const (
	Sentence = model.Sentence
	Document = model.Document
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
	Precision Precision // of its frozen layers, of all in tagging, and of training's large products; default Auto

	// Epochs is at most 50 by default. A frozen Encoder has a short schedule instead, unless Patience or From is set: the rate
	// falls to 0 over 4 to 20 epochs, by the size of the corpora, and the last is kept, with no Average.
	Epochs int
	// Patience stops training after this many epochs without a gain on the dev data, and keeps the epoch with the
	// best dev F1. The default is a steadier rule, which a small dev set cannot mislead; see [Settings].
	Patience int
	Rate     float64 // Adam's learning rate; default 0.003
	Batch    int     // examples in a step; default 32 sentences, or 2 passages of documents
	Dropout  float64 // default 0.5
	Hidden   int     // units in each direction of each layer; default 100
	// Average scores and keeps a running mean of the weights. Tie shares weights of the CRF among tags in training.
	// Both are on unless Kind names one of the paper's four, and a frozen Encoder with a Patience turns Average on for those too.
	// Write new(true) or new(false) to choose.
	Average, Tie *bool
	// Recase shows the network some of its sentences in lower case or in capitals, so that it can tag such text.
	// It is on unless Kind names one of the paper's four.
	Recase  *bool
	Seed    int64
	Threads int // default all cores; their number changes no bit of the model

	// EntityShare is the share of tokens that are in entities, marked or not, in a corpus whose
	// tokens are mostly unknown. By default it is estimated; [Info] says to what.
	EntityShare float64

	// Gazetteers are lists of names for MaxEnt; see [ReadGazetteer]. Each list is one
	// feature, and its key, such as "person", only names it: training finds what it means.
	Gazetteers map[string][]string
	// NoPOS makes MaxEnt do without parts of speech, so that it can tag raw text.
	NoPOS bool

	// Draft gives the same weights sooner, for a model that is scored once and thrown away. It reads only as much dev data as
	// the weights depend on, so the model has no calibration, and its Info may have no dev F1.
	Draft bool

	// Progress is called after every step and every epoch.
	Progress func(Progress)
	// Warn is called, before training starts, with each thing that looks wrong.
	Warn func(message string)
	// Checkpoint is called after every epoch, or less often on the short schedule, with the whole state of training.
	// Given to Resume, what it writes leads to the same bits as an unbroken run.
	Checkpoint func(state io.WriterTo) error
	Resume     io.Reader

	role plan.Role
}

// Settings are the numbers that a model was trained with: the fields of [Config], with their defaults filled in, and a few more.
// A network takes LeastSteps before its Patience may stop it.
// The latest epoch is kept that is within Tolerance dev entities of the best F1.
type Settings = model.Settings

// plan checks the config and the corpora, and decides all that their training will do.
func (c Config) plan(corpora []*data.Corpus) (*plan.Plan, error) {
	return plan.New(c.planned(), corpora...)
}

func (c Config) planned() plan.Config {
	config := plan.Config{
		Request: plan.Request{
			Role: c.role, Kind: c.Kind, Context: c.Context, Epochs: c.Epochs, Patience: c.Patience, Batch: c.Batch, Hidden: c.Hidden,
			Rate: c.Rate, Dropout: c.Dropout, Average: c.Average, Tie: c.Tie, Recase: c.Recase, Seed: c.Seed, Threads: c.Threads,
			Tune: c.Tune, Cores: runtime.GOMAXPROCS(0),
		},
		Hierarchy: c.Hierarchy, Vectors: c.Vectors, Encoder: c.Encoder.model(), Precision: c.Precision,
		EntityShare: c.EntityShare, Gazetteers: c.Gazetteers, NoPOS: c.NoPOS,
	}
	if c.From != nil {
		config.From = c.From.core
	}
	return config
}

// Config returns one that trains the model again, given the model that it started from, if any, and its corpora.
// A setting that is the default for those is left zero, so it follows along if the corpora or other settings are changed.
func (m *Model) Config(from *Model, corpora ...*data.Corpus) (Config, error) {
	c := Config{From: from, Vectors: m.Vectors(), Encoder: m.Encoder()}
	if !m.core.Flat {
		c.Hierarchy = m.Hierarchy()
	}
	again, err := plan.Again(m.core, c.planned(), corpora...)
	c.Kind, c.Context = again.Kind, again.Context
	c.Epochs, c.Patience, c.Batch, c.Hidden = again.Epochs, again.Patience, again.Batch, again.Hidden
	c.Rate, c.Dropout, c.Average, c.Tie, c.Recase, c.Seed = again.Rate, again.Dropout, again.Average, again.Tie, again.Recase, again.Seed
	c.Tune, c.Precision, c.EntityShare, c.Gazetteers, c.NoPOS = again.Tune, again.Precision, again.EntityShare, again.Gazetteers, again.NoPOS
	return c, err
}

// ReadGazetteer reads a list of names for [Config.Gazetteers]: a text file with
// a name on each line, or a CSV or TSV table whose column of names is headed
// "name". Blank lines, numbers and lines that start with # are skipped.
func ReadGazetteer(path string) ([]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return names.ReadList(path, file)
}
