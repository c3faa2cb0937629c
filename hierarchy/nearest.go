package hierarchy

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// DidYouMean returns the end of a message about a name that is not among the
// valid ones: `; did you mean "Name"?` if one is close, else the choices.
func DidYouMean(name string, valid []string) string {
	const longestName, mostChoices = 100, 12
	if len(valid) == 0 {
		return ""
	}
	typed := strings.ToLower(name[:min(len(name), longestName)])
	nearest, least := "", 0
	for i, candidate := range valid {
		lower := strings.ToLower(candidate[:min(len(candidate), longestName)])
		distance := levenshtein.ComputeDistance(typed, lower)
		if min(len(typed), len(lower)) >= 3 && (strings.HasPrefix(lower, typed) || strings.HasPrefix(typed, lower)) {
			distance = min(distance, 2)
		}
		if i == 0 || distance < least {
			nearest, least = candidate, distance
		}
	}
	letters := utf8.RuneCountInString(typed)
	switch alike := least < max(letters, utf8.RuneCountInString(nearest)); {
	case alike && least <= max(2, letters/3):
		return fmt.Sprintf("; did you mean %q?", nearest)
	case len(valid) > mostChoices:
		return fmt.Sprintf("; the nearest is %q", nearest)
	}
	return "; choose from " + strings.Join(valid, ", ")
}
