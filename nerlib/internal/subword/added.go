package subword

import (
	"strings"
	"unicode"
)

// An addedToken is one that was added to a finished vocabulary.
type addedToken struct {
	ID         int32  `json:"id"`
	Content    string `json:"content"`
	Special    bool   `json:"special"`
	Normalized bool   `json:"normalized"`
	SingleWord bool   `json:"single_word"`
	StripLeft  bool   `json:"lstrip"` // it swallows the spaces before it
	StripRight bool   `json:"rstrip"`
}

// addedTokens finds added tokens in text. The zero value finds none.
type addedTokens struct {
	byContent map[string]addedToken
	longest   [256]int // the bytes in the longest token that starts with each byte
}

func (a *addedTokens) add(content string, token addedToken) {
	if content == "" {
		return
	}
	if a.byContent == nil {
		a.byContent = map[string]addedToken{}
	}
	a.byContent[content] = token
	a.longest[content[0]] = max(a.longest[content[0]], len(content))
}

// find splits text around the longest of the leftmost tokens. If there is none, all of the text is before it.
func (a *addedTokens) find(text string) (before string, id int32, after string) {
	for start := range len(text) {
		for end := min(len(text), start+a.longest[text[start]]); end > start; end-- {
			token, ok := a.byContent[text[start:end]]
			if !ok {
				continue
			}
			before, after = text[:start], text[end:]
			if token.StripLeft {
				before = strings.TrimRightFunc(before, unicode.IsSpace)
			}
			if token.StripRight {
				after = strings.TrimLeftFunc(after, unicode.IsSpace)
			}
			return before, token.ID, after
		}
	}
	return text, none, ""
}
