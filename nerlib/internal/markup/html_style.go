package markup

import (
	"regexp"
	"strings"

	"github.com/tagloom/tagloom/nerlib/internal/redact"
)

// styleText is a part of a style sheet that may hold text: an address, a comment, a string or a selector.
var styleText = regexp.MustCompile(`(?is)url\(\s*(?:"[^"]*"|'[^']*'|[^)]*)\s*\)|/\*.*?\*/|` +
	`(?:content\s*:\s*)?(?:"[^"]*"|'[^']*')|[.#][a-z][\w-]{3,}`)

var colour = regexp.MustCompile(`(?i)^#[\da-f]{3,8}$`)

// style returns what gives a style sheet back without its images, and with its comments and strings redacted.
func (p *page) style(css string) func() string {
	var v view
	at := 0
	for _, found := range styleText.FindAllStringIndex(css, -1) {
		part, role := css[found[0]:found[1]], redact.Name
		if strings.ContainsAny(part[:1], `"'.#`) { // most such strings are names of fonts
			role = redact.Code
		}
		if colour.MatchString(part) {
			continue
		}
		v, at = append(v, &run{text: css[at:found[0]]}), found[1]
		if strings.HasPrefix(strings.ToLower(part), "url(") {
			p.Removed["images"]++
			v = append(v, &run{text: "none"})
		} else {
			v = append(v, p.addText(redact.NewField(role, part)))
		}
	}
	return append(v, &run{text: css[at:]}).redacted
}
