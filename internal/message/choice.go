package message

import (
	"fmt"
	"slices"
)

// OneOf returns an error unless a value is among the valid ones. what names their kind, such as "precision".
func OneOf[S ~string](what string, value S, valid ...S) error {
	if slices.Contains(valid, value) {
		return nil
	}
	var names []string
	for _, name := range valid {
		names = append(names, string(name))
	}
	return fmt.Errorf("there is no %s %q%s", what, value, DidYouMean(string(value), names))
}
