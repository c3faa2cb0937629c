package experiment

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/internal/scoring"
	"github.com/tagloom/tagloom/nerlib/score"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// A plan is an experiment as it is stored. It holds no corpus text.
type plan struct {
	Experiment  string               `json:"experiment"`
	Inputs      []Input              `json:"inputs"`
	Config      storedConfig         `json:"config"`
	Seeds       []int64              `json:"seeds"`
	Match       score.Match          `json:"match"`
	Consolidate nerlib.Consolidation `json:"consolidate"`
	Decode      nerlib.Decoding      `json:"decode,omitempty"`
	TagSet      string               `json:"tagset,omitempty"`
	Folds       int                  `json:"folds,omitempty"`
	Domains     []Domain             `json:"domains,omitempty"`
	Warnings    []nerlib.Warning     `json:"warnings,omitempty"`
	// ConfigHashes has, for each kind of model, a hash of the Config and of the training algorithm's version.
	ConfigHashes map[nerlib.Kind]string `json:"recipes"`
	Jobs         []job                  `json:"jobs"`
	Rows         []row                  `json:"rows"`
}

// A view is a corpus that the run has pinned in the workspace, or some of its text.
type view struct {
	Corpus   string     `json:"corpus"` // its checksum
	Name     string     `json:"name"`
	Selected data.Split `json:"selected,omitempty"`
	// Excerpts are the text to take, whatever its split. If there are none, the view is the whole corpus.
	Excerpts []excerpt `json:"pieces,omitempty"`
	Tokens   int       `json:"tokens"` // that are trained on, or tested on
	// Step is, in a simulation of active learning, the batch after which the model is tested on this view.
	Step int `json:"step,omitempty"`
}

// An excerpt is the index of one of a corpus's units (see [data.Corpus.Units]), and how many sentences to take from its start.
type excerpt [2]int

// A training describes how to train one model.
type training struct {
	Kind  nerlib.Kind `json:"model"`
	Seed  int64       `json:"seed"`
	Train []view      `json:"train"`

	Replay *replay `json:"replay,omitempty"`
}

// A job is a training and its tests.
type job struct {
	Key string `json:"key"`
	training
	Tests []view `json:"tests"`
	Keep  bool   `json:"keep,omitempty"` // store the model, so that other tests can use it
	Part  string `json:"part,omitempty"` // says which of its corpora's text it trains on
	// Decode is empty for Viterbi, so that asking for the default does not change the job's key.
	Decode nerlib.Decoding `json:"decode,omitempty"`
}

// A row is one figure of the results.
type row struct {
	Cell
	Parts [][]testRef `json:"parts"` // [seed][fold]; their counts are added up over the folds
}

// A testRef identifies one test of one job, by their indexes.
type testRef [2]int

func (j job) String() string {
	switch {
	case j.Part == "":
		return fmt.Sprintf("%s, seed %d", j.name(), j.Seed)
	case j.Kind == nerlib.MaxEnt:
		return fmt.Sprintf("%s, %s", j.Kind, j.Part)
	}
	return fmt.Sprintf("%s, %s, seed %d", j.Kind, j.Part, j.Seed)
}

func (t training) name() string {
	var names []string
	for _, v := range t.Train {
		names = append(names, v.Name)
	}
	return fmt.Sprintf("%s on %s", t.Kind, strings.Join(names, " + "))
}

func (t training) tokens() (n int) {
	if t.Replay != nil {
		for _, tokens := range t.Replay.Tokens {
			n += tokens
		}
		return n
	}
	for _, v := range t.Train {
		n += v.Tokens
	}
	return n
}

func hash[T any](what string, value T) string {
	text, _ := json.Marshal(value) // plain values always encode
	sum := sha256.Sum256(append([]byte(what), text...))
	return hex.EncodeToString(sum[:16])
}

func (p *plan) modelKey(t training) string { return hash(p.ConfigHashes[t.Kind], t) }

func readPlan(w *workspace.Workspace, name string) (*plan, error) {
	text, err := runStore(w).Plan(name)
	if err != nil {
		return nil, err
	}
	p := &plan{}
	if json.Unmarshal(text, p) != nil || !p.valid() {
		return nil, fmt.Errorf("the run %s is damaged; run its command again", name)
	}
	return p, nil
}

func (p *plan) valid() bool {
	for _, r := range p.Rows {
		for _, at := range slices.Concat(r.Parts...) {
			if at[0] < 0 || at[0] >= len(p.Jobs) || at[1] < 0 || at[1] >= len(p.Jobs[at[0]].Tests) {
				return false
			}
		}
		if len(r.Parts) != len(p.Seeds) {
			return false
		}
	}
	return len(p.Seeds) > 0 && len(p.Rows) > 0
}

// A planner makes a plan.
type planner struct {
	plan
	workspace *workspace.Workspace
	opts      Options
	hierarchy *hierarchy.Hierarchy // the Config's, else a flat one
	pinned    map[string]*data.Corpus
	jobAt     map[string]int // by the hash of its training

}

