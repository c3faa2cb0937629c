package whatif

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/dataset"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// A Change is how a variant differs from a model. Usually it has one field set.
type Change struct {
	Hierarchy *hierarchy.Hierarchy // takes the place of the model's
	With      *data.Corpus         // is trained on too
	// Without names one of the model's corpora. It is left out or, if Tags is set, only loses the annotation of those tags.
	Without string
	Tags    []string
	// Config edits the model's training settings, in which a default is left zero.
	Config func(*nerlib.Config)

	// Description says what the change is, as in "Country is no longer under Location". By default the fields are described.
	Description string
}

// A recipe is all that a training takes.
type recipe struct {
	config  nerlib.Config
	corpora []*data.Corpus
}

// trainedElsewhere reports whether a model is imported or ready-made, so that a workspace cannot train it again.
func trainedElsewhere(info nerlib.Info) bool {
	return info.Kind == nerlib.Imported || info.IsReadyMade()
}

// recipeOf finds what would train a stored model again. One that was trained elsewhere counts as imported, and has only a hierarchy.
func recipeOf(w *workspace.Workspace, m *nerlib.Model, threads int) (r recipe, err error) {
	info := m.Info()
	if trainedElsewhere(info) {
		return recipe{config: nerlib.Config{Kind: nerlib.Imported, Hierarchy: m.Hierarchy()}}, nil
	}
	for _, ref := range info.Corpora[:len(info.Corpora)-info.From.Corpora] {
		c, err := w.Corpus(ref)
		if err != nil {
			return r, fmt.Errorf("a what-if needs the corpora that %s was trained on: %w", info.Name, err)
		}
		r.corpora = append(r.corpora, c)
	}
	var from *nerlib.Model
	if name := info.From.Model; name != "" {
		if from, err = w.Model(name); err != nil || name == info.Name {
			return r, fmt.Errorf("a what-if needs the model that %s started from, and the workspace no longer has that %s", info.Name, name)
		}
	}
	r.config, err = m.Config(from, r.corpora...)
	r.config.Threads = threads
	return r, err
}

// apply returns the variant's recipe.
func (c Change) apply(r recipe) (recipe, error) {
	switch {
	case c.Hierarchy == nil && c.With == nil && c.Without == "" && c.Config == nil:
		return r, errors.New("a what-if needs a change: a hierarchy, a corpus more or less, or a training setting")
	case len(c.Tags) > 0 && c.Without == "":
		return r, errors.New("name the corpus that is to lose those tags")
	case r.config.Kind == nerlib.Imported && !c.isOfHierarchy():
		return r, errors.New("an imported or ready-made model was not trained here, so a what-if can change only its hierarchy")
	}
	r.config.Hierarchy, r.corpora = cmp.Or(c.Hierarchy, r.config.Hierarchy), slices.Clone(r.corpora)
	if c.Without != "" {
		at := r.find(c.Without)
		if at < 0 {
			return r, fmt.Errorf("the model was not trained on %s, but on %s", c.Without, strings.Join(r.names(), ", "))
		}
		if len(c.Tags) == 0 {
			r.corpora = slices.Delete(r.corpora, at, at+1)
		} else if err := r.removeTags(at, c.Tags); err != nil {
			return r, err
		}
	}
	if c.With != nil {
		if r.find(c.With.String()) >= 0 {
			return r, fmt.Errorf("the model was already trained on %s", c.With)
		}
		r.corpora = append(r.corpora, c.With)
	}
	if len(r.corpora) == 0 && c.Without != "" {
		return r, fmt.Errorf("%s is the model's only corpus, so without it there is nothing to train on", c.Without)
	}
	if c.Config != nil {
		c.Config(&r.config)
	}
	return r, nil
}

// find returns the place of a corpus that is named with or without its split, or -1.
func (r recipe) find(name string) int {
	return slices.IndexFunc(r.corpora, func(c *data.Corpus) bool { return c.Name == name || c.String() == name })
}

func (r recipe) names() (names []string) {
	for _, c := range r.corpora {
		names = append(names, c.String())
	}
	return names
}

func (r recipe) removeTags(at int, tags []string) error {
	old := r.corpora[at]
	derived, err := old.Derive(old.Name, data.Derivation{Hierarchy: r.config.Hierarchy, Without: tags})
	if err == nil {
		derived.Selected, r.corpora[at] = old.Selected, derived
	}
	return err
}

func (c Change) isOfHierarchy() bool { return c.With == nil && c.Without == "" && c.Config == nil }

// retrains reports whether the change alters what training sees. A new hierarchy does so only if it relates the labels of the
// training corpora in another way. Otherwise the model's own predictions need only be read through it.
func (c Change) retrains(m *nerlib.Model, before recipe) bool {
	switch design := model.DesignOf(m.Info().Kind); {
	case !c.isOfHierarchy():
		return true
	case design.Layout == lattice.PerCorpus || trainedElsewhere(m.Info()):
		return false
	default:
		partial := slices.ContainsFunc(before.corpora, dataset.IsPartial) // such labels name tags of the hierarchy
		was, is := relations(m.Hierarchy(), design.Layout, before.corpora), relations(c.Hierarchy, design.Layout, before.corpora)
		return partial || was == nil || !slices.Equal(was, is)
	}
}

// relations describes how a hierarchy relates the labels of corpora, without the names of its tags. It is nil if they do not fit it.
// For Hier, it has a line for each set of labels that some fine tag lies under. For Concat, it has one for each set that is one tag.
func relations(h *hierarchy.Hierarchy, layout lattice.Layout, corpora []*data.Corpus) (lines []string) {
	labelsOf := map[string]string{}
	for k, c := range corpora {
		t, err := c.TagSet(h)
		if err != nil {
			if t, err = c.Unbound().TagSet(h); err != nil {
				return nil
			}
		}
		for _, label := range slices.Sorted(slices.Values(t.Labels())) {
			tags := []string{t.Tag(label)}
			if layout == lattice.Fine {
				tags = slices.DeleteFunc(t.Fine(label), func(fine string) bool { return t.Label(fine) != label })
			}
			for _, tag := range tags {
				labelsOf[tag] += fmt.Sprintf("%d:%q ", k, label)
			}
		}
	}
	return slices.Compact(slices.Sorted(maps.Values(labelsOf)))
}

func (c Change) describe() string {
	if c.Description != "" {
		return c.Description
	}
	var parts []string
	if c.Hierarchy != nil {
		parts = append(parts, "the hierarchy is changed")
	}
	if c.With != nil {
		parts = append(parts, c.With.String()+" is added")
	}
	if len(c.Tags) > 0 {
		parts = append(parts, c.Without+" does not annotate "+strings.Join(c.Tags, ", "))
	} else if c.Without != "" {
		parts = append(parts, c.Without+" is left out")
	}
	if c.Config != nil {
		parts = append(parts, "the training settings are changed")
	}
	return strings.Join(parts, " and ")
}
