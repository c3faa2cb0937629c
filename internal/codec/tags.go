package codec

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
)

// A tag is what one token says of the entity that it is in. One decoder serves
// IOB1, IOB2, BILOU and bare tags: an entity opens where a tag begins one, where
// the label changes, and after a tag that ends one.
type tag struct {
	label        string // empty outside an entity
	begins, ends bool
	prefixed     bool
	more         []tag // the token's further tags, if its cell has several, as in I-ORG|B-LOC
}

// A style is a way to write tags. A file keeps to one.
type style int

const (
	outside  style = iota // O and ?, which every style has
	prefixed              // B-PER
	suffixed              // PER-B
	untyped               // B
	bare                  // PER
	integer               // 3
	styles
)

// untypedLabel is the label of entities that are tagged just B and I.
const untypedLabel = "Entity"

func styleOf(text string) style {
	switch {
	case text == "O" || text == "o" || text == "0" || text == data.Unknown:
		return outside
	case text == "B" || text == "I" || text == "E" || text == "S":
		return untyped
	case len(text) >= 2 && (text[1] == '-' || text[1] == '_') && strings.IndexByte("BIESLUMbieslu", text[0]) >= 0,
		len(text) >= 5 && (text[1] == ':' || text[1] == '.') && strings.IndexByte("BIESLU", text[0]) >= 0 && isLetters(text[2:5]):
		return prefixed
	case hasSuffix(text):
		return suffixed
	case isNumber(text):
		return integer
	}
	return bare
}

func hasSuffix(text string) bool {
	n := len(text)
	return n >= 3 && strings.IndexByte("-_:.", text[n-2]) >= 0 && strings.IndexByte("BIESLUMbieslu", text[n-1]) >= 0
}

// isTag reports whether a text can hardly be anything but a tag.
func isTag(text string) bool {
	s := styleOf(text)
	return s == outside || s == prefixed || s == suffixed
}

func isLetters(text string) bool { return strings.TrimFunc(text, unicode.IsLetter) == "" }

func isNumber(text string) bool {
	return text != "" && strings.Trim(text, "0123456789") == ""
}

// A tagReader reads the tags of one file.
type tagReader struct {
	in          *Source
	style       style // outside until a tag has shown it
	unnamed     bool  // the file has tags that are numbers without names
	dashMissing bool  // "-" is spaCy's tag for what nobody annotated, and not a way to write O
}

// meansMissing reports whether "-" stands for a missing tag in a file that has this one: O itself, or one of BILUO's own.
func meansMissing(tag string) bool {
	return tag == "O" || strings.HasPrefix(tag, "U-") || strings.HasPrefix(tag, "L-")
}

// read reads a token's tag, or the tags of its nested entities with | or + between them.
func (r *tagReader) read(text string) (tag, error) {
	if !strings.ContainsAny(text, "|+") {
		return r.readOne(text)
	}
	stack := strings.FieldsFunc(text, func(r rune) bool { return r == '|' || r == '+' })
	noTag := func(t string) bool { return styleOf(t) != prefixed && t != "O" }
	if len(stack) < 2 || len(stack) > mostColumns || slices.ContainsFunc(stack, noTag) {
		return r.readOne(text)
	}
	tags := make([]tag, len(stack))
	for i := range stack {
		var err error
		if tags[i], err = r.readOne(stack[i]); err != nil {
			return tag{}, err
		}
	}
	tags[0].more = tags[1:]
	return tags[0], nil
}

func (r *tagReader) readOne(text string) (tag, error) {
	in := r.in
	text = strings.TrimSpace(text)
	if n, err := strconv.Atoi(text); len(in.Options.Labels) > 0 && err == nil {
		if n < 0 || n >= len(in.Options.Labels) {
			return tag{}, in.Errorf("the tag %d has no name: %s gives %d, counted from 0", n, message.Labels, len(in.Options.Labels))
		}
		text = strings.TrimSpace(in.Options.Labels[n])
	}
	s := styleOf(text)
	if r.style == suffixed && hasSuffix(text) {
		s = suffixed // such as E-MAIL-B
	}
	switch {
	case text == data.Unknown:
		return tag{label: data.Unknown}, nil
	case text == "-" && r.dashMissing:
		in.note(in.Line, "tokens tagged -, read as unknown")
		return tag{label: data.Unknown}, nil
	case s == outside || text == "_" || text == "-":
		return tag{}, nil
	case text == "":
		return tag{}, in.Errorf("a token has no tag")
	case s == integer && r.style != prefixed:
		if !r.unnamed {
			in.send(Item{LabelErr: in.Errorf("the tag %s is a number", quote(text)).
				Advise("name the tags in order from 0, as in %s O,B-PER,I-PER", message.Labels)})
		}
		r.unnamed = true
		return tag{}, nil
	case r.style == outside && s == suffixed && !strings.ContainsAny(text[len(text)-1:], "BISUbisu"):
		r.style, s = bare, bare // no entity starts with its end, so this is such as VITAMIN_E
	case r.style == outside:
		r.style = s
	case r.style == bare && s != bare && !strings.HasPrefix(text, "B-") && !strings.HasPrefix(text, "I-"):
		s = bare // such as E-MAIL
	case s != r.style:
		return tag{}, in.Errorf("%s is not a tag like the file's others, which are O or such as %s",
			quote(text), map[style]string{prefixed: "B-PER", suffixed: "PER-B", untyped: "B", bare: "PER"}[r.style])
	}
	if n := len(text); s == suffixed {
		s, text = prefixed, text[n-1:]+"-"+text[:n-2]
	}
	var t tag
	if s != bare {
		prefix := strings.ToUpper(text[:1])
		t = tag{begins: strings.Contains("BSU", prefix), ends: strings.Contains("ELSU", prefix), prefixed: true}
	}
	switch s {
	case untyped:
		in.note(in.Line, "tags without a type, read as "+untypedLabel)
		text = untypedLabel
	case prefixed:
		if len(text) == 2 {
			return tag{}, in.Errorf("the tag %q has no type after its prefix", text)
		}
		if at := strings.IndexAny(text, ",;"); at > 2 && (styleOf(text[at+1:]) == prefixed || text[at+1:] == "O") {
			in.note(in.Line, "tokens with several tags, read by the first")
			text = text[:at]
		}
		text = text[2:]
	}
	var err error
	t.label, err = in.label(in.Line, text)
	return t, err
}
