package subword

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A normalizer rewrites text before it is split.
type normalizer func(string) string

// A normalizerSpec has the fields of all the normalizers.
type normalizerSpec struct {
	Type         string            `json:"type"`
	Steps        []*normalizerSpec `json:"normalizers"`
	Clean        *bool             `json:"clean_text"`
	SpaceHan     *bool             `json:"handle_chinese_chars"`
	StripAccents *bool             `json:"strip_accents"`
	Lowercase    *bool             `json:"lowercase"`
	CharsMap     []byte            `json:"precompiled_charsmap"`
	StripLeft    bool              `json:"strip_left"`
	StripRight   bool              `json:"strip_right"`
	Content      string            `json:"content"`
	Pattern      struct {
		String, Regex string
	} `json:"pattern"`
}

var forms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

// These are the patterns that SentencePiece's models come with. Others may mean something else to package regexp.
const manySpaces, anySpaces = ` {2,}`, `\s{2,}|[\n\r\t]`

var patterns = map[string]*regexp.Regexp{
	manySpaces: regexp.MustCompile(manySpaces),
	anySpaces:  regexp.MustCompile(`[\t-\r\x{85}\p{Z}]{2,}|[\n\r\t]`),
}

// replacing describes a normalizer that puts a space in the place of one of those patterns.
func replacing(pattern string) *normalizerSpec {
	n := &normalizerSpec{Type: "Replace", Content: " "}
	n.Pattern.Regex = pattern
	return n
}

func (n *normalizerSpec) build(options bertOptions) (normalizer, error) {
	if n == nil {
		return sequence(nil), nil
	}
	switch n.Type {
	case "BertNormalizer":
		return n.bert(options), nil
	case "Precompiled":
		return precompiled(n.CharsMap)
	case "NFC", "NFD", "NFKC", "NFKD":
		return inForm(forms[n.Type]), nil
	case "Lowercase":
		return lowercase, nil
	case "Strip":
		return n.strip, nil
	case "Replace":
		switch pattern := patterns[n.Pattern.Regex]; {
		case n.Pattern.String != "":
			return strings.NewReplacer(n.Pattern.String, n.Content).Replace, nil
		case pattern != nil:
			return func(text string) string { return pattern.ReplaceAllLiteralString(text, n.Content) }, nil
		}
		return nil, unsupported("Replace pattern", n.Pattern.Regex)
	case "Sequence":
		var steps []normalizer
		for _, spec := range n.Steps {
			step, err := spec.build(options)
			if err != nil {
				return nil, err
			}
			steps = append(steps, step)
		}
		return sequence(steps), nil
	}
	return nil, unsupported("normalizer", n.Type)
}

func sequence(steps []normalizer) normalizer {
	return func(text string) string {
		for _, step := range steps {
			text = step(text)
		}
		return text
	}
}

// bert returns BERT's normalizer. Every step is on unless it is set, and accents are stripped if case is.
func (n normalizerSpec) bert(options bertOptions) normalizer {
	var steps []normalizer
	lower := cmp.Or(options.Lowercase, n.Lowercase)
	if orTrue(n.Clean) {
		steps = append(steps, clean)
	}
	if orTrue(cmp.Or(options.SpaceHan, n.SpaceHan)) {
		steps = append(steps, spaceHan)
	}
	if orTrue(cmp.Or(options.StripAccents, n.StripAccents, lower)) {
		steps = append(steps, inForm(norm.NFD), stripAccents)
	}
	if orTrue(lower) {
		steps = append(steps, lowercase)
	}
	return sequence(steps)
}

func (n *normalizerSpec) strip(text string) string {
	if n.StripLeft {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
	}
	if n.StripRight {
		text = strings.TrimRightFunc(text, unicode.IsSpace)
	}
	return text
}

// clean drops control characters, and makes every space a plain one.
func clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case ' ' <= r && r <= '~':
			return r
		case r == '\t' || r == '\n' || r == '\r':
			return ' '
		case r == utf8.RuneError || isControl(r):
			return -1
		case unicode.IsSpace(r):
			return ' '
		}
		return r
	}, text)
}

// spaceHan makes a word of each Chinese character.
func spaceHan(text string) string {
	if !strings.ContainsFunc(text, isHan) {
		return text
	}
	var spaced strings.Builder
	for _, r := range text {
		if isHan(r) {
			spaced.WriteString(" " + string(r) + " ")
		} else {
			spaced.WriteRune(r)
		}
	}
	return spaced.String()
}

func isHan(r rune) bool { return unicode.Is(han, r) }

func stripAccents(text string) string {
	return strings.Map(func(r rune) rune {
		if isAccent(r) {
			return -1
		}
		return r
	}, text)
}

// lowercase takes each character alone, so a final Σ becomes σ. Only İ becomes two.
func lowercase(text string) string {
	return strings.ToLower(strings.ReplaceAll(text, "İ", "i\u0307"))
}

// inForm puts text in one of Unicode's normal forms, but leaves alone the characters that Unicode 9 lacked.
func inForm(form norm.Form) normalizer {
	return func(text string) string {
		if form.QuickSpanString(text) == len(text) {
			return text
		}
		var normal []byte
		start := 0
		for at, r := range text {
			if !unicode.Is(unicode9, r) {
				normal = utf8.AppendRune(append(normal, form.String(text[start:at])...), r)
				start = at + utf8.RuneLen(r)
			}
		}
		return string(normal) + form.String(text[start:])
	}
}
