package serve

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/nerlib"
)

// This file has the endpoints of Label Studio's ML backend that give predictions. webhook.go has the one that takes annotations.

// A project is a labelling configuration, with the model that predicts for it.
type project struct {
	fields  []predictedField
	version string // changes with the model, so that Label Studio asks for new predictions
	fault   error  // why the configuration cannot be served
}

type projectKey struct {
	model  *nerlib.Model
	config string
}

type predictedField struct {
	field
	labelOf map[string]string         // by tag
	tagger  *batcher[*nerlib.Tagging] // answers in tags; nil if the model knows none of the labels
}

// studioModel returns the model that a path names. At the root that is the first, or the latest retraining of it.
func (s *Server) studioModel(r *http.Request) (*nerlib.Model, error) {
	m, err := s.model(r.PathValue("model"))
	if m == s.first && s.learner != nil {
		m = cmp.Or(s.learner.latest.Load(), m)
	}
	return m, err
}

func (s *Server) project(r *http.Request, config string) (*project, error) {
	const mostConfigBytes = 1 << 20
	m, err := s.studioModel(r)
	if err != nil {
		return nil, err
	} else if len(config) > mostConfigBytes {
		return nil, refuse(http.StatusRequestEntityTooLarge, "the labelling configuration is larger than the limit of 1 MiB")
	}
	return s.projects.get(projectKey{m, config}, func() (*project, lifetime, error) {
		p := &project{version: versionOf(m)}
		p.fields, p.fault = s.bind(m, config)
		if p.fault != nil {
			s.tell(s.config.Warn, "a project of Label Studio gets no predictions: %v", p.fault)
		}
		return p, forever, nil
	})
}

func versionOf(m *nerlib.Model) string {
	hash := fnv.New32a()
	_ = json.NewEncoder(hash).Encode(m.Info()) // its training curve stands for its weights
	return fmt.Sprintf("%s-%08x", nameOf(m), hash.Sum32())
}

// bind gives each text of a labelling configuration a tagger for those of its labels that the model can predict.
func (s *Server) bind(m *nerlib.Model, config string) (bound []predictedField, _ error) {
	fields, err := parseConfig(config)
	if err != nil {
		return nil, err
	}
	opts, _, _ := s.taggingOptions(question{model: m}) // Listen has checked them
	opts.Like = nil
	original := m
	if s.learner != nil && m == s.learner.latest.Load() { // it has the server's hierarchy, and its labels mean what they did
		original, opts.Hierarchy = s.first, nil
	}
	for _, f := range fields {
		p := predictedField{field: f, labelOf: matchLabels(s.hierarchyOf(original), f.labels)}
		maps.DeleteFunc(p.labelOf, func(tag, _ string) bool {
			opts.TagSet = tag + "," // a list of one, and not the name of a tag-set
			tagger, err := m.NewTagger(opts)
			return err != nil || len(tagger.Labels) == 0
		})
		predicted, missing := slices.Collect(maps.Values(p.labelOf)), []string(nil)
		for _, l := range f.labels {
			if !slices.Contains(predicted, l.name) {
				missing = append(missing, l.name)
			}
		}
		if len(missing) > 0 && original == m {
			const advice = `if it knows one under another name, give that in the project, as in <Label value="%s" predicted_values="TAG"/>`
			s.tell(s.config.Warn, "%s cannot predict the project's labels %s; "+advice, nameOf(m), strings.Join(missing, ", "), missing[0])
		}
		if len(predicted) > 0 {
			opts.TagSet = strings.Join(slices.Sorted(maps.Keys(p.labelOf)), ",") + ","
			tagger, err := m.NewTagger(opts)
			if err != nil {
				return nil, err
			}
			p.tagger = newBatcher(s.lanes, tagger.Tag)
		}
		bound = append(bound, p)
	}
	return bound, nil
}

type status struct {
	Status  string `json:"status"`
	Version string `json:"model_version,omitempty"`
}

func (s *Server) health(r *http.Request, _ []byte) (status, error) {
	_, err := s.studioModel(r)
	return status{Status: "UP"}, err
}

// setup takes nothing but the configuration from a request, which has an access token too.
// It accepts one that it cannot serve, since a project may be connected before it has its labels.
func (s *Server) setup(r *http.Request, body []byte) (status, error) {
	asked, err := decode[struct {
		Config string `json:"schema"`
	}](body, false)
	if err != nil {
		return status{}, err
	}
	p, err := s.project(r, asked.Config)
	if err != nil {
		return status{}, err
	}
	return status{"UP", p.version}, nil
}

type task struct {
	Data json.RawMessage `json:"data"`
}

type predictions struct {
	Results []prediction `json:"results"` // by task
}

type prediction struct {
	Version string   `json:"model_version"`
	Score   float64  `json:"score"` // the lowest of the regions', or 1
	Regions []region `json:"result"`
}

// A region is an entity of a prediction or an annotation. Its offsets count code points.
type region struct {
	ID    string  `json:"id"`
	From  string  `json:"from_name"`
	To    string  `json:"to_name"`
	Type  string  `json:"type"`
	Score float64 `json:"score"`
	Value span    `json:"value"`
}

type span struct {
	Start  int      `json:"start"`
	End    int      `json:"end"`
	Text   string   `json:"text"`
	Labels []string `json:"labels"`
}

func (s *Server) predict(r *http.Request, body []byte) (all predictions, _ error) {
	asked, err := decode[struct {
		Tasks  []task `json:"tasks"`
		Config string `json:"label_config"`
	}](body, false)
	if err != nil {
		return all, err
	} else if len(asked.Tasks) > mostTexts {
		return all, refuse(http.StatusRequestEntityTooLarge, "the request has more than the limit of %d tasks", mostTexts)
	}
	p, err := s.project(r, asked.Config)
	if err != nil {
		return all, err
	} else if p.fault != nil {
		return all, p.fault
	}
	all.Results = slices.Repeat([]prediction{{Version: p.version, Score: 1, Regions: []region{}}}, len(asked.Tasks))
	for _, f := range p.fields {
		texts, anyHas := make([]string, len(asked.Tasks)), len(asked.Tasks) == 0
		for i, t := range asked.Tasks { // a task without its text must not cost the others their predictions
			text, has := f.textOf(t)
			texts[i], anyHas = text, anyHas || has
		}
		if !anyHas {
			return all, errors.New("no task has a text under the key " + f.key)
		} else if f.tagger == nil {
			continue
		}
		tagged, err := s.tagAll(r.Context(), f.tagger, texts)
		if err != nil {
			return all, err
		}
		for i, t := range tagged {
			all.Results[i].add(f, t.Entities)
		}
	}
	return all, nil
}

// add appends a region for each entity. Label Studio lets them overlap.
func (p *prediction) add(f predictedField, entities []nerlib.Entity) {
	for _, e := range entities {
		if l, known := f.label(f.labelOf[e.Label]); known { // backing off may give a tag above all of the labels
			id := fmt.Sprint("e", len(p.Regions))
			p.Regions = append(p.Regions, region{id, l.control, f.name, "labels", e.Probability, span{e.Start, e.End, e.Text, []string{l.name}}})
			p.Score = min(p.Score, e.Probability)
		}
	}
}
