package subword

import (
	"unicode"

	"golang.org/x/text/unicode/rangetable"
)

// Hugging Face's steps each know another version of Unicode, and a character's class must not change with Go's.
var (
	unicode8  = rangetable.Assigned("8.0.0")  // BERT's classes
	unicode9  = rangetable.Assigned("9.0.0")  // the normal forms
	unicode15 = rangetable.Assigned("15.0.0") // with newLetters and newNumbers, GPT-2's classes
)

// newLetters and newNumbers are those that Unicode 15.1 and 16 added.
var (
	newLetters = &unicode.RangeTable{
		R16: []unicode.Range16{{0x1C89, 0x1C8A, 1}, {0xA7CB, 0xA7CD, 1}, {0xA7DA, 0xA7DC, 1}},
		R32: []unicode.Range32{
			{0x105C0, 0x105F3, 1}, {0x10D4A, 0x10D65, 1}, {0x10D6F, 0x10D85, 1}, {0x10EC2, 0x10EC4, 1}, {0x11380, 0x11389, 1},
			{0x1138B, 0x1138E, 3}, {0x11390, 0x113B5, 1}, {0x113B7, 0x113B7, 1}, {0x113D1, 0x113D3, 2}, {0x11BC0, 0x11BE0, 1},
			{0x13460, 0x143FA, 1}, {0x16100, 0x1611D, 1}, {0x16D40, 0x16D6C, 1}, {0x18CFF, 0x18CFF, 1}, {0x1E5D0, 0x1E5ED, 1},
			{0x1E5F0, 0x1E5F0, 1}, {0x2EBF0, 0x2EE5D, 1},
		},
	}
	newNumbers = &unicode.RangeTable{R32: []unicode.Range32{
		{0x10D40, 0x10D49, 1}, {0x116D0, 0x116E3, 1}, {0x11BF0, 0x11BF9, 1}, {0x16130, 0x16139, 1}, {0x16D70, 0x16D79, 1},
		{0x1CCF0, 0x1CCF9, 1}, {0x1E5F1, 0x1E5FA, 1},
	}}
)

func isPunctuation(r rune) bool {
	switch {
	case r <= unicode.MaxASCII:
		return unicode.IsPunct(r) || unicode.IsSymbol(r)
	case r == 0x166D || r == 0x111C9: // they were in Unicode 8
		return true
	}
	return unicode.IsPunct(r) && unicode.Is(unicode8, r)
}

func isControl(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co) && unicode.Is(unicode8, r)
}

func isAccent(r rune) bool {
	switch r { // these have changed class since Unicode 8
	case 0x1734, 0x1171E:
		return true
	case 0x1885, 0x1886, 0xA9BD, 0x111C9:
		return false
	}
	return unicode.Is(unicode.Mn, r) && unicode.Is(unicode8, r)
}

// han is what BERT takes for Chinese characters.
var han = &unicode.RangeTable{
	R16: []unicode.Range16{{0x3400, 0x4DBF, 1}, {0x4E00, 0x9FFF, 1}, {0xF900, 0xFAFF, 1}},
	R32: []unicode.Range32{{0x20000, 0x2A6DF, 1}, {0x2A700, 0x2B81F, 1}, {0x2B920, 0x2CEAF, 1}, {0x2F800, 0x2FA1F, 1}},
}

// A class is a kind of character, of which GPT-2 keeps runs together.
type class int

const (
	other class = iota
	letter
	number
	space
)

func classOf(r rune) class {
	switch {
	case unicode.IsLetter(r) && unicode.Is(unicode15, r) || unicode.Is(newLetters, r):
		return letter
	case unicode.IsNumber(r) && unicode.Is(unicode15, r) || unicode.Is(newNumbers, r):
		return number
	case unicode.IsSpace(r):
		return space
	}
	return other
}
