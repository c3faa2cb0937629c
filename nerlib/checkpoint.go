package nerlib

import (
	"errors"
	"fmt"
	"io"

	"github.com/tagloom/tagloom/nerlib/internal/network"
)

type checkpointHeader struct {
	Fingerprint string          `json:"fingerprint"`
	Curve       []Epoch         `json:"curve"`
	Learners    []learnerHeader `json:"learners"`
}

type learnerHeader struct {
	standing
	Steps int `json:"steps"`
}

// state returns views of all that the learner needs to go on.
func (l *learner) state() (tensors []network.Tensor, steps *int) {
	prefix := memberPrefix(l.index)
	tensors, steps = l.trainer.State(prefix)
	return append(append(tensors, l.member.net.Tensors(prefix)...), l.best.Tensors(prefix+"best.")...), steps
}

func (t *training) fingerprint() (key string, err error) {
	if t.key == "" {
		t.key, err = Fingerprint(t.config, t.corpora...)
	}
	return t.key, err
}

func (t *training) checkpoint() io.WriterTo {
	key, err := t.fingerprint()
	h := checkpointHeader{Fingerprint: key, Curve: t.model.info.Curve}
	var all []network.Tensor
	for _, l := range t.learners {
		tensors, steps := l.state()
		all, h.Learners = append(all, tensors...), append(h.Learners, learnerHeader{l.standing, *steps})
	}
	a := newArchive("checkpoint", h)
	a.fail(err)
	a.putWeights(all)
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
	if h.Fingerprint != key || len(h.Learners) != len(t.learners) {
		return errors.New("it is of other corpora or settings")
	}
	t.model.info.Curve = h.Curve
	for i, l := range t.learners {
		tensors, steps := l.state()
		a.weights(tensors)
		l.standing, *steps = h.Learners[i].standing, h.Learners[i].Steps
	}
	return a.err
}
