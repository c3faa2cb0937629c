// Package annotation exchanges batches of sentences with the annotation tools doccano and Label Studio,
// and keeps track of which sentences have been labelled, and for which tags.
package annotation

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/codec"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
)

// Labelled returns a [nerlib.NextOptions.Done] for the sentences whose text the corpora have, however it is spaced.
func Labelled(corpora ...*data.Corpus) func(int, *data.Sentence) bool {
	texts := map[string]bool{}
	for _, c := range corpora {
		for _, d := range c.Documents {
			texts[unspaced(d.Text)] = true // which another tool may have split into other sentences
		}
		for _, s := range c.Sentences() {
			texts[unspaced(s.Text)] = true
		}
	}
	return func(_ int, s *data.Sentence) bool { return len(texts) > 0 && texts[unspaced(s.Text)] }
}

func unspaced(text string) string { return strings.Join(strings.Fields(text), "") }

// Send writes a batch of a pool for "doccano" or "label-studio". Label Studio keeps guesses apart from
// answers. doccano does not, so each text's id there has a hash of its guess; see [Answered].
func Send(path, tool string, pool *data.Corpus, batch *nerlib.Batch) error {
	if tool != "doccano" && tool != "label-studio" {
		return fmt.Errorf("a batch goes to doccano or label-studio, not to %q", tool)
	}
	var sentences []*data.Sentence
	for _, s := range pool.Sentences() {
		sentences = append(sentences, s)
	}
	w, err := codec.Create(path, tool)
	if err != nil {
		return err
	}
	defer w.Abort()
	for _, c := range batch.Sentences {
		s := data.Sentence{Text: c.Text, Tokens: sentences[c.Sentence].Tokens}
		s.SetMentions(c.Spans)
		d := data.Document{ID: fmt.Sprint("sentence ", c.Sentence), Text: s.Text, Sentences: []data.Sentence{s}}
		if tool == "doccano" {
			d.ID += guessMark(d)
		}
		if err := w.Write(codec.Piece{Document: d, Model: "tagloom"}); err != nil {
			return err
		}
	}
	return w.Close()
}

func guessMark(d data.Document) string {
	hash := fnv.New32a()
	for _, m := range d.Marks() {
		fmt.Fprintln(hash, m.Start, m.End, strings.ToLower(m.Label))
	}
	return fmt.Sprintf(" guess %08x", hash.Sum32())
}

// Answered returns a corpus without the texts that [Send] wrote and whose labels are still
// the guess, and how many those are. Nothing shows whether anyone has looked at them.
func Answered(c *data.Corpus) (answered *data.Corpus, unchanged int) {
	rest := *c
	rest.Documents = slices.DeleteFunc(slices.Clone(c.Documents), func(d data.Document) bool {
		return strings.HasPrefix(d.ID, "sentence ") && strings.HasSuffix(d.ID, guessMark(d))
	})
	return &rest, len(c.Documents) - len(rest.Documents)
}

// Receive adds a batch that has come back to the train split of a stored corpus, which need not exist.
// If it labels a text differently from an earlier answer, it is refused, unless w is [storage.Workspace.Replacing].
func Receive(w *storage.Workspace, name string, batch *data.Corpus) (*data.Corpus, error) {
	again := map[string]bool{}
	for _, d := range batch.Documents {
		again[unspaced(d.Text)] = true
	}
	return w.AddLabels(name, func(c *data.Corpus) {
		before := c.Labels()
		c.Documents = slices.DeleteFunc(c.Documents, func(d data.Document) bool { return d.In(data.Train) && again[unspaced(d.Text)] })
		earlier := len(c.Documents)
		for _, d := range batch.Documents {
			d.ID, _, _ = strings.Cut(d.ID, " guess ")
			d.Split, c.Synthetic = data.Train, c.Synthetic || batch.Synthetic
			c.Documents = append(c.Documents, d)
		}
		if len(c.Scheme.Labels) > 0 { // else nothing says which tags the earlier texts were read for
			LeaveUnannotated(c, earlier, before)
			c.Scheme.Labels = c.Labels()
		}
	})
}

// LeaveUnannotated marks the first documents of a corpus as unknown for the tags that it has gained since they were labelled.
func LeaveUnannotated(c *data.Corpus, documents int, tagsThen []string) {
	added := slices.DeleteFunc(c.Labels(), func(tag string) bool { return slices.Contains(tagsThen, tag) })
	if len(added) == 0 {
		return
	}
	for _, s := range (&data.Corpus{Documents: c.Documents[:documents]}).Sentences() {
		dataset.LeaveUnannotated(s, added...)
	}
}
