package codec

import (
	"encoding/binary"
	"fmt"
	"strings"
	"sync"
)

// SpacySymbols gives the strings that spaCy 3 knows by a small number, and not by their hash.
var SpacySymbols = sync.OnceValue(func() map[string]uint64 {
	numbered := func(pattern string, from, to int) (names string) {
		for n := from; n <= to; n++ {
			names += fmt.Sprintf(pattern, n)
		}
		return names
	}
	symbols := map[string]uint64{"": 0}
	for name := range strings.FieldsSeq(`IS_ALPHA IS_ASCII IS_DIGIT IS_LOWER IS_PUNCT IS_SPACE IS_TITLE IS_UPPER LIKE_URL LIKE_NUM
		LIKE_EMAIL IS_STOP IS_OOV_DEPRECATED IS_BRACKET IS_QUOTE IS_LEFT_PUNCT IS_RIGHT_PUNCT IS_CURRENCY` + numbered(" FLAG%d", 19, 63) + `
		ID ORTH LOWER NORM SHAPE PREFIX SUFFIX LENGTH CLUSTER LEMMA POS TAG DEP ENT_IOB ENT_TYPE HEAD SENT_START SPACY PROB LANG
		ADJ ADP ADV AUX CONJ CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X EOL SPACE` + numbered(" DEPRECATED%03d", 1, 276) + `
		PERSON NORP FACILITY ORG GPE LOC PRODUCT EVENT WORK_OF_ART LANGUAGE LAW DATE TIME PERCENT MONEY QUANTITY ORDINAL CARDINAL
		acomp advcl advmod agent amod appos attr aux auxpass cc ccomp complm conj cop csubj csubjpass dep det dobj expl hmod hyph
		infmod intj iobj mark meta neg nmod nn npadvmod nsubj nsubjpass num number oprd obj obl parataxis partmod pcomp pobj poss
		possessive preconj prep prt punct quantmod relcl rcmod root xcomp acl ENT_KB_ID MORPH ENT_ID IDX _`) {
		symbols[name] = uint64(len(symbols))
	}
	return symbols
})

// spacyKey returns the number that stands for a string in spaCy's files: its symbol, or its MurmurHash64A with the seed 1.
func spacyKey(text string) uint64 {
	if symbol, ok := SpacySymbols()[text]; ok {
		return symbol
	}
	const seed, factor, shift = 1, 0xc6a4a7935bd1e995, 47
	rest := []byte(text)
	hash := seed ^ uint64(len(rest))*factor
	for ; len(rest) >= 8; rest = rest[8:] {
		k := binary.LittleEndian.Uint64(rest) * factor
		hash = (hash ^ (k^k>>shift)*factor) * factor
	}
	if len(rest) > 0 {
		var last [8]byte
		copy(last[:], rest)
		hash = (hash ^ binary.LittleEndian.Uint64(last[:])) * factor
	}
	hash = (hash ^ hash>>shift) * factor
	return hash ^ hash>>shift
}
