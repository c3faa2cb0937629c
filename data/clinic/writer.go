package clinic

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/data"
)

// A writer writes the notes of one split.
type writer struct {
	source
	random *rand.Rand
	site   int // the source's place in sources
	part   int // the split's place in splits

	// The note so far, and the patient that it is about.
	text        []byte
	marks       []data.Mark
	first, last string
	age         int
	female      bool
}

// note writes a heading, a paragraph and a closing line.
func (w *writer) note(domain string) (data.Document, error) {
	w.text, w.marks = nil, nil
	w.first, w.last, w.female = w.firstName(), w.lastName(), w.chance(50)
	w.age = w.between(18, 90)
	if w.chance(45) {
		w.age = w.between(91, 104)
	}

	form := forms[domain]
	w.write(w.pick(form.headings) + "\n" + w.pick(w.own(introductions)))
	var body []string
	for _, pool := range []struct {
		templates []string
		most      int
	}{{form.events, 2}, {everywhere, 1}, {w.own(findings), 2}, {w.own(background), 1}, {w.idioms, 3}, {w.own(eitherWay), 2}} {
		for _, i := range w.random.Perm(len(pool.templates))[:w.between(1, pool.most)] {
			body = append(body, pool.templates[i])
		}
	}
	w.random.Shuffle(len(body), func(i, j int) { body[i], body[j] = body[j], body[i] })
	w.write(" " + strings.Join(body, " ") + "\n" + w.pick(w.own(closings)) + "\n")
	return data.ByClusters.Annotate(string(w.text), w.marks)
}

// own returns the site's share of some templates.
func (w *writer) own(templates []string) (share []string) {
	for i := w.site; i < len(templates); i += len(sources) {
		share = append(share, templates[i])
	}
	return share
}

// write appends a template, choosing one of each [a|b] and filling each {slot}.
func (w *writer) write(template string) {
	for template != "" {
		var inside string
		switch template[0] {
		case '[':
			inside, template, _ = strings.Cut(template[1:], "]")
			w.write(w.pick(strings.Split(inside, "|")))
		case '{':
			inside, template, _ = strings.Cut(template[1:], "}")
			w.fill(inside)
		default:
			w.text, template = append(w.text, template[0]), template[1:]
		}
	}
}

// mark writes a template as one entity.
func (w *writer) mark(tag, template string) {
	start := len(w.text)
	w.write(template)
	w.marks = append(w.marks, data.Mark{Start: start, End: len(w.text), Label: tag})
}

func (w *writer) fill(slot string) {
	switch slot {
	case "First": // the patient's own
		w.mark(firstName, w.first)
	case "Last":
		w.mark(lastName, w.last)
	case "Age":
		w.markAge(w.age)
	case "first": // somebody else's
		w.mark(firstName, w.firstName())
	case "last":
		w.mark(lastName, w.lastName())
	case "age":
		w.markAge(w.between(60, 101))
	case "street":
		w.mark(street, "[{number} |{number} |]"+w.placeName(street)+" [Street|Street|Road|Lane|Avenue|Way|Court|Park]")
	case "city":
		w.mark(city, w.placeName(city))
	case "bare": // no reader could be sure of its tag, so every model has something to doubt
		w.mark(w.pick([]string{lastName, lastName, city, hospital}), w.invent(stems, doubtfulEndings))
	case "shared":
		w.mark(w.shared, w.sharedName())
	case "brand":
		w.write(w.spell(w.brands))
	case "postcode":
		w.mark(postcode, strconv.Itoa(w.between(10000, 99999)))
	case "hospital":
		w.mark(hospital, w.hospital())
	case "region":
		w.mark(region, w.placeName(region)+" [County|Valley|Island]")
	case "date":
		w.mark(date, w.date())
	case "month":
		w.mark(date, w.pick(months))
	case "number":
		w.write(strconv.Itoa(w.between(2, 120)))
	case "reading": // a number that could be an age
		w.write(strconv.Itoa(w.between(84, 100)))
	case "few":
		w.write(strconv.Itoa(w.between(2, 10)))
	default:
		if words, ok := gendered[slot]; ok && w.female {
			w.write(words.female)
		} else if ok {
			w.write(words.male)
		} else {
			w.write(w.pick(phrases[slot]))
		}
	}
}

func (w *writer) markAge(years int) {
	if years > 90 {
		w.mark(over90, strconv.Itoa(years))
	} else {
		w.mark(upTo90, strconv.Itoa(years))
	}
}

func (w *writer) hospital() string {
	switch {
	case w.chance(15):
		return "St. " + w.firstName() + "'s[| Hospital]"
	case w.chance(15):
		return w.placeName(hospital) // as staff say it
	}
	return w.placeName(hospital) + " [General|General|Hospital|Memorial|Infirmary|Medical Center|Clinic]"
}

func (w *writer) date() string {
	day, month, year := w.between(1, 28), w.between(1, 12), w.between(2009, 2024)
	name := months[month-1]
	return w.pick([]string{
		fmt.Sprintf("%s %d, %d", name, day, year),
		fmt.Sprintf("%d %s %d", day, name, year),
		fmt.Sprintf("%s %d", name, day),
		fmt.Sprintf("%d %s", day, name),
		fmt.Sprintf("%02d/%02d/%d", month, day, year),
		fmt.Sprintf("%d/%d", month, day),
	})
}

func (w *writer) pick(choices []string) string { return choices[w.random.IntN(len(choices))] }

func (w *writer) between(least, most int) int { return least + w.random.IntN(most-least+1) }

func (w *writer) chance(percent int) bool { return w.random.IntN(100) < percent }
