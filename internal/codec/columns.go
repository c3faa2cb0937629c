package codec

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/text"
)

const (
	docStart  = "-DOCSTART-"
	titleNote = "title lines left out"
)

// A columnReader reads a file with a token on each row.
type columnReader struct {
	*layout
	in   *Source
	b    *builder
	tags tagReader

	head                   []string // the first lines
	tokens                 int
	sentenceID, documentID string
	untagged               int // rows without a tag
	firstUntagged          error
	joins                  bool // an I- tag after the end of a sentence continues the entity before it
}

func readColumns(in *Source) error {
	head := in.headLines()
	l := guessLayout(head, in.Options)
	switch {
	case len(l.rows) == 0 && in.Whole:
		return nil
	case l.tag < 0:
		return in.Errorf("no column holds tags such as O and B-PER").
			Advise("name it with %s; or read a table's texts with %s, or plain text with %s text",
				message.TagColumn, message.TextColumns, message.Format)
	case l.phrases && in.Options.TagColumn == 0:
		return in.Errorf("column %d holds phrases, and a column file has one token on each row", l.word+1).
			Advise("if it does, name the tags with %s; to read each cell as a text, name its column with %s", message.TagColumn, message.TextColumns)
	case l.tag >= l.width && l.rows.share(l.tag, isTag) == 0:
		return in.Errorf("%s is %d, but the rows have %d columns", message.TagColumn, l.tag+1, l.width)
	case l.tag == l.word:
		return in.Errorf("%s is %d, but that column holds the words", message.TagColumn, l.tag+1)
	case slices.Contains(l.inner, l.word):
		return in.Errorf("%s has %d, but that column holds the words", message.TagColumn, l.word+1)
	case l.lacksWords():
		return in.Errorf("the column of words is missing: column %d holds numbers or parts of speech, and column %d the tags", l.word+1, l.tag+1)
	case len(l.otherTags) > 0:
		in.send(Item{LabelErr: in.Errorf("columns %d and %d both hold tags", l.otherTags[0]+1, l.tag+1).
			Advise("choose one with %s, or list them all there if they are layers of nested entities", message.TagColumn)})
	case l.universal():
		in.Usual = "uner"
	case l.header == 0 && l.width == 4 && l.word == 0 && l.tag == 3:
		in.Usual = "conll2003"
	}
	r := &columnReader{layout: l, head: head, in: in, b: in.builder, tags: tagReader{in: in, style: l.style}}
	r.joins, r.tags.dashMissing = l.marksBeginnings(), l.style == prefixed && l.rows.share(l.tag, meansMissing) > 0
	r.b.longest = in.limits.SentenceTokens
	r.b.spaced = len(l.rows) > 2 && l.rows.share(l.word, func(f string) bool { return areCharacters([]string{f}) }) > 0.99 &&
		l.rows.share(l.word, func(f string) bool { return strings.TrimSpace(f) == "" }) > 0
	if err := in.eachLine(r.row); err != nil {
		return err
	}
	// In a long file of bare tags, a stray row without one is read as O. More are an error.
	const rowsPerUntagged = 10_000
	if r.untagged*rowsPerUntagged > r.tokens {
		return r.firstUntagged
	}
	return nil
}

func (r *columnReader) row(line string) error {
	in := r.in
	// Files that were put end to end keep their byte order marks.
	if rest := text.TrimBOM(line); rest != line && strings.IndexAny(rest, " \t") != 0 {
		line = rest
	}
	fields := r.fields(line)
	switch {
	case len(fields) == 0 || len(fields) == 1 && strings.TrimSpace(fields[0]) == "",
		r.header > 0 && in.Line > r.header && field(fields, r.word)+field(fields, r.tag) == "" && len(fields) >= r.width-1 && r.width > 2:
		if r.sentence < 0 || r.header == 0 {
			r.endSentence()
		}
	case in.Line < r.header:
		in.note(in.Line, titleNote)
	case in.Line == r.header:
	case slices.Equal(fields, r.headings):
		in.note(in.Line, "repeated headers left out")
		r.b.endSentence()
	case fields[0] == docStart || field(fields, r.word) == docStart:
		r.b.startDocument("")
	case line[0] == '<' && structureRow.MatchString(line):
		r.structure(line)
	case r.isComment(line, fields):
		r.b.comment(line)
	case r.isTitle(line, fields):
		in.note(in.Line, titleNote)
	default:
		return r.token(line, fields)
	}
	return nil
}

