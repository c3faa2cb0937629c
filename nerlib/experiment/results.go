package experiment

import (
	"slices"

	"github.com/tagloom/tagloom/internal/message"

	"gonum.org/v1/gonum/stat"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/score"
)

// Results are what a run has found so far. They hold no corpus text.
type Results struct {
	Name       string `json:"run"`
	Experiment string `json:"experiment"` // extension, integration, refinement, domains, curve or active
	Status
	Failures []Job `json:"failures,omitempty"`
	// Seconds is the time that the finished jobs trained for, added up; in a dry run, an estimate of how long the run would take.
	Seconds float64 `json:"seconds"`

	Inputs []Input `json:"corpora"`
	// Checksums has those of the hierarchy, the vectors and any other setting that is more than a number.
	Checksums   map[string]string               `json:"checksums"`
	Settings    map[nerlib.Kind]nerlib.Settings `json:"settings"` // of each kind's first finished job
	NoPOS       bool                            `json:"no_pos,omitempty"`
	Seeds       []int64                         `json:"seeds"`
	Match       score.Match                     `json:"match"`
	Consolidate nerlib.Consolidation            `json:"consolidate"`
	Decode      nerlib.Decoding                 `json:"decode,omitempty"` // if one was asked for
	TagSet      string                          `json:"tagset,omitempty"`
	Folds       int                             `json:"folds,omitempty"`
	Domains     []Domain                        `json:"domains,omitempty"`
	Synthetic   bool                            `json:"synthetic"`
	Warnings    []nerlib.Warning                `json:"warnings,omitempty"`

	// Results lacks the figures whose jobs have not finished.
	Results []Result `json:"results"`
	// Total has, for Domains, the first model's F1 over all domains, by strict and by fuzzy matching.
	Total map[score.Match]map[Side]float64 `json:"total,omitempty"`
	// Curve has the points of Active.
	Curve []Point `json:"curve,omitempty"`
	// Planned lists the jobs of a dry run, and AllJobs those of a stored run.
	Planned []Job `json:"planned,omitempty"`
	AllJobs []Job `json:"-"`
}

// An Input is a corpus as it was when a run started.
type Input struct {
	Name     string `json:"name"`
	Checksum string `json:"checksum"`
	data.Counts
	Synthetic bool `json:"synthetic"`
}

// A Cell is the place of a figure in an experiment's tables.
type Cell struct {
	Model string `json:"model"`
	Test  string `json:"test"` // a corpus, a domain, or [AllDomains]

	// The triplet of an extension.
	Tag       string `json:"tag,omitempty"`
	Base      string `json:"base,omitempty"`
	Extending string `json:"extending,omitempty"`

	Side   Side    `json:"side,omitempty"`   // in Domains, Curve and Active
	Tokens int     `json:"tokens,omitempty"` // of training text, in Curve and Active
	Share  float64 `json:"share,omitempty"`  // of that text that is in-domain, if Side is Blend
}

// A Score is a mean over seeds.
type Score struct {
	nerlib.Estimate
	Precision float64                    `json:"precision"`
	Recall    float64                    `json:"recall"`
	Tags      map[string]nerlib.Estimate `json:"tags"`
}

// A Result is one figure. Its counts are added up over folds, and its ratios averaged over seeds.
type Result struct {
	Cell
	Score
	Collisions float64 `json:"collisions"` // tokens
	// Consolidations has F1 under each of the three, for a model with several heads.
	Consolidations map[nerlib.Consolidation]nerlib.Estimate `json:"consolidations,omitempty"`
	// Matches has the strict and the fuzzy score, in Domains.
	Matches map[score.Match]Score `json:"matches,omitempty"`
	// Seconds is the time that its models trained for, averaged over seeds.
	Seconds float64 `json:"seconds"`
	// Lead is Hier's F1 minus this result's, for a model with several heads. It is nil until both are known.
	Lead *float64 `json:"-"`

	// Wilcoxon pairs the F1 of each Unit of text with that of the best rival. The best has none.
	Wilcoxon *score.Test `json:"wilcoxon,omitempty"`
	Unit     string      `json:"unit"` // "documents", or "runs of sentences"
	// Star is set if the result is not significantly below the best, and is significantly above every result that is (p < 0.01).
	Star bool `json:"star"`

	units []float64 // the F1 of each, over all seeds
	seen  []int     // the units that some seed trained on
}

// Find returns the result in a cell, if it is ready.
func (r *Results) Find(cell Cell) (Result, bool) {
	if at := slices.IndexFunc(r.Results, func(r Result) bool { return r.Cell == cell }); at >= 0 {
		return r.Results[at], true
	}
	return Result{}, false
}

func (p *plan) emptyResults(name string) *Results {
	return &Results{
		Name: name, Experiment: p.Experiment, Status: Status{Jobs: len(p.Jobs)}, Inputs: p.Inputs, Checksums: p.Config.checksums(),
		Settings: map[nerlib.Kind]nerlib.Settings{}, NoPOS: p.Config.Fields["NoPOS"] != nil, Seeds: p.Seeds,
		Match: p.Match, Consolidate: p.Consolidate, Decode: p.Decode, TagSet: p.TagSet, Folds: p.Folds, Domains: p.Domains,
		Synthetic: slices.ContainsFunc(p.Inputs, func(in Input) bool { return in.Synthetic }), Warnings: slices.Clone(p.Warnings),
		Results: []Result{},
	}
}

