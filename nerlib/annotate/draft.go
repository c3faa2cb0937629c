package annotate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/partial"
	"github.com/tagloom/tagloom/nerlib"
)

// A Draft is a sentence with its predicted labels and the corrections so far.
type Draft struct {
	Number   int // in the pool
	Sentence data.Sentence

	loop    *Loop
	earlier [][]data.Span // its labels before each correction
	saved   bool
}

func newDraft(l *Loop, c nerlib.Candidate) *Draft {
	d := &Draft{Number: c.Sentence, Sentence: l.sentences[c.Sentence].Sentences[0], loop: l}
	d.Sentence.Spans, d.Sentence.Partial, d.Sentence.Marks = c.Spans, nil, nil
	return d
}

// Tags returns the tags that the corpus annotates, and any that corrections have added.
func (d *Draft) Tags() []string {
	all := data.Corpus{Documents: []data.Document{{Sentences: []data.Sentence{d.Sentence}}}}
	all.Scheme.Labels = d.loop.corpus.Labels()
	return all.Labels()
}

var correction = regexp.MustCompile(`^(\d+)(?:\s*-\s*(\d+))?\s*[\s=]\s*([?!+]?)\s*(.*)$`)

// Correct relabels tokens, which count from 0. The line has corrections between semicolons, and none holds unless all do.
//
//	3-4 City    one entity; the start of a tag will do, and a tag above the corpus's own is a coarse label
//	3 ?Name     one entity somewhere under that tag
//	3 O         no entity
//	3 !City     anything but that
//	3 ?         unknown
//	3 +Ship     a tag that the corpus does not mark yet; earlier sentences become unknown for it
func (d *Draft) Correct(line string) error {
	before := d.Sentence.Labelled()
	for part := range strings.SplitSeq(strings.Trim(line, "; \t"), ";") {
		span, err := d.parse(strings.TrimSpace(part))
		if err != nil {
			d.Sentence.SetLabelled(before)
			return err
		}
		d.Sentence.SetLabelled(with(d.Sentence.Labelled(), span))
	}
	d.earlier = append(d.earlier, before)
	return nil
}

func (d *Draft) undo() bool {
	last := len(d.earlier) - 1
	if last >= 0 {
		d.Sentence.SetLabelled(d.earlier[last])
		d.earlier = d.earlier[:last]
	}
	return last >= 0
}

func (d *Draft) parse(text string) (span data.Span, err error) {
	parts := correction.FindStringSubmatch(text)
	if parts == nil || parts[4] == "" && parts[3] != data.Unknown {
		return span, fmt.Errorf("%q is neither a key nor a correction such as 3-4 City", text)
	}
	first, errFirst := strconv.Atoi(parts[1])
	last, errLast := strconv.Atoi(cmp.Or(parts[2], parts[1]))
	if errFirst != nil || errLast != nil || first > last || last >= len(d.Sentence.Tokens) {
		return span, fmt.Errorf("%s: the tokens run from 0 to %d", text, len(d.Sentence.Tokens)-1)
	}
	span = data.Span{Start: first, End: last + 1}
	span.Label, err = d.label(parts[3], parts[4])
	return span, err
}

// label returns the label for a sign (?, ! or +) and the typed prefix of a tag.
func (d *Draft) label(sign, typed string) (string, error) {
	switch {
	case typed == "":
		return data.Unknown, nil
	case sign == "+" && (partial.Is(typed) || strings.Contains(typed, "|") || strings.EqualFold(typed, hierarchy.Other)):
		return "", fmt.Errorf("%q cannot be a tag", typed)
	case sign == "+":
		return typed, nil
	case strings.EqualFold(typed, hierarchy.Other) && sign == data.Unknown:
		return data.Unknown, nil
	case strings.EqualFold(typed, hierarchy.Other):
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

// coarseTags returns the tags that lie above some labels, and are none of them.
func (d *Draft) coarseTags(labels []string) []string {
	h := d.loop.opts.Hierarchy
	if h == nil && d.loop.opts.Model != nil {
		h = d.loop.opts.Model.Hierarchy()
	}
	if h == nil {
		return nil
	}
	tags := labels
	if t, err := d.loop.corpus.TagSet(h); err == nil {
		tags = nil
		for _, label := range t.Labels() {
			tags = append(tags, t.Tag(label))
		}
	}
	return slices.DeleteFunc(h.Tags(), func(above string) bool {
		return slices.Contains(labels, above) || !slices.ContainsFunc(tags, func(tag string) bool { return tag != above && h.Under(tag, above) })
	})
}

// with returns spans in which a new one has taken its tokens from the others.
func with(spans []data.Span, added data.Span) (all []data.Span) {
	for _, s := range spans {
		if s.Start < added.Start {
			all = append(all, data.Span{Start: s.Start, End: min(s.End, added.Start), Label: s.Label})
		}
		if s.End > added.End {
			all = append(all, data.Span{Start: max(s.Start, added.End), End: s.End, Label: s.Label})
		}
	}
	if added.Label != hierarchy.Other {
		all = append(all, added)
	}
	slices.SortFunc(all, func(a, b data.Span) int { return a.Start - b.Start })
	return all
}
