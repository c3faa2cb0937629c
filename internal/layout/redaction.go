package layout

import (
	"math"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/count"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/page"
)

// RedactionNotes says what was redacted, and what that does not guarantee. The summary and the threshold may be nil.
func RedactionNotes(s *nerlib.RedactionSummary, t *nerlib.Threshold) (out page.Page) {
	if s != nil {
		out = summaryNotes(s)
	}
	if t != nil {
		const note = "A token is redacted if its entity probability is at least %.3g. On the %s of %s, that gives a recall of at least %g. " +
			"This figure holds only for text like that corpus."
		out = append(out, Notef(note, t.Marginal, Counted(t.Tokens, "entity token", "entity tokens"), t.Corpus, math.Floor(1e4*t.Bound)/1e4))
	}
	return append(out, page.Note("No model makes a text safe to release: have a person read it."))
}

func summaryNotes(s *nerlib.RedactionSummary) (out page.Page) {
	listed := func(counts map[string]int) string {
		var all []string
		for _, name := range count.Ranked(counts) {
			all = append(all, name+" "+number(counts[name]))
		}
		return strings.Join(all, ", ")
	}
	none := strings.Join(slices.DeleteFunc(slices.Clone(s.Kinds), func(kind string) bool { return s.Counts[kind] > 0 }), ", ")
	switch {
	case len(s.Counts) == 0:
		out = page.Page{Notef("Nothing was redacted. The search covered only %s.", none)}
	case none == "":
		out = page.Page{Notef("Redacted: %s. The search covered no other tag.", listed(s.Counts))}
	default:
		out = page.Page{Notef("Redacted: %s. The search also covered %s, but no other tag.", listed(s.Counts), none)}
	}
	if s.Shifted > 0 {
		out = append(out, Notef("Dates shifted: %s.", number(s.Shifted)))
	}
	if len(s.Passed) > 0 {
		out = append(out, Notef("Columns copied without redaction: %s.", strings.Join(s.Passed, ", ")))
	}
	if len(s.Removed) > 0 {
		out = append(out, Notef("Removed, because they cannot be checked: %s.", listed(s.Removed)))
	}
	if s.Renamed > 0 {
		out = append(out, Notef("Files and folders renamed, because their names held an identifier: %s.", number(s.Renamed)))
	}
	return out
}
