package serve

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tagloom/tagloom/data"
)

// An event is what Label Studio's webhook sends. Other actions than these have other keys, with other shapes.
type event struct {
	Project struct {
		ID     int    `json:"id"`
		Config string `json:"label_config"`
	} `json:"project"`
	Task        task               `json:"task"`
	Annotation  studioAnnotation   `json:"annotation"`
	Annotations []studioAnnotation `json:"annotations"` // that are deleted
}

type studioAnnotation struct {
	ID        int  `json:"id"`
	Cancelled bool `json:"was_cancelled"` // the annotator skipped the task
	Results   []struct {
		To    string          `json:"to_name"`
		Type  string          `json:"type"`
		Value json.RawMessage `json:"value"` // whose shape depends on the type
	} `json:"result"`
}

// idPrefix starts the id of each document that comes from Label Studio.
const idPrefix = "label-studio-"

var annotationID = regexp.MustCompile(`^` + idPrefix + `\d+-\d+-`)

// idOf returns the start of the ids of an annotation's documents. The name of a field follows it.
func (e event) idOf(a studioAnnotation) string {
	return fmt.Sprintf("%s%d-%d-", idPrefix, e.Project.ID, a.ID)
}

// webhook answers once an annotation is on the disk. Label Studio sends every event to its backend unasked, and none twice.
func (s *Server) webhook(r *http.Request, body []byte) (status, error) {
	kind, err := decode[struct {
		Action string `json:"action"`
	}](body, false)
	if err != nil {
		return status{}, err
	}
	if _, err := s.studioModel(r); err != nil {
		return status{}, err
	}
	act := map[string]func(*learner, event) error{
		"ANNOTATION_CREATED": (*learner).save, "ANNOTATION_UPDATED": (*learner).save, "ANNOTATIONS_DELETED": (*learner).remove,
	}[kind.Action]
	switch {
	case s.learner != nil && kind.Action == "START_TRAINING":
		s.learner.wake()
		return status{Status: "training"}, nil
	case s.learner == nil || act == nil:
		return status{Status: "ignored"}, nil
	}
	e, err := decode[event](body, false)
	if err == nil {
		err = act(s.learner, e)
	}
	if err != nil {
		s.tell(s.config.Warn, "Label Studio sent %s, which was not saved: %v", kind.Action, err)
	}
	return status{Status: "saved"}, err
}

// marks returns the entities that an annotation has in a field's text. Its errors quote none of that text, since they are logged.
func (a studioAnnotation) marks(f field, text string) (marks []data.Mark, _ error) {
	points, units := offsetsOf(text)
	for _, result := range a.Results {
		if !strings.EqualFold(result.Type, "labels") || result.To != f.name {
			continue
		}
		var s span
		if json.Unmarshal(result.Value, &s) != nil {
			return nil, errors.New("a region has no start and end in the text")
		}
		start, end, fits := s.in(points)
		// An annotation that a script has made may count UTF-16 units, as JavaScript does.
		if from, to, ok := s.in(units); ok && s.quotes(text[from:to]) && (!fits || !s.quotes(text[start:end])) {
			start, end, fits = from, to, true
		}
		if !fits || s.Text != "" && !s.quotes(text[start:end]) {
			return nil, fmt.Errorf("the region from %d to %d does not fit the task's text", s.Start, s.End)
		}
		for _, name := range s.Labels {
			if strings.TrimSpace(text[start:end]) != "" {
				marks = append(marks, data.Mark{Start: start, End: end, Label: name})
			}
		}
	}
	return marks, nil
}

// offsetsOf returns the byte at which each code point of a text starts, and each UTF-16 unit. Both lists end with the text's length.
func offsetsOf(text string) (points, units []int) {
	points = make([]int, 0, utf8.RuneCountInString(text)+1)
	for at, r := range text {
		points, units = append(points, at), append(units, at)
		if utf16.RuneLen(r) == 2 {
			units = append(units, at)
		}
	}
	return append(points, len(text)), append(units, len(text))
}

func (s span) in(offsets []int) (start, end int, ok bool) {
	if s.Start < 0 || s.Start > s.End || s.End >= len(offsets) {
		return 0, 0, false
	}
	return offsets[s.Start], offsets[s.End], true
}

// quotes reports whether a span's text is this one. It may be trimmed, and have \n for a line break.
func (s span) quotes(covered string) bool {
	words := func(text string) []string {
		return strings.Fields(strings.NewReplacer(`\n`, " ", `\r`, " ").Replace(text))
	}
	return slices.Equal(words(s.Text), words(covered))
}
