package subword

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// A sentencePiece is a SentencePiece model. Its file is a protocol buffer, which sentencepiece_model.proto describes.
type sentencePiece struct {
	subwords  []scored
	algorithm uint64
	charsMap  []byte
}

// A scored is one of its subwords.
type scored struct {
	text  string
	score float64
	kind  uint64
}

// The algorithms, and the kinds of subword.
const (
	algorithmUnigram, algorithmBPE                        = 1, 2
	kindNormal, kindUnknown, kindControl, kindUserDefined = 1, 2, 3, 4
)

// A field is one of a protocol buffer's. It has a number or bytes as its value.
type field struct {
	id     protowire.Number
	number uint64
	bytes  []byte
}

// eachField reports whether a message is sound, and visit was content with all its fields.
func eachField(message []byte, visit func(field) bool) bool {
	for len(message) > 0 {
		id, kind, n := protowire.ConsumeTag(message)
		if n < 0 {
			return false
		}
		f, rest := field{id: id}, message[n:]
		switch kind {
		case protowire.VarintType:
			f.number, n = protowire.ConsumeVarint(rest)
		case protowire.Fixed32Type:
			bits, size := protowire.ConsumeFixed32(rest)
			f.number, n = uint64(bits), size
		case protowire.Fixed64Type:
			f.number, n = protowire.ConsumeFixed64(rest)
		case protowire.BytesType:
			f.bytes, n = protowire.ConsumeBytes(rest)
		default:
			return false
		}
		if n < 0 || !visit(f) {
			return false
		}
		message = rest[n:]
	}
	return true
}

func parseSentencePiece(content []byte) (m sentencePiece, err error) {
	const subword, trainer, normalizer = 1, 2, 3 // the messages within the model's
	hasTrainer := false
	m.algorithm = algorithmUnigram
	sound := eachField(content, func(outer field) bool {
		if outer.id == subword {
			m.subwords = append(m.subwords, scored{kind: kindNormal})
		}
		hasTrainer = hasTrainer || outer.id == trainer
		return outer.id > normalizer || eachField(outer.bytes, func(f field) bool {
			switch last := len(m.subwords) - 1; [2]protowire.Number{outer.id, f.id} {
			case [2]protowire.Number{subword, 1}:
				m.subwords[last].text = string(f.bytes)
			case [2]protowire.Number{subword, 2}:
				m.subwords[last].score = float64(math.Float32frombits(uint32(f.number)))
			case [2]protowire.Number{subword, 3}:
				m.subwords[last].kind = f.number
			case [2]protowire.Number{trainer, 3}:
				m.algorithm = f.number
			case [2]protowire.Number{normalizer, 2}:
				m.charsMap = f.bytes
			}
			return true
		})
	})
	if !sound || !hasTrainer || len(m.subwords) < 3 { // the trainer's settings follow the subwords
		return m, errors.New("it is cut short, or is not a SentencePiece model")
	}
	return m, nil
}

// A sentencePieceClass is how one of the tokenizer classes of transformers makes use of a SentencePiece model.
type sentencePieceClass struct {
	modelType     string
	cls, sep, unk tokenName
	dropped       int      // how many of the model's first subwords are replaced
	inserted      []scored // by these; fairseq's dictionaries have their own special tokens
	splitsSpaces  bool
}

func control(text string) scored { return scored{text, 0, kindControl} }

var sentencePieceClasses = map[string]sentencePieceClass{
	"XLMRobertaTokenizer": {
		modelType: "xlm-roberta", cls: "<s>", sep: "</s>", unk: "<unk>", splitsSpaces: true,
		dropped: 3, inserted: []scored{control("<s>"), control("<pad>"), control("</s>"), control("<unk>")},
	},
	"CamembertTokenizer": {
		modelType: "camembert", cls: "<s>", sep: "</s>", unk: "<unk>", splitsSpaces: true, dropped: 1,
		inserted: []scored{
			control("<s>NOTUSED"), control("<pad>"), control("</s>NOTUSED"), control("<unk>"), {"<unk>NOTUSED", -100, kindControl},
		},
	},
	"DebertaV2Tokenizer": {modelType: "deberta-v2", cls: "[CLS]", sep: "[SEP]", unk: "[UNK]"},
}

// sentencePieceClass finds the class that the tokenizer's configuration names, or else the model's, or else that of its family.
func (c config) sentencePieceClass(read func(string) ([]byte, error)) (sentencePieceClass, error) {
	var model struct {
		Class string `json:"tokenizer_class"`
		Type  string `json:"model_type"`
	}
	if err := readJSON(read, modelConfigFile, &model); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return sentencePieceClass{}, err
	}
	named := strings.TrimSuffix(cmp.Or(c.Class, model.Class), "Fast")
	for name, class := range sentencePieceClasses {
		if named == name || named == "" && model.Type == class.modelType {
			return class, nil
		}
	}
	if named == "" {
		return sentencePieceClass{}, fmt.Errorf("%s needs a tokenizer_class, to say how to number the SentencePiece model", configFile)
	}
	return sentencePieceClass{}, inFile(configFile, unsupported("tokenizer class", named))
}

