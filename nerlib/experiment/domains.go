package experiment

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// A Side says which text a model was trained on, relative to the domain that it is tested on.
type Side string

// The sides.
const (
	InDomain Side = "in_domain" // only that domain's text
	Mixed    Side = "mixed"     // the text of all domains
	Routed   Side = "routed"    // the text of the domain that a classifier predicts for each test document
	Blend    Side = "blend"     // a given share from that domain, and the rest from the others
)

// String returns the side's name in running text.
func (s Side) String() string { return strings.ReplaceAll(string(s), "_", "-") }

// AllDomains is the [Cell.Test] of a result that is added up over the domains.
const AllDomains = "all domains"

// A Domain is one kind of text.
type Domain struct {
	Name   string `json:"name"`
	Units  int    `json:"documents"` // or runs of sentences, where the corpus marks none
	Tokens int    `json:"tokens"`
	// Recognised is how many of its units the classifier routed to it, in Domains.
	Recognised int `json:"recognised"`
}

// A text is a unit of a corpus, in its domain and its fold.
type text struct {
	*data.Document
	corpus, unit int
	domain, fold int
	tokens       int
	sentences    int // how many of them are taken
}

// A crossValidation plans an experiment on corpora that are divided into domains and folds.
type crossValidation struct {
	*planner
	train, gold []view // by corpus
	texts       []text
}

// Domains asks whether to leave out-of-domain text out of training (Persson,
// sections 4 and 6), and stores the run under a name.
//
// The domains are those of one corpus's documents, or else the corpora. All
// splits are pooled. Each domain's documents are sorted by id, and fold k tests
// on every tenth from the k-th. The in-domain model learns from the rest of that
// domain, and the mixed one from all the rest. The routed side gives each tested
// document to the in-domain model of the domain that a classifier picks.
func Domains(ctx context.Context, w *workspace.Workspace, name string, opts Options, corpora ...*data.Corpus) (*Results, error) {
	f, err := newCrossValidation(w, "domains", opts, 10, corpora)
	if err != nil {
		return nil, err
	}
	routes := f.route()
	for _, kind := range f.opts.Models {
		for d, domain := range f.Domains {
			for fold := range f.Folds {
				held := f.where(func(t text) bool { return t.domain == d && t.fold == fold })
				own := func(d int) []text { return f.where(func(t text) bool { return t.domain == d && t.fold != fold }) }
				cell := Cell{Model: string(kind), Test: domain.Name}
				f.addScore(cell, InDomain, own(d), held)
				f.addScore(cell, Mixed, f.where(func(t text) bool { return t.domain != d || t.fold != fold }), held)
				for to := range f.Domains {
					f.addScore(cell, Routed, own(to), slices.DeleteFunc(slices.Clone(held), func(t text) bool { return routes[t.Document] != to }))
				}
			}
		}
	}
	f.totalsLast()
	return f.run(ctx, name)
}

func newCrossValidation(
	w *workspace.Workspace, experiment string, opts Options, defaultFolds int, corpora []*data.Corpus,
) (*crossValidation, error) {
	const maxFolds = 100
	p, err := newPlanner(w, experiment, opts, corpora, nerlib.MaxEnt)
	if err := cmp.Or(err, distinct(corpora)); err != nil {
		return nil, err
	}
	p.Folds = cmp.Or(opts.Folds, defaultFolds)
	if p.Folds < 2 || p.Folds > maxFolds {
		return nil, fmt.Errorf("the number of folds must be from 2 to %d", maxFolds)
	}
	f, byDomain := &crossValidation{planner: p}, map[string][]text{}
	for i, c := range corpora {
		gold, err := p.gold(c)
		if err != nil {
			return nil, err
		}
		f.train, f.gold = append(f.train, p.pin(c)), append(f.gold, p.pin(gold))
		for unit, d := range c.Units() {
			t, domain := text{Document: &d, corpus: i, unit: unit, sentences: len(d.Sentences)}, c.String()
			for _, s := range d.Sentences {
				t.tokens += len(s.Tokens)
			}
			if len(corpora) == 1 {
				domain = cmp.Or(d.Domain, "no domain")
			}
			if t.tokens > 0 {
				byDomain[domain] = append(byDomain[domain], t)
			}
		}
	}
	if len(byDomain) < 2 {
		return nil, message.Errorf("%s has one domain", corpora[0]).
			Advise("give a corpus for each domain, or load it with %s", message.DomainFrom)
	}
	for d, name := range slices.Sorted(maps.Keys(byDomain)) {
		texts := byDomain[name]
		if len(texts) < 2 || name == AllDomains {
			return nil, message.Errorf("the domain %q has one document, or a name that is reserved for totals", name).
				Advise("load its corpus with another %s, or give a corpus for each domain", message.DomainFrom)
		}
		slices.SortStableFunc(texts, func(a, b text) int { return cmp.Compare(a.ID, b.ID) })
		domain := Domain{Name: name, Units: len(texts)}
		for i, t := range texts {
			t.domain, t.fold = d, i%p.Folds
			f.texts, domain.Tokens = append(f.texts, t), domain.Tokens+t.tokens
		}
		p.Domains = append(p.Domains, domain)
	}
	return f, nil
}

func (f *crossValidation) where(keep func(text) bool) []text {
	return slices.DeleteFunc(slices.Clone(f.texts), func(t text) bool { return !keep(t) })
}

// views returns a view of each corpus that some of the texts are from.
func views(corpora []view, texts []text) (all []view) {
	for i, v := range corpora {
		v.Tokens = 0
		for _, t := range texts {
			if t.corpus == i {
				v.Excerpts, v.Tokens = append(v.Excerpts, excerpt{t.unit, t.sentences}), v.Tokens+t.tokens
			}
		}
		if v.Excerpts != nil {
			all = append(all, v)
		}
	}
	return all
}

// addScore adds a model's score on some texts to the row of a domain, and to the total.
func (f *crossValidation) addScore(cell Cell, side Side, train, held []text) {
	if len(held) == 0 {
		return
	}
	cell.Side = side
	total := cell
	total.Test = AllDomains
	part := fmt.Sprintf("%s for fold %d of %s", side, held[0].fold+1, cell.Test)
	if side == Routed {
		part = fmt.Sprintf("%s for fold %d of %s", InDomain, held[0].fold+1, f.Domains[train[0].domain].Name)
	} else if cell.Tokens > 0 {
		part = fmt.Sprintf("%d tokens, %s", cell.Tokens, part)
	}
	for _, test := range views(f.gold, held) {
		for _, c := range []Cell{cell, total} {
			f.add(c, job{training: training{Kind: nerlib.Kind(cell.Model), Train: views(f.train, train)}, Part: part}, test)
		}
	}
}

func (f *crossValidation) totalsLast() {
	isTotal := func(r row) bool { return r.Test == AllDomains }
	totals := slices.DeleteFunc(slices.Clone(f.Rows), func(r row) bool { return !isTotal(r) })
	f.Rows = append(slices.DeleteFunc(f.Rows, isTotal), totals...)
}
