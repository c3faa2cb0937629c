package format

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/message"
)

// check completes the summary with what only shows once all files are read.
func (r *collector) check(c *data.Corpus, list []*files.File) {
	warn := func(n int, format string, args ...any) { r.Count(message.Textf(format, args...), n, list[0].Name) }
	stats := c.Stats()
	if stats.Entities == 0 && slices.ContainsFunc(r.formats, func(f string) bool { return f != "text" && f != "table" }) {
		warn(r.files, "files read without finding any entity")
	}
	if into := oneSpelling(stats.Tags); len(into) > 0 && !r.Options.KeepCase {
		example := slices.Min(slices.Collect(maps.Keys(into)))
		warn(respell(c, into), "entities whose label differs from another only in letter case, read as one: %s as %s "+
			"(%s keeps them apart)", example, into[example], message.KeepCase)
	}
	labels := slices.Sorted(maps.Keys(stats.Tags))
	if a, b, found := unknownScheme(labels); found {
		warn(stats.Tags[a]+stats.Tags[b], "entities whose labels, such as %s and %s, look like a scheme that was not recognised "+
			"(write them as B-PER and I-PER, or choose other tags with %s)", a, b, message.TagColumn)
	}
	if at := slices.IndexFunc(labels, meansOutside.MatchString); at >= 0 && stats.Tagged == stats.Tokens {
		warn(stats.Tags[labels[at]], "entities labelled %s, and no token is outside an entity (if that is what it means, write O)", labels[at])
	} else if stats.Tagged == stats.Tokens && stats.Entities-stats.Nested > stats.Sentences {
		warn(stats.Entities, "entities that leave no token outside, so their labels may be something else (choose others with %s)",
			message.TagColumn)
	}
	r.checkSplits(list)
}

// oneSpelling maps labels to the commonest that differs from them only in letter case. On a tie, capitals win.
func oneSpelling(counts map[string]int) map[string]string {
	usual, into := map[string]string{}, map[string]string{}
	commonestFirst := func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }
	for _, label := range slices.SortedFunc(maps.Keys(counts), commonestFirst) {
		if first, ok := usual[strings.ToLower(label)]; ok {
			into[label] = first
		} else {
			usual[strings.ToLower(label)] = label
		}
	}
	return into
}

// respell changes labels in place, and returns how many.
func respell(c *data.Corpus, into map[string]string) (n int) {
	for _, s := range c.Sentences() {
		for _, spans := range append([]data.Discontinuous{s.Spans, s.Nested}, s.Discontinuous...) {
			for i, span := range spans {
				if label, ok := into[span.Label]; ok {
					spans[i].Label = label
					n++
				}
			}
		}
		if len(s.Nested) > 0 { // two may have become the same
			s.SetMentions(slices.Concat(s.Labelled(), s.Nested))
		}
	}
	return n
}

const positionWords = `(?i:[biesmlu]|beg|begin|beginning|start|in|inside|cont|continue|end|last)`

var (
	// A label with a position before or after its type.
	positioned = []*regexp.Regexp{
		regexp.MustCompile(`^` + positionWords + `[^\pL\pN]+(\pL.*)$`),
		regexp.MustCompile(`^(.*\pL)[^\pL\pN]+` + positionWords + `[)\]]?$`),
		regexp.MustCompile(`^[BI](\p{Lu}.+)$`),
		regexp.MustCompile(`^[(\[]+(\pL+)[*)\]]*$|^\*[)\]]*$`),
	}
	meansOutside = regexp.MustCompile(`(?i)^(out|outside|other|none|null|nil|na|n/a|no|x|\*|o-o)$`)
)

// unknownScheme finds two labels that would be one without what looks like their position in an entity.
func unknownScheme(labels []string) (a, b string, found bool) {
	for _, pattern := range positioned {
		withType := map[string]string{}
		for _, label := range labels {
			m := pattern.FindStringSubmatch(label)
			if m == nil {
				continue
			}
			if other, ok := withType[m[1]]; ok {
				return other, label, true
			}
			withType[m[1]] = label
		}
	}
	return "", "", false
}

var splitName = regexp.MustCompile(`(?i)(?:^|[^a-z])(train|dev|valid|test)`)

func (r *collector) checkSplits(list []*files.File) {
	var train, test []*files.File
	for _, f := range list {
		switch m := splitName.FindStringSubmatch(f.Stem()); {
		case m != nil && strings.EqualFold(m[1], "train"):
			train = append(train, f)
		case m != nil:
			test = append(test, f)
		}
	}
	if len(train) > 0 && len(test) > 0 {
		what := message.Textf("files named as dev or test that share a split with training files (load each with its %s)", message.Split)
		r.Count(what, len(test), test[0].Name)
	}
}
