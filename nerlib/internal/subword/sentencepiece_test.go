package subword

import (
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
)

// sentencePieceFile returns a model that has some special tokens, of which the unknown one is at an index, and then a few subwords.
func sentencePieceFile(algorithm uint64, unknown int, specials ...string) string {
	var file []byte
	add := func(id protowire.Number, message []byte) {
		file = protowire.AppendBytes(protowire.AppendTag(file, id, protowire.BytesType), message)
	}
	third := func(message []byte, value uint64) []byte {
		return protowire.AppendVarint(protowire.AppendTag(message, 3, protowire.VarintType), value)
	}
	for i, text := range append(specials, "bb", "ab", "▁a", "▁", "a", "b", ",", "b,") {
		kind, score := uint64(kindNormal), float32(len(specials)-i-1)
		if i < len(specials) {
			kind, score = map[bool]uint64{true: kindUnknown, false: kindControl}[i == unknown], 0
		}
		message := protowire.AppendString(protowire.AppendTag(nil, 1, protowire.BytesType), text)
		add(1, third(protowire.AppendFixed32(protowire.AppendTag(message, 2, protowire.Fixed32Type), math.Float32bits(score)), kind))
	}
	add(2, third(nil, algorithm))
	return string(file)
}

var (
	fairseqModel = sentencePieceFile(algorithmUnigram, 0, "<unk>", "<s>", "</s>")
	debertaModel = sentencePieceFile(algorithmUnigram, 3, "[PAD]", "[CLS]", "[SEP]", "[UNK]")
)

func TestEachClassNumbersASentencePieceModelInItsOwnWay(t *testing.T) {
	const fairseq, deberta = "sentencepiece.bpe.model", "spm.model"
	family := func(name string) string { return `{"model_type": "` + name + `"}` }
	for name, c := range map[string]struct {
		files folder
		want  []int32 // First, Last, and the subwords of "abb,", "Ab" and "<s>"
	}{
		"XLM-R":     {folder{fairseq: fairseqModel, modelConfigFile: family("xlm-roberta")}, []int32{0, 2, 6, 4, 10, 7, 3, 9, 7, 3}},
		"CamemBERT": {folder{fairseq: fairseqModel, modelConfigFile: family("camembert")}, []int32{5, 6, 9, 7, 13, 10, 3, 12, 10, 3}},
		"DeBERTa":   {folder{deberta: debertaModel, modelConfigFile: family("deberta-v2")}, []int32{1, 2, 6, 4, 10, 7, 3, 9, 7, 3}},
		"DeBERTa's options": {
			folder{
				deberta:    debertaModel,
				configFile: `{"tokenizer_class": "DebertaV2TokenizerFast", "do_lower_case": true, "split_by_punct": true}`,
			},
			[]int32{1, 2, 6, 4, 7, 10, 7, 5, 7, 3, 7, 3, 7, 3},
		},
		"BPE, and a class that the model's configuration names": {
			folder{
				fairseq:         sentencePieceFile(algorithmBPE, 0, "<unk>", "<s>", "</s>"),
				modelConfigFile: `{"model_type": "bert", "tokenizer_class": "XLMRobertaTokenizer"}`,
			},
			[]int32{0, 2, 6, 4, 10, 7, 3, 9, 7, 3},
		},
	} {
		tokenizer := c.files.load(t)
		got := []int32{tokenizer.First, tokenizer.Last}
		for _, word := range []string{"abb,", "Ab", "<s>"} {
			got = tokenizer.Append(got, word)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s gives %v, not %v", name, got, c.want)
		}
	}
}

func TestADamagedSentencePieceModelIsRefusedOrGivesIDsInRange(t *testing.T) {
	load := func(model string) (*Tokenizer, error) {
		return Load(folder{"spm.model": model, modelConfigFile: `{"model_type": "deberta-v2"}`}.read)
	}
	for at := range len(debertaModel) {
		if _, err := load(debertaModel[:at]); err == nil || !strings.Contains(err.Error(), "spm.model: it is cut short") {
			t.Fatalf("with %d bytes the error is %v", at, err)
		}
		for _, damage := range []string{"", "\x00", "\x02", "\x7f", "\xff"} {
			if tokenizer, err := load(debertaModel[:at] + damage + debertaModel[at+1:]); err == nil {
				if ids := tokenizer.Append(nil, "abb, x"); slices.Min(ids) < 0 || int(slices.Max(ids)) >= tokenizer.Size {
					t.Fatalf("with %q at byte %d, the ids are %v of %d", damage, at, ids, tokenizer.Size)
				}
			}
		}
	}
}

func TestAPublishedSentencePieceModelGivesTheIDsOfItsConversion(t *testing.T) {
	if testing.Short() {
		t.Skip("it downloads")
	}
	const id = "FacebookAI/xlm-roberta-base"
	original, err := Load(from(fetch(t, id, []string{"sentencepiece.bpe.model", modelConfigFile})))
	converted, errConverted := Load(from(fetch(t, id, []string{tokenizerFile})))
	if err != nil || errConverted != nil {
		t.Fatal(err, errConverted)
	}
	for _, word := range slices.Concat(hardWords, mixedWords(3000)) {
		if got, want := original.Append(nil, word), converted.Append(nil, word); !slices.Equal(got, want) {
			t.Fatalf("%+q gives %v, not %v", word, got, want)
		}
	}
}
