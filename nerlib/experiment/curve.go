package experiment

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// Curve asks Persson's question with training sizes made equal (his section 6),
// and stores the run under a name. It has the domains and folds of [Domains].
//
// At each size, the in-domain model learns from that many tokens of the tested
// domain, and the mixed one from as many of all domains. At the largest size,
// each blend takes a share from the tested domain and the rest from the others.
// Each domain gives in proportion to its size. Documents are drawn with the first seed, anew for each fold.
func Curve(ctx context.Context, w *workspace.Workspace, name string, opts Options, corpora ...*data.Corpus) (*Results, error) {
	f, err := newCrossValidation(w, "curve", opts, 5, corpora)
	if err != nil {
		return nil, err
	}
	sizes, err := f.sizes()
	if err != nil {
		return nil, err
	}
	shares := slices.Compact(slices.Sorted(slices.Values(opts.Shares)))
	if len(shares) == 0 {
		shares = []float64{0, 0.25, 0.5, 0.75, 1}
	}
	if at := slices.IndexFunc(shares, func(x float64) bool { return !(x >= 0 && x <= 1) }); at >= 0 {
		return nil, fmt.Errorf("a share is from 0 to 1, not %g", shares[at])
	}
	pools := make([][]text, f.Folds) // what each fold may train on, in the order that it is drawn
	for fold := range pools {
		// No domain's text of this fold is drawn, so one mixed model serves them all.
		pool := f.where(func(t text) bool { return t.fold != fold })
		rand.New(rand.NewPCG(uint64(opts.Seed), uint64(fold))).Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
		pools[fold] = pool
	}
	for _, kind := range f.opts.Models {
		for d, domain := range f.Domains {
			for fold, pool := range pools {
				held := f.where(func(t text) bool { return t.domain == d && t.fold == fold })
				f.addCurves(Cell{Model: string(kind), Test: domain.Name}, d, pool, held, sizes, shares)
			}
		}
	}
	f.totalsLast()
	return f.run(ctx, name)
}

func (f *crossValidation) addCurves(cell Cell, d int, pool, held []text, sizes []int, shares []float64) {
	own := slices.DeleteFunc(slices.Clone(pool), func(t text) bool { return t.domain != d })
	others := slices.DeleteFunc(slices.Clone(pool), func(t text) bool { return t.domain == d })
	for _, cell.Tokens = range sizes {
		f.addScore(cell, InDomain, f.draw(own, cell.Tokens), held)
		f.addScore(cell, Mixed, f.draw(pool, cell.Tokens), held)
	}
	for _, cell.Share = range shares {
		inside := int(math.Round(cell.Share * float64(cell.Tokens)))
		f.addScore(cell, Blend, append(f.draw(own, inside), f.draw(others, cell.Tokens-inside)...), held)
	}
}

// sizes returns the training sizes in tokens, in order. Every domain has that many to give in every fold.
func (f *crossValidation) sizes() (sizes []int, err error) {
	most, smallest := math.MaxInt, ""
	for d, domain := range f.Domains {
		held := make([]int, f.Folds)
		for _, t := range f.where(func(t text) bool { return t.domain == d }) {
			held[t.fold] += t.tokens
		}
		if left := domain.Tokens - slices.Max(held); left < most {
			most, smallest = left, domain.Name
		}
	}
	wanted := f.opts.Sizes
	if len(wanted) == 0 {
		wanted = []float64{0.125, 0.25, 0.5, 1}
	}
	for _, size := range wanted {
		if !(size > 0 && size <= float64(most)) {
			const rule = "a size is a share above 0 and up to 1, or up to the %d tokens that the domain %s can train on"
			return nil, fmt.Errorf(rule+"; not %g", most, smallest, size)
		}
		if size <= 1 {
			size *= float64(most)
		}
		sizes = append(sizes, max(1, int(size)))
	}
	slices.Sort(sizes)
	return slices.Compact(sizes), nil
}

// draw takes so many tokens from the start of a pool, each domain in proportion, and ends each at a sentence.
func (f *crossValidation) draw(pool []text, tokens int) (drawn []text) {
	all, passed, taken := 0, 0, 0
	for _, t := range pool {
		all += t.tokens
	}
	for d := range f.Domains {
		texts := slices.DeleteFunc(slices.Clone(pool), func(t text) bool { return t.domain != d })
		for _, t := range texts {
			passed += t.tokens
		}
		due := int(float64(tokens) * float64(passed) / float64(all))
		for _, t := range texts {
			for t.sentences, t.tokens = 0, 0; t.sentences < len(t.Sentences) && taken+t.tokens < due; t.sentences++ {
				t.tokens += len(t.Sentences[t.sentences].Tokens)
			}
			if t.sentences > 0 {
				drawn, taken = append(drawn, t), taken+t.tokens
			}
		}
	}
	return drawn
}
