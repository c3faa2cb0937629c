package nerlib

import (
	"context"
	"slices"

	"github.com/tagloom/tagloom/nerlib/crf"
)

// hireTeachers sets up the Indep that HierPlus trains first, unless no corpus hides a tag.
func (t *training) hireTeachers(courses []*course) error {
	hides := func(c *course) bool { return len(t.model.hiddenTags(c, courses)) > 0 }
	if t.model.info.Kind != HierPlus || !slices.ContainsFunc(courses, hides) {
		return nil
	}
	config := t.config
	config.Kind = Indep
	indep, theirs, err := plan(config, t.corpora)
	if err != nil {
		return err
	}
	t.teachers = &training{model: indep, config: config, pupil: t}
	return t.teachers.enrol(theirs)
}

// consultTeachers trains them to the end, and gives the examples their discounts.
func (t *training) consultTeachers(ctx context.Context, courses []*course) error {
	if t.teachers == nil {
		return nil
	}
	if err := t.teachers.run(ctx); err != nil {
		return err
	}
	t.teachers.keepBest()
	var all crf.Discounts
	for _, c := range courses {
		discounts, err := t.model.discounts(ctx, c, courses, t.teachers.model)
		if err != nil {
			return err
		}
		all = append(all, discounts...)
	}
	examples := t.learners[0].examples
	for i, e := range examples {
		examples[i].Discounts, all = all[:len(e.Words)], all[len(e.Words):]
	}
	return nil
}
