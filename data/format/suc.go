package format

import (
	"cmp"
	"encoding/xml"
	"regexp"
	"strings"
)

// sucID finds a document's id at the start of a sentence's or a token's.
var sucID = regexp.MustCompile(`^[a-z]{2}\d\d[a-z]?`)

var sucElement = regexp.MustCompile(`(?i)<(w|token)\s[^>]*\b(n|pos|msd|lem|lemma)=|<(suc|tei\.2)[\s>]`)

func isSUC(in *input) bool { return in.isMarkup("<") && sucElement.MatchString(in.Head) }

func isSUCColumns(in *input) bool {
	return in.opts.TagColumn == 0 && in.mostRows(func(row string) bool {
		fields := strings.Split(row, "\t")
		return len(fields) >= 12 && isNumber(fields[0]) && len(fields[10]) == 1 && strings.Contains("BIO", fields[10])
	})
}

// startSUC starts a document, whose domain is the first letter of its id.
func startSUC(b *builder, id string) error {
	err := b.startDocument(id)
	if sucID.MatchString(id) {
		b.piece.Domain = id[:1]
	}
	return err
}

// A sucReader reads SUC 3.0's XML and SUCX. Only name elements are entities:
// SUCX's ne elements are a program's guesses.
type sucReader struct {
	in *input
	b  *builder

	inSentence bool
	inWord     bool
	within     string // the latest element opened inside the word
	word, pos  []byte
}

func readSUC(in *input) error {
	in.usual = "suc"
	r := &sucReader{in: in, b: newBuilder(in)}
	if err := startSUC(r.b, in.file.Stem()); err != nil {
		return err
	}
	// Raw tokens and lax rules let through SGML's bare attributes and omitted end tags.
	d := in.newXML()
	d.Strict = false
	err := in.eachXML(d, d.RawToken, func(token xml.Token) error {
		switch t := token.(type) {
		case xml.StartElement:
			return r.start(strings.ToLower(t.Name.Local), t)
		case xml.EndElement:
			return r.end(strings.ToLower(t.Name.Local))
		case xml.CharData:
			if r.inWord && r.within == "" {
				r.word = append(r.word, t...)
			} else if r.inWord && r.within == "ps" {
				r.pos = append(r.pos, t...)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if r.inSentence {
		return in.errorf("the file ends inside a sentence")
	}
	return r.b.end()
}

func (r *sucReader) start(name string, e xml.StartElement) error {
	switch name {
	case "text":
		if err := r.endSentence(); err != nil || attribute(e, "id") == "" {
			return err
		}
		return startSUC(r.b, attribute(e, "id"))
	case "s", "sentence":
		err := r.endSentence()
		r.inSentence = true
		return err
	case "w", "d", "c", "token":
		err := r.endWord()
		r.inWord, r.within, r.word, r.pos = r.inSentence, "", r.word[:0], append(r.pos[:0], attribute(e, "pos")...)
		return err
	case "name":
		if err := r.endWord(); err != nil || !r.inSentence {
			return err
		}
		return r.b.openMention("", attribute(e, "type"), len(r.b.words))
	}
	r.within = name
	return nil
}

func (r *sucReader) end(name string) error {
	switch name {
	case "s", "sentence", "text":
		return r.endSentence()
	case "w", "d", "c", "token":
		return r.endWord()
	case "name":
		err := r.endWord()
		r.b.closeMention("")
		return err
	}
	return nil
}

func (r *sucReader) endWord() error {
	if !r.inWord {
		return nil
	}
	r.inWord = false
	return r.b.add(string(r.word), strings.TrimSpace(string(r.pos)), tag{})
}

func (r *sucReader) endSentence() error {
	if err := r.endWord(); err != nil {
		return err
	}
	r.inSentence = false
	return r.b.endSentence()
}

// readSUCColumns reads the CoNLL files of SUC 3.0.
func readSUCColumns(in *input) error {
	const word, pos, prefix, nameType, tokenID = 1, 3, 10, 11, 12
	in.usual = "suc"
	b := newBuilder(in)
	var document string
	err := in.eachLine(func(line string) error {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		switch {
		case fields[0] == "" || fields[0][0] == '#':
			return b.endSentence()
		case b.untouched() && len(fields) == 1 && !isNumber(fields[0][:1]):
			in.note(in.line, titleNote)
			return nil
		case len(fields) <= nameType || len(fields[prefix]) != 1 || !strings.Contains("BIO", fields[prefix]):
			return in.errorf("the row %s is not SUC, which has B, I or O in column 11 and the type in column 12", quote(line))
		}
		if id := cmp.Or(sucID.FindString(field(fields, tokenID)), document); id != document {
			document = id
			if err := startSUC(b, id); err != nil {
				return err
			}
		}
		var t tag
		if fields[prefix] != "O" {
			label, err := in.label(in.line, strings.Trim(fields[nameType], "_"))
			if err != nil {
				return err
			}
			t = tag{label: label, begins: fields[prefix] == "B", prefixed: true}
		}
		return b.add(fields[word], fields[pos], t)
	})
	if err != nil {
		return err
	}
	return b.end()
}
