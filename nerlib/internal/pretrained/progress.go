package pretrained

import (
	"context"

	"github.com/tagloom/tagloom/internal/hub"
)

// Progress is how far an encoder has come with a download, or with the states of a training text.
type Progress struct {
	Encoder     string
	File        string // that is being fetched; empty while states are computed
	Done, Total int64  // bytes of the file, or tokens; Total is 0 if it is not known
}

type watcherKey struct{}

// Watch returns a context under which encoders report their progress, from any goroutine.
func Watch(ctx context.Context, report func(Progress)) context.Context {
	return context.WithValue(ctx, watcherKey{}, report)
}

func report(ctx context.Context, p Progress) {
	if watcher, found := ctx.Value(watcherKey{}).(func(Progress)); found && watcher != nil {
		watcher(p)
	}
}

func downloads(ctx context.Context, id string) hub.Options {
	return hub.Options{Progress: func(p hub.Progress) { report(ctx, Progress{id, p.Name, p.Bytes, p.TotalBytes}) }}
}
