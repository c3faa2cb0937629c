package codec

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// transposed returns the rows of a table that is saved by columns, or nil. As pandas
// saves one, a column is an object by row numbers; as Hugging Face does, a list.
func transposed(table record) []record {
	var rows []record
	for n, key := range table.keys() {
		cells := cellsOf(table[key])
		if len(cells) == 0 || n > 0 && len(cells) != len(rows) {
			return nil
		}
		for i, cell := range cells {
			if n == 0 {
				rows = append(rows, record{})
			}
			rows[i][key] = cell
		}
	}
	return rows
}

func cellsOf(column json.RawMessage) (cells []json.RawMessage) {
	var numbered record
	if column[0] != '{' || json.Unmarshal(column, &numbered) != nil {
		_ = json.Unmarshal(column, &cells) // anything but a list has none
		return cells
	}
	for _, number := range slices.SortedFunc(slices.Values(numbered.keys()), byValue) {
		if !isNumber(number) {
			return nil
		}
		cells = append(cells, numbered[number])
	}
	return cells
}

func byValue(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

// entityRows turns {"start": [0, 9], "end": [4, 13], ...}, as Hugging Face keeps a list of objects, into that list.
func entityRows(value json.RawMessage) json.RawMessage {
	var table record
	if value[0] != '{' || json.Unmarshal(value, &table) != nil {
		return value
	}
	if _, starts := table.first("[", slices.Concat(startKeys, []string{"offsets"})...); starts == nil {
		return value
	}
	if rows := transposed(table); rows != nil {
		value, _ = json.Marshal(rows) // they were JSON before
	}
	return value
}

var listOfEdges = regexp.MustCompile(`^((?:entity|ent|span|mention)s?)(start|begin|end|type|label)(?:s|chars?|offsets?|positions?)?$`)

// gatherLists makes "entities" of parallel lists such as Binder's entity_types, entity_start_chars and entity_end_chars.
func gatherLists(rec record) {
	var columns record
	for _, key := range rec.keys() {
		if m := listOfEdges.FindStringSubmatch(key); m != nil && rec[key][0] == '[' {
			if columns == nil {
				columns = record{}
			}
			columns[m[2]] = rec[key]
		}
	}
	if columns["end"] != nil && rec["entities"] == nil {
		rec["entities"], _ = json.Marshal(columns) // they were JSON before
		if firstIn(columns["end"]) == ']' {
			rec["entities"] = columns["end"]
		}
	}
}
