package codec

import (
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/text"
)

// A wordTagLayout says how a file joins each word to its tag, as in Ilsa/B-PER or Ilsa|NNP|B-PER.
type wordTagLayout struct {
	joiner   string
	hasPOS   bool
	vertical bool // each line has one word, and a blank one ends the sentence
}

// split divides an item at its last joiner, since the word may hold one too.
func (l wordTagLayout) split(item string) (word, tag string, ok bool) {
	at := strings.LastIndex(item, l.joiner)
	if before := at - 2; l.joiner == "_" && before > 1 && item[before] == '_' && strings.Contains("BIESLU", item[before+1:at]) {
		at = before // as in Ilsa_B_PER
	}
	if at < 1 || at == len(item)-1 {
		return item, "", false
	}
	return item[:at], item[at+1:], true
}

// wordTagLayout returns the layout under which nearly all items of the head have a tag.
func (in *Source) wordTagLayout() (l wordTagLayout, found bool) {
	rows := in.firstRows()
	if len(rows) > 1 && !strings.ContainsAny(rows[0], "/|_") {
		rows = rows[1:] // a title
	}
	for _, joiner := range []string{"/", "|", "_"} {
		if !strings.Contains(in.Head, joiner) {
			continue
		}
		l = wordTagLayout{joiner: joiner, hasPOS: true}
		items, joined, sure, prefixes := 0, 0, 0, 0
		for _, row := range rows {
			for item := range strings.FieldsSeq(row) {
				items++
				word, tag, ok := l.split(item)
				if !ok {
					continue
				}
				joined++
				_, pos, hasPOS := l.split(word)
				l.hasPOS = l.hasPOS && hasPOS && pos == strings.ToUpper(pos) && !isNumber(pos)
				if isTag(tag) && tag != "0" {
					sure++
				}
				if styleOf(tag) == prefixed {
					prefixes++
				}
			}
		}
		l.vertical = items == len(rows)
		// "c/o" and "I/O" are prose, and a column file may be separated by |.
		enough := prefixes > 0 || joined > 2
		if 10*joined >= 9*items && 5*sure >= joined && enough && (!l.vertical || joiner != "|") {
			return l, true
		}
	}
	return wordTagLayout{joiner: "/"}, false
}

func isWordTag(in *Source) bool {
	_, found := in.wordTagLayout()
	return found && in.Options.TagColumn == 0
}

// readWordTag reads a sentence on each line, as Stanford NER, NLTK and spaCy's .iob files have it.
func readWordTag(in *Source) error {
	l, _ := in.wordTagLayout()
	b, tags := in.builder, &tagReader{in: in}
	b.longest = in.limits.SentenceTokens
	return in.eachLine(func(line string) error {
		items := strings.Fields(text.TrimBOM(line))
		tagged := slices.ContainsFunc(items, func(item string) bool { return strings.Contains(item, l.joiner) })
		switch {
		case len(items) == 0:
			b.endSentence()
		case strings.HasPrefix(items[0], docStart):
			b.startDocument("")
		case !tagged && line[0] == '#' || keyedComment.MatchString(line):
			b.comment(line)
		case !tagged && b.atStart():
			in.note(in.Line, titleNote)
		default:
			return l.readItems(in, tags, items)
		}
		return nil
	})
}

// readItems reads the words of one line.
func (l wordTagLayout) readItems(in *Source, tags *tagReader, items []string) error {
	for _, item := range items {
		word, written, ok := l.split(item)
		if !ok {
			return in.Errorf("%s has no tag, and should read as Ilsa%sB-PER does", quote(item), l.joiner)
		}
		var pos string
		if l.hasPOS {
			word, pos, _ = l.split(word)
		}
		t, err := tags.read(written)
		if err != nil {
			return err
		}
		in.builder.add(strings.ReplaceAll(word, `\/`, "/"), pos, t)
	}
	if !l.vertical || len(items) > 1 {
		in.builder.endSentence()
	}
	return nil
}
