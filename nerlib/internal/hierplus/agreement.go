package hierplus

import (
	"github.com/tagloom/tagloom/data"
)

// An agreement counts the distinct names of a label that a tag's source corpus has too, and those that it mostly gives the tag.
//
// Recapture takes a tag for absent wherever two corpora talk of different things: drug trials and cancer
// genetics name few chemicals in common. But those few show that both mean the same by a chemical.
type agreement struct{ names, tagged int }

func (a agreement) share() float64 { return float64(a.tagged) / float64(max(1, a.names)) }

func (a agreement) isClear() bool {
	const fewest, most = 8, 0.6
	return a.names >= fewest && a.share() >= most
}

// compareNames looks for the names of one of the corpus's labels in the source's text, as whole mentions or outside all mentions.
func (c *Corpus) compareNames(label string, source *Corpus, own string, a *agreement) {
	const longest = 4         // words of a name that is looked for outside mentions
	lead := map[string]*int{} // by name: its uses with the tag, less its others; nil while the source has none
	for _, m := range c.mentions() {
		if m.label == label {
			lead[m.text] = nil
		}
	}
	note := func(text string, vote int) {
		if votes, named := lead[text]; named && votes == nil {
			lead[text] = &vote
		} else if named {
			*votes += vote
		}
	}
	for _, m := range source.mentions() {
		note(m.text, map[bool]int{true: 1, false: -1}[m.label == own])
	}
	for _, s := range source.Text.Sentences() {
		for _, run := range s.Unmarked() {
			for start := run.Start; start < run.End; start++ {
				for end := start + 1; end <= min(run.End, start+longest); end++ {
					note(textOf(s, data.Span{Start: start, End: end}), -1)
				}
			}
		}
	}
	for _, votes := range lead {
		if votes != nil {
			a.names, a.tagged = a.names+1, a.tagged+min(1, max(0, *votes))
		}
	}
}
