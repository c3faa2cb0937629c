package view

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/message"
)

// otherWords gives, for some types of the ready-made model, the words that people ask for and that it has no tag for.
var otherWords = map[string]string{
	"Person":           "people name human actor athlete character patient doctor",
	"Location":         "city town village state province region address street river mountain building airport facility fac gpe geopolitical",
	"country":          "nation gpe geopolitical",
	"Organization":     "institution agency government hospital school team club",
	"corporation":      "company business firm brand",
	"group":            "team club",
	"university":       "school college",
	"musicalartist":    "musician singer composer",
	"writer":           "author poet novelist",
	"creative-work":    "film movie show game painting title work_of_art",
	"book":             "novel",
	"magazine":         "newspaper",
	"product":          "brand software device car vehicle",
	"programlang":      "language",
	"event":            "war battle festival",
	"award":            "prize",
	"misc":             "nationality norp religion language law",
	"chemicalcompound": "drug substance molecule",
	"protein":          "gene",
}

// checkTypes refuses a list of types if it has one that the ready-made model cannot find, and names the nearest ones that it can.
// Its user did not choose its hierarchy, and may never have seen it. The list is written as [hierarchy.Hierarchy.ParseTagSet] takes it.
func (s scope) checkTypes(list string) error {
	all, _ := s.union() // the model's own hierarchy has its tag-sets
	training, _ := s.TrainingTagSets()
	known := all.Labels()
	slices.SortFunc(known, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	for item := range strings.SplitSeq(list, ",") {
		item = strings.TrimSpace(item)
		label, err := s.Hierarchy.ParseLabel(item, training...)
		if item == "" || err == nil && slices.Contains(known, label.Tag) {
			continue
		}
		name := item[strings.LastIndex(item, "=")+1:]
		if slices.Contains(known, name) { // the fault lies in the name that it is given
			return err
		}
		problem := fmt.Sprintf("%s does not know the type %q.", s.model.Name(), name)
		switch nearest := nearestTypes(name, known); len(nearest) {
		case 0:
		case 1:
			problem += " The nearest is " + nearest[0] + "."
		default:
			problem += " The nearest are " + strings.Join(nearest, ", ") + "."
		}
		return errors.New(problem + " It knows " + strings.Join(known, ", "))
	}
	return nil
}

// nearestTypes returns the known types that a name may stand for, by its meaning or by its spelling.
func nearestTypes(name string, known []string) (nearest []string) {
	const shortestPart = 4
	name = strings.ToLower(name)
	singulars := []string{name, strings.TrimSuffix(name, "s"), strings.TrimSuffix(name, "ies") + "y"}
	for _, tag := range known {
		means := slices.ContainsFunc(strings.Fields(otherWords[tag]), func(word string) bool { return slices.Contains(singulars, word) })
		isPart := len(name) >= shortestPart && (strings.Contains(strings.ToLower(tag), name) || strings.Contains(name, strings.ToLower(tag)))
		if means || isPart || message.IsClose(name, tag) {
			nearest = append(nearest, tag)
		}
	}
	return nearest
}
