package markup

import (
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/tagloom/tagloom/internal/text"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
)

var (
	// addresses are the attributes that point to something else.
	addresses = text.Set(`href src srcset action formaction cite background poster data longdesc ping manifest xlink:href`)
	// presentational attributes hold keywords and numbers.
	presentational = text.Set(`lang xml:lang dir charset type rel media align valign width height colspan rowspan border
		cellpadding cellspacing color bgcolor face size span scope role target method http-equiv`)
	// codes are the attributes that name things for programs.
	codes = text.Set(`id class name for headers property itemprop`)
)

var inKey = strings.NewReplacer("[", "", "]", "", " ", "-", ">", "", "/", "", "=", "")

// tag adds a tag, which is written again only if one of its attributes changes.
func (p *page) tag(t html.Token, raw string) {
	if t.Type == html.EndTagToken && len(strings.Fields(raw)) > 1 { // it may have attributes, which are not parsed
		raw = t.String()
	}
	var attributes []html.Attribute
	var values []func() string
	var keys []*run
	for _, a := range t.Attr {
		if value := p.attribute(t, a); value != nil {
			attributes, values = append(attributes, a), append(values, value)
			key := &run{text: a.Key}
			if atom.Lookup([]byte(a.Key)) == 0 { // a page's own, such as data-ward
				key = p.addText(redact.NewField(redact.Code, a.Key))
			}
			keys = append(keys, key)
		}
	}
	p.parts = append(p.parts, func() string {
		// Of two attributes with one name, the tokenizer gives only the first.
		same := len(attributes) == len(t.Attr) && strings.Count(raw, "=") <= strings.Count(t.String(), "=")
		for i, value := range values {
			now := value()
			same, attributes[i].Val = same && now == attributes[i].Val && !keys[i].changed(), now
			attributes[i].Key = inKey.Replace(keys[i].redacted())
		}
		if same {
			return raw
		}
		t.Attr = attributes
		return t.String()
	})
}

// attribute returns what gives an attribute's value once it is redacted, or nil if the attribute is removed.
func (p *page) attribute(t html.Token, a html.Attribute) func() string {
	f := p.redactor.CellField(strings.TrimPrefix(a.Key, "data-"), a.Val, redact.Any)
	switch {
	case strings.HasPrefix(a.Key, "on") || a.Key == "srcdoc":
		p.Removed["scripts"]++
		return nil
	case strings.HasPrefix(strings.ToLower(strings.TrimSpace(a.Val)), "data:"):
		p.Removed["embedded files"]++
		return nil
	case isStray(a): // it may be a name
		p.Removed["stray words in tags"]++
		return nil
	case a.Key == "style":
		return p.style(a.Val)
	case presentational[a.Key] && colour.MatchString(a.Val), strings.HasPrefix(a.Key, "xmlns"):
		return func() string { return a.Val }
	case addresses[a.Key]:
		return p.address(a.Val)
	case codes[a.Key] || presentational[a.Key]:
		f = redact.NewField(redact.Code, a.Val)
	case a.Key == "content" || a.Key == "value":
		f = p.valueField(t, a.Val)
	case f.Role == redact.Cell:
		f.Role = redact.Name
	}
	return p.addText(f).redacted
}

// valueField returns the field for the value of a meta element or a form's control, whose name is as good as a column's heading.
func (p *page) valueField(t html.Token, value string) redact.Field {
	name := ""
	for _, a := range t.Attr {
		if a.Key == "name" || a.Key == "property" || a.Key == "http-equiv" {
			name = a.Val
		}
	}
	if t.DataAtom == atom.Meta && (strings.EqualFold(name, "viewport") || strings.EqualFold(name, "content-type")) {
		return redact.NewField(redact.Code, value)
	}
	return p.redactor.CellField(name, value, redact.Any)
}

// address checks a URL as it reads once it is decoded. A link with an identifier in it leads nowhere afterwards.
func (p *page) address(value string) func() string {
	decoded, err := url.QueryUnescape(value)
	if err != nil || strings.HasPrefix(strings.ToLower(strings.TrimSpace(value)), "javascript:") {
		p.Removed["links"]++
		return nil
	}
	r := p.addText(redact.NewField(redact.Name, decoded))
	return func() string {
		if r.changed() {
			return "#"
		}
		return value
	}
}
