package message

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// DidYouMean returns the end of a message about a name that is not among the valid ones:
// `; did you mean "Name"?` if one is close, else the choices if they are few, and else nothing.
func DidYouMean(name string, valid []string) string {
	const mostChoices = 12
	nearest, least := "", 0
	for _, candidate := range valid {
		if distance, isClose := compare(name, candidate); isClose && (nearest == "" || distance < least) {
			nearest, least = candidate, distance
		}
	}
	switch {
	case nearest != "":
		return fmt.Sprintf("; did you mean %q?", nearest)
	case len(valid) == 0 || len(valid) > mostChoices:
		return ""
	}
	return "; choose from " + strings.Join(valid, ", ")
}

// IsClose reports whether what was typed may be a typo for a name.
func IsClose(typed, name string) bool {
	_, isClose := compare(typed, name)
	return isClose
}

// compare returns the edit distance between two names, and whether one may be a typo for the other:
// about a third of its letters are wrong, two are swapped, or it is only the start of the other.
func compare(typed, name string) (distance int, isClose bool) {
	const longest, shortestStart = 100, 3
	typed, name = strings.ToLower(typed[:min(len(typed), longest)]), strings.ToLower(name[:min(len(name), longest)])
	a, b := []rune(typed), []rune(name)
	distance = levenshtein.ComputeDistance(typed, name)
	if min(len(typed), len(name)) >= shortestStart && (strings.HasPrefix(name, typed) || strings.HasPrefix(typed, name)) {
		return min(distance, 2), true
	}
	slices.Sort(a)
	slices.Sort(b)
	return distance, distance <= (len(a)+1)/3 || distance == 2 && len(a) > 2 && slices.Equal(a, b)
}
