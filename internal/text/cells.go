package text

import (
	"encoding/csv"
	"strings"
)

// GuessSeparator reads a table with each candidate separator in turn, and returns the best of the results.
// read scores a result by what the caller expects of the table: from 0, for no evidence, to 1, which ends the search.
// On a tie the earlier candidate wins.
func GuessSeparator[T any](candidates string, read func(separator rune) (result T, score float64)) (best T) {
	top := -1.0
	for _, separator := range candidates {
		if result, score := read(separator); score > top {
			best, top = result, score
		}
		if top >= 1 {
			break
		}
	}
	return best
}

// Cells splits one row at a separator. Quotes count as in CSV if they are well formed, and as text otherwise.
func Cells(row string, separator rune) []string {
	if strings.Contains(row, `"`) {
		r := csv.NewReader(strings.NewReader(row))
		r.Comma, r.TrimLeadingSpace = separator, separator != '\t'
		if cells, err := r.Read(); err == nil {
			return cells
		}
	}
	return strings.Split(row, string(separator))
}
