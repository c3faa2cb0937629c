// Package rules has patterns and word lists that say what some tokens are, or are not.
//
// Given to a model through its Options, they constrain its predictions. [Rules.Label] instead
// turns raw text into a partially annotated corpus. docs/few-labels.md describes the file.
package rules

import (
	"io"
	"os"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/ruleset"
)

// Rules is a list of rules, of which the first that matches a token wins. It never changes, and is safe for concurrent use.
type Rules ruleset.Set

// A Rule describes one pattern or word list. It gives its matches a Tag or, if Not is set, forbids that tag.
// It has either a Pattern, perhaps with a Check, or a number of Words, perhaps from a File. Either may IgnoreCase.
type Rule ruleset.Rule

// Load reads rules from a YAML file; see [Read].
func Load(path string) (*Rules, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return Read(f, path)
}

// Read reads rules as YAML. Files of words are relative to the folder of path, and errors start with path.
//
//	rules:
//	  - {tag: O, words: [Parkinson, Foley]}
//	  - {tag: Email, pattern: '\S+@\S+\.\w+'}
//	  - {not: City, words: [reading], ignore-case: true}
//	  - {tag: Name, file: staff.txt}
func Read(r io.Reader, path string) (*Rules, error) {
	set, err := ruleset.Read(r, path)
	return (*Rules)(set), err
}

// List describes the rules, in order.
func (r *Rules) List() (list []Rule) {
	for _, rule := range (*ruleset.Set)(r).List() {
		list = append(list, Rule(rule))
	}
	return list
}

// Label returns a corpus with the text of c, labelled by the rules alone. The labels of all other
// tokens are unknown. Adjacent matches of one tag, such as a first and a last name, are one entity.
func (r *Rules) Label(c *data.Corpus) *data.Corpus { return (*ruleset.Set)(r).Label(c) }

// MarshalJSON encodes the rules with the words of their files, so that those files are no longer needed.
func (r *Rules) MarshalJSON() ([]byte, error) { return (*ruleset.Set)(r).MarshalJSON() }

// UnmarshalJSON undoes MarshalJSON.
func (r *Rules) UnmarshalJSON(text []byte) error { return (*ruleset.Set)(r).UnmarshalJSON(text) }
