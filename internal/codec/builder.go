package codec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
	"unique"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/text"
)

// A builder makes documents from a format that gives one token after another.
type builder struct {
	in      *Source
	piece   Piece
	text    strings.Builder
	tokens  int  // in the piece
	marked  bool // the file marks its documents
	longest int  // the length in tokens at which a sentence is split, or 0
	spaced  bool // the file has a character for a token, and its spaces among them
	count   int  // of documents so far

	openingNote func() string // what to say of an entity that opens with I-

	// The file has ended the sentence, but an entity may go on; see pause.
	paused       bool
	nextOriginal string

	// The sentence in progress.
	words, pos []string
	spans      []data.Span
	original   string // its text, if the file gives it
	open       bool   // the last span may take the next token
	blanks     []int  // the lines of words that are white space
	layers     []int  // for each inner layer of tags, which of closed may take the next token, or -1
	mentions   []mention
	closed     []data.Span          // mentions, which may be nested
	parted     []data.Discontinuous // mentions that are given in parts, which may turn out to touch
	partsOf    map[string]int       // their places in parted, by id
	stacked    bool                 // a token has had several tags in one cell
	unspaced   []int                // the words that no space follows
}

// A mention is an entity that a bracket or an element has opened.
type mention struct {
	id, label string
	start     int
}

// add appends a token to the sentence.
func (b *builder) add(word, pos string, t tag) {
	var inner []tag
	b.stacked = b.stacked || t.more != nil
	if b.stacked {
		t, inner = b.unstack(t)
	}
	n := len(b.words)
	if b.longest > 0 && (n >= b.longest && !b.continues(t) || n >= 2*b.longest) {
		b.endSentence()
		n = 0
	} else if n > MostTokens {
		b.in.fail(b.in.Errorf("the sentence passes the limit of %d million tokens", MostTokens/1_000_000))
	}
	if trimmed := strings.TrimSpace(word); trimmed != "" {
		word = trimmed
	} else {
		b.blanks = append(b.blanks, b.in.Line)
	}
	b.words, b.pos = append(b.words, word), append(b.pos, unique.Make(pos).Value())
	switch {
	case b.continues(t):
		if b.spans[len(b.spans)-1].Label != t.label {
			b.in.notef(b.in.Line, "tags that differ from their entity's first only in letter case, read as one (%s keeps them apart)",
				message.KeepCase)
		}
		b.spans[len(b.spans)-1].End++
	case t.label != "":
		if t.prefixed && !t.begins {
			b.in.note(b.in.Line, b.openingNote())
		}
		b.spans = append(b.spans, data.Span{Start: n, End: n + 1, Label: t.label})
	}
	b.open = t.label != "" && !t.ends
	for i, t := range inner {
		b.nest(mostColumns+i, t) // after the layers that are columns
	}
}

var beginTag, endTag = regexp.MustCompile(`\b[Bb][-_]\pL|\pL[-_]B\b`), regexp.MustCompile(`\b[Ee][-_]\pL|\pL[-_]E\b`)

func newBuilder(in *Source) *builder {
	return &builder{in: in, openingNote: sync.OnceValue(func() string {
		switch {
		case !endTag.MatchString(in.Head):
			return "entities that open with an inside tag, read as IOB1"
		case !beginTag.MatchString(in.Head):
			return "entities that open with I- or E-, read as IOE"
		}
		return "entities that open with I- or E-, where others have B-"
	})}
}

// unstack gives each of a token's tags to a layer: to that of the entity which it continues, or else to the first that is free.
func (b *builder) unstack(first tag) (outer tag, inner []tag) {
	layers := make([]tag, 1+max(len(first.more), len(b.layers)-mostColumns))
	var opening []tag
	for _, t := range append([]tag{first}, first.more...) {
		k := 0
		for k < len(layers) && (layers[k].label != "" || k == 0 && !b.continues(t) || k > 0 && !b.continuesIn(mostColumns+k-1, len(b.words), t)) {
			k++
		}
		if k < len(layers) {
			layers[k] = t
		} else if t.label != "" {
			opening = append(opening, t)
		}
	}
	for _, t := range opening {
		layers[slices.IndexFunc(layers, func(t tag) bool { return t.label == "" })] = t
	}
	return layers[0], layers[1:]
}

