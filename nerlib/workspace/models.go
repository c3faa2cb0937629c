package workspace

import (
	"context"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/catalog"
	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
)

// TrainOptions say what to train. The workspace sets the Config's Checkpoint and Resume.
type TrainOptions struct {
	nerlib.Config
	// Seeds is how many models to train, with seeds counting up from the Config's; default 1.
	Seeds int
	// Resume continues from the last finished epoch of the same training, if there is one.
	Resume bool
	// NoRehearsal leaves out the stored corpora that Config.From was trained on, which are otherwise added to the new ones.
	NoRehearsal bool
	// Starting is called before each seed that has to be trained, counting from 0.
	Starting func(seed int)
}

// Trained is the outcome of [Workspace.Train].
type Trained struct {
	Models     []*nerlib.Model // one for each seed
	Remembered bool            // all of them were cached, so nothing was trained
	Unstored   bool            // training was stopped, and the name keeps the finished model that it had
}

// Train trains a model and stores it under a name. If the workspace has trained
// on the same inputs before, it takes that model instead.
//
// If ctx ends after an epoch has finished, it returns the best model so far, marked unfinished,
// together with the context's error. That model is stored only if the name has no finished one.
func (w *Workspace) Train(ctx context.Context, name string, opts TrainOptions, corpora ...*data.Corpus) (*Trained, error) {
	trained, err := w.storage().Train(ctx, name, storage.TrainOptions(opts), corpora...)
	return (*Trained)(trained), err
}

// Model returns a stored model. If it was trained with several seeds, this is the first.
// The name "general" gives the ready-made tagger for English, unless a stored model has it.
func (w *Workspace) Model(name string) (*nerlib.Model, error) { return w.storage().Model(name) }

// Seeds returns the models stored under a name, one for each seed.
func (w *Workspace) Seeds(name string) ([]*nerlib.Model, error) { return w.storage().Seeds(name) }

// PutModel stores a model that was trained or loaded elsewhere.
func (w *Workspace) PutModel(name string, m *nerlib.Model) error {
	return w.storage().PutModel(name, m)
}

// Suggest proposes a hierarchy for the corpora, as [nerlib.Suggest] does, and stores it under
// a name. It caches its probe models, so running it again or with another corpus costs little.
func (w *Workspace) Suggest(
	ctx context.Context, name string, opts nerlib.ScoutOptions, corpora ...*data.Corpus,
) (*nerlib.Suggestion, error) {
	return w.storage().Suggest(ctx, name, opts, corpora...)
}

// Suspects looks for wrong labels, as [nerlib.FindSuspects] does. It caches each probe
// model as soon as it is trained, so a search that is repeated or was stopped costs little.
func (w *Workspace) Suspects(ctx context.Context, c *data.Corpus, opts nerlib.SuspectOptions) (*nerlib.Suspects, error) {
	return w.storage().Suspects(ctx, c, opts)
}

// Vectors returns the word vectors that source names: a file, a stored name, or an entry
// of the catalogue. A file is parsed once, and then stored under the file's name.
func (w *Workspace) Vectors(ctx context.Context, source string, download catalog.Options) (*vectors.Table, error) {
	return w.storage().Vectors(ctx, source, download)
}
