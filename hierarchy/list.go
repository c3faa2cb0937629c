package hierarchy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/message"
)

// ParseTagSet returns the tag-set with this name, else that of a list such as
// "PER,LOC". Its items are those of [Hierarchy.ParseLabel].
func (h *Hierarchy) ParseTagSet(text string, preferred ...*TagSet) (*TagSet, error) {
	if t, err := h.TagSet(text); err == nil {
		return t, nil
	}
	if label, err := h.ParseLabel(text, preferred...); err == nil && (label.Name == text || !strings.Contains(text, ",")) {
		return newTagSet(h, text, []Label{label}), nil
	}
	if !strings.ContainsAny(text, ",=/") && !slices.Contains(h.names(preferred), text) {
		return nil, h.noSuchTagSet(text, preferred)
	}
	var labels []Label
	for item := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(item) == "" {
			continue
		}
		label, err := h.ParseLabel(strings.TrimSpace(item), preferred...)
		if err != nil {
			return nil, err
		}
		labels = append(labels, label)
	}
	if len(labels) == 0 {
		return nil, fmt.Errorf("the list %q has no tag", text)
	}
	return newTagSet(h, text, labels), nil
}

func (h *Hierarchy) noSuchTagSet(name string, others []*TagSet) error {
	var sets []string
	for _, t := range slices.Concat(h.tagSets, others) {
		sets = append(sets, t.name)
	}
	advice := message.DidYouMean(name, append(sets, h.names(others)...))
	if !strings.Contains(advice, "did you mean") {
		advice = message.DidYouMean(name, distinct(sets))
	}
	return fmt.Errorf("the hierarchy has no tag-set %q%s", name, advice)
}

// ParseLabel reads a tag, a tag-set's label, or TAGSET/LABEL. LABEL=TAG gives any of
// them a name of one's own. Where tag-sets use a label for different tags, the preferred ones decide.
func (h *Hierarchy) ParseLabel(text string, preferred ...*TagSet) (Label, error) {
	label, err := h.findLabel(text, preferred)
	name, tag, named := strings.Cut(text, "=")
	if err == nil || !named {
		return label, err
	}
	if label, err = h.findLabel(strings.TrimSpace(tag), preferred); err != nil {
		return Label{}, err
	}
	label.Name = strings.TrimSpace(name)
	return label, checkName("label", label.Name)
}

func (h *Hierarchy) findLabel(name string, preferred []*TagSet) (Label, error) {
	if name == Other || name == FGOther {
		return Label{}, checkName("label", name)
	}
	if h.Has(name) {
		return Label{name, name}, nil
	}
	for _, sets := range [][]*TagSet{preferred, h.tagSets} {
		var found []Label
		var where []string
		for _, t := range sets {
			label := strings.TrimPrefix(name, t.name+"/")
			if _, ok := t.Canonical(label); ok && h.Has(t.Tag(label)) && !slices.Contains(found, Label{label, t.Tag(label)}) {
				found, where = append(found, Label{label, t.Tag(label)}), append(where, t.name+"/"+label)
			}
		}
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return Label{}, fmt.Errorf("%q is ambiguous: %s is the tag %s, and %s is %s; write one of those",
				name, where[0], found[0].Tag, where[1], found[1].Tag)
		}
	}
	return Label{}, fmt.Errorf("the hierarchy has no tag or label %q%s", name, message.DidYouMean(name, h.names(preferred)))
}

// names returns the declared tags, and the labels of the hierarchy's tag-sets and of some others.
func (h *Hierarchy) names(others []*TagSet) []string {
	names := slices.Clone(h.source.tags)
	for _, t := range slices.Concat(others, h.tagSets) {
		names = append(names, t.labels...)
	}
	return distinct(names)
}

func distinct(names []string) []string {
	seen := map[string]bool{}
	return filter(names, func(name string) bool {
		first := !seen[name]
		seen[name] = true
		return first
	})
}
