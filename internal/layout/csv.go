package layout

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/experiment"
	"github.com/tagloom/tagloom/nerlib/score"
	"github.com/tagloom/tagloom/plots/page"
)

// writeCSV writes one table, with a row for each result. Every row says how it was made, so that files can be joined.
func writeCSV(w io.Writer, r *experiment.Results) error {
	var settings, inputs []string
	for _, fact := range facts(r)[1:] {
		settings = append(settings, fact[0]+": "+fact[1])
	}
	for _, in := range r.Inputs {
		inputs = append(inputs, in.Name+": "+in.Checksum)
	}
	table := page.Table{Header: strings.Fields(`run experiment model test tag base extending side tokens share f1 spread precision recall
		collisions f1_random f1_sequence f1_marginal f1_strict f1_fuzzy star p pairs seconds synthetic seeds settings checksums`)}
	decimal := func(x float64, applies bool) string {
		if !applies {
			return ""
		}
		return strconv.FormatFloat(x, 'g', 8, 64)
	}
	for _, one := range r.Results {
		record := []string{r.Name, r.Experiment, one.Model, one.Test, one.Tag, one.Base, one.Extending, string(one.Side),
			decimal(float64(one.Tokens), one.Tokens > 0), decimal(one.Share, one.Side == experiment.Blend), decimal(one.F1, true),
			decimal(one.Spread, len(r.Seeds) > 1), decimal(one.Precision, true), decimal(one.Recall, true), decimal(one.Collisions, true)}
		for _, by := range nerlib.Consolidations() {
			record = append(record, decimal(one.Consolidations[by].F1, one.Consolidations != nil))
		}
		for _, match := range []score.Match{score.Strict, score.Fuzzy} {
			record = append(record, decimal(one.Matches[match].F1, one.Matches != nil))
		}
		p, pairs := "", ""
		if one.Wilcoxon != nil {
			p, pairs = decimal(one.Wilcoxon.P, true), fmt.Sprint(one.Wilcoxon.Pairs)
		}
		record = append(record, fmt.Sprint(one.Star), p, pairs, decimal(one.Seconds, true), fmt.Sprint(r.Synthetic),
			facts(r)[0][1], strings.Join(settings, " | "), strings.Join(inputs, " | "))
		table.Add(across(record, Plain)...) // no number here is negative
	}
	return page.Page{table}.Write(w, "csv", "")
}
