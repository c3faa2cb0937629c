package markup

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/tagloom/tagloom/internal/office"
	"github.com/tagloom/tagloom/internal/text"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
)

var (
	// inline elements do not separate words.
	inline = text.Set(`a abbr b bdi bdo big cite code data del dfn em font i ins kbd label mark nobr q s samp small span strike strong sub sup
		time tt u var wbr`)
	// unchecked elements are removed with all that they hold, and counted under these names.
	unchecked = map[string]string{
		"img": "images", "image": "images", "picture": "images", "svg": "images", "canvas": "images", "v:imagedata": "images",
		"script": "scripts", "noscript": "scripts", "audio": "recordings", "video": "recordings", "source": "recordings", "track": "recordings",
		"iframe": "embedded files", "frame": "embedded files", "object": "embedded files", "embed": "embedded files", "applet": "embedded files",
		"noembed": "embedded files", "noframes": "embedded files", "xml": "embedded files", "base": "links",
	}
	// empty elements have no end tag.
	empty = text.Set(`img image source track embed frame base v:imagedata`)
)

// A page is an HTML file that is being redacted. Whatever needs no edit keeps its bytes.
type page struct {
	story
	parts    []func() string // of the output
	open     map[string]int  // how many elements of a name are
	skipping string          // the unchecked element that is open
	closed   bool            // the last tag ended an element
	abuts    bool            // and then another began, with no text between
	depth    int             // of elements of that name
}

// ReadHTML parses an HTML page into its texts.
func ReadHTML(text io.Reader, r *redact.Redactor) (*Document, error) {
	content, err := office.ReadAtMost(text)
	if err != nil {
		return nil, err
	}
	d := newDocument(".html", r)
	p, z := &page{story: story{Document: d}, open: map[string]int{}}, html.NewTokenizer(strings.NewReader(string(content)))
	for z.Next() != html.ErrorToken {
		raw := string(z.Raw()) // before Token, which changes it
		p.take(z.Token(), raw)
	}
	if !errors.Is(z.Err(), io.EOF) {
		return nil, z.Err()
	}
	if p.skipping != "" && p.skipping != "script" {
		return nil, fmt.Errorf("an element <%s> cannot be checked, and has no end tag to say how much must be removed", p.skipping)
	}
	p.end()
	d.write = func(w io.Writer) (err error) {
		for i := 0; i < len(p.parts) && err == nil; i++ {
			_, err = io.WriteString(w, p.parts[i]())
		}
		return err
	}
	return d, nil
}

func (p *page) keep(raw string) { p.parts = append(p.parts, func() string { return raw }) }

func (p *page) take(t html.Token, raw string) {
	isTag := t.Type == html.StartTagToken || t.Type == html.EndTagToken || t.Type == html.SelfClosingTagToken
	switch {
	case p.skipping != "":
		p.skip(t)
	case isTag && unchecked[t.Data] != "":
		if t.Type != html.EndTagToken {
			p.Removed[unchecked[t.Data]]++
		}
		if t.Type == html.StartTagToken && !empty[t.Data] || t.Data == "script" && t.Type != html.EndTagToken {
			p.skipping, p.depth = t.Data, 1
		}
	case isTag && !isElement(t): // such as <odek@example.org>, which was meant as text
		p.text(html.EscapeString(raw))
	case isTag:
		p.follow(t)
		p.tag(t, raw)
	case t.Type == html.CommentToken:
		p.comment(t, raw)
	case t.Type == html.DoctypeToken:
		p.keep(raw)
	case p.open["style"] > 0:
		p.parts = append(p.parts, p.style(raw))
	default:
		p.text(raw)
	}
}

func (p *page) skip(t html.Token) {
	if t.Data == p.skipping && t.Type == html.StartTagToken {
		p.depth++
	} else if t.Data == p.skipping && t.Type == html.EndTagToken {
		p.depth--
	}
	if p.depth == 0 {
		p.skipping = ""
	}
}

// extension is the name of a custom element, or of one with a namespace.
var extension = regexp.MustCompile(`^[a-z][a-z\d]*(?:[-:][a-z\d]+)+$`)

