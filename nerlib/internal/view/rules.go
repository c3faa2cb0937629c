package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/nerlib/internal/ruleset"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/rules"
)

// forcedTags returns those that some rule forces on tokens, each once. r may be nil.
func forcedTags(r *rules.Rules) (tags []string) {
	if r == nil {
		return nil
	}
	for _, rule := range r.List() {
		if !rule.Not && rule.Tag != hierarchy.Other && !slices.Contains(tags, rule.Tag) {
			tags = append(tags, rule.Tag)
		}
	}
	return tags
}

// ruleEvidence is rules, with the states that each leaves to the tokens that it matches.
type ruleEvidence struct {
	*rules.Rules
	rows [][]*lattice.Rows // [rule][head]
}

// evidenceOf turns rules into evidence for a decoder, which must have the scope's added states. r may be nil.
func (s scope) evidenceOf(r *rules.Rules, d *lattice.Decoder) (e *ruleEvidence, w Warnings, _ error) {
	if r == nil {
		return nil, nil, nil
	}
	e = &ruleEvidence{Rules: r}
	for i, rule := range r.List() {
		others := slices.DeleteFunc(s.Names(d.Wanted), func(name string) bool { return name == rule.Tag })
		near := message.DidYouMean(rule.Tag, others)
		claim, known := s.claimOf(rule.Tag, d.Wanted)
		if !known {
			return nil, nil, fmt.Errorf("rule %d forbids %s, which is no tag of %s%s", i+1, rule.Tag, s.model.Name(), near)
		}
		claim.Not = rule.Not
		states, exact := s.statesOf(claim, d)
		var rows []*lattice.Rows
		for k, head := range d.PerHead {
			rows = append(rows, rowsOfRule(rule, head.Head, states[k]))
		}
		e.rows = append(e.rows, rows)

		switch isAdded := addedState(rule, d.PerHead[0].Head) >= 0; {
		case !exact:
			w = w.And("rule %d does nothing: %s does not tell %s from other tags", i+1, s.model.Name(), rule.Tag)
		case isAdded && strings.Contains(near, "did you mean"):
			w = w.And("rule %d adds the new tag %s%s", i+1, rule.Tag, near)
		case isAdded && d.Wanted.Label(claim.Fine...) == hierarchy.Other:
			w = w.And("rule %d finds %s, which the answer leaves out: it is not in the tag-set %s", i+1, rule.Tag, d.Wanted.Name())
		}
	}
	return e, w, nil
}

// addedState returns the state that a head has only for a rule's tag, or -1.
func addedState(rule rules.Rule, h *lattice.Head) int {
	return slices.IndexFunc(h.States, func(s lattice.State) bool { return s.Added && s.Name == rule.Tag })
}

// rowsOfRule returns a rule's evidence for one head, given the states that agree with its tag.
func rowsOfRule(rule rules.Rule, h *lattice.Head, states []bool) *lattice.Rows {
	added := addedState(rule, h)
	if added >= 0 && !rule.Not {
		states = make([]bool, len(states))
		states[added] = true
	}
	rows := lattice.JoinedRowsOf(h, states)
	if rule.Not || rule.Tag == hierarchy.Other { // the match need not be one span
		rows.Inside = rows.Either
	} else if added >= 0 {
		rows.Either = rows.Begin
	}
	return rows
}

// ruleMatches are where the rules match in the documents that one scanner is reading.
type ruleMatches struct {
	*ruleEvidence
	known   Known
	matches map[*data.Sentence][]ruleset.Match
}

func (r *ruleMatches) find(documents []data.Document) {
	r.matches = map[*data.Sentence][]ruleset.Match{}
	for i := range documents {
		for j, matches := range (*ruleset.Set)(r.Rules).MatchSentences(&documents[i]) {
			if matches != nil {
				r.matches[&documents[i].Sentences[j]] = matches
			}
		}
	}
}

// evidence returns, by head, what pins and rules say of a sentence. A pin overrules a match that it touches.
func (r *ruleMatches) evidence(p *lattice.Prediction) []lattice.Evidence {
	pinned, matches := r.known[p.Sentence], r.matches[p.Sentence]
	if len(matches) == 0 {
		return pinned
	}
	all := make([]lattice.Evidence, len(p.PerHead))
	for k := range all {
		all[k] = make(lattice.Evidence, len(p.Sentence.Tokens))
		if pinned != nil {
			copy(all[k], pinned[k])
		}
	}
	for _, m := range matches {
		if slices.ContainsFunc(all[0][m.Start:m.End], func(row []float32) bool { return row != nil }) {
			continue
		}
		p.Causes = append(p.Causes, crf.Span{Start: m.Start, End: m.End, Label: m.Rule})
		for k, rows := range r.rows[m.Rule] {
			all[k][m.Start] = rows.Either
			for t := m.Start + 1; t < m.End; t++ {
				all[k][t] = rows.Inside
			}
		}
	}
	return all
}
