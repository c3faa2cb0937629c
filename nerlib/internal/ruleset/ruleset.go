// Package ruleset reads patterns and word lists, and finds where they match. Package rules is its public face.
package ruleset

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/pattern"
)

// A Set is a list of rules, of which the first that matches a token wins. It never changes, and is safe for concurrent use.
type Set struct {
	rules    []*rule
	indexing sync.Once
	sieve    *pattern.Sieve
}

// A Rule describes one pattern or word list.
type Rule struct {
	Tag string `json:"tag"`           // O for tokens that are in no entity
	Not bool   `json:"not,omitempty"` // its tokens are not under the tag

	Pattern    string `json:"pattern,omitempty"`
	Check      string `json:"check,omitempty"` // the checksum that its matches must have: luhn or iban
	File       string `json:"file,omitempty"`  // that its words were read from
	Words      int    `json:"words,omitempty"` // how many it has
	IgnoreCase bool   `json:"ignore_case,omitempty"`
}

// Label returns its tag as a label: with [data.Not] before one that it forbids.
func (r Rule) Label() string {
	if r.Not {
		return data.Not + r.Tag
	}
	return r.Tag
}

type rule struct {
	Rule
	List string `json:"list,omitempty"` // its words, a line each

	pattern *pattern.Pattern
	phrases phrases
}

// List describes the rules.
func (r *Set) List() []Rule {
	list := make([]Rule, len(r.rules))
	for i, one := range r.rules {
		list[i] = one.Rule
	}
	return list
}

func (r *rule) compile() (err error) {
	switch {
	case r.Tag == "":
		return errors.New("it has no tag")
	case (r.Pattern == "") == (r.List == ""):
		return errors.New("it needs either a pattern, or words or a file")
	case r.Check != "" && (r.Pattern == "" || checksums[r.Check] == nil):
		return errors.New("its check must be luhn or iban, and needs a pattern")
	case r.Pattern == "":
		return nil
	}
	if r.pattern, err = pattern.Compile(r.Pattern, r.IgnoreCase, checksums[r.Check]); err != nil {
		return fmt.Errorf("%s (patterns are RE2's, with no look-arounds or back-references)",
			strings.Replace(err.Error(), "error parsing regexp", "its pattern is wrong", 1))
	}
	return nil
}

// MarshalJSON gives the rules whole, with the words of their files.
func (r *Set) MarshalJSON() ([]byte, error) { return json.Marshal(r.rules) }

// UnmarshalJSON undoes MarshalJSON.
func (r *Set) UnmarshalJSON(text []byte) error {
	if err := json.Unmarshal(text, &r.rules); err != nil {
		return err
	}
	for i, one := range r.rules {
		if one == nil || one.compile() != nil {
			return fmt.Errorf("rule %d is damaged", i+1)
		}
	}
	return nil
}

// InAnyCase returns the rules with every list of a tag's words made to ignore letter case.
// Rules for O, and those that forbid, stay as they are.
func (r *Set) InAnyCase() *Set {
	caseless := &Set{}
	for _, one := range r.rules {
		same := &rule{Rule: one.Rule, List: one.List, pattern: one.pattern}
		same.IgnoreCase = one.IgnoreCase || one.List != "" && !one.Not && one.Tag != hierarchy.Other
		caseless.rules = append(caseless.rules, same)
	}
	return caseless
}

// Label returns a corpus with the text of c, and what the rules say of it in place of its labels. All
// other tokens are unknown. Matches of one tag that touch, as a first and a last name do, are one entity.
func (r *Set) Label(c *data.Corpus) *data.Corpus {
	var matches [][]Match // by sentence
	for i := range c.Documents {
		matches = append(matches, r.MatchSentences(&c.Documents[i])...)
	}
	labelled := c.Edit(func(s *data.Sentence) {
		var spans []data.Span
		for _, m := range matches[0] {
			label, last := r.rules[m.Rule].Label(), len(spans)-1
			if last >= 0 && spans[last].End == m.Start && spans[last].Label == label {
				spans[last].End = m.End
			} else {
				spans = append(spans, data.Span{Start: m.Start, End: m.End, Label: label})
			}
		}
		*s, matches = data.Sentence{Text: s.Text, Offset: s.Offset, Tokens: s.Tokens, POS: s.POS, Spans: spans}, matches[1:]
		spans = slices.DeleteFunc(append(s.Unmarked(), spans...), func(span data.Span) bool { return span.Label == hierarchy.Other })
		slices.SortFunc(spans, func(a, b data.Span) int { return a.Start - b.Start })
		s.SetLabelled(spans)
	})
	labelled.Scheme = data.Scheme{}
	for _, one := range r.rules {
		if one.Tag != hierarchy.Other && !one.Not && !slices.Contains(labelled.Scheme.Labels, one.Tag) {
			labelled.Scheme.Labels = append(labelled.Scheme.Labels, one.Tag)
		}
	}
	return labelled
}
