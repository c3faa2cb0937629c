package nerlib

import (
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/archive"
	"github.com/tagloom/tagloom/nerlib/internal/maxent"
	"github.com/tagloom/tagloom/nerlib/internal/names"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
)

// A classifier is the engine of MaxEnt (Persson 2017), which has Concat's head and no network.
type classifier struct{ *maxent.Tagger }

func newClassifier() engine { return &classifier{} }

func (cl *classifier) tagger() tagger.Tagger { return cl.Tagger }

// ReadGazetteer reads a list of names for [Config.Gazetteers]: a text file with
// a name on each line, or a CSV or TSV table whose column of names is headed
// "name". Blank lines, numbers and lines that start with # are skipped.
func ReadGazetteer(path string) ([]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return names.ReadList(path, file)
}

// prepare chooses the features.
func (cl *classifier) prepare(m *Model, config Config, sources []*source) error {
	var untagged []string
	for _, c := range sources {
		if c.train.IsPartial() {
			return fmt.Errorf("%s has partial labels, and MaxEnt needs the label of every token; train a neural model on it", c.whole)
		}
		if !config.NoPOS && !hasPOS(c.train.Documents) {
			untagged = append(untagged, c.train.Name)
		}
	}
	if len(untagged) > 0 {
		m.warn("parts of speech are missing in %s, so MaxEnt trains without those features", strings.Join(untagged, ", "))
	}
	m.info.Curve, m.info.POS = []Epoch{}, !config.NoPOS && len(untagged) == 0
	cl.Tagger = &maxent.Tagger{Model: &maxent.Model{Templates: maxent.Templates{POS: m.info.POS}}}

	for _, tag := range slices.Sorted(maps.Keys(config.Gazetteers)) {
		g := maxent.NewGazetteer(tag, config.Gazetteers[tag])
		if tag == "" || len(g.Names) == 0 {
			return fmt.Errorf("the gazetteer %q needs a tag and at least one name", tag)
		}
		if !slices.ContainsFunc(sources, func(c *source) bool { return occursIn(g, c.train) }) {
			m.warn("no name of the gazetteer %s occurs in the training text, so it has no effect", tag)
		}
		cl.Gazetteers, m.info.Gazetteers = append(cl.Gazetteers, g), append(m.info.Gazetteers, tag)
	}
	return nil
}

func hasPOS(documents []data.Document) bool {
	return !slices.ContainsFunc(documents, func(d data.Document) bool {
		return slices.ContainsFunc(d.Sentences, func(s data.Sentence) bool { return len(s.POS) != len(s.Tokens) })
	})
}

func occursIn(g maxent.Gazetteer, c *data.Corpus) bool {
	for _, s := range c.Sentences() {
		if slices.Contains(g.Match(s.Words()), true) {
			return true
		}
	}
	return false
}

func (cl *classifier) fit(ctx context.Context, m *Model, config Config, sources []*source) error {
	var sentences []data.Sentence
	tokens, start := 0, time.Now()
	for _, c := range sources {
		for _, s := range c.train.Sentences() {
			taught := *s
			taught.Spans = slices.Clone(s.Spans)
			for i, span := range s.Spans { // the states have the hierarchy's names
				label, _ := c.TagSet.Canonical(span.Label)
				taught.Spans[i].Label = c.TagSet.Tag(label)
			}
			taught.Spans = slices.DeleteFunc(taught.Spans, func(span data.Span) bool { return span.Label == hierarchy.Other })
			sentences, tokens = append(sentences, taught), tokens+len(s.Tokens)
		}
	}
	trained, err := maxent.Train(ctx, cl.Templates, sentences, func(i maxent.Iteration) {
		const halfway = 12 // iterations; how many there will be is not known
		m.run.TokensPerSecond = float64(i.Number*tokens) / max(time.Since(start), time.Nanosecond).Seconds()
		if config.Progress != nil {
			done := 1 - math.Exp2(-float64(i.Number)/halfway)
			config.Progress(Progress{Epoch: 1, Epochs: 1, Done: done, Loss: i.Loss, TokensPerSecond: m.run.TokensPerSecond})
		}
	})
	if err != nil {
		return err
	}
	cl.Tagger, m.info.Features = maxent.NewTagger(trained, m.heads[0]), len(trained.Features)
	return nil
}

type classifierHeader struct {
	maxent.Templates
	Labels []maxent.Label `json:"labels"`
}

func (cl *classifier) describe(h *modelHeader) {
	h.Classifier = &classifierHeader{cl.Templates, cl.Labels}
}

func (cl *classifier) save(_ *Model, a *archive.Archive, _ SaveOptions) {
	a.PutWords("maxent.features", cl.Features)
	a.PutMatrix("maxent.weights", cl.Weights, len(cl.Features), len(cl.Labels))
}

func (cl *classifier) load(m *Model, h *modelHeader, a *archive.Archive, _ LoadOptions) error {
	if h.Classifier == nil || h.Classifier.POS != m.info.POS || len(h.Networks) > 0 {
		return archive.ErrDamaged
	}
	weights := archive.Numbers[float32](a, "maxent.weights")
	if stored := maxent.New(h.Classifier.Templates, h.Classifier.Labels, a.Words("maxent.features"), weights); stored != nil {
		cl.Tagger = maxent.NewTagger(stored, m.heads[0])
	}
	if cl.Tagger == nil {
		return archive.ErrDamaged
	}
	return nil
}
