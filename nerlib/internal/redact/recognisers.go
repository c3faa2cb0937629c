package redact

import (
	_ "embed" // for the recognisers
	"slices"
	"strings"
	"sync"

	"github.com/tagloom/tagloom/nerlib/internal/ruleset"
)

//go:embed recognisers.yaml
var recognisersFile string

// The labels that this package gives by itself. Some are tags of recognisers too.
const dateLabel, idLabel, nameLabel, addressLabel, hiddenLabel = "Date", "ID", "Name", "Address", "Hidden"

var recognisers = sync.OnceValue(func() *ruleset.Set {
	all, err := ruleset.Read(strings.NewReader(recognisersFile), "recognisers.yaml")
	if err != nil {
		panic(err) // the file is a part of the program, and a test reads it
	}
	return all
})

// recogniserTags returns the kinds that the recognisers find.
func recogniserTags() (tags []string) {
	for _, rule := range recognisers().List() {
		if !rule.Not && !slices.Contains(tags, rule.Tag) {
			tags = append(tags, rule.Tag)
		}
	}
	return tags
}
