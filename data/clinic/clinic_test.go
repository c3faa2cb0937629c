package clinic

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/dataset"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestCorpora(t *testing.T) {
	seen := map[string]bool{}
	for i, name := range Names() {
		c := must(Corpus(name))
		stats, tagSet := c.Stats(), must(c.TagSet(Hierarchy()))
		if !c.Synthetic || tagSet.Name() != fmt.Sprint("T", i+1) || len(stats.Domains) != len(forms) {
			t.Errorf("%s has the tag-set %s and %+v", name, tagSet.Name(), stats)
		}
		for _, size := range splits {
			part := must(c.Select(size.split)).Stats()
			const longestLine = 9 // of a sheet, in tokens
			if part.Tokens < size.tokens || part.Tokens > size.tokens+200+size.tokens/tokensForASheet*(linesInASheet+2)*longestLine {
				t.Errorf("%s has %d tokens", part.Name, part.Tokens)
			}
			for _, label := range tagSet.Labels() {
				if part.Tags[label] == 0 {
					t.Errorf("%s has no %s", part.Name, label)
				}
			}
		}
		for _, d := range c.Documents {
			if seen[d.ID] || seen[d.Text] || len(d.Sentences) < 5 || strings.ContainsAny(d.Text, "[]{}|") {
				t.Errorf("%s is repeated or malformed:\n%s", d.ID, d.Text)
			}
			seen[d.ID], seen[d.Text] = true, true
		}
	}
}

// Scores in the docs and lessons rest on these very notes.
func TestNotesNeverChangeByAccident(t *testing.T) {
	hash := sha256.New()
	for _, name := range Names() {
		for _, d := range must(Corpus(name)).Documents {
			fmt.Fprintln(hash, d.ID, d.Split, d.Text, d.Entities())
		}
	}
	if got, want := fmt.Sprintf("%.8x", hash.Sum(nil)), "75651d2d703ad318"; got != want {
		t.Errorf("the notes hash to %s, not %s", got, want)
	}
}

func TestLabelsAreTheFineTagsMapped(t *testing.T) {
	perToken := func(s *data.Sentence, rename func(...string) string) []string {
		labels := slices.Repeat([]string{"O"}, len(s.Tokens))
		for _, span := range s.Spans {
			for i := span.Start; i < span.End; i++ {
				labels[i] = rename(span.Label)
			}
		}
		return labels
	}
	for index, name := range Names() {
		c, fine := must(Corpus(name)), must(notes(index))
		tagSet := must(c.TagSet(Hierarchy()))
		for n, s := range c.Sentences() {
			got, want := perToken(s, func(l ...string) string { return l[0] }), perToken(must(dataset.Sentence(fine, n)), tagSet.Label)
			if !slices.Equal(got, want) {
				t.Fatalf("%s: %s has %v, want %v", name, s.Text, got, want)
			}
			for i, span := range s.Spans {
				if i > 0 && s.Spans[i-1].End == span.Start && s.Spans[i-1].Label == span.Label {
					t.Errorf("%s: in %q, %q is not joined to the span before it", name, s.Text, dataset.Phrase(s, span))
				}
				if age, _ := strconv.Atoi(dataset.Phrase(s, span)); span.Label == over90 && age <= 90 {
					t.Errorf("%s: %q is tagged %s", name, dataset.Phrase(s, span), over90)
				}
			}
		}
	}
}

func TestNamesAreUnseenAndAmbiguous(t *testing.T) {
	tagsOf := map[string]map[string]bool{} // by word, in any training split
	for index := range sources {
		for _, s := range must(must(notes(index)).Select(data.Train)).Sentences() {
			for _, span := range s.Spans {
				for _, word := range s.Words()[span.Start:span.End] {
					if tagsOf[word] == nil {
						tagsOf[word] = map[string]bool{}
					}
					tagsOf[word][span.Label] = true
				}
			}
		}
	}
	for word, tags := range map[string][]string{"Lincoln": {lastName, street, city, hospital}, "May": {firstName, date}} {
		if slices.ContainsFunc(tags, func(tag string) bool { return !tagsOf[word][tag] }) {
			t.Errorf("%s is only %v", word, slices.Sorted(maps.Keys(tagsOf[word])))
		}
	}
	for index := range sources {
		for _, split := range []data.Split{data.Dev, data.Test} {
			part, names, unseen := must(must(notes(index)).Select(split)), 0, 0
			for _, s := range part.Sentences() {
				for _, span := range s.Spans {
					if span.Label == firstName || span.Label == lastName || span.Label == city {
						if names++; tagsOf[dataset.Phrase(s, span)] == nil {
							unseen++
						}
					}
				}
			}
			if unseen*5 < names {
				t.Errorf("%s: only %d of %d names are new", part, unseen, names)
			}
		}
	}
}

func TestMistypedName(t *testing.T) {
	if _, err := Corpus("clinic_t2"); err == nil || !strings.Contains(err.Error(), `did you mean "clinic-t2"?`) {
		t.Errorf("got %v", err)
	}
}
