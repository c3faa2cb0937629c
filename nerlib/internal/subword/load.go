package subword

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tagloom/tagloom/internal/text"
)

const (
	tokenizerFile = "tokenizer.json"
	configFile    = "tokenizer_config.json"
	addedFile     = "added_tokens.json"
	bertFile      = "vocab.txt"
	robertaFile   = "vocab.json"
	mergesFile    = "merges.txt"

	modelConfigFile = "config.json"
)

var sentencePieceFiles = []string{"sentencepiece.bpe.model", "spm.model"}

// Gather calls read for each of the tokenizer's files that a model may need, and returns an error if none of them has a vocabulary.
// A model is known by a hash of the files that were found, so a model that has a vocabulary must never be asked for more of them.
func Gather(read func(name string) ([]byte, error)) error {
	for _, names := range [][]string{{tokenizerFile, configFile}, {bertFile, addedFile, robertaFile, mergesFile}, sentencePieceFiles} {
		var found []string
		for _, name := range names {
			_, err := read(name)
			if err == nil {
				found = append(found, name)
			} else if !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		if slices.ContainsFunc(found, func(name string) bool { return name != configFile && name != addedFile && name != mergesFile }) {
			return nil
		}
	}
	return errNoVocabulary
}

var errNoVocabulary = fmt.Errorf("the tokenizer needs %s, which Python's save_pretrained writes, or %s, or %s and %s, "+
	"or a SentencePiece model (%s)",
	tokenizerFile, bertFile, robertaFile, mergesFile, strings.Join(sentencePieceFiles, " or "))

// Load makes the tokenizer that a model's tokenizer.json describes or, if it has none, its vocab.txt, its vocab.json
// and merges.txt, or its SentencePiece model. For a file that the model lacks, read returns [fs.ErrNotExist].
func Load(read func(name string) ([]byte, error)) (*Tokenizer, error) {
	var settings config
	if err := readJSON(read, configFile, &settings); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var whole description
	absence := readJSON(read, tokenizerFile, &whole)
	if absence == nil {
		t, err := whole.build(settings)
		return t, inFile(tokenizerFile, err)
	}
	if !errors.Is(absence, fs.ErrNotExist) {
		return nil, absence
	}
	if err := readJSON(read, addedFile, &settings.addedIDs); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	t, err := settings.loadBERT(read)
	if errors.Is(err, fs.ErrNotExist) {
		t, err = settings.loadRoBERTa(read)
	}
	for _, name := range sentencePieceFiles {
		if errors.Is(err, fs.ErrNotExist) {
			t, err = settings.loadSentencePiece(read, name)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errNoVocabulary
	}
	return t, err
}

func readJSON[T any](read func(string) ([]byte, error), name string, into *T) error {
	content, err := read(name)
	if err != nil {
		return err
	}
	return inFile(name, json.Unmarshal(text.TrimBOM(content), into))
}

func readText(read func(string) ([]byte, error), name string) (string, error) {
	content, err := read(name)
	content = text.TrimBOM(content)
	if err == nil && !utf8.Valid(content) {
		err = fmt.Errorf("%s: it is not in UTF-8", name)
	}
	return string(content), err
}

func inFile(name string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func unsupported(kind, name string) error {
	return fmt.Errorf("the %s %q is not supported; choose a model with the tokenizer of BERT, RoBERTa, XLM-R or DeBERTa", kind, name)
}

// A description is the content of tokenizer.json.
type description struct {
	AddedTokens   []addedToken    `json:"added_tokens"`
	Normalizer    *normalizerSpec `json:"normalizer"`
	PreTokenizer  *splitterSpec   `json:"pre_tokenizer"`
	Model         modelSpec       `json:"model"`
	PostProcessor processorSpec   `json:"post_processor"`
}

func (d description) build(settings config) (*Tokenizer, error) {
	t := &Tokenizer{}
	vocab, err := readVocabulary(d.Model.Vocab)
	if err != nil {
		return nil, err
	}
	var modelErr, normalizerErr, splitterErr, edgesErr error
	t.model, t.Unknown, modelErr = d.Model.build(vocab, d.AddedTokens, settings.Unknown)
	t.normalize, normalizerErr = d.Normalizer.build(settings.bertOptions)
	t.split, splitterErr = d.PreTokenizer.build()
	t.First, t.Last, edgesErr = d.PostProcessor.edges()
	if err := cmp.Or(modelErr, normalizerErr, splitterErr, edgesErr); err != nil {
		return nil, err
	}
	if s := d.PreTokenizer; s != nil && s.Type == "ByteLevel" {
		t.unspaced = settings.PrefixSpace != nil && !orTrue(s.PrefixSpace)
	}
	return t.finish(vocab.size, d.AddedTokens)
}

// finish registers the added tokens, and counts the ids.
func (t *Tokenizer) finish(vocabSize int, added []addedToken) (*Tokenizer, error) {
	ids := []int32{t.First, t.Last, t.Unknown}
	for _, token := range added {
		if token.Special && token.ID >= 0 { // no text gives it, and some models have no embedding for it
			continue
		}
		ids = append(ids, token.ID)
		switch {
		case token.SingleWord:
			return nil, unsupported("added token's option", "single_word")
		case token.Normalized:
			t.normalized.add(t.normalize(token.Content), token)
		default:
			t.verbatim.add(token.Content, token)
		}
	}
	if slices.Min(ids) < 0 {
		return nil, errors.New("a special or added token has no id")
	}
	t.Size = max(vocabSize, int(slices.Max(ids))+1)
	return t, nil
}

// A modelSpec has the fields of all three models.
type modelSpec struct {
	Type          string          `json:"type"`
	Vocab         json.RawMessage `json:"vocab"`
	Merges        json.RawMessage `json:"merges"`
	UnknownToken  string          `json:"unk_token"`
	UnknownID     *int32          `json:"unk_id"`
	FuseUnknown   bool            `json:"fuse_unk"`
	Prefix        string          `json:"continuing_subword_prefix"`
	Suffix        string          `json:"end_of_word_suffix"`
	MaxCharacters int             `json:"max_input_chars_per_word"`
	ByteFallback  bool            `json:"byte_fallback"`
	IgnoreMerges  bool            `json:"ignore_merges"`
	Dropout       float64         `json:"dropout"`
}

// kind returns the model's type, which in older files must be inferred from its fields.
func (m modelSpec) kind() string {
	switch {
	case m.Type != "":
		return m.Type
	case m.Merges != nil:
		return "BPE"
	case bytes.HasPrefix(m.Vocab, []byte("[")):
		return "Unigram"
	case m.MaxCharacters > 0:
		return "WordPiece"
	}
	return "WordLevel"
}

func (m modelSpec) build(vocab vocabulary, added []addedToken, named tokenName) (_ model, unknown int32, _ error) {
	if m.ByteFallback {
		return nil, none, unsupported("model's option", "byte_fallback")
	}
	switch m.kind() {
	case "WordPiece":
		unknown, err := vocab.need(m.UnknownToken)
		return &wordPiece{vocab, unknown, m.Prefix, cmp.Or(m.MaxCharacters, bertMaxCharacters)}, unknown, err
	case "BPE":
		b, err := newBPE(m, vocab, listedMerges(m.Merges))
		unknown, absent := vocab.need(cmp.Or(m.UnknownToken, "<unk>")) // a model of bytes never needs it, and so does not name it
		for _, token := range added {
			if absent != nil && token.Content == string(cmp.Or(named, "[UNK]")) {
				unknown, absent = token.ID, nil
			}
		}
		return b, unknown, cmp.Or(err, absent)
	case "Unigram":
		if m.UnknownID == nil || len(vocab.scores) == 0 {
			return nil, none, errors.New("the Unigram model needs an unk_id, and a score for each subword")
		}
		return newUnigram(vocab, *m.UnknownID, added), *m.UnknownID, nil
	}
	return nil, none, unsupported("model", m.kind())
}

// A processorSpec says what is put around a sequence.
type processorSpec struct {
	Type       string             `json:"type"`
	Processors []processorSpec    `json:"processors"`
	CLS        [2]json.RawMessage `json:"cls"` // the token and its id
	SEP        [2]json.RawMessage `json:"sep"`
	Single     []struct {
		SpecialToken struct{ ID string }
	} `json:"single"`
	SpecialTokens map[string]struct{ IDs []int32 } `json:"special_tokens"`
}

func (p processorSpec) edges() (first, last int32, err error) {
	switch p.Type {
	case "BertProcessing", "RobertaProcessing":
		if json.Unmarshal(p.CLS[1], &first) == nil && json.Unmarshal(p.SEP[1], &last) == nil {
			return first, last, nil
		}
	case "TemplateProcessing":
		if len(p.Single) == 3 {
			before, after := p.SpecialTokens[p.Single[0].SpecialToken.ID].IDs, p.SpecialTokens[p.Single[2].SpecialToken.ID].IDs
			if len(before) == 1 && len(after) == 1 {
				return before[0], after[0], nil
			}
		}
	case "Sequence":
		steps := slices.DeleteFunc(p.Processors, func(step processorSpec) bool { return step.Type == "ByteLevel" }) // it only moves offsets
		if len(steps) == 1 {
			return steps[0].edges()
		}
	}
	return none, none, fmt.Errorf("the post-processor %q does not put one token before a sequence and one after it, as an encoder's does",
		cmp.Or(p.Type, "null"))
}
