package fit

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/tagloom/tagloom/nerlib/internal/archive"
	"github.com/tagloom/tagloom/nerlib/internal/train"
)

type checkpointHeader struct {
	Fingerprint string `json:"fingerprint"`
	train.State
	Teachers train.State `json:"teachers,omitzero"`
}

// useCheckpoints has the training write checkpoints and start from one, as the opts ask.
func (f *fitting) useCheckpoints(opts Options) error {
	if opts.Checkpoint == nil && opts.Resume == nil {
		return nil
	}
	key := f.plan.Fingerprint()
	if opts.Checkpoint != nil {
		f.Checkpoint = func() error { return opts.Checkpoint(f.checkpoint(key)) }
	}
	if f.teachers != nil {
		f.teachers.Checkpoint = f.Checkpoint
	}
	if opts.Resume == nil {
		return nil
	}
	if err := f.restore(opts.Resume, key); err != nil {
		return fmt.Errorf("cannot resume from the checkpoint: %w", err)
	}
	return nil
}

func (f *fitting) checkpoint(key string) io.WriterTo {
	a := archive.New("checkpoint")
	h := checkpointHeader{Fingerprint: key, State: f.Save(a)}
	if f.teachers != nil {
		h.Teachers = f.teachers.Save(a)
	}
	archive.SetHeader(a, h)
	return a
}

func (f *fitting) restore(r io.Reader, key string) error {
	file, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	var h checkpointHeader
	a, err := archive.Open(file, "checkpoint", &h)
	if err != nil {
		return err
	}
	if h.Fingerprint != key {
		return errors.New("it is of other corpora or settings")
	}
	if f.teachers != nil {
		err = f.teachers.Restore(h.Teachers, a)
	}
	return cmp.Or(err, f.Restore(h.State, a))
}
