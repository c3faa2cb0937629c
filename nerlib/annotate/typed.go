package annotate

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/partial"
)

var (
	correction = regexp.MustCompile(`^(\d+)(?:\s*-\s*(\d+))?\s*[\s=]\s*(\?.*|[!+]\s*\S.*|[^!+\s].*)$`)
	signedTag  = regexp.MustCompile(`(?s)^([?!+]?)\s*(.*)$`)
)

// Correct relabels tokens, which count from 0. The line has corrections between semicolons, and none holds unless all do.
// A new entity replaces those that it overlaps.
//
//	3-4 City    one entity; the start of a tag will do, and a tag above the corpus's own is a coarse label
//	3 ?Name     one entity somewhere under that tag
//	3 O         no entity
//	3 !City     anything but that
//	3 ?         unknown
//	3 +Ship     a tag that the corpus does not mark yet; earlier sentences become unknown for it
func (d *Draft) Correct(line string) error {
	steps := len(d.earlier)
	for part := range strings.SplitSeq(strings.Trim(line, "; \t"), ";") {
		span, err := d.parse(strings.TrimSpace(part))
		if err == nil {
			err = d.Mark(context.Background(), span, false) // at most one sentence is tagged
		}
		if err != nil {
			for len(d.earlier) > steps {
				d.Undo()
			}
			return err
		}
	}
	d.earlier = d.earlier[:steps+1]
	return nil
}

func (d *Draft) parse(text string) (span data.Span, err error) {
	parts := correction.FindStringSubmatch(text)
	if parts == nil {
		return span, fmt.Errorf("%q is neither a key nor a correction such as 3-4 City", text)
	}
	first, errFirst := strconv.Atoi(parts[1])
	last, errLast := strconv.Atoi(cmp.Or(parts[2], parts[1]))
	if errFirst != nil || errLast != nil || first > last || last >= len(d.Sentence.Tokens) {
		return span, fmt.Errorf("%s: the tokens run from 0 to %d", text, len(d.Sentence.Tokens)-1)
	}
	span = data.Span{Start: first, End: last + 1}
	span.Label, err = d.Label(parts[3])
	return span, err
}

// Label returns the label that a person means by what they type after the tokens in [Draft.Correct].
func (d *Draft) Label(text string) (string, error) {
	parts := signedTag.FindStringSubmatch(strings.TrimSpace(text))
	sign, typed := parts[1], parts[2]
	isOther := strings.EqualFold(typed, hierarchy.Other)
	switch {
	case sign == data.Unknown && (typed == "" || isOther):
		return data.Unknown, nil
	case typed == "" || sign == "+" && (partial.Is(typed) || isOther || typed == hierarchy.FGOther ||
		strings.ContainsFunc(typed, func(r rune) bool { return r == '|' || unicode.IsControl(r) })):
		return "", fmt.Errorf("%q cannot be a tag", typed)
	case sign == "+":
		return typed, nil
	case isOther:
		return sign + hierarchy.Other, nil
	}
	own := d.Tags()
	known := slices.Concat(own, d.coarseTags(own))
	begun := strings.ToLower(typed)
	found := slices.DeleteFunc(slices.Clone(known), func(tag string) bool { return !strings.HasPrefix(strings.ToLower(tag), begun) })
	if at := slices.Index(found, typed); at >= 0 {
		found = found[at : at+1]
	} else if at := slices.IndexFunc(found, func(tag string) bool { return strings.EqualFold(tag, typed) }); at >= 0 {
		found = found[at : at+1]
	}
	switch {
	case len(found) == 0:
		return "", fmt.Errorf("there is no tag %q, unless you add it as +%[1]s%s", typed, message.DidYouMean(typed, known))
	case len(found) > 1:
		return "", fmt.Errorf("%q could be %s", typed, strings.Join(found, " or "))
	case sign == "" && !slices.Contains(own, found[0]):
		return data.Unknown + found[0], nil
	}
	return sign + found[0], nil
}
