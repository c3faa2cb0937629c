package nerlib

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/ruleset"
	"github.com/tagloom/tagloom/nerlib/rules"
)

// A ruling is rules, as evidence in the lattice of one question.
type ruling struct {
	*rules.Rules
	rows    [][]*lattice.Rows                  // [rule][view]
	matches map[*data.Sentence][]ruleset.Match // in the documents that are being scanned
}

func (r *ruling) match(documents []data.Document) {
	r.matches = map[*data.Sentence][]ruleset.Match{}
	for i := range documents {
		for j, matches := range (*ruleset.Set)(r.Rules).MatchSentences(&documents[i]) {
			if matches != nil {
				r.matches[&documents[i].Sentences[j]] = matches
			}
		}
	}
}

// knowing returns the model as it answers with a hierarchy that has every tag which the rules force.
func (m *Model) knowing(r *rules.Rules) (*Model, error) {
	if r == nil {
		return m, nil
	}
	var added []string
	for _, rule := range r.List() {
		if _, known := m.claimOf(rule.Tag); !known && !rule.Not && rule.Tag != hierarchy.Other {
			added = append(added, rule.Tag)
		}
	}
	h, err := grown(m.hierarchy, added)
	if err != nil {
		return nil, fmt.Errorf("the rules cannot add %s: %w", strings.Join(added, ", "), err)
	}
	view := *m
	view.hierarchy = h
	return &view, nil
}

// claimOf reads a tag of the model's hierarchy, or else a label of the given tag-sets or of its corpora.
func (m *Model) claimOf(name string, preferred ...*hierarchy.TagSet) (lattice.Claim, bool) {
	training, _ := m.trainingTagSets() // another hierarchy may lack them
	return lattice.ClaimOf(name, m.hierarchy, append(preferred, training...)...)
}

// unlearnt returns a state for each tag that a rule forces and that the model cannot tell from others.
func (m *Model) unlearnt(r *rules.Rules) (added []lattice.State) {
	if r == nil {
		return nil
	}
	for _, rule := range r.List() {
		claim, _ := m.claimOf(rule.Tag)
		knows := func(h *lattice.Head) bool { _, exact := claim.States(h, m.translation); return exact }
		isAdded := func(s lattice.State) bool { return s.Name == rule.Tag }
		if !rule.Not && rule.Tag != hierarchy.Other && !slices.ContainsFunc(m.heads, knows) && !slices.ContainsFunc(added, isAdded) {
			added = append(added, lattice.State{Name: rule.Tag, Fine: claim.Fine, Added: true})
		}
	}
	return added
}

// addedTagSets returns one for each tag that only the rules find.
func (m *Model) addedTagSets(r *rules.Rules) (sets []*hierarchy.TagSet) {
	for _, state := range m.unlearnt(r) {
		if t, err := m.hierarchy.TagSetOf(state.Name, state.Name); err == nil {
			sets = append(sets, t)
		}
	}
	return sets
}

// obey makes rules the question's evidence. Its decoder must have their added states.
func (q *question) obey(r *rules.Rules) error {
	if r == nil {
		return nil
	}
	q.ruling = &ruling{Rules: r}
	for i, rule := range r.List() {
		claim, known := q.model.claimOf(rule.Tag, q.Wanted)
		if !known {
			return fmt.Errorf("rule %d forbids %s, which is no tag of %s%s", i+1, rule.Tag, q.Model, q.didYouMean(rule.Tag, ""))
		}
		claim.Not = rule.Not
		states, exact := q.statesOf(claim)
		var rows []*lattice.Rows
		for k, view := range q.Views {
			added := slices.IndexFunc(view.States, func(s lattice.State) bool { return s.Added && s.Name == rule.Tag })
			for state := 0; state < len(view.States) && added >= 0 && !rule.Not; state++ {
				states[k][state] = state == added
			}
			rows = append(rows, lattice.JoinedRowsOf(view.Head, states[k]))
			if rule.Not || rule.Tag == hierarchy.Other {
				rows[k].Inside = rows[k].Either
			} else if added >= 0 {
				rows[k].Either = rows[k].Begin
			}
		}
		q.ruling.rows = append(q.ruling.rows, rows)
		q.warnOfRule(i+1, rule, claim, exact)
	}
	q.Begin, q.Evidence = q.ruling.match, q.evidence
	return nil
}

func (q *question) warnOfRule(number int, rule rules.Rule, claim lattice.Claim, exact bool) {
	isAdded := slices.ContainsFunc(q.Views[0].States, func(s lattice.State) bool { return s.Added && s.Name == rule.Tag })
	switch near := q.didYouMean(rule.Tag, rule.Tag); {
	case !exact:
		q.warn("rule %d does nothing: %s does not tell %s from other tags", number, q.Model, rule.Tag)
	case isAdded && strings.Contains(near, "did you mean"):
		q.warn("rule %d adds the new tag %s%s", number, rule.Tag, near)
	case isAdded && q.Wanted.Label(claim.Fine...) == hierarchy.Other:
		q.warn("rule %d finds %s, which the answer leaves out: it is not in the tag-set %s", number, rule.Tag, q.Wanted.Name())
	}
}

// didYouMean ends a message about a name that is no tag or label, leaving one out.
func (q *question) didYouMean(name, without string) string {
	h := q.model.hierarchy
	known := slices.Concat(q.Wanted.Labels(), slices.DeleteFunc(h.Tags(), h.Added))
	known = slices.DeleteFunc(known, func(tag string) bool { return tag == without })
	slices.Sort(known)
	return message.DidYouMean(name, slices.Compact(known))
}

// statesOf returns, by view, the states that agree with a claim, and whether any view has a state as fine as it.
func (q *question) statesOf(claim lattice.Claim) (states [][]bool, exact bool) {
	for _, view := range q.Views {
		agree, fine := claim.States(view.Head, q.model.translation)
		states, exact = append(states, agree), exact || fine
	}
	return states, exact
}

// evidence returns, by view, what pins and rules say of a sentence. A pin overrules a match that it touches.
func (q *question) evidence(r *lattice.Reading) []lattice.Evidence {
	pinned := q.pinned[r.Sentence]
	var matches []ruleset.Match
	if q.ruling != nil {
		matches = q.ruling.matches[r.Sentence]
	}
	if len(matches) == 0 {
		return pinned
	}
	all := make([]lattice.Evidence, len(q.Views))
	for k := range all {
		all[k] = make(lattice.Evidence, len(r.Sentence.Tokens))
		if pinned != nil {
			copy(all[k], pinned[k])
		}
	}
	for _, m := range matches {
		if slices.ContainsFunc(all[0][m.Start:m.End], func(row []float32) bool { return row != nil }) {
			continue
		}
		r.Causes = append(r.Causes, crf.Span{Start: m.Start, End: m.End, Label: m.Rule})
		for k, rows := range q.ruling.rows[m.Rule] {
			all[k][m.Start] = rows.Either
			for t := m.Start + 1; t < m.End; t++ {
				all[k][t] = rows.Inside
			}
		}
	}
	return all
}
