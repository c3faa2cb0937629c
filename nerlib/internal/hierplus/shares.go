package hierplus

import (
	"math"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
)

// A Share is how many of a corpus's mentions of a label have a finer tag, which only other corpora mark: its source.
//
// It is estimated by capture and recapture of names. If r of the tag's mentions in the source have a text that
// recurs in another document there, and q of the label's mentions here have a text that the source has under the
// tag, about q/r of them have the tag. Two corpora with no names in common so fall back to the label.
type Share struct {
	Label, Tag     string  // the corpus's, and the hierarchy's
	Here, InSource float64 // the tag's share of the mentions under the label
	// Firm means that enough names would recur, were the tag as common as in the source. If not, Here is near InSource.
	Firm bool
	// Parts means that the tag marks parts of a mention, as First Name does. Its share is then not estimated.
	Parts bool

	// whole means that the tag's source has no label for the rest of the label, and needs none: it gives the
	// tag to most names of the label that its text has. So the two are one thing, and nothing is divided.
	whole  bool
	absent bool            // no more names recur than ambiguous ones would explain
	own    int             // mentions in the source
	names  map[string]bool // each text that the source has under the label, and whether mostly with the tag
}

// usable reports whether training can go by the share.
func (s *Share) usable() bool {
	const fewest = 20 // mentions in the source, for a teacher to learn from
	return s != nil && (s.Firm || s.own >= fewest) && !s.Parts && !s.whole
}

// IsOverused reports whether the tag is so much rarer here than in the source that the paper's loss would overuse it.
func (s *Share) IsOverused() bool {
	const rare = 0.15 // the estimate runs low, so a tag that has more is probably common
	return s.usable() && s.Firm && s.Here < min(rare, s.InSource/3) && s.InSource-s.Here > 0.1
}

// A mention is a gold span.
type mention struct {
	text     string // in lower case
	label    string
	document int
	touches  []string // the labels of the spans just before and after it
}

func (c *Corpus) mentions() []mention {
	if c.allMentions != nil {
		return c.allMentions
	}
	c.allMentions = []mention{}
	document := 0
	for _, d := range c.Text.Documents {
		for i := range d.Sentences {
			if i == 0 || d.Loose || len(c.Text.Documents) == 1 {
				document++
			}
			s := &d.Sentences[i]
			for k, span := range s.Spans {
				m := mention{text: textOf(s, span), document: document}
				m.label, _ = c.TagSet.Canonical(span.Label)
				if k > 0 && s.Spans[k-1].End == span.Start {
					before := &c.allMentions[len(c.allMentions)-1]
					m.touches, before.touches = []string{before.label}, append(before.touches, m.label)
				}
				c.allMentions = append(c.allMentions, m)
			}
		}
	}
	return c.allMentions
}

func textOf(s *data.Sentence, span data.Span) string {
	words := make([]string, 0, span.End-span.Start)
	for t := span.Start; t < span.End; t++ {
		words = append(words, s.Word(t))
	}
	return strings.ToLower(strings.Join(words, " "))
}

// A census counts the mentions that a tag's sources have under a label.
type census struct {
	all, own, touching int            // own: with the tag; touching: those next to another under the label
	lead               map[string]int // by text: its mentions with the tag, less those with another
	places             map[string]map[[2]int]int
}

func (n *census) add(source int, c *Corpus, under func(label string) bool, own string) {
	for _, m := range c.mentions() {
		if !under(m.label) {
			continue
		}
		n.all++
		if m.label != own {
			n.lead[m.text]--
			continue
		}
		n.own++
		n.lead[m.text]++
		if slices.ContainsFunc(m.touches, under) {
			n.touching++
		}
		if n.places[m.text] == nil {
			n.places[m.text] = map[[2]int]int{}
		}
		n.places[m.text][[2]int{source, m.document}]++
	}
}