func (p *plan) results(name string, store storage.RunStore) *Results {
	r, outcomes := p.emptyResults(name), make([]*outcome, len(p.Jobs))
	for i, j := range p.Jobs {
		o, done := readOutcome(store, j)
		described := Job{Hash: j.Key, What: j.String(), Done: done}
		if !done {
			described.Error = failure(store, j)
		}
		r.AllJobs = append(r.AllJobs, described)
		if described.Error != "" {
			r.Failed, r.Failures = r.Failed+1, append(r.Failures, described)
		}
		if !done {
			continue
		}
		outcomes[i], r.Done, r.Seconds = &o, r.Done+1, r.Seconds+o.Seconds
		if r.Settings[j.Kind] == (nerlib.Settings{}) {
			r.Settings[j.Kind] = o.Settings
		}
		for _, warning := range o.Warnings {
			if text := message.Plain(warning); !slices.ContainsFunc(r.Warnings, text.Equal) {
				r.Warnings = append(r.Warnings, text)
			}
		}
	}
	for _, row := range p.Rows {
		if !slices.ContainsFunc(slices.Concat(row.Parts...), func(at testRef) bool { return outcomes[at[0]] == nil }) {
			r.Results = append(r.Results, p.result(row, outcomes))
		}
	}
	p.markSignificant(r.Results)
	r.setLeads()
	r.Total, r.Curve = total(r.Results), curveOf(r.Results)
	return r
}

func (r *Results) setLeads() {
	for i, baseline := range r.Results {
		cell := baseline.Cell
		cell.Model = string(nerlib.Hier)
		if hier, found := r.Find(cell); found && baseline.Consolidations != nil {
			r.Results[i].Lead = new(hier.F1 - baseline.F1)
		}
	}
}

func (p *plan) result(of row, outcomes []*outcome) Result {
	r, seeds := Result{Cell: of.Cell, Unit: "documents"}, float64(len(of.Parts))
	consolidated := false
	for _, parts := range of.Parts {
		timed, first := map[int]bool{}, 0
		for _, at := range parts {
			t := outcomes[at[0]].Tests[at[1]]
			r.Collisions += float64(t.Collisions)
			for _, unit := range t.Seen {
				r.seen = append(r.seen, first+unit)
			}
			first += len(t.Tallies[nerlib.ByMarginal][score.Strict].Units)
			consolidated = consolidated || len(t.Tallies) > 1
			if t.Loose {
				r.Unit = "runs of sentences"
			}
			if !timed[at[0]] {
				r.Seconds, timed[at[0]] = r.Seconds+outcomes[at[0]].Seconds, true
			}
		}
	}
	r.Collisions, r.Seconds = r.Collisions/seeds, r.Seconds/seeds
	r.Score, r.units = of.score(outcomes, p.Consolidate, p.Match)
	if consolidated {
		r.Consolidations = map[nerlib.Consolidation]nerlib.Estimate{}
		for _, by := range nerlib.Consolidations() {
			s, _ := of.score(outcomes, by, p.Match)
			r.Consolidations[by] = s.Estimate
		}
	}
	if p.Experiment == "domains" {
		r.Matches = map[score.Match]Score{}
		for _, match := range []score.Match{score.Strict, score.Fuzzy} {
			r.Matches[match], _ = of.score(outcomes, p.Consolidate, match)
		}
	}
	return r
}

// score also returns each unit's F1, from its counts added up over the seeds.
func (r row) score(outcomes []*outcome, by nerlib.Consolidation, match score.Match) (s Score, unitF1 []float64) {
	totals, tags := make([]score.Counts, len(r.Parts)), map[string][]score.Counts{}
	var units []score.Counts
	for seed, parts := range r.Parts {
		unit := 0
		for _, at := range parts {
			tallies := outcomes[at[0]].Tests[at[1]].Tallies
			t, found := tallies[by][match]
			if !found {
				t = tallies[nerlib.ByMarginal][match]
			}
			for label, counts := range t.Tags {
				if tags[label] == nil {
					tags[label] = make([]score.Counts, len(r.Parts))
				}
				tags[label][seed].Add(counts)
				totals[seed].Add(counts)
			}
			for _, n := range t.Units {
				if unit == len(units) {
					units = append(units, score.Counts{})
				}
				units[unit].Add(score.Counts{Correct: n[0], Predicted: n[1], Gold: n[2]})
				unit++
			}
		}
	}
	s = Score{Estimate: mean(totals, score.Counts.F1), Tags: map[string]nerlib.Estimate{}}
	s.Precision = mean(totals, func(c score.Counts) float64 { return c.Scores().Precision }).F1
	s.Recall = mean(totals, func(c score.Counts) float64 { return c.Scores().Recall }).F1
	for label, counts := range tags {
		s.Tags[label] = mean(counts, score.Counts.F1)
	}
	for _, counts := range units {
		unitF1 = append(unitF1, counts.F1())
	}
	return s, unitF1
}

func mean(seeds []score.Counts, measure func(score.Counts) float64) (e nerlib.Estimate) {
	values := make([]float64, len(seeds))
	for i, counts := range seeds {
		values[i] = measure(counts)
	}
	e.F1 = stat.Mean(values, nil)
	if len(values) > 1 {
		e.Spread = stat.StdDev(values, nil)
	}
	return e
}

func total(results []Result) map[score.Match]map[Side]float64 {
	var all map[score.Match]map[Side]float64
	for _, r := range results {
		if r.Test != AllDomains || r.Model != results[0].Model || r.Matches == nil {
			continue
		}
		if all == nil {
			all = map[score.Match]map[Side]float64{score.Strict: {}, score.Fuzzy: {}}
		}
		for match, s := range r.Matches {
			all[match][r.Side] = s.F1
		}
	}
	return all
}
