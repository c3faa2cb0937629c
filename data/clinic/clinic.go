// Package clinic generates three small corpora of clinical notes, each labelled
// in one tag-set of Figure 1 of Beryozkin et al. (2019).
//
// The notes are synthetic: templates filled with invented people and places.
// They show how the models behave, and say nothing of accuracy on real notes.
// Every note is written with fine tags, and each corpus sees those through its
// own tag-set. The same call always gives the same notes.
package clinic

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
)

// Hierarchy returns Figure 1, with the tag-sets T1, T2 and T3.
func Hierarchy() *hierarchy.Hierarchy {
	h, err := hierarchy.New().
		Comment("Figure 1 of Beryozkin et al. (2019), with the tag-sets of the synthetic clinic corpora.").
		Tag("Name", firstName, lastName).
		Tag("Location", "Address", hospital).
		Tag("Address", street, city).
		Tag("Age", over90).
		Tag(date).
		TagSet("T1", "Name", street, city, hospital, over90).
		TagSet("T2", firstName, lastName, "Address", "Age").
		Labels("T3",
			hierarchy.Label{Name: "PER", Tag: "Name"},
			hierarchy.Label{Name: "LOC", Tag: "Location"},
			hierarchy.Label{Name: "DATE", Tag: date}).
		Build()
	if err != nil {
		panic(err) // nothing above depends on input
	}
	return h
}

// The fine tags that the notes are written with.
const (
	firstName = "First Name"
	lastName  = "Last Name"
	street    = "Street"
	city      = "City"
	postcode  = "Address-Other"
	hospital  = "Hospital"
	region    = "Location-Other"
	over90    = "Age>90"
	upTo90    = "Age-Other"
	date      = "Date"
)

// A source is one corpus, from a site with a style of its own. A head that has learnt
// one site misreads the others, so several heads collide, as on the paper's corpora.
type source struct {
	name, tagSet string
	domains      []string // notes take these in turn
	shared       string   // the tag that names such as Lincoln have here
	brands       spelling // of products here, and of people or places at the other sites
	idioms       []string // templates that no other site uses
	sheet        sheet
}

var sources = []source{
	{"clinic-t1", "T1", mostly("discharge", "referral", "emergency", "nursing"), hospital, spelling{firstStems, firstEndings[:3]}, wardIdioms,
		sheet{"Plan:", [...]string{city, lastName, product}}},
	{"clinic-t2", "T2", mostly("nursing", "referral", "discharge", "emergency"), lastName, spelling{stems, placeEndings[:3]}, homeIdioms,
		sheet{"To do:", [...]string{product, city, lastName}}},
	{"clinic-t3", "T3", mostly("emergency", "discharge", "referral", "nursing"), city, spelling{stems, lastEndings[5:]}, roadIdioms,
		sheet{"Log:", [...]string{lastName, product, city}}},
}

// mostly returns twenty turns, of which the other kinds of note have one each.
func mostly(usual string, others ...string) []string {
	return append(slices.Repeat([]string{usual}, 20-len(others)), others...)
}

// splits gives the least number of tokens in the notes of each.
var splits = []struct {
	split  data.Split
	tokens int
}{{data.Train, 6000}, {data.Dev, 1000}, {data.Test, 3000}}

// Names returns the names of the corpora.
func Names() []string {
	var names []string
	for _, s := range sources {
		names = append(names, s.name)
	}
	return names
}

// Corpus generates the named corpus, with its train, dev and test splits.
func Corpus(name string) (*data.Corpus, error) {
	index := slices.Index(Names(), name)
	if index < 0 {
		return nil, fmt.Errorf("there is no clinic corpus %q%s", name, message.DidYouMean(name, Names()))
	}
	h := Hierarchy()
	tagSet, err := h.TagSet(sources[index].tagSet)
	if err != nil {
		return nil, err
	}
	fine, err := notes(index)
	if err != nil {
		return nil, err
	}
	labels := map[string]string{}
	for _, tag := range h.FineTags() {
		labels[tag] = tagSet.Label(tag)
	}
	c := fine.Relabel(labels)
	c.Scheme = data.Scheme{Usual: tagSet.Name(), Labels: tagSet.Labels()}
	return c, nil
}

// notes writes the notes of sources[index], with their fine tags.
func notes(index int) (*data.Corpus, error) {
	source := sources[index]
	c := &data.Corpus{Name: source.name, Synthetic: true}
	for part, size := range splits {
		w := writer{source: source, site: index, random: rand.New(rand.NewPCG(uint64(index), uint64(part))), part: part}
		for tokens := 0; tokens < size.tokens; {
			domain := source.domains[len(c.Documents)%len(source.domains)]
			d, err := w.note(domain)
			if err != nil {
				return nil, err
			}
			d.ID = fmt.Sprintf("%s-%d%03d", domain, index+1, len(c.Documents)+1)
			d.Domain, d.Split = domain, size.split
			c.Documents = append(c.Documents, d)
			for _, s := range d.Sentences {
				tokens += len(s.Tokens)
			}
		}
		for n := range size.tokens / tokensForASheet {
			d, err := w.handover()
			if err != nil {
				return nil, err
			}
			d.ID, d.Domain, d.Split = fmt.Sprintf("%s-%d%d%02ds", source.domains[0], index+1, part, n+1), source.domains[0], size.split
			c.Documents = append(c.Documents, d)
		}
	}
	return c, nil
}
