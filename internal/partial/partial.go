// Package partial spells the labels of tokens that are only partly annotated; see data.Sentence.Partial.
package partial

import (
	"strings"

	"github.com/tagloom/tagloom/hierarchy"
)

// The prefixes of partial labels. Package data documents them.
const Unknown, Not = "?", "!"

// outsideOr starts a label such as "?O|Ship|Port". Its tokens are in no entity, unless in one of the tags that it lists.
const outsideOr, or = Unknown + hierarchy.Other + "|", "|"

// Is reports whether a label is partial.
func Is(label string) bool {
	return strings.HasPrefix(label, Unknown) || len(label) > len(Not) && strings.HasPrefix(label, Not)
}

// OutsideOr returns the label of tokens that nobody has checked for these tags, and that are in no other entity.
func OutsideOr(tags ...string) string { return outsideOr + strings.Join(tags, or) }

// Unannotated returns the tags of a label that [OutsideOr] made. For any other label it returns nil.
func Unannotated(label string) []string {
	if tags, found := strings.CutPrefix(label, outsideOr); found {
		return strings.Split(tags, or)
	}
	return nil
}

// IsRegion reports whether a label is partial and says something of each of its tokens. "?Name" instead says that they are one entity.
func IsRegion(label string) bool {
	tag, isUnknown := strings.CutPrefix(label, Unknown)
	return Is(label) && (!isUnknown || tag == "" || tag == hierarchy.Other || Unannotated(label) != nil)
}
