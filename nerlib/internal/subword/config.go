package subword

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// A config is the content of tokenizer_config.json.
type config struct {
	bertOptions
	Class       string               `json:"tokenizer_class"`
	CLS         tokenName            `json:"cls_token"`
	SEP         tokenName            `json:"sep_token"`
	Unknown     tokenName            `json:"unk_token"`
	AddedTokens map[int32]addedToken `json:"added_tokens_decoder"`

	PrefixSpace      *bool `json:"add_prefix_space"`
	SplitPunctuation bool  `json:"split_by_punct"` // DeBERTa's

	addedIDs map[string]int32 // the content of added_tokens.json
}

// bertOptions overrule those of a BertNormalizer where they are set, as they do in Python's transformers.
type bertOptions struct {
	Lowercase    *bool `json:"do_lower_case"`
	StripAccents *bool `json:"strip_accents"`
	SpaceHan     *bool `json:"tokenize_chinese_chars"`
}

// A tokenName is written as a string, or as an added token.
type tokenName string

func (n *tokenName) UnmarshalJSON(text []byte) error {
	var token addedToken
	if json.Unmarshal(text, &token) == nil {
		*n = tokenName(token.Content)
		return nil
	}
	return json.Unmarshal(text, (*string)(n))
}

// These classes read their files as BERT and RoBERTa do. Others, such as BertJapaneseTokenizer, have files of the same names.
var (
	bertClasses    = []string{"", "BertTokenizer", "DistilBertTokenizer", "ElectraTokenizer"}
	robertaClasses = []string{"", "RobertaTokenizer"}
)

func (c config) checkClass(classes []string) error {
	if !slices.Contains(classes, strings.TrimSuffix(c.Class, "Fast")) {
		return inFile(configFile, unsupported("tokenizer class", c.Class))
	}
	return nil
}

// loadBERT makes BERT's tokenizer from vocab.txt, which has a subword on each line.
func (c config) loadBERT(read func(string) ([]byte, error)) (*Tokenizer, error) {
	lines, err := readText(read, bertFile)
	if err := cmp.Or(err, c.checkClass(bertClasses)); err != nil {
		return nil, err
	}
	vocab := vocabulary{ids: make(map[string]int32, strings.Count(lines, "\n"))}
	for line := range strings.Lines(lines) {
		vocab.add(strings.TrimRight(line, " \t\r\n"), int32(vocab.size))
	}
	t, err := c.withSpecials(vocab, "[CLS]", "[SEP]", "[UNK]")
	if err != nil {
		return nil, inFile(bertFile, err)
	}
	t.normalize, t.split = normalizerSpec{}.bert(c.bertOptions), splitBERT
	t.model = &wordPiece{vocab, t.Unknown, "##", bertMaxCharacters}
	return t.finish(vocab.size, c.added(vocab))
}

// loadRoBERTa makes RoBERTa's tokenizer from vocab.json and merges.txt.
func (c config) loadRoBERTa(read func(string) ([]byte, error)) (*Tokenizer, error) {
	var ids json.RawMessage
	if err := cmp.Or(readJSON(read, robertaFile, &ids), c.checkClass(robertaClasses)); err != nil {
		return nil, err
	}
	lines, err := readText(read, mergesFile)
	if err != nil {
		return nil, err
	}
	vocab, err := readVocabulary(ids)
	if err != nil {
		return nil, inFile(robertaFile, err)
	}
	t, err := c.withSpecials(vocab, "<s>", "</s>", "<unk>")
	if err != nil {
		return nil, inFile(robertaFile, err)
	}
	t.normalize, t.split = sequence(nil), splitByteLevel
	t.model, err = newBPE(modelSpec{}, vocab, mergesOnLines(lines))
	if err != nil {
		return nil, inFile(mergesFile, err)
	}
	return t.finish(vocab.size, c.added(vocab))
}

// withSpecials starts a tokenizer with the special tokens that the config names, or else with those given.
func (c config) withSpecials(vocab vocabulary, cls, sep, unk tokenName) (*Tokenizer, error) {
	first, firstErr := vocab.need(string(cmp.Or(c.CLS, cls)))
	last, lastErr := vocab.need(string(cmp.Or(c.SEP, sep)))
	unknown, unknownErr := vocab.need(string(cmp.Or(c.Unknown, unk)))
	return &Tokenizer{First: first, Last: last, Unknown: unknown}, cmp.Or(firstErr, lastErr, unknownErr)
}

// added returns the added tokens of both files, by id.
func (c config) added(vocab vocabulary) []addedToken {
	byID := map[int32]addedToken{}
	for content, id := range c.addedIDs {
		byID[id] = addedToken{Content: content, Normalized: true, Special: int(id) < vocab.size}
	}
	maps.Copy(byID, c.AddedTokens)
	var added []addedToken
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		token := byID[id]
		token.ID = id
		added = append(added, token)
	}
	return added
}
