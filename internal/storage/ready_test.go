package storage

import (
	"fmt"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/general"
)

func TestTheReadyMadeModelIsNotRehearsed(t *testing.T) {
	w, from := fresh(t), must(general.Load(nerlib.LoadOptions{}))
	check(w.PutCorpus(notes("wnut17", "Ilsa")))
	opts := TrainOptions{Config: nerlib.Config{From: from, Warn: func(warning string) { t.Error(warning) }}}
	same(t, "the corpora to rehearse", fmt.Sprint(w.rehearsal(opts, []*data.Corpus{notes("notes", "Odo")})), "[]")
}

func TestANameMeansTheReadyMadeModelUntilATrainingEnds(t *testing.T) {
	w := fresh(t)
	same(t, "at first", w.meansReady(ReadyModel), "true")
	opts := tiny(2)
	opts.Progress = func(p nerlib.Progress) { same(t, "during a training", w.meansReady(ReadyModel), "true") }
	train(t, w, ReadyModel, opts)
	same(t, "after it", must(w.Model(ReadyModel)).Info().Corpora, "[notes]")
	check(w.Remove(Model, ReadyModel))
	same(t, "once that is removed", w.meansReady(ReadyModel), "true")
}
