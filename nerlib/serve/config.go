package serve

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/beevik/etree"
	"github.com/tidwall/gjson"
)

// A field is a <Text> of a Label Studio project, with the labels of every <Labels> that marks it.
type field struct {
	name   string
	key    string // of the text, in a task's data
	labels []label
}

type label struct {
	name    string   // as annotations have it
	control string   // the name of its <Labels>
	given   []string // the model's tags or labels that the project says it stands for
	shown   string   // to annotators
}

// parseConfig reads the XML of a labelling configuration.
func parseConfig(config string) (fields []field, _ error) {
	const mostLabels, mostElements = 1000, 10_000
	document := etree.NewDocument()
	if strings.Count(config, "<") > mostElements {
		return nil, fmt.Errorf("the labelling configuration has more than the limit of %d elements", mostElements)
	} else if err := document.ReadFromString(config); err != nil {
		return nil, fmt.Errorf("the labelling configuration is not XML: %w", err)
	}
	controls, count := elements(&document.Element, "Labels"), 0
	for _, text := range elements(&document.Element, "Text") {
		f := field{name: attribute(text, "name"), key: strings.TrimPrefix(attribute(text, "value"), "$")}
		for _, control := range controls {
			if !slices.Contains(commaList(attribute(control, "toName")), f.name) {
				continue
			}
			for _, l := range elements(control, "Label") {
				shown := attribute(l, "value")
				name := cmp.Or(attribute(l, "alias"), shown)
				f.labels = append(f.labels, label{name, attribute(control, "name"), commaList(attribute(l, "predicted_values")), shown})
				count++
				if count > mostLabels {
					return nil, fmt.Errorf("the labelling configuration has more than the limit of %d labels", mostLabels)
				}
			}
		}
		if len(f.labels) == 0 {
			continue
		}
		if strings.EqualFold(attribute(text, "valueType"), "url") {
			return nil, errors.New("the project's tasks hold the addresses of their texts, and this server fetches nothing; import the texts")
		}
		fields = append(fields, f)
	}
	if len(fields) == 0 {
		return nil, errors.New("the labelling configuration needs a <Text>, and <Labels> whose toName names it")
	}
	return fields, nil
}

// elements returns those at any depth that have a name. Like Label Studio, it ignores letter case.
func elements(parent *etree.Element, name string) (found []*etree.Element) {
	for _, child := range parent.ChildElements() {
		if strings.EqualFold(child.Tag, name) {
			found = append(found, child)
		} else {
			found = append(found, elements(child, name)...)
		}
	}
	return found
}

func attribute(e *etree.Element, name string) string {
	for _, a := range e.Attr {
		if strings.EqualFold(a.Key, name) {
			return a.Value
		}
	}
	return ""
}

func commaList(text string) (items []string) {
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		items = append(items, strings.TrimSpace(item))
	}
	return items
}

func (f field) label(name string) (label, bool) {
	if i := slices.IndexFunc(f.labels, func(l label) bool { return l.name == name }); i >= 0 {
		return f.labels[i], true
	}
	return label{}, false
}

// textOf finds the field's text in a task. The key may be a path such as note.body.
// Label Studio puts the lines of an uploaded .txt file under a key of its own.
func (f field) textOf(t task) (string, bool) {
	key := gjson.Escape(f.key)
	for _, path := range []string{key, strings.ReplaceAll(key, `\.`, "."), gjson.Escape("$undefined$")} {
		if value := gjson.GetBytes(t.Data, path); value.Type == gjson.String || value.Type == gjson.Number {
			return value.String(), true
		}
	}
	return "", false
}