// continuesIn reports whether a tag of token n continues the entity before it in an inner layer.
func (b *builder) continuesIn(layer, n int, t tag) bool {
	return layer < len(b.layers) && b.layers[layer] >= 0 && b.closed[b.layers[layer]].End == n && b.goesOn(b.closed[b.layers[layer]], t)
}

// addPart adds tokens to the sentence's entity that has this id. Only the first part needs a label.
func (b *builder) addPart(id string, part data.Span) {
	i, seen := b.partsOf[id]
	if !seen {
		if b.partsOf == nil {
			b.partsOf = map[string]int{}
		}
		b.partsOf[id], b.parted = len(b.parted), append(b.parted, data.Discontinuous{part})
		return
	}
	if last := &b.parted[i][len(b.parted[i])-1]; part.Start <= last.End {
		last.End = max(last.End, part.End)
	} else {
		b.parted[i] = append(b.parted[i], data.Span{Start: part.Start, End: part.End, Label: last.Label})
	}
}

// sortParted moves the entities whose parts touch to closed, and leaves each of the others once.
func (b *builder) sortParted() {
	seen := map[string]bool{}
	b.parted = slices.DeleteFunc(b.parted, func(parts data.Discontinuous) bool {
		if len(parts) == 1 {
			b.closed = append(b.closed, parts[0])
			return true
		}
		key := fmt.Sprint(parts)
		repeated := seen[key]
		seen[key] = true
		if repeated {
			b.in.note(b.in.Line, repeatedNote)
		}
		return repeated
	})
	slices.SortStableFunc(b.parted, func(x, y data.Discontinuous) int { return x[0].Start - y[0].Start })
}

func (b *builder) continues(t tag) bool {
	return b.open && b.goesOn(b.spans[len(b.spans)-1], t)
}

func (b *builder) goesOn(span data.Span, t tag) bool {
	return !t.begins && (span.Label == t.label || !b.in.Options.KeepCase && strings.EqualFold(span.Label, t.label))
}

// nest gives the last token its tag in an inner layer of entities, counted from 0.
func (b *builder) nest(layer int, t tag) {
	for len(b.layers) <= layer {
		b.layers = append(b.layers, -1)
	}
	n, i := len(b.words)-1, b.layers[layer]
	switch {
	case t.label == "":
		return
	case b.continuesIn(layer, n, t):
		b.closed[i].End++
	default:
		b.layers[layer], b.closed = len(b.closed), append(b.closed, data.Span{Start: n, End: n + 1, Label: t.label})
	}
	if t.ends {
		b.layers[layer] = -1
	}
}

// pause ends the sentence, or leaves that to resume if the next token may continue one of its entities.
func (b *builder) pause() {
	b.paused = b.open || len(b.layers) > 0
	if !b.paused {
		b.endSentence()
	}
}

// resume is given the next token's tag in each layer. It ends a paused sentence, unless one of them continues an entity.
func (b *builder) resume(outer tag, inner []tag) {
	if !b.paused {
		return
	}
	goesOn := outer.prefixed && b.continues(outer)
	for layer, t := range inner {
		goesOn = goesOn || t.prefixed && b.continuesIn(layer, len(b.words), t)
	}
	next := b.nextOriginal
	if goesOn {
		b.in.note(b.in.Line, "sentences joined because an entity goes on from one to the next")
		next = strings.TrimSpace(b.original + " " + next)
	} else {
		b.endSentence()
	}
	b.paused, b.original, b.nextOriginal = false, next, ""
}

// atSentenceStart reports whether the next token starts a sentence, as far as the file's marks go.
func (b *builder) atSentenceStart() bool { return b.paused || len(b.words) == 0 }

// endSentence closes the sentence, if it has a token.
func (b *builder) endSentence() {
	for range b.mentions {
		b.in.note(b.in.Line, "entities left out because their sentence does not close them")
	}
	if len(b.parted) > 0 {
		b.sortParted()
	}
	overlapping := len(b.closed) > 0
	if overlapping {
		b.spans = distinct(b.in, append(b.spans, b.closed...))
	}
	b.mentions, b.closed, b.layers = b.mentions[:0], b.closed[:0], b.layers[:0]
	next := b.nextOriginal
	b.partsOf, b.stacked, b.paused, b.nextOriginal = nil, false, false, ""
	if len(b.words) == 0 {
		return
	}
	s := b.sentence()
	if overlapping {
		s.SetMentions(s.Spans)
	}
	if len(b.parted) > 0 {
		s.Discontinuous = b.parted
	}
	b.parted, b.unspaced = nil, b.unspaced[:0]
	b.words, b.pos, b.blanks, b.spans, b.original, b.open = b.words[:0], b.pos[:0], b.blanks[:0], nil, next, false
	if len(s.Tokens) > 0 {
		b.addSentence(s)
	}
}

