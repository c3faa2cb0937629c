package codec

import (
	"regexp"
	"slices"
	"strings"
)

// A Label is one of a token classifier's.
type Label struct {
	Type   string // empty outside an entity
	Begins bool   // it starts an entity even after a word of the same type
}

var (
	// specialLabel matches the labels that training scripts give to padding and to special tokens.
	specialLabel = regexp.MustCompile(`(?i)^(\[(CLS|SEP|PAD|MASK|UNK|START|END|X)\]|` +
		`<(/?s|pad|unk|mask|cls|sep|[bes]os|start|stop|end)>|_*pad_*|-100)$`)
	// otherOutside matches what a classifier with no O calls the words outside entities.
	otherOutside = regexp.MustCompile(`(?i)^(other|out|outside|none)$`)
)

// ReadLabels reads a classifier's labels as a file's tags are read. A file shows its style by its first tag, and a list by all of them.
// The labels of special tokens, and the X of a word's later subwords, mark no entity. It returns nil unless
// there is a label for the words outside entities, and the others have types that are more than numbers.
func ReadLabels(names []string) []Label {
	isOutside := func(name string) bool { return styleOf(name) == outside || name == "_" || name == "-" }
	if !slices.ContainsFunc(names, isOutside) {
		isOutside = otherOutside.MatchString
	}
	tags := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return isOutside(name) || specialLabel.MatchString(name) })
	withoutX := slices.DeleteFunc(slices.Clone(tags), func(name string) bool { return name == "X" })
	if len(withoutX) > 0 && (styleOfAll(withoutX) != bare || slices.ContainsFunc(names, specialLabel.MatchString)) {
		tags = withoutX
	}
	if !slices.ContainsFunc(names, isOutside) || !slices.ContainsFunc(tags, func(name string) bool { return !isNumber(name) }) {
		return nil
	}
	labels, s, isTag := make([]Label, len(names)), styleOfAll(tags), map[string]bool{}
	for _, name := range tags {
		isTag[name] = true
	}
	begins := func(prefix string) bool { return strings.ContainsAny(prefix, "BSUbsu") }
	for i, name := range names {
		switch n := len(name); {
		case !isTag[name]:
		case s == untyped:
			labels[i] = Label{untypedLabel, begins(name)}
		case s == suffixed:
			labels[i] = Label{name[:n-2], begins(name[n-1:])}
		case s == prefixed && styleOf(name) == prefixed && n > 2:
			labels[i] = Label{name[2:], begins(name[:1])}
		default:
			labels[i].Type = name
		}
	}
	return labels
}

// styleOfAll returns the style of a set of tags. Some tag must be able to open an entity, or else E-MAIL and VITAMIN_E are bare types.
func styleOfAll(tags []string) style {
	const opening = "BISUbisu"
	var untypedTags, prefixes, suffixes int
	var prefixOpens, suffixOpens bool
	for _, name := range tags {
		switch styleOf(name) {
		case untyped:
			untypedTags++
		case prefixed:
			prefixes, prefixOpens = prefixes+1, prefixOpens || strings.ContainsAny(name[:1], opening)
		}
		if hasSuffix(name) {
			suffixes, suffixOpens = suffixes+1, suffixOpens || strings.ContainsAny(name[len(name)-1:], opening)
		}
	}
	switch {
	case untypedTags == len(tags):
		return untyped
	case suffixes == len(tags) && suffixOpens && (prefixes < suffixes || !prefixOpens):
		return suffixed
	case prefixOpens:
		return prefixed
	}
	return bare
}
