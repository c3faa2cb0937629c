package codec

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
)

var (
	webAnnoRow    = regexp.MustCompile(`^\d+-\d+(\.\d+)?\t(\d{1,9})-(\d{1,9})\t`)
	webAnnoValue  = regexp.MustCompile(`((?:\\.|[^\\|\[])+)(?:\[(\d+)\])?`)
	webAnnoEscape = regexp.MustCompile(`\\.`)
)

func isWebAnno(in *Source) bool {
	return strings.Contains(in.Head[:min(len(in.Head), 200)], "#FORMAT=WebAnno TSV")
}

func unescapeWebAnno(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return webAnnoEscape.ReplaceAllStringFunc(text, func(escape string) string {
		return cmp.Or(map[string]string{`\t`: "\t", `\n`: "\n", `\r`: "\r", `\f`: "\f", `\b`: "\b"}[escape], escape[1:])
	})
}

// A webAnnoReader reads the TSV 3 of WebAnno and INCEpTION. It finds each token in its
// sentence's text, so only the offsets of parts of tokens, in UTF-16 units, are relied on.
type webAnnoReader struct {
	in  *Source
	pos int

	Version
	text     []byte
	lines    []string // of the sentence that is about to start
	at       int      // in text, after the last token
	token    givenToken
	given    [2]int         // the last token's offsets, as the file has them
	units    []int          // of the last token, once a part needs them
	numbered map[string]int // the entities that take several rows
}

func readWebAnno(in *Source) error {
	r := &webAnnoReader{in: in, pos: -1, numbered: map[string]int{}}
	if err := in.eachLine(r.row); err != nil {
		return err
	}
	r.Version.text, r.unit = string(r.text), utf8Bytes
	in.offerDocument(r.Version)
	return nil
}

func (r *webAnnoReader) row(line string) error {
	key, value, _ := strings.Cut(line, "=")
	switch m := webAnnoRow.FindStringSubmatch(line); {
	case m != nil:
		return r.unitRow(strings.Split(line, "\t"), fragment(m[2], m[3]), m[1] != "")
	case key == "#FORMAT" && !strings.HasPrefix(value, "WebAnno TSV 3"):
		return r.in.Errorf("this is %s; export it as WebAnno TSV 3", quote(value))
	case key == "#T_SP" && r.tokens == nil:
		name, features, _ := strings.Cut(strings.TrimSpace(value), "|")
		for feature := range strings.SplitSeq(strings.TrimSuffix(features, "|"), "|") {
			const firstColumn = 4
			l := layer{name[strings.LastIndex(name, ".")+1:], feature, strings.Contains(name, "dkpro.core."), firstColumn + len(r.layers), nil}
			r.layers = append(r.layers, l)
			if feature == "PosValue" && r.pos < 0 {
				r.pos = l.column - 1
			}
		}
	case key == "#T_RL" || key == "#T_CH":
		r.in.note(r.in.Line, "layers of relations and chains left out")
	case key == "#Text":
		r.lines = append(r.lines, unescapeWebAnno(strings.TrimRight(value, "\t"))) // a spreadsheet pads its rows
	case strings.TrimSpace(line) == "" || line[0] == '#':
	case r.tokens == nil && r.lines == nil && !strings.Contains(strings.TrimSpace(line), "\t"):
		r.in.note(r.in.Line, titleNote)
	default:
		return r.in.Errorf("the row %s is not WebAnno TSV 3, whose rows read 1-1, a tab, 0-4, a tab and the token", quote(line))
	}
	return nil
}

// startSentence adds the sentence's text, after as much white space as the offsets leave.
func (r *webAnnoReader) startSentence(start int) {
	const longestGap = 1000
	gap := min(start-r.given[1]-utf16Units.count(string(r.text[r.at:])), longestGap)
	if gap != 0 {
		r.text = append(r.text, strings.Repeat("\n", max(gap, 1))...)
	}
	r.at = len(r.text)
	r.text = append(r.text, strings.Join(r.lines, "\n")...)
	r.lines, r.tokens = nil, append(r.tokens, nil)
}

// unitRow reads the row of a token, or of a part of the last one.
func (r *webAnnoReader) unitRow(fields []string, given [2]int, isPart bool) error {
	if r.lines != nil && !isPart {
		r.startSentence(given[0])
	}
	if r.tokens == nil {
		return r.in.Errorf("the sentence has no #Text= line")
	}
	if isPart {
		if r.units == nil {
			r.units = unitStarts(r.text[r.token.Start:r.token.End])
		}
		at := func(offset int) int {
			return int(r.token.Start) + r.units[min(max(offset-r.given[0], 0), len(r.units)-1)]
		}
		return r.entitiesOf(fields, [2]int{at(given[0]), at(given[1])})
	}
	start, word, found := r.findToken(fields[2])
	if !found {
		return r.in.Errorf("the token %s is not what comes next in the sentence's text", quote(fields[2]))
	}
	r.at, r.given, r.units = start+len(word), given, nil
	r.token = givenToken{Start: offset(start), End: offset(r.at), POS: strings.Trim(unescapeWebAnno(field(fields, r.pos)), "_*")}
	if last := len(r.tokens) - 1; word != "" {
		r.tokens[last] = append(r.tokens[last], r.token)
	}
	return r.entitiesOf(fields, [2]int{start, r.at})
}

// unitStarts returns the byte at which each UTF-16 unit of a token starts, and then its length.
func unitStarts(token []byte) (starts []int) {
	for at, r := range string(token) {
		starts = append(starts, slices.Repeat([]int{at}, utf16.RuneLen(r))...)
	}
	return append(starts, len(token))
}

// findToken finds a token after the last. Some versions escape it, and some do not.
func (r *webAnnoReader) findToken(written string) (start int, word string, found bool) {
	start = len(r.text) - len(bytes.TrimLeftFunc(r.text[r.at:], blank))
	for _, word := range []string{unescapeWebAnno(written), written} {
		word = strings.TrimFunc(word, blank)
		if bytes.HasPrefix(r.text[start:], []byte(word)) {
			return start, word, true
		}
	}
	return 0, "", false
}

// entitiesOf adds a row's spans to their layers. Those of DKPro Core are many, so they are kept only if they may be wanted.
func (r *webAnnoReader) entitiesOf(fields []string, extent [2]int) error {
	for k := range r.layers {
		l := &r.layers[k]
		if l.builtIn && l.name != "NamedEntity" && r.in.Options.Layer == "" && r.in.Options.TagColumn == 0 {
			continue
		}
		if l.column > len(fields) {
			return r.in.Errorf("the row has no column %d, which the header gives to %s", l.column, quote(l.name))
		}
		if fields[l.column-1] == "_" {
			continue
		}
		for _, m := range webAnnoValue.FindAllStringSubmatch(fields[l.column-1], -1) {
			key, label := fmt.Sprint(l.column, " ", m[2]), unescapeWebAnno(m[1])
			switch i, seen := r.numbered[key]; {
			case m[2] != "" && seen:
				whole := &l.entities[i].fragments[0]
				whole[0], whole[1] = min(whole[0], extent[0]), max(whole[1], extent[1])
				continue
			case l.feature == "":
				label = l.name
			case m[1] == "*":
				label = ""
			}
			r.numbered[key] = len(l.entities)
			l.entities = append(l.entities, standoff{fragments: [][2]int{extent}, label: label, line: r.in.Line})
		}
	}
	return nil
}
