package codec

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/message"
)

func isOntoNotes(in *Source) bool {
	return in.Options.TagColumn == 0 && in.mostRows(func(row string) bool {
		fields := strings.Fields(row)
		return len(fields) >= 12 && isNumber(fields[1]) && isNumber(fields[2]) && strings.ContainsAny(fields[10], "*(")
	})
}

var (
	skeletonFile  = regexp.MustCompile(`_skel$`)
	automaticFile = regexp.MustCompile(`auto_(\w+_)?conll$`)
)

// GoldFirst leaves out OntoNotes' skeletons if there is anything else, and puts the files that a program annotated last.
func (r *Reader) GoldFirst(list []*files.File) []*files.File {
	var gold, automatic, skeletons []*files.File
	for _, f := range list {
		switch {
		case skeletonFile.MatchString(f.Ext()):
			skeletons = append(skeletons, f)
		case automaticFile.MatchString(f.Ext()):
			automatic = append(automatic, f)
		default:
			gold = append(gold, f)
		}
	}
	if len(skeletons) == len(list) {
		return list
	}
	if len(skeletons) > 0 {
		r.Count(message.Plain("skeleton files left out"), len(skeletons), skeletons[0].Name)
	}
	return slices.Concat(gold, automatic)
}

// treebankWords undoes the escapes of the Penn Treebank.
var treebankWords = map[string]string{
	"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}",
	"-LAB-": "<", "-RAB-": ">", "-AMP-": "&", "/.": ".", "/?": "?", "/-": "-",
}

// readOntoNotes reads the CoNLL-2012 files of OntoNotes 5. The parts of a document are one document.
func readOntoNotes(in *Source) error {
	const document, word, pos, entities = 0, 3, 4, 10
	in.Usual = "ontonotes"
	b := in.builder
	var id string
	endSentence := func() error {
		if len(b.mentions) > 0 {
			return in.Errorf("the sentence ends inside the entity (%s*", b.mentions[0].label)
		}
		b.endSentence()
		return nil
	}
	err := in.eachLine(func(line string) error {
		fields := strings.Fields(line)
		switch {
		case len(fields) == 0 || fields[0][0] == '#':
			return endSentence()
		case len(fields) <= entities && b.atStart() && !isNumber(field(fields, 1)+field(fields, 2)):
			in.note(in.Line, titleNote)
			return nil
		case len(fields) <= entities || !strings.ContainsAny(fields[entities], "*(-"):
			return in.Errorf("the row %s is not OntoNotes, which has entities such as (PERSON* in column 11", quote(line))
		case fields[word] == "[WORD]":
			return in.Errorf("this is a *_skel file, which has no words; make the *_conll files from your copy of OntoNotes first")
		case fields[document] != id:
			id = fields[document]
			if err := endSentence(); err != nil {
				return err
			}
			b.startDocument(id)
			if in.owners[id] == nil {
				in.owners[id] = in.file
			} else if in.owners[id] != in.file {
				in.note(in.Line, "documents left out because another file has them (gold files come first)")
			}
		}
		if in.owners[id] != in.file {
			return nil
		}
		if plain, ok := treebankWords[fields[word]]; ok {
			in.note(in.Line, "escapes such as -LRB- and /. read as their characters")
			fields[word] = plain
		}
		b.add(fields[word], fields[pos], tag{})
		for _, opening := range strings.Split(fields[entities], "(")[1:] {
			if err := b.openMention("", strings.TrimRight(opening, "*)"), len(b.words)-1); err != nil {
				return err
			}
		}
		for range strings.Count(fields[entities], ")") {
			if !b.closeMention("") {
				return in.Errorf("%s closes an entity, but none is open", quote(fields[entities]))
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return endSentence()
}
