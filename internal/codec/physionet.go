package codec

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/message"
)

var (
	recordStart = regexp.MustCompile(`^START_OF_RECORD=(\w+)\|{4}(\w+)\|{4}\s*$`)
	phraseRow   = regexp.MustCompile(`^\s*(\w+)\s+(\w+)\s+(\d{1,9})\s+(\d{1,9})\s+(\S+)\s*(.*)$`)
	deidHeading = regexp.MustCompile(`^\s*Patient\s+(\w+)\s+Note\s+(\w+)\s*$`)
	deidRow     = regexp.MustCompile(`^\s*\d+\s+(\d{1,9})\s+(\d{1,9})\s*$`)
)

func isPhysioNet(in *Source) bool {
	return slices.ContainsFunc(in.firstRows(), func(row string) bool { return strings.HasPrefix(row, "START_OF_RECORD=") })
}

// readPhysioNet reads the notes of id.text with the entities of id-phi.phrase
// or, failing that, the untyped ones of id.deid. A note's id is patient-note.
func readPhysioNet(in *Source) error {
	const recordEnd = "||||END_OF_RECORD"
	gold, entities := in, map[string][]standoff{}
	f := in.file.Companion(in.file.Stem() + "-phi.phrase")
	if f != nil {
		in.Usual = "physionet"
	} else if untyped := in.file.Companion(in.file.Stem() + ".deid"); untyped != nil {
		f = untyped
		in.Count(message.Plain("files without types, whose entities are read as PHI"), 1, f.Name)
	}
	if f != nil {
		var err error
		if gold, err = in.Open(f); err != nil {
			return err
		}
		defer gold.Close()
		if entities, err = readPhrases(gold); err != nil {
			return err
		}
	} else {
		in.send(Item{LabelErr: in.Errorf("its entities are missing: put %s-phi.phrase or %[1]s.deid beside it", in.file.Stem())})
	}
	var id string
	var text strings.Builder
	err := in.eachLine(func(line string) error {
		start := recordStart.FindStringSubmatch(line)
		last, _, ends := strings.Cut(line, recordEnd)
		switch {
		case start != nil && id != "":
			return in.Errorf("a record starts before the one above has its %s", recordEnd)
		case start != nil:
			id = start[1] + "-" + start[2]
		case id == "" && strings.TrimSpace(line) != "":
			in.note(in.Line, "lines outside any record left out")
		case id != "" && !ends:
			text.WriteString(line + "\n")
		case id != "":
			d, err := gold.document(&annotation{id: id, domain: domainOf(id), text: text.String() + last, entities: entities[id]})
			if err != nil {
				return err
			}
			in.send(Item{Piece: gold.complete(Piece{Document: d})})
			delete(entities, id)
			text.Reset()
			id = ""
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case id != "":
		return in.Errorf("the last record has no %s", recordEnd)
	case len(entities) > 0:
		id = slices.Min(slices.Collect(maps.Keys(entities)))
		return gold.ErrorAt(entities[id][0].line, "%s has no note %s", in.file, id)
	}
	return nil
}

// readPhrases returns the entities of each note.
func readPhrases(in *Source) (map[string][]standoff, error) {
	entities := map[string][]standoff{}
	add := func(id string, offsets [2]int, label, text string) {
		entities[id] = append(entities[id], standoff{fragments: [][2]int{offsets}, label: label, text: text, line: in.Line})
	}
	var id string
	err := in.eachLine(func(line string) error {
		if m := phraseRow.FindStringSubmatch(line); m != nil {
			add(m[1]+"-"+m[2], fragment(m[3], m[4]), m[5], m[6])
		} else if m := deidHeading.FindStringSubmatch(line); m != nil {
			id = m[1] + "-" + m[2]
		} else if m := deidRow.FindStringSubmatch(line); m != nil && id != "" {
			add(id, fragment(m[1], m[2]), "PHI", "")
		} else if strings.TrimSpace(line) != "" {
			return in.Errorf("the row %s gives no entity: it needs patient, note, start, end, type and phrase", quote(line))
		}
		return nil
	})
	in.Line = 0
	return entities, err
}
