package dataset

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
)

// numbered returns a corpus whose sentences are the words "document.sentence".
func numbered(documents, sentences int, loose bool) *data.Corpus {
	c := &data.Corpus{Name: "c"}
	for i := range documents {
		all := make([]data.Words, sentences)
		for j := range all {
			all[j].Words = []string{fmt.Sprintf("%d.%d", i, j)}
		}
		c.Documents = append(c.Documents, data.FromWords(all...))
		c.Documents[i].Loose = loose
	}
	return c
}

func texts(corpora ...*data.Corpus) (all []string) {
	for _, c := range corpora {
		for _, s := range c.Sentences() {
			all = append(all, s.Text)
		}
	}
	slices.Sort(all)
	return all
}

func TestHoldOut(t *testing.T) {
	for want, c := range map[string]*data.Corpus{
		"19.0 19.1 9.0 9.1": numbered(20, 2, false),
		"1.2":               numbered(2, 7, false),
		"0.19 0.9":          numbered(1, 25, true),
		"":                  numbered(3, 3, false),
	} {
		rest, held := HoldOut(c)
		if got := strings.Join(texts(held), " "); got != want {
			t.Errorf("held out %q, want %q", got, want)
		}
		if !slices.Equal(texts(rest, held), texts(c)) {
			t.Errorf("holding out %s loses or repeats sentences", want)
		}
	}
}

func TestASentenceThatIsNotThere(t *testing.T) {
	c := numbered(1, 2, false)
	c.Selected = data.Test
	if _, err := Sentence(c, 2); fmt.Sprint(err) != "c:test has no sentence 2; it has 2, numbered from 0" {
		t.Error(err)
	}
}
