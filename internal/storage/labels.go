package storage

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/partial"
)

// Labels counts some labelled sentences of a corpus.
type Labels struct {
	Corpus    string `json:"corpus"`
	Sentences int    `json:"sentences"`
	Entities  int    `json:"entities"`
}

// origins gives the origin of each split. A split without one was labelled in the workspace, or stored by an older release.
type origins map[data.Split]*Origin

var allSplits = []data.Split{data.Train, data.Dev, data.Test}

// labelHash identifies a sentence's text together with its labels.
func labelHash(s *data.Sentence) [sha256.Size]byte {
	given := slices.DeleteFunc(slices.Clone(s.Labelled()), func(span data.Span) bool { return partial.Unannotated(span.Label) != nil })
	return sha256.Sum256(fmt.Appendf(nil, "%q %v %v %v %v", s.Text, s.Tokens, given, s.Nested, s.Discontinuous))
}

// missing counts the sentences that old has in the chosen splits, and that next lacks or labels differently.
func missing(old, next *data.Corpus, chosen func(data.Split) bool) Labels {
	lost, kept := Labels{Corpus: old.Name}, map[[sha256.Size]byte]bool{}
	if !slices.ContainsFunc(allSplits, chosen) {
		return lost
	}
	for _, s := range next.Sentences() {
		kept[labelHash(s)] = true
	}
	for _, split := range allSplits {
		part, err := old.Select(split)
		if err != nil || !chosen(split) {
			continue
		}
		for _, s := range part.Sentences() {
			if !kept[labelHash(s)] {
				lost.Sentences, lost.Entities = lost.Sentences+1, lost.Entities+len(s.Mentions())+len(s.Discontinuous)
			}
		}
	}
	return lost
}

// checkCorpusOverwrite returns the origins of next, or refuses to store it if that would lose the only copy of some of old's labels.
func (w *Workspace) checkCorpusOverwrite(old, next *data.Corpus, had origins) (origins, error) {
	from := w.origin
	onlyCopy := func(split data.Split) bool { return old.Has(split) && !w.mayReplace(had[split], from) }
	lost := missing(old, next, onlyCopy)
	if lost.Sentences > 0 && !w.replace {
		return nil, refusal("this would replace labels of %s that tagloom cannot make again (sentences: %d, entities: %d)",
			old.Name, lost.Sentences, lost.Entities)
	}
	now, hadOnlyCopy := origins{}, slices.ContainsFunc(allSplits, onlyCopy)
	takesOver := len(from.Files) == 0 && lost.Sentences == 0 && hadOnlyCopy
	for _, split := range allSplits {
		switch {
		case takesOver || !next.Has(split): // the workspace now has the only copy
		case from.Derived != next.Name:
			now[split] = from.absolute()
		case !hadOnlyCopy: // derived from itself, so it inherits the old origin
			now[split] = cmp.Or(had[data.Train], had[data.Dev], had[data.Test])
		}
	}
	return now, nil
}

// labelsOnlyIn counts the labels that a stored corpus has and the file of another version lacks, unless they can be made again.
func (w *Workspace) labelsOnlyIn(name, otherVersion string) []Labels {
	now, from, err := w.corpus(name)
	if err != nil {
		return nil
	}
	other := &data.Corpus{}
	if f, err := os.Open(otherVersion); err == nil {
		defer f.Close()
		if c, _, err := readCorpus(f, name); err == nil {
			other = c
		}
	}
	anyFile := Origin{Files: []string{""}}
	lost := missing(now, other, func(split data.Split) bool { return !w.mayReplace(from[split], anyFile) })
	if lost.Sentences == 0 {
		return nil
	}
	return []Labels{lost}
}

// storedOrNone returns the corpus that a change starts from. One that cannot be read is replaced only on request.
func (w *Workspace) storedOrNone(name string) (*data.Corpus, origins, error) {
	c, from, err := w.corpus(name)
	switch {
	case err == nil:
		return c, from, nil
	case errors.Is(err, ErrNotFound) || w.replace:
		return &data.Corpus{Name: name}, nil, nil
	}
	return nil, nil, fmt.Errorf("%w (remove %s to load it afresh)", err, name)
}
