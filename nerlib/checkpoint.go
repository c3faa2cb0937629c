package nerlib

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/network"
)

type checkpointHeader struct {
	Fingerprint string `json:"fingerprint"`
	trainingHeader
	Teachers trainingHeader `json:"teachers,omitzero"`
}

type trainingHeader struct {
	Curve    []Epoch         `json:"curve"`
	Learners []learnerHeader `json:"learners"`
}

type learnerHeader struct {
	standing
	Steps int `json:"steps"`
}

// state returns views of all that one of the learners needs to go on.
func (t *training) state(l *learner) (tensors []network.Tensor, steps *int) {
	prefix := memberPrefix(l.index)
	if t.pupil != nil {
		prefix = "teachers." + prefix
	}
	tensors, steps = l.trainer.State(prefix)
	if t.pupil != nil && !slices.Contains(t.active(), l) {
		return l.best.Tensors(prefix + "best."), steps
	}
	if l.stepped != l.member.net {
		tensors = append(tensors, l.member.net.Tensors(prefix+"average.")...)
	}
	return slices.Concat(tensors, l.stepped.Tensors(prefix), l.best.Tensors(prefix+"best.")), steps
}

// save returns the header and the tensors of a training. A nil one has none.
func (t *training) save() (h trainingHeader, all []network.Tensor) {
	if t == nil {
		return h, nil
	}
	h.Curve = t.model.info.Curve
	for _, l := range t.learners {
		tensors, steps := t.state(l)
		all, h.Learners = append(all, tensors...), append(h.Learners, learnerHeader{l.standing, *steps})
	}
	return h, all
}

// load undoes save.
func (t *training) load(h trainingHeader, a *archive) error {
	if t == nil {
		return nil
	}
	if len(h.Learners) != len(t.learners) {
		return errDamaged
	}
	t.model.info.Curve = h.Curve
	for i, l := range t.learners {
		l.standing = h.Learners[i].standing
		tensors, steps := t.state(l)
		a.weights(tensors)
		*steps = h.Learners[i].Steps
	}
	return a.err
}

func (t *training) fingerprint() (key string, err error) {
	if t.key == "" {
		t.key, err = Fingerprint(t.config, t.corpora...)
	}
	return t.key, err
}

func (t *training) checkpoint() io.WriterTo {
	key, err := t.fingerprint()
	own, tensors := t.save()
	teachers, theirs := t.teachers.save()
	a := newArchive("checkpoint", checkpointHeader{key, own, teachers})
	a.fail(err)
	a.putWeights(append(tensors, theirs...))
	return a
}

func (t *training) restore(r io.Reader) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot resume from the checkpoint: %w", err)
		}
	}()
	file, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	var h checkpointHeader
	a, err := openArchive(file, "checkpoint", &h)
	if err != nil {
		return err
	}
	key, err := t.fingerprint()
	if err != nil {
		return err
	}
	if h.Fingerprint != key {
		return errors.New("it is of other corpora or settings")
	}
	return cmp.Or(t.load(h.trainingHeader, a), t.teachers.load(h.Teachers, a))
}
