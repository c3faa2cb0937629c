package subword

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A splitter, or pre-tokenizer, appends the parts of some text. No subword spans two parts, and no part is empty.
type splitter func(parts []string, text string) []string

// A splitterSpec has the fields of all the pre-tokenizers.
type splitterSpec struct {
	Type          string          `json:"type"`
	Steps         []*splitterSpec `json:"pretokenizers"`
	PrefixSpace   *bool           `json:"add_prefix_space"`
	UseRegex      *bool           `json:"use_regex"`
	Replacement   string          `json:"replacement"`
	PrependScheme string          `json:"prepend_scheme"`
	Behavior      string          `json:"behavior"`
	Split         *bool           `json:"split"`
}

func (s *splitterSpec) build() (splitter, error) {
	if s == nil {
		return keepWhole, nil
	}
	switch s.Type {
	case "BertPreTokenizer":
		return splitBERT, nil
	case "Punctuation":
		if cmp.Or(s.Behavior, "Isolated") != "Isolated" {
			return nil, unsupported("Punctuation option", "behavior: "+s.Behavior)
		}
		return splitPunctuation, nil
	case "WhitespaceSplit":
		return func(parts []string, text string) []string { return append(parts, strings.Fields(text)...) }, nil
	case "ByteLevel":
		if !orTrue(s.UseRegex) {
			return nil, unsupported("ByteLevel option", "use_regex: false")
		}
		return splitByteLevel, nil
	case "Metaspace":
		switch {
		case cmp.Or(s.PrependScheme, "always") != "always":
			return nil, unsupported("Metaspace option", "prepend_scheme: "+s.PrependScheme)
		case !orTrue(s.Split):
			return nil, unsupported("Metaspace option", "split: false")
		}
		return metaspace(cmp.Or(s.Replacement, "▁")), nil
	case "Sequence":
		split := splitter(keepWhole)
		for _, spec := range s.Steps {
			step, err := spec.build()
			if err != nil {
				return nil, err
			}
			split = split.then(step)
		}
		return split, nil
	}
	return nil, unsupported("pre-tokenizer", s.Type)
}

func orTrue(option *bool) bool { return option == nil || *option }

func keepWhole(parts []string, text string) []string { return append(parts, text) }

func (first splitter) then(second splitter) splitter {
	return func(parts []string, text string) []string {
		for _, part := range first(nil, text) {
			parts = second(parts, part)
		}
		return parts
	}
}

// splitBERT splits at spaces, and makes each punctuation mark a part.
func splitBERT(parts []string, text string) []string {
	for field := range strings.FieldsSeq(text) {
		parts = splitPunctuation(parts, field)
	}
	return parts
}

// splitPunctuation makes each punctuation mark a part.
func splitPunctuation(parts []string, text string) []string {
	start := 0
	for at, r := range text {
		if !isPunctuation(r) {
			continue
		}
		if start < at {
			parts = append(parts, text[start:at])
		}
		start = at + utf8.RuneLen(r)
		parts = append(parts, text[at:start])
	}
	if start < len(text) {
		parts = append(parts, text[start:])
	}
	return parts
}

// metaspace is SentencePiece's way: a mark stands for a space, and starts each part.
func metaspace(mark string) splitter {
	return func(parts []string, text string) []string {
		for part := range strings.SplitSeq(strings.TrimPrefix(strings.ReplaceAll(text, " ", mark), mark), mark) {
			parts = append(parts, mark+part)
		}
		return parts
	}
}

// splitByteLevel is GPT-2's way: it splits text that starts with a space, and spells each byte as a visible character.
func splitByteLevel(parts []string, text string) []string {
	if text[0] != ' ' {
		text = " " + text
	}
	return splitBytes(parts, text)
}

// splitBytes is splitByteLevel with no space put before the text.
func splitBytes(parts []string, text string) []string {
	for text != "" {
		length := byteLevelPart(text)
		spelled := make([]byte, 0, 64)
		for _, b := range []byte(text[:length]) {
			spelled = utf8.AppendRune(spelled, visible[b])
		}
		parts, text = append(parts, string(spelled)), text[length:]
	}
	return parts
}

// visible spells a byte as itself if that can be seen in Latin-1, and the others as U+0100 onwards.
var visible = func() (spelling [256]rune) {
	spare := rune(0x100)
	for b := range rune(256) {
		spelling[b] = b
		if b == ' ' || !unicode.IsPrint(b) {
			spelling[b] = spare
			spare++
		}
	}
	return spelling
}()

// byteLevelPart returns the length of the first match of this pattern, whose lookahead package regexp lacks:
//
//	's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+
func byteLevelPart(text string) int {
	for _, contraction := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"} {
		if strings.HasPrefix(text, contraction) {
			return len(contraction)
		}
	}
	body := strings.TrimPrefix(text, " ")
	first, _ := utf8.DecodeRuneInString(body)
	if class := classOf(first); class != space {
		return len(text) - len(strings.TrimLeftFunc(body, func(r rune) bool { return classOf(r) == class }))
	}
	spaces := len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
	if _, last := utf8.DecodeLastRuneInString(text[:spaces]); spaces < len(text) && spaces > last {
		return spaces - last
	}
	return spaces
}
