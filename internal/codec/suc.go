package codec

import (
	"cmp"
	"encoding/xml"
	"regexp"
	"strings"
)

// sucID finds a document's id at the start of a sentence's or a token's.
var sucID = regexp.MustCompile(`^[a-z]{2}\d\d[a-z]?`)

var sucElement = regexp.MustCompile(`(?i)<(w|token)\s[^>]*\b(n|pos|msd|lem|lemma)=|<(suc|tei\.2)[\s>]`)

func isSUC(in *Source) bool { return in.isMarkup("<") && sucElement.MatchString(in.Head) }

func isSUCColumns(in *Source) bool {
	return in.Options.TagColumn == 0 && in.mostRows(func(row string) bool {
		fields := strings.Split(row, "\t")
		return len(fields) >= 12 && isNumber(fields[0]) && len(fields[10]) == 1 && strings.Contains("BIO", fields[10])
	})
}

// startSUC starts a document, whose domain is the first letter of its id.
func startSUC(b *builder, id string) {
	b.startDocument(id)
	if sucID.MatchString(id) {
		b.piece.Domain = id[:1]
	}
}

// A sucReader reads SUC 3.0's XML and SUCX. Only name elements are entities:
// SUCX's ne elements are a program's guesses.
type sucReader struct {
	in *Source
	b  *builder

	inSentence bool
	inWord     bool
	within     string // the latest element opened inside the word
	word, pos  []byte
}

func readSUC(in *Source) error {
	in.Usual = "suc"
	r := &sucReader{in: in, b: in.builder}
	startSUC(r.b, in.file.Stem())
	// Raw tokens and lax rules let through SGML's bare attributes and omitted end tags.
	d := in.newXML()
	d.Strict = false
	err := in.eachXML(d, d.RawToken, func(token xml.Token) error {
		switch t := token.(type) {
		case xml.StartElement:
			return r.start(strings.ToLower(t.Name.Local), t)
		case xml.EndElement:
			r.end(strings.ToLower(t.Name.Local))
		case xml.CharData:
			if r.inWord && r.within == "" {
				r.word = append(r.word, t...)
			} else if r.inWord && r.within == "ps" {
				r.pos = append(r.pos, t...)
			}
		}
		return nil
	})
	if err == nil && r.inSentence {
		return in.Errorf("the file ends inside a sentence")
	}
	return err
}

func (r *sucReader) start(name string, e xml.StartElement) error {
	switch name {
	case "text":
		r.endSentence()
		if id := attribute(e, "id"); id != "" {
			startSUC(r.b, id)
		}
	case "s", "sentence":
		r.endSentence()
		r.inSentence = true
	case "w", "d", "c", "token":
		r.endWord()
		r.inWord, r.within, r.word, r.pos = r.inSentence, "", r.word[:0], append(r.pos[:0], attribute(e, "pos")...)
	case "name":
		r.endWord()
		if r.inSentence {
			return r.b.openMention("", attribute(e, "type"), len(r.b.words))
		}
	default:
		r.within = name
	}
	return nil
}

func (r *sucReader) end(name string) {
	switch name {
	case "s", "sentence", "text":
		r.endSentence()
	case "w", "d", "c", "token":
		r.endWord()
	case "name":
		r.endWord()
		r.b.closeMention("")
	}
}

func (r *sucReader) endWord() {
	if r.inWord {
		r.b.add(string(r.word), strings.TrimSpace(string(r.pos)), tag{})
	}
	r.inWord = false
}

func (r *sucReader) endSentence() {
	r.endWord()
	r.inSentence = false
	r.b.endSentence()
}

// readSUCColumns reads the CoNLL files of SUC 3.0.
func readSUCColumns(in *Source) error {
	const word, pos, prefix, nameType, tokenID = 1, 3, 10, 11, 12
	in.Usual = "suc"
	b := in.builder
	var document string
	return in.eachLine(func(line string) error {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		switch {
		case fields[0] == "" || fields[0][0] == '#':
			b.endSentence()
			return nil
		case b.atStart() && len(fields) == 1 && !isNumber(fields[0][:1]):
			in.note(in.Line, titleNote)
			return nil
		case len(fields) <= nameType || len(fields[prefix]) != 1 || !strings.Contains("BIO", fields[prefix]):
			return in.Errorf("the row %s is not SUC, which has B, I or O in column 11 and the type in column 12", quote(line))
		}
		if id := cmp.Or(sucID.FindString(field(fields, tokenID)), document); id != document {
			document = id
			startSUC(b, id)
		}
		var t tag
		if fields[prefix] != "O" {
			label, err := in.label(in.Line, strings.Trim(fields[nameType], "_"))
			if err != nil {
				return err
			}
			t = tag{label: label, begins: fields[prefix] == "B", prefixed: true}
		}
		b.add(fields[word], fields[pos], t)
		return nil
	})
}
