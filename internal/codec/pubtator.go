package codec

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/text"
)

var (
	pubTatorPassage = regexp.MustCompile(`^([^|\s]+)\|([a-z])\|(.*)$`)
	pubTatorMention = regexp.MustCompile(`^([^\t]+)\t(\d{1,9})\t(\d{1,9})\t([^\t]*)\t([^\t]+)`)
)

func isPubTator(in *Source) bool {
	rows := in.firstRows()
	return slices.ContainsFunc(rows[:min(len(rows), 3)], func(row string) bool {
		m := pubTatorPassage.FindStringSubmatch(row)
		return m != nil && m[2] == "t" && (isNumber(m[1]) && !isTag(m[3]) || strings.Contains(in.Head, m[1]+"|a|"))
	})
}

// readPubTator reads titles and abstracts with their mentions. Offsets count one character between the two.
func readPubTator(in *Source) error {
	var a *annotation
	var passages []string
	end := func() error {
		if a == nil {
			return nil
		}
		a.text = strings.Join(passages, "\n")
		return in.emitAnnotation(a)
	}
	err := in.eachLine(func(line string) error {
		line = text.TrimBOM(line)
		id, _, tabbed := strings.Cut(line, "\t")
		switch passage, mention := pubTatorPassage.FindStringSubmatch(line), pubTatorMention.FindStringSubmatch(line); {
		case passage != nil && (a == nil || passage[1] != a.id || passage[2] == "t"):
			err := end()
			a, passages = &annotation{id: passage[1]}, []string{passage[3]}
			return err
		case passage != nil:
			passages = append(passages, passage[3])
		case strings.TrimSpace(line) == "":
		case a == nil && !tabbed:
			in.note(in.Line, titleNote)
		case a == nil || id != a.id:
			return in.Errorf("the row %s is not PubTator, whose rows start with the id of the title above them", quote(line))
		case mention != nil:
			offsets := [][2]int{fragment(mention[2], mention[3])}
			a.entities = append(a.entities, standoff{fragments: offsets, label: mention[5], text: mention[4], line: in.Line})
		case isNumber(strings.Split(line+"\t", "\t")[1]):
			return in.Errorf("the mention %s needs an id, a start, an end, its text and its type, separated by tabs", quote(line))
		default:
			in.note(in.Line, "relations left out")
		}
		return nil
	})
	if err != nil {
		return err
	}
	return end()
}