// recurring returns how many of the tag's mentions have a text that it has in another document too.
func (n *census) recurring() (mentions int) {
	for _, places := range n.places {
		for _, count := range places {
			if len(places) > 1 {
				mentions += count
			}
		}
	}
	return mentions
}

// estimate returns the share of some fine tags under one of the corpus's labels, or nil if no other corpus marks them more finely.
func (c *Corpus) estimate(label string, fine, plain []string, corpora []*Corpus) *Share {
	const prior, enough = 2, 5             // recaptured mentions
	const ambiguous, manyTouch = 0.08, 0.1 // the share that names of two kinds may give an absent tag; and of mentions
	s, n := &Share{Label: label, names: map[string]bool{}}, census{lead: map[string]int{}, places: map[string]map[[2]int]int{}}
	var inCommon agreement
	for k, source := range corpora {
		under := map[string]bool{}
		for _, other := range source.TagSet.Labels() {
			under[other] = c.TagSet.Label(source.TagSet.Fine(other)...) == label
		}
		if own := source.TagSet.Label(fine...); own != hierarchy.Other && under[own] && own != source.TagSet.Label(plain...) {
			n.add(k, source, func(label string) bool { return under[label] }, own)
			s.Tag = source.TagSet.Tag(own)
			if source.TagSet.Label(plain...) == hierarchy.Other {
				c.compareNames(label, source, own, &inCommon)
			}
		}
	}
	if n.own == 0 {
		return nil
	}
	for text, lead := range n.lead {
		s.names[text] = lead > 0
	}
	var mentions, recaptured, inside float64
	for _, m := range c.mentions() {
		if m.label != label {
			continue
		}
		mentions++
		if s.names[m.text] {
			recaptured++
		} else if s.holdsName(m.text) {
			inside++
		}
	}
	expected := mentions * float64(n.recurring()) / float64(n.own) // recaptures, if all had the tag
	s.InSource = float64(n.own) / float64(n.all)
	s.Here = min(1, (recaptured+prior*s.InSource)/(expected+prior))
	s.Firm = expected*s.InSource >= enough && n.recurring() >= enough
	s.own = n.own
	s.absent = s.Firm && recaptured-math.Sqrt(recaptured) < min(ambiguous, s.InSource/4)*expected
	s.Parts = float64(n.touching) > manyTouch*float64(n.own) || inside > max(2*recaptured, expected/2)
	s.whole = !s.Parts && inCommon.isClear()
	if s.whole {
		s.Here = inCommon.share()
	}
	return s
}

// spreadParts takes all the tags under a label for parts if one is. A last name often stands alone, but a first name gives it away.
func (c *Corpus) spreadParts() {
	parted := map[string]bool{}
	for _, h := range c.unannotated {
		if h.share != nil && h.share.Parts {
			parted[h.share.Label] = true
		}
	}
	for _, h := range c.unannotated {
		if h.share != nil && parted[h.share.Label] {
			h.share.Parts, h.share.Here = true, h.share.InSource
		}
	}
}

// holdsName reports whether some words of a text, in a row, are a name with the tag.
func (s *Share) holdsName(text string) bool {
	const longest = 6 // words
	words := strings.Fields(text)
	for from := range words {
		for to := from + 1; to <= min(len(words), from+longest); to++ {
			if s.names[strings.Join(words[from:to], " ")] {
				return true
			}
		}
	}
	return false
}

// Shares returns the share of each tag that the corpus leaves unannotated under one of its labels. Call FindUnannotated first.
func (c *Corpus) Shares() (all []*Share) {
	for _, h := range c.unannotated {
		same := func(s *Share) bool { return s.Label == h.share.Label && s.Tag == h.share.Tag }
		if h.share != nil && !slices.ContainsFunc(all, same) {
			all = append(all, h.share)
		}
	}
	return all
}

// Divides reports whether Hier+ divides any of the corpus's labels by a share.
func (c *Corpus) Divides() bool { return slices.ContainsFunc(c.Shares(), (*Share).usable) }
