package workspace

import (
	"context"

	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/internal/pretrained"
	"github.com/tagloom/tagloom/nerlib/internal/statecache"
)

// Encoder is [nerlib.OpenEncoder] for an encoder whose hidden states for corpora are kept in the workspace's cache.
func (w *Workspace) Encoder(ctx context.Context, name string) (*nerlib.Encoder, error) {
	return w.storage().Encoder(ctx, name)
}

// encoders implements [storage.Encoders].
type encoders struct{ library pretrained.Library }

func newEncoders(copies string, cache storage.CacheFolder) storage.Encoders {
	return &encoders{pretrained.Library{Copies: copies, Cache: cache}}
}

func (e *encoders) Open(ctx context.Context, name string, report func(nerlib.EncoderProgress)) (*nerlib.Encoder, error) {
	m, err := e.library.Open(ctx, name, report)
	return (*nerlib.Encoder)(m), err
}

func (e *encoders) Find(info nerlib.EncoderInfo, report func(nerlib.EncoderProgress)) *nerlib.Encoder {
	return (*nerlib.Encoder)(e.library.Find(info, report))
}

func (*encoders) Bundle(encoder *nerlib.Encoder) (map[string][]byte, error) {
	if model := (*pretrained.Model)(encoder); model.Bundled() {
		return model.Bundle(context.Background())
	}
	return nil, nil
}

func (*encoders) ConfigFile() string                      { return pretrained.ConfigFile }
func (*encoders) CacheSize(dir string) (int64, error)     { return statecache.Size(dir) }
func (*encoders) TrimCache(dir string, limit int64) error { return statecache.Trim(dir, limit) }
func (*encoders) ClearCache(dir string) error             { return statecache.Clear(dir) }
