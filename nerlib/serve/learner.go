package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/annotation"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// A learner keeps the annotations of Label Studio in a corpus, and retrains the server's first model on them.
//
// The corpus has the project's own labels. Its Scheme's Relabel says which tags of the model they stand for.
type learner struct {
	*Server
	corpus  string
	store   *storage.Workspace
	trains  bool                         // the model is of a kind that can be trained further
	changed chan struct{}                // holds a value if the corpus has changed since the last training began
	latest  atomic.Pointer[nerlib.Model] // nil until a training has finished
}

func newLearner(s *Server) (*learner, error) {
	if s.config.Workspace == nil {
		return nil, message.Errorf("%s needs a workspace to keep the annotations in", message.Learn)
	}
	l := &learner{Server: s, corpus: s.config.Learn, store: (*storage.Workspace)(s.config.Workspace), changed: make(chan struct{}, 1)}
	if err := cmp.Or(l.store.CheckName(storage.Corpus, l.corpus), l.store.CheckName(storage.Model, l.modelName())); err != nil {
		return nil, err
	}
	c, err := l.store.Corpus(l.corpus)
	switch {
	case errors.Is(err, workspace.ErrNotFound):
		if l.store.Has(storage.Model, l.modelName()) {
			return nil, message.Errorf("retraining would replace the model %s", l.modelName()).Advise("give %s another name", message.Learn)
		}
	case err != nil:
		return nil, err
	case len(c.Documents) > 0 && !slices.ContainsFunc(c.Documents, func(d data.Document) bool { return strings.HasPrefix(d.ID, idPrefix) }):
		err := message.Errorf("the corpus %s does not come from Label Studio, and the annotations need one of their own", l.corpus)
		return nil, err.Advise("give %s a new name", message.Learn)
	default:
		l.wake() // the workspace remembers a training that has finished
	}
	l.trains = model.DesignOf(s.first.Info().Kind).Neural
	if !l.trains {
		s.tell(s.config.Warn, "%s cannot be trained further, so the annotations are saved and its predictions will not improve", nameOf(s.first))
	}
	return l, nil
}

func (l *learner) modelName() string { return l.corpus + "-model" }

