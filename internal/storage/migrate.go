package storage

import (
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
)

// migrateRaw sets Document.Raw in a corpus of version 1, which the first release stored without that field.
//
// The corpus came as running text if each document is tokenized as that release tokenized such text,
// and if its documents are not merely words with a space or a line break after each.
func migrateRaw(c *data.Corpus) {
	if slices.ContainsFunc(c.Documents, func(d data.Document) bool { return d.Raw || !hasFirstTokens(d) }) ||
		!slices.ContainsFunc(c.Documents, isRunningText) {
		return
	}
	for i := range c.Documents {
		c.Documents[i].Raw = true
	}
}

// hardBreaks makes every line break end a sentence. The first release did not join wrapped lines.
var hardBreaks = strings.NewReplacer("\n", "\v", "\r", "\v")

func hasFirstTokens(d data.Document) bool {
	first, err := data.FirstCutting.Annotate(hardBreaks.Replace(d.Text), d.Marks())
	return err == nil && slices.EqualFunc(d.Sentences, first.Sentences, func(a, b data.Sentence) bool {
		return a.Offset == b.Offset && slices.Equal(a.Tokens, b.Tokens)
	})
}

func isRunningText(d data.Document) bool {
	var lines []string
	for _, s := range d.Sentences {
		lines = append(lines, strings.Join(s.Words(), " "))
	}
	return d.Text != strings.Join(lines, "\n")
}