// token reads a row that holds a word and its tags.
func (r *columnReader) token(line string, fields []string) error {
	in := r.in
	r.tokens++
	r.follow(fields)
	if r.separator != ' ' && r.width == 2 && len(fields) == 3 && fields[0]+fields[1] == "" {
		fields = []string{string(r.separator), fields[2]} // a comma that nobody quoted
	}
	if r.tag >= r.width && len(fields) >= r.width { // a ragged column of nested entities
		fields = append(fields, slices.Repeat([]string{"O"}, max(0, r.tag+1-len(fields)))...)
	}
	var t tag
	if err := r.checkWidth(line, fields); err == nil {
		if t, err = r.tags.read(fields[r.tag]); err != nil {
			return err
		}
	} else if len(fields) != 1 || r.word != 0 || r.tags.style != bare {
		return err
	} else {
		in.note(in.Line, "rows without a tag, read as O")
		r.firstUntagged = cmp.Or(r.firstUntagged, err)
		r.untagged++
	}
	word := field(fields, r.word)
	if r.language && languageWord.MatchString(word) {
		in.note(in.Line, "words read without the language before them")
		_, word, _ = strings.Cut(word, ":")
	} else if r.numbered && numberedCharacter.MatchString(word) {
		in.note(in.Line, "characters read without their place in the word")
		word = numberedCharacter.FindStringSubmatch(word)[1]
	}
	inner := make([]tag, 0, 4)
	for _, c := range r.inner {
		var t tag
		if cell := field(fields, c); c >= len(fields) && len(r.in.Options.MoreTagColumns) == 0 {
			break
		} else if isTag(cell) || r.tags.style == bare && cell != "" && cell != "-" {
			var err error
			if t, err = r.tags.read(cell); err != nil {
				return err
			}
		}
		inner = append(inner, t)
	}
	r.add(word, fields, t, inner)
	return nil
}

// add adds a token, given its tag in each layer.
func (r *columnReader) add(word string, fields []string, t tag, inner []tag) {
	in, b := r.in, r.b
	b.resume(t, inner)
	b.add(word, field(fields, r.pos), t)
	for layer, t := range inner {
		b.nest(layer, t)
	}
	for _, c := range r.unread {
		if c >= len(fields) {
			break
		} else if cell := fields[c]; styleOf(cell) == prefixed && strings.Contains("BSU", cell[:1]) {
			in.notef(in.Line, "entities in other columns left out (%s takes a list of columns)", message.TagColumn)
		}
	}
	if misc := fields[len(fields)-1]; r.header > 0 && len(fields) > 2 { // as HIPE has it
		if strings.Contains(misc, "NoSpaceAfter") || strings.Contains(misc, "SpaceAfter=No") {
			b.unspaced = append(b.unspaced, len(b.words)-1)
		}
		if strings.Contains(misc, "EndOfSentence") {
			r.endSentence()
		}
	}
}

// endSentence ends the sentence, or leaves that to the next token if it may continue an entity.
func (r *columnReader) endSentence() {
	if r.joins {
		r.b.pause()
	} else {
		r.b.endSentence()
	}
}

// structure takes in a row such as <doc id="3"> or </s>, as the vertical files of corpus tools have.
func (r *columnReader) structure(line string) {
	m := structureRow.FindStringSubmatch(line)
	switch name := strings.ToLower(m[2]); {
	case (name == "doc" || name == "document" || name == "text" || name == "article") && m[1] == "":
		r.b.startDocument(attributesOf(m[3])["id"])
	case slices.Contains([]string{"s", "p", "sentence", "seg", "head", "doc", "document", "text", "article"}, name):
		r.endSentence()
	default:
		r.in.note(r.in.Line, "rows of markup left out")
	}
}

func field(fields []string, column int) string {
	if column < 0 || column >= len(fields) {
		return ""
	}
	return fields[column]
}

