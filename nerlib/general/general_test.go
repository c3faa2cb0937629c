package general

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/catalog"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/internal/plan"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// offline makes any use of the encoder fail.
func offline(t *testing.T) {
	t.Setenv("HF_HUB_OFFLINE", "1")
	t.Setenv("HF_HUB_CACHE", t.TempDir())
}

func core() *model.Model { return must(model.Load(head, model.LoadOptions{})) }

func TestTheHeadIsSmallAndHoldsNoWords(t *testing.T) {
	offline(t)
	if len(head) > 5_000_000 {
		t.Errorf("the head has %d bytes", len(head))
	}
	m := core()
	if v := m.Networks()[0].Encoder.Vocabulary(); len(v.Words)+len(v.Chars) > 0 {
		t.Errorf("it has a vocabulary of %d words and %d characters", len(v.Words), len(v.Chars))
	}
	if info := m.Info; !info.IsReadyMade() || info.Precision != nerlib.Auto || info.Encoder.Revision == "" {
		t.Errorf("it should be ready-made, suit any processor and pin its encoder: %+v", info)
	}
}

func TestTheModelCardCreditsEachCorpus(t *testing.T) {
	card := string(must(os.ReadFile("../../docs/general.md")))
	for _, name := range core().Info.Corpora {
		entry := must(catalog.Find(name))
		if !strings.Contains(card, "`"+name+"`") || !strings.Contains(card, entry.Credit) || !strings.Contains(card, entry.Licence) {
			t.Errorf("the card lacks %s, its credit or its licence: %s; %s", name, entry.Credit, entry.Licence)
		}
		if strings.Contains(entry.Licence, "-NC") || strings.Contains(entry.Licence, "-ND") {
			t.Errorf("the licence of %s is %s", name, entry.Licence)
		}
	}
}

func TestAnUnknownTypeIsRefusedBeforeAnyDownload(t *testing.T) {
	offline(t)
	m := must(Load(nerlib.LoadOptions{}))
	for list, want := range map[string]string{
		"band,albm":     `general does not know the type "albm". The nearest is album. It knows academicjournal, album, `,
		"Band":          `The nearest is band.`,
		"cities":        `The nearest is Location.`,
		"PER, movie":    `type "movie". The nearest is creative-work.`,
		"Style=genre":   `The nearest are literarygenre, musicgenre`,
		"person,money":  `type "money". It knows`, // the hierarchy has this tag, but no training corpus does
		"band,facility": `The nearest is Location.`,
		"zzz":           `type "zzz". It knows`,
		",":             `has no tag`,
	} {
		if _, err := m.Tag(t.Context(), "Text.", nerlib.Options{TagSet: list}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", list, err, want)
		}
	}
}

// labelled returns a corpus that names no tag-set, with a sentence for each label.
func labelled(labels ...string) *data.Corpus {
	var sentences []data.Words
	for _, label := range labels {
		sentences = append(sentences, data.Words{Words: []string{"See", label, "now"}, Spans: []data.Span{{Start: 1, End: 2, Label: label}}})
	}
	return &data.Corpus{Name: "mine", Documents: []data.Document{data.FromWords(sentences...)}}
}

func TestTrainingFromItKnowsTheUsualLabels(t *testing.T) {
	offline(t)
	from := core()
	for _, c := range []struct{ labels, tags, warning string }{
		{labels: "LOC ORG PER", tags: "Location Organization Person"},
		{labels: "LOCATION PERSON org", tags: "Location Person Organization"},
		{labels: "PER Ship", tags: "Person Ship", warning: "lacks Ship,"},
	} {
		labels := strings.Fields(c.labels)
		p := must(plan.New(plan.Config{From: from, Request: plan.Request{Cores: 1}}, labelled(labels...)))
		var tags []string
		for _, label := range labels {
			tags = append(tags, p.Sources[0].TagSet.Tag(label))
		}
		warnings := strings.Join(p.Info.Warnings, "\n")
		if strings.Join(tags, " ") != c.tags || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%v stand for %v, with the warnings %q", labels, tags, warnings)
		}
		if p.Info.IsReadyMade() || !slices.Equal(p.Info.ReadyMade, from.Info.Corpora) {
			t.Errorf("the new model should know %v through the ready-made one: %+v", from.Info.Corpora, p.Info)
		}
	}
}

