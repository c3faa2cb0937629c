package codec

import (
	"cmp"
	"regexp"
	"strings"
)

var openNLPStart = regexp.MustCompile(`(?m)(?:^| )<START(?::([^\s>]+))?> .* <END>`)

func isOpenNLP(in *Source) bool {
	return strings.Contains(in.Head, "<END>") && openNLPStart.MatchString(in.Head)
}

// readOpenNLP reads a sentence on each line, as in "<START:PER> Ilsa <END> left". A blank line ends a document.
func readOpenNLP(in *Source) error {
	b := in.builder
	if strings.Contains(strings.TrimSpace(strings.ReplaceAll(in.Head, "\r", "")), "\n\n") {
		b.startDocument("")
	}
	return in.eachLine(func(line string) error {
		if strings.TrimSpace(line) == "" && b.marked {
			b.startDocument("")
		}
		for word := range strings.FieldsSeq(line) {
			switch label, opens := strings.CutPrefix(word, "<START"); {
			case opens && strings.HasSuffix(label, ">") && strings.Count(label, ">") == 1:
				if err := b.openMention("", cmp.Or(strings.Trim(label, ":>"), untypedLabel), len(b.words)); err != nil {
					return err
				}
			case word == "<END>" && !b.closeMention(""):
				return in.Errorf("<END> closes an entity, but none is open")
			case word == "<END>":
			case strings.Contains(word, "<START") || strings.Contains(word, "<END>"):
				return in.Errorf("the mark in %s needs a space on each side", quote(word))
			default:
				b.add(word, "", tag{})
			}
		}
		if len(b.mentions) > 0 {
			return in.Errorf("the line ends inside an entity, without its <END>")
		}
		b.endSentence()
		return nil
	})
}