// loadSentencePiece makes the tokenizer into which transformers converts a SentencePiece model.
func (c config) loadSentencePiece(read func(string) ([]byte, error), name string) (*Tokenizer, error) {
	content, err := read(name)
	if err != nil {
		return nil, err
	}
	class, err := c.sentencePieceClass(read)
	if err != nil {
		return nil, err
	}
	m, err := parseSentencePiece(content)
	if err != nil {
		return nil, inFile(name, err)
	}
	t, err := c.fromSentencePiece(m, class)
	return t, inFile(name, err)
}

func (c config) fromSentencePiece(m sentencePiece, class sentencePieceClass) (*Tokenizer, error) {
	subwords := slices.Concat(class.inserted, m.subwords[class.dropped:])
	vocab := vocabulary{ids: make(map[string]int32, len(subwords))}
	var own []addedToken
	for id, s := range subwords {
		vocab.add(s.text, int32(id))
		vocab.scores = append(vocab.scores, s.score)
		if special := s.kind == kindControl || s.kind == kindUnknown; special || s.kind == kindUserDefined && m.algorithm == algorithmBPE {
			own = append(own, addedToken{ID: int32(id), Content: s.text, Special: special})
		}
	}
	t, err := c.withSpecials(vocab, class.cls, class.sep, class.unk)
	if err != nil {
		return nil, err
	}
	added := slices.Concat(own, c.added(vocab))
	for i, token := range added { // added_tokens.json does not say that these are special
		added[i].Special = token.Special || slices.Contains([]string{"[MASK]", "<mask>", "<unk>NOTUSED"}, token.Content)
	}
	switch m.algorithm {
	case algorithmUnigram:
		t.model = newUnigram(vocab, t.Unknown, added)
	case algorithmBPE:
		t.model = &bpe{vocab, mergesByScore(vocab, subwords), t.Unknown, true}
	default:
		return nil, unsupported("algorithm", "word or char")
	}
	normalizer, splitter := c.sentencePieceSteps(m, class)
	var errNormalizer error
	t.normalize, errNormalizer = normalizer.build(bertOptions{})
	t.split, err = splitter.build()
	if err := cmp.Or(errNormalizer, err); err != nil {
		return nil, err
	}
	return t.finish(vocab.size, added)
}

func (c config) sentencePieceSteps(m sentencePiece, class sentencePieceClass) (*normalizerSpec, *splitterSpec) {
	normalizers := []*normalizerSpec{{Type: "Precompiled", CharsMap: m.charsMap}}
	splitters := []*splitterSpec{{Type: "WhitespaceSplit"}, {Type: "Metaspace"}}
	if !class.splitsSpaces {
		strip := &normalizerSpec{Type: "Strip", StripRight: true}
		normalizers = append(normalizers, strip, replacing(manySpaces))
		if len(m.charsMap) == 0 {
			normalizers = []*normalizerSpec{replacing(anySpaces), {Type: "NFC"}, strip}
		}
		if c.Lowercase != nil && *c.Lowercase {
			normalizers = slices.Insert(normalizers, 0, &normalizerSpec{Type: "Lowercase"})
		}
		splitters[0] = nil
		if c.SplitPunctuation {
			splitters[0] = &splitterSpec{Type: "Punctuation"}
		}
	}
	return &normalizerSpec{Type: "Sequence", Steps: normalizers}, &splitterSpec{Type: "Sequence", Steps: splitters}
}

// mergesByScore lets any two subwords merge that make up a third. SentencePiece first makes the one with the highest score.
func mergesByScore(vocab vocabulary, subwords []scored) map[[2]int32]merge {
	var ids []int32
	for id, s := range subwords {
		if s.kind == kindNormal {
			ids = append(ids, int32(id))
		}
	}
	slices.SortStableFunc(ids, func(a, b int32) int { return cmp.Compare(subwords[b].score, subwords[a].score) })
	merges := make(map[[2]int32]merge, 2*len(ids))
	for rank, id := range ids {
		text := subwords[id].text
		for at := range text {
			left, hasLeft := vocab.ids[text[:at]]
			right, hasRight := vocab.ids[text[at:]]
			if hasLeft && hasRight {
				merges[[2]int32{left, right}] = merge{int32(rank), id}
			}
		}
	}
	return merges
}
