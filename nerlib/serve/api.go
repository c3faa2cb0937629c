package serve

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/tagloom/tagloom/nerlib"
)

// A request is the body of /v1/tag or /v1/redact.
type request struct {
	Text  *string  `json:"text"`
	Texts []string `json:"texts"`
	Model string   `json:"model"`
	options
}

// A reply is the result for a request's text, or {"results": [...]} for its texts.
type reply[Result any] struct {
	Results []Result `json:"results"`
	several bool
}

func (r reply[Result]) encode(to *json.Encoder) error {
	if r.several {
		return to.Encode(r)
	}
	return to.Encode(r.Results[0])
}

func (s *Server) tag(r *http.Request, body []byte) (reply[*nerlib.Tagging], error) {
	return ask(s, r, body, s.tagger)
}

func (s *Server) redact(r *http.Request, body []byte) (reply[*nerlib.Redaction], error) {
	return ask(s, r, body, s.redactor)
}

func ask[Result any](s *Server, r *http.Request, body []byte, find func(question) (*batcher[Result], error)) (reply[Result], error) {
	var none reply[Result]
	asked, err := decode[request](body, true)
	if err != nil {
		return none, err
	}
	if err := asked.check(r); err != nil {
		return none, err
	}
	texts := asked.Texts
	if asked.Text != nil {
		texts = []string{*asked.Text}
	}
	if err := s.load.admit(len(texts)); err != nil {
		return none, err
	}
	defer s.load.leave()
	m, err := s.model(asked.Model)
	if err != nil {
		return none, err
	}
	b, err := find(question{m, asked.options})
	if err != nil {
		return none, err
	}
	results, err := b.do(r.Context(), texts)
	return reply[Result]{results, asked.Text == nil}, err
}

func (asked request) check(r *http.Request) error {
	for key := range r.URL.Query() {
		if key != "token" {
			return fmt.Errorf("give %.100q as a key of the JSON body, and not in the address", key)
		}
	}
	o := asked.options
	switch {
	case (asked.Text == nil) == (asked.Texts == nil):
		return errors.New(`give either "text" with a string, or "texts" with a list of strings`)
	case asked.Texts != nil && (o.NBest != 0 || o.Pins != ""):
		return errors.New(`"nbest" and "pin" are for one "text", not for "texts"`)
	case max(len(asked.Model), len(o.TagSet), len(o.Hierarchy), len(o.Rules), len(o.Pins), len(o.Keep),
		len(o.Consolidate), len(o.Decode), len(o.Precision), len(o.Placeholder)) > mostNameBytes:
		return fmt.Errorf("an option is longer than the limit of %d bytes", mostNameBytes)
	}
	return nil
}

// tagger returns the batcher that all requests with the same question share.
func (s *Server) tagger(q question) (*batcher[*nerlib.Tagging], error) {
	return s.taggers.get(q, func() (*batcher[*nerlib.Tagging], lifetime, error) {
		opts, life, err := s.taggingOptions(q)
		if err != nil {
			return nil, life, err
		}
		tagger, err := q.model.NewTagger(opts)
		return newBatcher(s.lanes, tagger.Tag), life, err
	})
}

func (s *Server) redactor(q question) (*batcher[*nerlib.Redaction], error) {
	return s.redactors.get(q, func() (*batcher[*nerlib.Redaction], lifetime, error) {
		opts, life, err := s.redactionOptions(q)
		if err != nil {
			return nil, life, err
		}
		redactor, err := q.model.NewRedactor(opts)
		return newBatcher(s.lanes, redactor.Redact), life, err
	})
}

// tagAll tags the texts of a request that does not come through [ask].
func (s *Server) tagAll(ctx context.Context, b *batcher[*nerlib.Tagging], texts []string) ([]*nerlib.Tagging, error) {
	if err := s.load.admit(len(texts)); err != nil {
		return nil, err
	}
	defer s.load.leave()
	return b.do(ctx, texts)
}

type modelList struct {
	Models []servedModel `json:"models"`
}

type servedModel struct {
	Name      string      `json:"name"`
	Kind      nerlib.Kind `json:"kind"`
	Synthetic bool        `json:"synthetic"`
	Labels    []string    `json:"labels"` // of a request that names no tag-set
	TagSets   []tagSet    `json:"tagsets"`
}

type tagSet struct {
	Name   string   `json:"name"`
	Labels []string `json:"labels"`
}

// listModels leaves out the tag-sets in which a model can predict nothing.
func (s *Server) listModels(*http.Request, []byte) (list modelList, _ error) {
	for _, m := range *s.models.Load() {
		opts, _, _ := s.taggingOptions(question{model: m}) // Listen has checked them
		tagger, err := m.NewTagger(opts)
		if err != nil {
			return list, refusal{err, http.StatusInternalServerError}
		}
		served := servedModel{Name: nameOf(m), Kind: m.Info().Kind, Synthetic: tagger.Synthetic, Labels: tagger.Labels, TagSets: []tagSet{}}
		for _, name := range tagSetsOf(m, opts) {
			opts.TagSet, opts.Like = name, nil
			if tagger, err := m.NewTagger(opts); err == nil && len(tagger.Labels) > 0 {
				served.TagSets = append(served.TagSets, tagSet{name, tagger.Labels})
			}
		}
		list.Models = append(list.Models, served)
	}
	return list, nil
}