func lacking(t *testing.T, err error) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(err)
	}
	t.Skip(err)
}

func TestItTagsInEitherPrecision(t *testing.T) {
	if testing.Short() {
		t.Skip("it downloads the encoder")
	}
	encoder, err := nerlib.OpenEncoder(t.Context(), "english")
	if err != nil {
		lacking(t, err)
	}
	m := must(Load(nerlib.LoadOptions{Encoder: func(nerlib.EncoderInfo) *nerlib.Encoder { return encoder }}))
	for _, precision := range []nerlib.Precision{nerlib.Int8, nerlib.Float32} {
		for _, c := range []struct{ text, tagSet, want string }{
			{"Radiohead released the album Kid A in Japan.", "band,album,country", "Radiohead/band Kid A/album Japan/country"},
			{"Radiohead released the album Kid A in Japan.", "PER,LOC,ORG", "Radiohead/ORG Japan/LOC"},
			{"i met anna lindqvist in oslo last week", "person,location", "anna lindqvist/person oslo/location"},
			{"JOHN SMITH FLEW TO PARIS ON MONDAY", "person,location", "JOHN SMITH/person PARIS/location"},
			{"Please ask Kathy Mayfield about it.", "", "Kathy Mayfield/Person"}, // and no politician or writer
		} {
			var found []string
			for _, e := range must(m.Tag(t.Context(), c.text, nerlib.Options{TagSet: c.tagSet, Precision: precision})).Entities {
				found = append(found, fmt.Sprintf("%s/%s", e.Text, e.Label))
			}
			if got := strings.Join(found, " "); got != c.want {
				t.Errorf("in %s it finds %s, want %s", precision, got, c.want)
			}
		}
		sureOfFirst := func(text string) float64 {
			return must(m.Tag(t.Context(), text, nerlib.Options{Precision: precision})).Entities[0].Probability
		}
		lower, capitals, written := sureOfFirst("we flew to iraq"), sureOfFirst("WE FLEW TO IRAQ"), sureOfFirst("We flew to Iraq")
		if lower != written || capitals != written {
			t.Errorf("in %s, lower case gives %v and capitals %v, where the encoder should read what gives %v", precision, lower, capitals, written)
		}
	}
}

func TestItHasSeenNoTextThatScoresIt(t *testing.T) {
	mirror := cmp.Or(os.Getenv("TAGLOOM_MIRROR"), "../../../shared/data/mirror")
	if _, err := os.Stat(mirror); err != nil {
		lacking(t, fmt.Errorf("the open corpora are not here: %w", err))
	}
	m, opts := core(), catalog.Options{Mirror: mirror, Cache: t.TempDir()}
	for _, name := range append([]string{"uner-en-ewt", "uner-en-pud"}, m.Info.Corpora...) {
		c, _, err := catalog.Load(t.Context(), name, opts)
		if err != nil {
			t.Fatal(err)
		}
		isOwn, seen := slices.Contains(m.Info.Corpora, name), map[bool]int{}
		for _, d := range c.Documents {
			for i := range d.Sentences {
				if m.Seen.Train.Has(&d.Sentences[i]) || m.Seen.Dev.Has(&d.Sentences[i]) {
					seen[isOwn && !d.In(data.Test)]++
				}
			}
		}
		if seen[false] > 0 || isOwn && seen[true] == 0 {
			t.Errorf("of %s it has seen %d sentences that it may train on, and %d that it may not", name, seen[true], seen[false])
		}
	}
}
