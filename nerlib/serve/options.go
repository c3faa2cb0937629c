package serve

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// A question is a model and how it should answer. Requests with equal questions can share a batch.
type question struct {
	model *nerlib.Model
	options
}

// options are the flags of the command tag that name no file.
type options struct {
	TagSet      list                 `json:"tagset"`
	Hierarchy   string               `json:"hierarchy"`
	Rules       string               `json:"rules"`
	BackOff     float64              `json:"back_off"`
	BackOffFlag float64              `json:"back-off"` // as the flag is spelt
	Calibrated  toggle               `json:"calibrated"`
	Consolidate nerlib.Consolidation `json:"consolidate"`
	Decode      nerlib.Decoding      `json:"decode"`
	Precision   nerlib.Precision     `json:"precision"`
	NBest       int                  `json:"nbest"`
	Pins        list                 `json:"pin"`
	hiding
}

// hiding has the options of redaction alone.
type hiding struct {
	Keep        list    `json:"keep"`
	Placeholder string  `json:"placeholder"`
	Recall      float64 `json:"recall"`
	Propagate   toggle  `json:"propagate"`
}

// A list is a JSON string, or a list of them. It holds one on each line, so that options can be compared.
type list string

func (l *list) UnmarshalJSON(value []byte) error {
	if value[0] != '[' {
		return json.Unmarshal(value, (*string)(l))
	}
	var items []string
	err := json.Unmarshal(value, &items)
	*l = list(strings.Join(items, "\n"))
	return err
}

func (l list) withCommas() string { return strings.ReplaceAll(string(l), "\n", ",") }

// A toggle is a JSON boolean that may be absent, and is then 0.
type toggle int8

const on, off toggle = 1, -1

func (t *toggle) UnmarshalJSON(value []byte) error {
	var given *bool
	err := json.Unmarshal(value, &given)
	if given != nil {
		*t = map[bool]toggle{true: on, false: off}[*given]
	}
	return err
}

var keysOfOptions = map[message.Option]string{
	message.BackOff: `"back_off"`, message.Calibrated: `"calibrated"`, message.Consolidate: `"consolidate"`, message.Decode: `"decode"`,
	message.Exact: `"calibrated": false`, message.Hierarchy: `"hierarchy"`, message.Like: `"tagset"`, message.NBest: `"nbest"`,
	message.Pins: `"pin"`, message.Precision: `"precision"`, message.Recall: `"recall"`, message.Rules: `"rules"`,
	message.TagSet: `"tagset"`, message.Pseudonyms: `"placeholder": "pseudonym"`, message.Key: "key, given when the server starts",
	message.Dev: "dev data, given when the server starts",
}

// keyOf spells an option as a request does.
func keyOf(o message.Option) string { return cmp.Or(keysOfOptions[o], string(o)) }

func (s *Server) taggingOptions(q question) (nerlib.Options, lifetime, error) {
	if q.hiding != (hiding{}) {
		return nerlib.Options{}, never, errors.New(`"keep", "placeholder", "recall" and "propagate" are for /v1/redact`)
	}
	opts, life, err := s.options(q)
	opts.Hiding, opts.Recall = nil, 0
	return opts, life, err
}

func (s *Server) redactionOptions(q question) (nerlib.Options, lifetime, error) {
	opts, life, err := s.options(q)
	h := *cmp.Or(opts.Hiding, &nerlib.Hiding{})
	opts.Hiding, opts.Recall = &h, cmp.Or(q.Recall, opts.Recall)
	if q.Keep != "" {
		h.Keep = nil
		for tag := range strings.SplitSeq(q.Keep.withCommas(), ",") {
			h.Keep = append(h.Keep, strings.TrimSpace(tag))
		}
	}
	if q.Propagate != 0 {
		h.Propagate, h.NoPropagate = q.Propagate == on, q.Propagate == off
	}
	if q.Placeholder != "" {
		err = cmp.Or(err, message.OneOf("placeholder", q.Placeholder, "label", "numbered", "pseudonym"))
		h.Numbered, h.Pseudonyms = q.Placeholder == "numbered", q.Placeholder == "pseudonym"
		if !h.Pseudonyms {
			h.Key = nil
		}
	}
	return opts, life, err
}

// options returns the server's options with the request's in their place, and how long they stay right.
func (s *Server) options(q question) (opts nerlib.Options, life lifetime, err error) {
	opts, life = s.config.Options, forever
	opts.BackOff, opts.NBest = cmp.Or(q.BackOff, q.BackOffFlag, opts.BackOff), cmp.Or(q.NBest, opts.NBest)
	opts.Consolidate, opts.Decode = cmp.Or(q.Consolidate, opts.Consolidate), cmp.Or(q.Decode, opts.Decode)
	opts.Precision = cmp.Or(q.Precision, opts.Precision)
	if q.Calibrated != 0 {
		opts.Calibrated, opts.Exact = q.Calibrated == on, q.Calibrated == off
	}
	w := s.config.Workspace
	if q.Hierarchy != "" || q.Rules != "" {
		if w == nil {
			return opts, never, errors.New("this server has no workspace, so a request can name no hierarchy and no rules")
		}
		life = briefly
	}
	if q.Hierarchy != "" {
		opts.Hierarchy, err = w.Hierarchy(q.Hierarchy)
	}
	if q.Rules != "" && err == nil {
		opts.Rules, err = w.Rules(q.Rules)
	}
	if q.TagSet != "" && err == nil {
		opts.TagSet, opts.Like = q.TagSet.withCommas(), nil
		if w != nil && !slices.Contains(tagSetsOf(q.model, opts), opts.TagSet) && w.Has(workspace.Corpus, opts.TagSet) {
			opts.Like, err = w.Corpus(opts.TagSet)
			life = briefly
		}
	}
	for line := range strings.Lines(string(q.Pins)) {
		pin, errPin := nerlib.ParsePin(line)
		opts.Pins, err, life = append(slices.Clip(opts.Pins), pin), cmp.Or(err, errPin), never // a pin may quote the text
	}
	return opts, life, err
}

// tagSetsOf returns the names of the tag-sets that a model can be asked for.
func tagSetsOf(m *nerlib.Model, opts nerlib.Options) (names []string) {
	if opts.Hierarchy == nil {
		return m.TagSets()
	}
	for _, t := range opts.Hierarchy.TagSets() {
		names = append(names, t.Name())
	}
	return names
}
