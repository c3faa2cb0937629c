package main

import (
	"context"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/catalog"
	"github.com/tagloom/tagloom/hierarchy"
)

// trainedOn are the corpora that the head learns from. Each licence must allow the weights to be shared and used for any purpose.
var trainedOn = []string{
	"crossner-ai", "crossner-literature", "crossner-music", "crossner-politics", "crossner-science", "wikigold", "wnut17", "btc",
}

// isTopical reports whether one of them is about one field, and has the fine tags of that field.
func isTopical(corpus string) bool { return strings.HasPrefix(corpus, "crossner-") }

// fragmented are those whose fragments are trained on too.
var fragmented = []string{"wikigold", "wnut17"}

// tweets are those that an epoch reads only once. They outnumber the edited text, which it reads twice.
var tweets = []string{"wnut17", "btc"}

// strictWNUT is the tag-set that WNUT-17 is trained in. Its groups and corporations cover nearly all organisations, so this one also
// has a label for the others, which no token has. Otherwise any unlabelled word of a tweet could be an organisation at no cost.
const strictWNUT = "wnut17-strict"

// scoredOn are the corpora that measure the head on unseen text.
var scoredOn = []string{"uner-en-ewt", "uner-en-pud"}

// relatedTags returns the hierarchy general, with the links that keep the training corpora from contradicting one another.
// A corpus that has no label for awards or albums calls them misc, and one that has none for magazines calls them organisations.
func relatedTags() (*hierarchy.Hierarchy, error) {
	h, err := hierarchy.Ready("general")
	if err != nil {
		return nil, err
	}
	t, err := h.TagSet("wnut17")
	if err != nil {
		return nil, err
	}
	var wnut []hierarchy.Label
	for _, label := range t.Labels() {
		wnut = append(wnut, hierarchy.Label{Name: label, Tag: t.Tag(label)})
	}
	return h.Edit().
		Tag("misc", "creative-work", "product", "event", "award", "astronomicalobject").
		Tag("event", "election", "conference").
		Tag("Organization", "magazine", "academicjournal").
		Tag("group", "politicalparty", "government").
		Labels(strictWNUT, append(wnut, hierarchy.Label{Name: "Organization", Tag: "Organization"})...).
		Build()
}

// trainingText returns the train and dev splits of each corpus as one train split, of which training holds out a tenth.
// It leaves out every sentence that also occurs in a test split, or anywhere in the corpora of scoredOn.
func trainingText(ctx context.Context) ([]*data.Corpus, error) {
	var corpora []*data.Corpus
	reserved := map[string]bool{}
	for _, name := range slices.Concat(trainedOn, scoredOn) {
		c, _, err := catalog.Load(ctx, name, catalog.Options{})
		if err != nil {
			return nil, err
		}
		isTrainedOn := slices.Contains(trainedOn, name)
		for _, d := range c.Documents {
			for i := 0; i < len(d.Sentences) && (d.In(data.Test) || !isTrainedOn); i++ {
				reserved[spelling(&d.Sentences[i])] = true
			}
		}
		switch name {
		case "wnut17":
			c.Scheme.TagSet = strictWNUT
		case "btc":
			c = c.Edit(unlabelHandles)
		}
		if isTrainedOn {
			corpora = append(corpora, c)
		}
	}
	for _, c := range corpora {
		var documents []data.Document
		for _, d := range c.Documents {
			var kept []data.Words
			for _, s := range d.Sentences {
				if !reserved[spelling(&s)] {
					kept = append(kept, data.Words{Words: s.Words(), Spans: s.Spans})
				}
			}
			if len(kept) > 0 {
				text := data.FromWords(kept...)
				text.ID, text.Loose = d.ID, d.Loose
				documents = append(documents, text)
			}
		}
		c.Documents = documents
	}
	return corpora, nil
}

// unlabelHandles removes the labels of each "@" and the handle after it, which Broad Twitter counts as two entities.
func unlabelHandles(s *data.Sentence) {
	s.Spans = slices.DeleteFunc(slices.Clone(s.Spans), func(span data.Span) bool {
		return strings.HasPrefix(s.Word(span.Start), "@") || span.Start > 0 && s.Word(span.Start-1) == "@"
	})
}

// spelling identifies a sentence, whatever its tokens and letter case.
func spelling(s *data.Sentence) string { return strings.ToLower(strings.Join(s.Words(), "")) }
