package clinic

import (
	"slices"
	"strings"
)

// Words that name more than one kind of thing. Every split uses them.
var (
	months = []string{"January", "February", "March", "April", "May", "June", "July",
		"August", "September", "October", "November", "December"}
	peopleOrPlaces = []string{"Lincoln", "Lincoln", "Preston", "Hamilton", "Florence", "Chester", "Sterling", "Clayton", "Madison", "Warren"}
	commonFirst    = []string{"April", "May", "June", "August", "Will", "Hope", "Grace", "Rose", "Mark", "Pat", "Dawn", "Frank"}
	commonLast     = []string{"Ward", "Day", "Young", "Long", "March", "Lane", "Park", "Foley", "Parkinson", "Wells", "Stone", "Bell"}
)

// An invented name is a stem and an ending. People and places share their
// stems and some endings, so spelling is a hint and no more.
var (
	firstStems = []string{"Ad", "Bren", "Cal", "Dor", "Ed", "Fen", "Gal", "Hed", "Ils", "Jor", "Kat", "Lis",
		"Mar", "Nor", "Od", "Per", "Ros", "Sel", "Tam", "Ul", "Vel", "Wil", "Yan", "Zor"}
	firstEndings = []string{"a", "o", "ia", "in", "ek", "ette", "us", "an", "y", "el"}

	stems = []string{"Ash", "Bran", "Cor", "Dun", "Elm", "Far", "Gor", "Hal", "Ing", "Jes", "Kel", "Lor", "Mol",
		"Nar", "Ok", "Pell", "Quin", "Ren", "Sand", "Tol", "Urs", "Varn", "Wex", "Yar"}
	lastEndings  = []string{"", "sen", "ski", "ez", "man", "ini", "er", "ova", "ton", "ley", "by", "wick"}
	placeEndings = []string{"vik", "ford", "bury", "mouth", "field", "dale", "stad", "port", "ton", "ley", "by", "wick"}
)

func (w *writer) firstName() string {
	switch {
	case w.chance(18):
		return w.pick(commonFirst)
	case w.chance(10):
		return w.pick(peopleOrPlaces)
	}
	return w.invent(firstStems, firstEndings)
}

func (w *writer) lastName() string {
	switch {
	case w.chance(15):
		return w.pick(commonLast)
	case w.chance(20):
		return w.pick(peopleOrPlaces)
	}
	return w.invent(stems, lastEndings)
}

func (w *writer) placeName() string {
	if w.chance(25) {
		return w.pick(peopleOrPlaces)
	}
	return w.invent(stems, placeEndings)
}

// sharedName returns a name that suits a person as well as a place.
func (w *writer) sharedName() string {
	if w.chance(40) {
		return w.pick(peopleOrPlaces)
	}
	for {
		if name := w.invent(stems, lastEndings); slices.ContainsFunc(placeEndings, func(e string) bool { return strings.HasSuffix(name, e) }) {
			return name
		}
	}
}

// invent returns a name that the split may use. A fifth of all names are kept
// for dev and a fifth for test, so no corpus's training split has them; those
// two splits draw on their own names half of the time.
func (w *writer) invent(stems, endings []string) string {
	owner := 0
	if w.chance(50) {
		owner = w.part
	}
	for {
		stem, ending := w.random.IntN(len(stems)), w.random.IntN(len(endings))
		if [...]int{0, 0, 0, 1, 2}[(stem+ending)%5] == owner {
			return stems[stem] + endings[ending]
		}
	}
}
