package serve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib"
)

// hierarchyOf returns the hierarchy in which a model answers.
func (s *Server) hierarchyOf(m *nerlib.Model) *hierarchy.Hierarchy {
	return cmp.Or(s.config.Options.Hierarchy, m.Hierarchy())
}

// matchLabels returns, by tag, the project's label for it. A label stands for the first of these that no other label has:
//
//  1. the tags that its predicted_values name;
//  2. the tag that has its name, or for which a tag-set of the hierarchy uses that name;
//  3. the tags that lie under it in the ready-made hierarchy general, which knows that PER is Person;
//  4. a new tag of its own name.
func matchLabels(h *hierarchy.Hierarchy, labels []label) map[string]string {
	labelOf, matched := map[string]string{}, map[string]bool{}
	take := func(tag string, l label) {
		if tag != "" && labelOf[tag] == "" {
			labelOf[tag], matched[l.name] = l.name, true
		}
	}
	own := newGlossary(h, labels)
	for _, l := range labels {
		for _, name := range l.given {
			take(own.tag(name), l)
		}
	}
	for _, exactly := range []bool{true, false} {
		for _, l := range labels {
			if tag := own.tagOf(l); !matched[l.name] && (tag == l.name || !exactly) {
				take(tag, l)
			}
		}
	}
	rest := slices.DeleteFunc(slices.Clone(labels), func(l label) bool { return matched[l.name] })
	if len(rest) == 0 {
		return labelOf
	}
	ready, _ := hierarchy.Ready("general") // it is built in
	general, meaning := newGlossary(ready, labels), map[string]label{}
	for _, l := range slices.Backward(rest) {
		meaning[general.tagOf(l)] = l
	}
	for _, tag := range h.Tags() { // parents first
		if h.Added(tag) || slices.ContainsFunc(h.Above(tag), func(above string) bool { return labelOf[above] != "" }) {
			continue
		}
		for _, above := range ready.Above(general.tag(namesOf(h, tag)...)) {
			if l, found := meaning[above]; found {
				take(tag, l)
			}
		}
	}
	for _, l := range rest {
		if !matched[l.name] {
			take(l.name, l)
		}
	}
	return labelOf
}

// namesOf returns a tag, and the labels that tag-sets have for it.
func namesOf(h *hierarchy.Hierarchy, tag string) []string {
	names := []string{tag}
	for _, t := range h.TagSets() {
		names = append(names, slices.DeleteFunc(t.Labels(), func(label string) bool { return t.Tag(label) != tag })...)
	}
	return names
}

// A glossary has the tag that each name in a hierarchy stands for, by the name as it is spelt, and by its [plain] form.
type glossary struct{ exact, loose map[string]string }

// newGlossary prefers tags to labels. Where tag-sets use one label for different tags, the one that is most like the project decides.
func newGlossary(h *hierarchy.Hierarchy, project []label) glossary {
	g, wanted := glossary{map[string]string{}, map[string]string{}}, map[string]bool{}
	add := func(name, tag string) {
		g.exact[name], g.loose[plain(name)] = cmp.Or(g.exact[name], tag), cmp.Or(g.loose[plain(name)], tag)
	}
	for _, tag := range h.Tags() {
		if !h.Added(tag) && tag != hierarchy.FGOther {
			add(tag, tag)
		}
	}
	for _, l := range project {
		wanted[plain(l.name)] = true
	}
	shared := func(t *hierarchy.TagSet) int {
		return len(slices.DeleteFunc(t.Labels(), func(label string) bool { return !wanted[plain(label)] }))
	}
	tagSets := h.TagSets()
	slices.SortStableFunc(tagSets, func(a, b *hierarchy.TagSet) int { return shared(b) - shared(a) })
	for _, t := range tagSets {
		for _, label := range t.Labels() {
			add(label, t.Tag(label))
		}
	}
	return g
}

// tag returns that of the first name which has one, or "".
func (g glossary) tag(names ...string) (tag string) {
	for _, name := range names {
		tag = cmp.Or(tag, g.exact[name], g.loose[plain(name)])
	}
	return tag
}

func (g glossary) tagOf(l label) string { return g.tag(l.name, l.shown) }

var separators = strings.NewReplacer(" ", "", "_", "", "-", "")

// plain is the same for FIRST_NAME and First Name.
func plain(name string) string { return separators.Replace(strings.ToLower(name)) }