// isElement tells markup from a sentence that happens to have < and > in it.
func isElement(t html.Token) bool {
	strays := len(slices.DeleteFunc(slices.Clone(t.Attr), func(a html.Attribute) bool { return !isStray(a) }))
	return (t.DataAtom != 0 || extension.MatchString(t.Data)) && strays < 2
}

// isStray reports whether an attribute is only a word, and none of HTML's.
func isStray(a html.Attribute) bool {
	return a.Val == "" && atom.Lookup([]byte(a.Key)) == 0 && !strings.Contains(a.Key, "-")
}

// follow keeps track of where a tag leaves a reader.
func (p *page) follow(t html.Token) {
	starts := t.Type != html.EndTagToken
	p.closed, p.abuts = p.closed || !starts, p.abuts || p.closed && starts
	if t.Type == html.StartTagToken || t.DataAtom == atom.Style && starts {
		p.open[t.Data]++
	} else if !starts {
		p.open[t.Data] = max(0, p.open[t.Data]-1)
	}
	switch {
	case inline[t.Data] || t.DataAtom == 0 && strings.Contains(t.Data, ":"):
	case t.DataAtom == atom.Br:
		p.append(lineBreak, unchanged)
	case t.DataAtom == atom.Table && starts:
		p.startTable()
	case t.DataAtom == atom.Table:
		p.endTable()
	case t.DataAtom == atom.Tr && starts:
		p.startRow()
	case (t.DataAtom == atom.Td || t.DataAtom == atom.Th) && starts:
		p.startCell()
	default:
		p.endParagraph()
	}
}

var (
	reference  = regexp.MustCompile(`&#?\w+;?`)
	whiteSpace = strings.NewReplacer("\n", " ", "\r", " ", "\t", " ", "\f", " ")
)

// text adds running text. Each character reference is a run of its own, so that it keeps its spelling.
func (p *page) text(raw string) {
	c := unchanged
	if p.open["del"] > 0 {
		c = deleted
	} else if p.open["ins"] > 0 {
		c = inserted
	}
	if p.abuts && len(p.paragraph) > 0 && separatesWords(p.paragraph[len(p.paragraph)-1].text, html.UnescapeString(raw)) {
		p.append(" ", c)
	}
	p.closed, p.abuts = false, false
	at := 0
	for _, found := range append(reference.FindAllStringIndex(raw, -1), []int{len(raw), len(raw)}) {
		for _, part := range []string{raw[at:found[0]], raw[found[0]:found[1]]} {
			if part == "" {
				continue
			}
			shown := html.UnescapeString(part)
			r := p.append(shown, c)
			if p.open["pre"]+p.open["textarea"] == 0 { // a line break of the source is only a space
				r.text = whiteSpace.Replace(shown)
			}
			p.parts = append(p.parts, func() string {
				if !r.changed() {
					return part
				}
				r.text = shown
				return escaped.Replace(r.redacted())
			})
		}
		at = found[1]
	}
}

var newWord = regexp.MustCompile(`(?:\p{Ll}\x00\p{Lu}|\pL\x00(?:\d|\p{Lu}\p{Ll})|\d\x00\pL)`)

// separatesWords reports whether two elements that touch hold two words, as a label and its value do that a style sheet sets apart.
func separatesWords(before, after string) bool { return newWord.MatchString(before + "\x00" + after) }

var escaped = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func (p *page) comment(t html.Token, raw string) {
	if strings.ContainsAny(t.Data, "<>") || strings.HasPrefix(t.Data, "[") { // it holds markup, as the conditional comments of Word do
		p.Removed["comments with markup"]++
		return
	} else if strings.HasPrefix(raw, "<?xml ") {
		p.keep(raw)
		return
	}
	r := p.addText(p.redactor.CellField("", t.Data, redact.Any))
	p.parts = append(p.parts, func() string {
		if !r.changed() {
			return raw
		}
		t.Data = r.redacted()
		return t.String()
	})
}
