package pretrained

import (
	"time"

	"github.com/tagloom/tagloom/internal/hub"
)

// Progress is how far an encoder has come with a download, or with computing the states of a corpus.
type Progress struct {
	Encoder     string
	File        string // the file that is being downloaded; empty while states are computed
	Done, Total int64  // bytes of the file, or tokens; Total is 0 if it is not known

	Wait time.Duration // if not 0, the hub has asked for a pause of this length, and only Encoder is set too
}

// A Reporter receives progress, from any goroutine. It may be nil.
type Reporter func(Progress)

func (r Reporter) send(p Progress) {
	if r != nil {
		r(p)
	}
}

// hubOptions returns options under which the hub reports the downloads of a model.
func (r Reporter) hubOptions(id string) hub.Options {
	return hub.Options{Progress: func(p hub.Progress) { r.send(Progress{id, p.Name, p.Bytes, p.TotalBytes, p.Wait}) }}
}