func (r *columnReader) checkWidth(line string, fields []string) error {
	switch {
	case len(fields) <= r.tag:
		return r.in.Errorf("the row %s has no tag in column %d", quote(line), r.tag+1)
	case len(fields) > max(r.width, r.word) && r.separator == ' ' && r.tabs && r.word < r.tag && styleOf(fields[r.tag]) == prefixed:
		// An entity's row may have further columns about it, as MultiNERD's have.
	case len(fields) <= r.word && r.word > r.tag+1,
		len(fields) > r.width && slices.ContainsFunc(fields[r.width:], func(f string) bool { return !isTag(f) || !isTag(fields[r.tag]) }):
		return r.in.Errorf("the row %s has %d columns, and the others have %d; "+
			"a word that holds the separator needs tabs or CSV quotes around it", quote(line), len(fields), r.width)
	}
	return nil
}

// fits reports whether the fields are, beyond doubt, a token with its tag.
func (r *columnReader) fits(line string, fields []string) bool {
	if len(fields) <= r.tag || len(fields) > r.width && !isTag(fields[len(fields)-1]) {
		return false
	}
	s := styleOf(fields[r.tag])
	if (r.style == prefixed || r.style == suffixed) && s == bare {
		return fields[r.tag] == "-" || fields[r.tag] == "_"
	}
	return s == outside || s == prefixed || r.separator != ' ' || r.tabs == strings.Contains(line, "\t") && (r.tabs || s == r.style)
}

// isComment tells a comment from a hashtag, or from # as a word.
func (r *columnReader) isComment(line string, fields []string) bool {
	if !strings.HasPrefix(line, "#") {
		return otherComment.MatchString(line) && r.b.atSentenceStart() && !slices.ContainsFunc(fields, isTag) && r.style != bare
	}
	if keyedComment.MatchString(line) && len(fields) != r.width && (!strings.Contains(line, "\t") || !isTag(fields[len(fields)-1])) {
		return true
	}
	return r.b.atSentenceStart() && !r.fits(line, fields) && (strings.Contains(line, " ") || len(fields) != 2)
}

// isTitle recognises a title, or headings in unknown words, above the first row.
func (r *columnReader) isTitle(line string, fields []string) bool {
	if r.tokens > 0 || r.header > 0 || r.b.marked || slices.ContainsFunc(fields, func(f string) bool {
		return f == "O" || len(f) > 1 && f[1] == '-' && unicode.IsUpper(rune(f[0]))
	}) {
		return false
	}
	if len(fields) == r.width && (r.separator != ' ' || r.style == bare && r.tabs && strings.Contains(line, "\t")) {
		return r.isHeading(field(fields, r.tag))
	}
	// With so little to go by, it may be prose whose next line happens to end in O.
	const fewRows = 5
	if r.fits(line, fields) || r.style != prefixed && !r.tabs && len(r.rows) <= fewRows {
		return false
	}
	// A line that could as well be a broken row is a title only if it stands apart.
	words := len(strings.Fields(strings.Join(fields, " ")))
	if words > 2 || words == 2 && (r.tabs || r.separator != ' ') {
		return true
	}
	return r.in.Line < len(r.head) && len(r.fields(r.head[r.in.Line])) == 0
}

// isHeading tells a heading in unknown words from a tag. Among bare tags in capitals, it is the only one that is not.
func (r *columnReader) isHeading(cell string) bool {
	if r.style != bare {
		return r.style != outside && styleOf(cell) == bare
	}
	return !isUpper(cell) && len(r.rows) > 2 && r.rows[1:].share(r.tag, isUpper) == 1
}

// follow starts a document or a sentence where its column changes. An empty cell repeats the one above.
func (r *columnReader) follow(fields []string) {
	if id := field(fields, r.document); id != "" && id != r.documentID {
		r.documentID = id
		r.b.startDocument(id)
	}
	if id := field(fields, r.sentence); id != "" && id != r.sentenceID {
		r.sentenceID = id
		r.endSentence()
	}
	if domain := field(fields, r.domain); domain != "" && domain != r.b.piece.Domain {
		if r.document < 0 {
			r.b.end()
		}
		r.b.piece.Domain = domain
	}
}