func (l *learner) wake() {
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

// An answer is one annotated text, with the tags that its project's labels stand for.
type answer struct {
	data.Document
	labelOf map[string]string
}

// save adds an annotation to the corpus, in place of an earlier version of it.
func (l *learner) save(e event) error {
	if e.Annotation.Cancelled {
		return l.remove(event{Project: e.Project, Annotations: []studioAnnotation{e.Annotation}})
	}
	fields, err := parseConfig(e.Project.Config)
	if err != nil {
		return err
	}
	var answers []answer
	for _, f := range fields {
		a, err := l.answerIn(f, e)
		if err != nil {
			return fmt.Errorf("annotation %d: %w", e.Annotation.ID, err)
		}
		answers = append(answers, a)
	}
	return l.edit(func(c *data.Corpus) {
		for _, a := range answers {
			a.addTo(c)
		}
	})
}

func (l *learner) answerIn(f field, e event) (a answer, _ error) {
	text, found := f.textOf(e.Task)
	if !found {
		return a, errors.New("its task has no text under the key " + f.key)
	}
	marks, err := e.Annotation.marks(f, text)
	if err != nil {
		return a, err
	}
	for _, m := range marks {
		if _, known := f.label(m.Label); !known { // the project has dropped it since
			f.labels = append(f.labels, label{name: m.Label})
		}
	}
	h := l.hierarchyOf(l.first)
	a.labelOf = matchLabels(h, f.labels)
	if _, err := withTags(h, a.labelOf); err != nil {
		return a, err
	}
	a.Document, err = data.ByClusters.Annotate(text, marks)
	a.ID, a.Split = e.idOf(e.Annotation)+f.name, data.Train
	return a, err
}

// addTo keeps the corpus's label for a tag that it has already, since a project may rename its labels, or be one of several.
// A text is taken to say nothing of the labels that its project did not offer.
func (a answer) addTo(c *data.Corpus) {
	before, rename := c.Labels(), map[string]string{}
	relabel := map[string]string{}
	maps.Copy(relabel, c.Scheme.Relabel)
	for _, tag := range slices.Sorted(maps.Keys(a.labelOf)) {
		name := a.labelOf[tag]
		relabel[tag] = cmp.Or(relabel[tag], rename[name], name)
		rename[name] = cmp.Or(rename[name], relabel[tag])
	}
	c.Scheme.Relabel, c.Scheme.Labels = relabel, slices.Compact(slices.Sorted(maps.Values(relabel)))
	annotation.LeaveUnannotated(c, len(c.Documents), before)

	offered := slices.Collect(maps.Values(rename))
	unseen := slices.DeleteFunc(c.Labels(), func(name string) bool { return slices.Contains(offered, name) })
	for i := range a.Sentences {
		s := &a.Sentences[i]
		for _, spans := range [][]data.Span{s.Spans, s.Nested} {
			for j := range spans {
				spans[j].Label = cmp.Or(rename[spans[j].Label], spans[j].Label)
			}
		}
		if len(unseen) > 0 {
			dataset.LeaveUnannotated(s, unseen...)
		}
	}
	// The text is compared too, since another installation of Label Studio uses the same ids.
	c.Documents = slices.DeleteFunc(c.Documents, func(d data.Document) bool { return d.ID == a.ID && d.Text == a.Text })
	if len(a.Sentences) > 0 {
		c.Documents = append(c.Documents, a.Document)
	}
}

// remove takes annotations out of the corpus.
func (l *learner) remove(e event) error {
	if !l.store.Has(storage.Corpus, l.corpus) {
		return nil
	}
	gone := map[string]bool{}
	for _, a := range e.Annotations {
		gone[e.idOf(a)] = true
	}
	return l.edit(func(c *data.Corpus) {
		seen := map[string]bool{} // of documents with one id, only the latest can be this installation's
		for i, d := range slices.Backward(c.Documents) {
			if gone[annotationID.FindString(d.ID)] && !seen[d.ID] {
				c.Documents, seen[d.ID] = slices.Delete(c.Documents, i, i+1), true
			}
		}
	})
}

func (l *learner) edit(change func(*data.Corpus)) error {
	if _, err := l.store.EditCorpus(l.corpus, change); err != nil {
		return refusal{err, http.StatusInternalServerError}
	}
	l.wake()
	return nil
}

// withTags returns a hierarchy that has every key of labelOf as a tag.
func withTags(h *hierarchy.Hierarchy, labelOf map[string]string) (*hierarchy.Hierarchy, error) {
	return model.WithTags(h, slices.DeleteFunc(slices.Sorted(maps.Keys(labelOf)), h.Has))
}

// run retrains after each change, until the context ends. The changes that come during one training share the next.
func (l *learner) run(ctx context.Context) {
	const gather = time.Second // for the rest of a burst of annotations
	for l.trains {
		select {
		case <-l.changed:
		case <-ctx.Done():
			return
		}
		select {
		case <-time.After(gather):
		case <-ctx.Done():
			return
		}
		select {
		case <-l.changed:
		default:
		}
		if err := l.retrain(ctx); err != nil && ctx.Err() == nil {
			l.tell(l.config.Warn, "the annotations are saved, but %s could not be retrained: %v", nameOf(l.first), err)
		}
	}
}

// retrain always starts from the first model, so that an annotation which is corrected or deleted leaves no trace.
func (l *learner) retrain(ctx context.Context) error {
	c, err := l.store.Corpus(l.corpus)
	if errors.Is(err, workspace.ErrNotFound) || err == nil && c.Stats().Splits[data.Train].Entities == 0 {
		l.latest.Store(nil) // the first model answers again
		return nil
	} else if err != nil {
		return err
	}
	h, err := withTags(l.hierarchyOf(l.first), c.Scheme.Relabel)
	if err != nil {
		return err
	}
	threads := max(1, cmp.Or(l.config.Options.Threads, runtime.GOMAXPROCS(0))/2) // the rest go on answering
	config := nerlib.Config{From: l.first, Hierarchy: h, Threads: threads}
	trained, err := l.config.Workspace.Train(ctx, l.modelName(), workspace.TrainOptions{Config: config}, c)
	if err != nil {
		return err
	}
	l.latest.Store(trained.Models[0])
	l.add(trained.Models[0])
	l.tell(l.config.Note, "Label Studio now gets its predictions from %s. Annotated texts in %s: %d.", l.modelName(), c.Name, len(c.Documents))
	return nil
}