func newPlanner(w *workspace.Workspace, experiment string, opts Options, corpora []*data.Corpus, usual ...nerlib.Kind) (*planner, error) {
	const maxSeeds = 100
	p := &planner{workspace: w, opts: opts, hierarchy: opts.Hierarchy, pinned: map[string]*data.Corpus{}, jobAt: map[string]int{}}
	p.Experiment, p.Consolidate, p.TagSet = experiment, cmp.Or(opts.Scoring.Consolidate, nerlib.ByMarginal), opts.Scoring.TagSet
	p.Decode = opts.Scoring.Decode
	if opts.Scoring.Like != nil {
		p.TagSet = opts.Scoring.Like.Name
	}
	if len(opts.Models) == 0 {
		p.opts.Models = usual
	}
	if slices.Contains(p.opts.Models, nerlib.HierPlus) { // for a fair comparison, the other models get the same training options
		p.opts.Average, p.opts.Tie = cmp.Or(opts.Average, new(true)), cmp.Or(opts.Tie, new(true))
		p.opts.Recase = cmp.Or(opts.Recase, new(true))
	}
	var errMatch, errFlat, errConfig error
	p.Match, errMatch = scoring.ParseMatch(string(opts.Scoring.Match))
	p.Config, errConfig = encodeConfig(p.opts.Config)
	if p.hierarchy == nil {
		p.hierarchy, errFlat = data.Flat(corpora...)
	}
	switch err := cmp.Or(errMatch, errFlat, errConfig); {
	case err != nil:
		return nil, err
	case opts.From != nil || opts.Scoring.Rules != nil:
		return nil, message.Errorf("an experiment trains its models from scratch and scores them without rules").
			Advise("leave out %s and %s", message.From, message.Rules)
	case len(corpora) == 0:
		return nil, errors.New("an experiment needs a corpus")
	case !slices.Contains(nerlib.Consolidations(), p.Consolidate):
		return nil, fmt.Errorf("there is no consolidation %q", p.Consolidate)
	case p.Decode != "" && p.Decode != nerlib.Viterbi && p.Decode != nerlib.Summed:
		return nil, fmt.Errorf("there is no decoding %q", p.Decode)
	case opts.Seeds < 0 || opts.Seeds > maxSeeds:
		return nil, fmt.Errorf("the number of seeds must be from 1 to %d", maxSeeds)
	case opts.Threads < 0:
		return nil, errors.New("threads cannot be negative")
	}
	for i := range max(1, opts.Seeds) {
		p.Seeds = append(p.Seeds, opts.Seed+int64(i))
	}
	p.ConfigHashes = map[nerlib.Kind]string{}
	for _, kind := range p.opts.Models {
		if p.ConfigHashes[kind] != "" || kind == "" {
			return nil, fmt.Errorf("the model %q is given twice, or has no name", kind)
		}
		var err error
		if p.ConfigHashes[kind], err = p.Config.hashFor(kind); err != nil {
			return nil, err
		}
	}
	for _, c := range corpora {
		if _, err := p.tagSet(c); err != nil {
			return nil, err
		}
		input := Input{c.String(), runStore(w).Checksum(c), c.Stats().Counts, c.Synthetic}
		if !slices.Contains(p.Inputs, input) {
			p.Inputs = append(p.Inputs, input)
		}
	}
	return p, nil
}

func distinct(corpora []*data.Corpus) error {
	for i, c := range corpora {
		if slices.ContainsFunc(corpora[:i], func(other *data.Corpus) bool { return other.String() == c.String() }) {
			return fmt.Errorf("the corpus %s is given twice", c)
		}
	}
	return nil
}

func (p *planner) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, message.Textf(format, args...))
}

// pin returns a view of a whole corpus.
func (p *planner) pin(c *data.Corpus) view {
	tokens := c.Stats().Splits[cmp.Or(c.Selected, data.Train)].Tokens
	v := view{Corpus: runStore(p.workspace).Checksum(c), Name: c.Name, Selected: c.Selected, Tokens: tokens}
	p.pinned[v.Corpus] = c
	return v
}

// add makes a model's score on a test a part of a row, for every seed. The job and the row are made if they are new.
func (p *planner) add(cell Cell, model job, test view) {
	at := slices.IndexFunc(p.Rows, func(r row) bool { return r.Cell == cell })
	if at < 0 {
		at, p.Rows = len(p.Rows), append(p.Rows, row{cell, make([][]testRef, len(p.Seeds))})
	}
	for i, seed := range p.Seeds {
		model.Seed = seed
		if model.Kind == nerlib.MaxEnt { // which is deterministic
			model.Seed = p.Seeds[0]
		}
		index := p.job(model)
		j := &p.Jobs[index]
		nth := slices.IndexFunc(j.Tests, func(v view) bool {
			return v.Corpus == test.Corpus && v.Step == test.Step && slices.Equal(v.Excerpts, test.Excerpts)
		})
		if nth < 0 {
			nth, j.Tests = len(j.Tests), append(j.Tests, test)
		}
		p.Rows[at].Parts[i] = append(p.Rows[at].Parts[i], testRef{index, nth})
	}
}

// kept returns a job whose model is stored.
func kept(kind nerlib.Kind, train ...view) job {
	return job{training: training{Kind: kind, Train: train}, Keep: true}
}

// job returns the index of the one job that has j's training.
func (p *planner) job(j job) int {
	key := p.modelKey(j.training)
	if _, found := p.jobAt[key]; !found {
		p.jobAt[key], p.Jobs = len(p.Jobs), append(p.Jobs, j)
	}
	return p.jobAt[key]
}

// finish computes the jobs' keys, once they have all their tests.
func (p *planner) finish() {
	for i, j := range p.Jobs {
		if p.Decode != nerlib.Viterbi {
			p.Jobs[i].Decode = p.Decode
		}
		p.Jobs[i].Key = hash(p.modelKey(j.training)+string(p.Jobs[i].Decode), j.Tests)
	}
}