// addSentence appends a finished sentence to the document, on a line of its own.
func (b *builder) addSentence(s data.Sentence) {
	if len(b.piece.Sentences) > 0 {
		b.text.WriteByte('\n')
	}
	if b.text.Len() >= b.in.limits.PieceBytes {
		next := Piece{Offset: b.piece.Offset + utf8.RuneCountInString(b.text.String()), Continues: true}
		b.flush()
		next.ID, next.Domain, next.Loose, next.Raw = b.piece.ID, b.piece.Domain, b.piece.Loose, b.piece.Raw
		b.piece = next
	}
	s.Offset = b.text.Len()
	b.text.WriteString(s.Text)
	s.Text = "" // until the document's text is whole
	b.piece.Sentences = append(b.piece.Sentences, s)
	b.tokens += len(s.Tokens)
}

// openMention starts an entity at the token start.
func (b *builder) openMention(id, label string, start int) error {
	label, err := b.in.label(b.in.Line, label)
	b.mentions = append(b.mentions, mention{id, label, start})
	if err == nil && len(b.mentions) > text.MostDepth {
		return b.in.TooDeep()
	}
	return err
}

// closeMention ends the latest open entity with this id after the last token, and reports whether there is one.
func (b *builder) closeMention(id string) bool {
	for i, m := range slices.Backward(b.mentions) {
		if m.id != id {
			continue
		}
		span := data.Span{Start: m.start, End: len(b.words), Label: m.label}
		switch whole, _, isPart := strings.Cut(id, "["); {
		case span.Start >= span.End:
			b.in.note(b.in.Line, "entities without any text left out")
		case isPart: // as CorefUD has it: e5[1/2]
			b.addPart(whole, span)
		default:
			b.closed = append(b.closed, span)
		}
		b.mentions = slices.Delete(b.mentions, i, i+1)
		return true
	}
	return false
}

// atStart reports whether no token has come yet.
func (b *builder) atStart() bool { return b.count+b.tokens+len(b.words) == 0 }

// startDocument ends the document in progress. The id may be empty.
func (b *builder) startDocument(id string) {
	b.marked = true
	b.end()
	b.piece.ID, b.piece.Domain = strings.Clone(id), strings.Clone(domainOf(id))
}

// end closes the sentence and the document.
func (b *builder) end() {
	b.endSentence()
	if len(b.piece.Sentences) > 0 {
		b.flush()
		b.piece = Piece{}
	}
}

func (b *builder) flush() {
	p := &b.piece
	if !p.Continues {
		b.count++
		p.Loose = !b.marked
	}
	if p.ID == "" && p.Loose {
		p.ID = b.in.file.ID()
	} else if p.ID == "" {
		p.ID = fmt.Sprintf("%s_%d", b.in.file.ID(), b.count)
	}
	p.Text = b.text.String()
	for i := range p.Sentences {
		s := &p.Sentences[i]
		s.Text = p.Text[s.Offset : s.Offset+s.Tokens[len(s.Tokens)-1].End]
	}
	b.text.Reset()
	b.tokens = 0
	b.in.emit(*p)
}

// comment takes in a CoNLL-U comment, such as "# text = Hello".
func (b *builder) comment(line string) {
	key, value, _ := strings.Cut(strings.TrimPrefix(line, "#"), "=")
	value = strings.TrimSpace(value)
	switch strings.TrimSpace(key) {
	case "newdoc", "newdoc id", "newdoc_id":
		b.startDocument(value)
	case "document_id", "doc_id", "hipe2022:document_id":
		if value != b.piece.ID {
			b.startDocument(value)
		}
	case "meta::genre", "genre", "domain":
		if len(b.piece.Sentences) == 0 && !b.paused {
			b.piece.Domain = value
		}
	case "text":
		if b.paused {
			b.nextOriginal = value
		} else {
			b.original = value
		}
	}
}
