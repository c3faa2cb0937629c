// Package pretrained computes a pretrained transformer's hidden states for the words of a text. It finds
// the model's files and checks their hash, splits text into subwords and overlapping windows, and caches
// the states. It knows nothing of tags, and trains nothing.
package pretrained

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tagloom/tagloom/internal/download"
	"github.com/tagloom/tagloom/internal/hub"
	"github.com/tagloom/tagloom/nerlib/internal/block"
	"github.com/tagloom/tagloom/nerlib/internal/statecache"
	"github.com/tagloom/tagloom/nerlib/internal/transformer"
)

// aliases are pinned to commits, so that a name means the same weights to everyone. docs/encoders.md says why these.
var aliases = map[string]string{
	"english":      "FacebookAI/roberta-base@e2da8e2f811d1448a5b465c236feacd80ffbac7b",
	"multilingual": "FacebookAI/xlm-roberta-base@e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
}

// A Reference is what a stored model records of its encoder: where to find it, the hash that identifies it, and its shape.
type Reference struct {
	ID       string `json:"id"`                 // its name on the hub, or the path of its folder
	Revision string `json:"revision,omitempty"` // the commit; a folder has none
	Hash     string `json:"hash"`               // of its weights, configuration and tokenizer
	Layers   int    `json:"layers"`
	Width    int    `json:"width"`
	Inner    int    `json:"inner"` // the width inside a feed-forward block

	// Family is the model_type. It is empty for BERT, DistilBERT, RoBERTa and XLM-R.
	Family transformer.Family `json:"family,omitzero"`
	Layout block.Layout       `json:"layout,omitzero"` // how its layers' weights differ from BERT's
}

// unrecorded are the families that a Reference does not name, since a training is remembered by a hash of its reference.
var unrecorded = []transformer.Family{transformer.BERT, transformer.DistilBERT, transformer.RoBERTa, transformer.XLMR}

func (f *files) reference(id, revision string) Reference {
	c := &f.config
	r := Reference{id, revision, f.hash, c.Layers, c.Width, c.Inner, c.Family, c.Layout}
	if slices.Contains(unrecorded, r.Family) {
		r.Family = ""
	}
	return r
}

// SuitsInt8 reports whether int8 is known to keep the accuracy of such models.
func (r Reference) SuitsInt8() bool { return cmp.Or(r.Family, transformer.BERT).SuitsInt8() }

// Block describes layer i well enough to allocate its weights without the model's files.
func (r Reference) Block(i int) block.Block {
	return block.Layer(block.Shape{Layout: r.Layout, Width: r.Width, Inner: r.Inner, First: i == 0, Last: i == r.Layers-1})
}

// StateScale is what the model's states are multiplied by before they are stored as half floats, whose limit is 65,504.
// The states of a pre-norm model grow from layer to layer, and reach 44,000 in ModernBERT-base.
func (r Reference) StateScale() float32 {
	if r.Layout.PreNorm {
		return 1.0 / 32
	}
	return 1
}

// A Library loads each model once, and owns their cache of states. The zero Library has no cache.
type Library struct {
	// Cache returns the cache's folder and its limit in bytes. With a limit of 0, states are dropped when a training ends.
	Cache func() (dir string, limit int64, err error)
	// Copies is a folder that may hold models' files, each in a folder named by its hash. A copy is complete once it has config.json.
	Copies string

	mu      sync.Mutex
	models  map[Reference]*shared
	cache   *statecache.Cache
	holders int // of the cache
}

// Open finds a model and fetches its files. The name is an alias, a folder, or a name on the hub, which "@" and a revision may follow.
func (l *Library) Open(ctx context.Context, name string, report Reporter) (*Model, error) {
	if pinned, found := aliases[strings.ToLower(name)]; found {
		name = pinned
	}
	id, revision, _ := strings.Cut(name, "@")
	if isFolder(name) {
		id, revision = name, ""
	}
	snapshot, err := hub.Open(ctx, id, revision, report.hubOptions(id))
	if err != nil {
		return nil, err
	}
	f, err := openOrUseCache(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	m := l.Find(f.reference(snapshot.ID, snapshot.Revision), report)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.files == nil {
		m.files = f
	}
	return m, nil
}

// openOrUseCache opens a model, and makes do with the files in the cache if the hub is down. Whoever
// filled the cache may have had no reason to ask for files that the model lacks, so it cannot say that it does.
func openOrUseCache(ctx context.Context, s *hub.Snapshot) (*files, error) {
	if s.Unreachable {
		if f, err := openSnapshot(ctx, s.Cached(), weightLayouts); err == nil {
			return f, nil
		}
	}
	f, err := openSnapshot(ctx, s, weightLayouts)
	if download.IsTransient(err) {
		if f, err := openSnapshot(ctx, s.Cached(), weightLayouts); err == nil {
			return f, nil
		}
	}
	return f, err
}

// Find returns a handle on the model that a reference names. Its files are not looked for until they are needed.
func (l *Library) Find(r Reference, report Reporter) *Model {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.models == nil {
		l.models = map[Reference]*shared{}
	}
	if l.models[r] == nil {
		l.models[r] = &shared{reference: r, library: l}
	}
	return &Model{l.models[r], report}
}

// locate finds the files that a reference names: a copy, or else the original.
func (l *Library) locate(ctx context.Context, r Reference, report Reporter) (*files, error) {
	id, revision := r.ID, r.Revision
	copied := filepath.Join(l.Copies, filepath.Base(r.Hash))
	if _, err := os.Stat(filepath.Join(copied, ConfigFile)); err == nil && l.Copies != "" {
		id, revision = copied, ""
	}
	if revision == "" && !isFolder(id) {
		return nil, fmt.Errorf("the folder of the encoder, %s, is gone; put it back, or import a whole export of the model", id)
	}
	snapshot, err := hub.Open(ctx, id, revision, report.hubOptions(id))
	if err != nil {
		return nil, err
	}
	return openByHash(ctx, snapshot, r.Hash)
}

// openByHash opens those of a model's files that have a hash. A model may have gained files since it was
// opened, or have been opened from a cache that lacked some. If no choice has the hash, it returns the usual one.
func openByHash(ctx context.Context, s *hub.Snapshot, hash string) (*files, error) {
	search := func(s *hub.Snapshot, mayFetch bool) *files {
		for i, layout := range weightLayouts {
			if mayFetch || s.Holds(layout) {
				if f, err := openSnapshot(ctx, s, weightLayouts[i:i+1]); err == nil && f.hash == hash {
					return f
				}
			}
		}
		return nil
	}
	if f := search(s.Cached(), false); f != nil {
		return f, nil
	}
	usual, err := openSnapshot(ctx, s, weightLayouts)
	if err != nil || usual.hash == hash {
		return usual, err
	}
	return cmp.Or(search(s, true), usual), nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// hold opens the cache, and keeps it open until each holder has released it. Until then,
// all that was stored stays readable, whatever the limit. A cache with no folder is dropped afterwards.
func (l *Library) hold() (cache *statecache.Cache, release func(), err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.holders == 0 {
		dir, limit := "", int64(0)
		if l.Cache != nil {
			dir, limit, err = l.Cache()
		}
		if limit == 0 {
			dir = ""
		}
		if err == nil {
			l.cache, err = statecache.Open(dir, limit)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("the cache of states: %w", err)
		}
	}
	l.holders++
	return l.cache, sync.OnceFunc(l.release), nil
}

func (l *Library) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.holders--
	if l.holders == 0 {
		_ = l.cache.Close() // at worst, some states are computed again
		l.cache = nil
	}
}
