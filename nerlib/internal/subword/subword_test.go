package subword

import (
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

const (
	tinyVocab     = "[UNK]\n[CLS]\n[SEP]\nun\n##able\n##a\na\n,\n[\n]\nsep\nÜn\n"
	tinyBPEVocab  = `{"<s>": 0, "</s>": 1, "<unk>": 2, "Ġ": 3, "a": 4, "b": 5, "ab": 6, "Ġa": 7, "Ġab": 8, "aa": 9, "\"": 10}`
	tinyBPEMerges = "#version: 0.2\na b\nĠ a\nĠ ab\na a\n"
	tinyBPE       = `{"pre_tokenizer": {"type": "ByteLevel"},
		"post_processor": {"type": "RobertaProcessing", "cls": ["<s>", 0], "sep": ["</s>", 1]},
		"model": {"vocab": ` + tinyBPEVocab + `, "merges": ["a b", "Ġ a", "Ġ ab", "a a"]}}`
	tinyUnigram = `{"version": "1.0", "normalizer": null,
		"added_tokens": [
			{"id": 0, "content": "<s>", "special": true, "normalized": false, "single_word": false, "lstrip": false, "rstrip": false}],
		"pre_tokenizer": {"type": "Metaspace", "replacement": "▁"},
		"post_processor": {"type": "BertProcessing", "cls": ["<s>", 0], "sep": ["</s>", 1]},
		"model": {"type": "Unigram", "unk_id": 2,
			"vocab": [["<s>", 0], ["</s>", 0], ["<unk>", 0], ["▁", -2], ["a", -3], ["b", -3], ["▁a", -2.5], ["ab", -1.5e0], ["bb", -4]]}}`
)

// A folder maps the names of files to their content.
type folder map[string]string

func (f folder) read(name string) ([]byte, error) {
	content, ok := f[name]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return []byte(content), nil
}

func (f folder) load(t *testing.T) *Tokenizer {
	t.Helper()
	tokenizer, err := Load(f.read)
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer
}

func edited(content, before, after string) folder {
	return folder{tokenizerFile: strings.Replace(content, before, after, 1)}
}

func asWindowsSaves(content string) string {
	return "\uFEFF" + strings.ReplaceAll(content, "\n", "\r\n")
}

var tinyModels = []folder{{bertFile: tinyVocab}, {tokenizerFile: tinyBPE}, {tokenizerFile: tinyUnigram}}

func TestWordsAreCut(t *testing.T) {
	type cuts map[string][]int32
	wordPieces := cuts{
		"Ünable": {3, 4}, "un,a": {3, 7, 6}, "unx": {0}, "[SEP]": {8, 10, 9}, "\u200B": nil, "": nil, "un\xFFa": {3, 5},
		strings.Repeat("a", 101): {0},
	}
	merged := cuts{"ab": {8}, "aab": {7, 6}, "baaa": {3, 5, 9, 4}, `a"`: {7, 10}, "a b": {7, 3, 5}}
	for name, c := range map[string]struct {
		files    folder
		specials [4]int // First, Last, Unknown and Size
		cuts     cuts
	}{
		"vocab.txt":          {folder{bertFile: tinyVocab}, [4]int{1, 2, 0, 12}, wordPieces},
		"vocab.txt, Windows": {folder{bertFile: asWindowsSaves(tinyVocab), configFile: "\uFEFF{}"}, [4]int{1, 2, 0, 12}, wordPieces},
		"vocab.txt, cased":   {folder{bertFile: tinyVocab, configFile: `{"do_lower_case": false}`}, [4]int{1, 2, 0, 12}, cuts{"Üna": {11, 5}}},
		"vocab.txt, added":   {folder{bertFile: tinyVocab, addedFile: `{"Xy": 12}`}, [4]int{1, 2, 0, 13}, cuts{"unxYa": {3, 12, 6}}},
		"vocab.txt, renamed": {folder{bertFile: tinyVocab, configFile: `{"cls_token": {"content": "["}}`}, [4]int{8, 2, 0, 12}, wordPieces},
		"BPE":                {folder{tokenizerFile: tinyBPE}, [4]int{0, 1, 2, 11}, merged},
		"BPE in pairs": {edited(tinyBPE, `"a b", "Ġ a", "Ġ ab", "a a"`, `["a","b"],["Ġ","a"],["Ġ","ab"],["a","a"]`),
			[4]int{0, 1, 2, 11}, merged},
		"vocab.json":          {folder{robertaFile: tinyBPEVocab, mergesFile: tinyBPEMerges}, [4]int{0, 1, 2, 11}, merged},
		"vocab.json, Windows": {folder{robertaFile: tinyBPEVocab, mergesFile: asWindowsSaves(tinyBPEMerges + "\n")}, [4]int{0, 1, 2, 11}, merged},
		"Unigram": {
			folder{tokenizerFile: tinyUnigram}, [4]int{0, 1, 2, 9},
			cuts{"ab": {3, 7}, "abbb": {3, 7, 8}, "a": {6}, "axyb": {6, 2, 5}, "<s>": {3, 2}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			tokenizer := c.files.load(t)
			if got := [4]int{int(tokenizer.First), int(tokenizer.Last), int(tokenizer.Unknown), tokenizer.Size}; got != c.specials {
				t.Errorf("First, Last, Unknown and Size are %v, not %v", got, c.specials)
			}
			for word, want := range c.cuts {
				before := []int32{tokenizer.Unknown} // an unknown piece must not fuse with the last word's
				if got := tokenizer.Append(before, word); !slices.Equal(got, append(before, want...)) {
					t.Errorf("%q is cut into %v, not %v", word, got[1:], want)
				}
			}
		})
	}
}

func TestWhatCannotBeReadIsRefusedByName(t *testing.T) {
	for want, files := range map[string]folder{
		"the tokenizer needs tokenizer.json":        {},
		"or vocab.json and merges.txt":              {robertaFile: tinyBPEVocab},
		"tokenizer.json: unexpected end":            {tokenizerFile: tinyBPE[:200]},
		"tokenizer.json: invalid character '<'":     {tokenizerFile: "<html>"},
		"tokenizer_config.json: invalid":            {bertFile: tinyVocab, configFile: "no"},
		"vocab.txt: it is not in UTF-8":             {bertFile: "\xFF\xFE[\x00"},
		`vocab.txt: the vocabulary lacks "[CLS]"`:   {bertFile: ""},
		`"BertJapaneseTokenizer" is not supported`:  {bertFile: tinyVocab, configFile: `{"tokenizer_class": "BertJapaneseTokenizer"}`},
		`"CLIPTokenizer" is not supported`:          {robertaFile: tinyBPEVocab, configFile: `{"tokenizer_class": "CLIPTokenizer"}`},
		"merges.txt: the BPE model has no merges":   {robertaFile: tinyBPEVocab, mergesFile: ""},
		`merges.txt: merge 2: the vocabulary lacks`: {robertaFile: tinyBPEVocab, mergesFile: "a b\nb b\n"},

		"needs a tokenizer_class":            {"spm.model": debertaModel},
		`"AlbertTokenizer" is not supported`: {"spm.model": debertaModel, configFile: `{"tokenizer_class": "AlbertTokenizer"}`},

		"has no id":                          {bertFile: tinyVocab, addedFile: `{"x": -1}`},
		"has no vocabulary":                  {tokenizerFile: "{}"},
		"tokenizer.json: merge 4":            edited(tinyBPE, `"a a"`, "7"),
		`the subword "a" has no id`:          edited(tinyBPE, `"a": 4`, `"a": -4`),
		`the subword "a" has no score`:       edited(tinyUnigram, `"a", -3`, `"a", null`),
		"needs an unk_id":                    edited(tinyUnigram, `"unk_id": 2`, `"unk_id": null`),
		`model "WordLevel" is not supported`: edited(tinyUnigram, "Unigram", "WordLevel"),
		`normalizer "Nmt" is not supported`:  edited(tinyUnigram, "null", `{"type": "Nmt"}`),
		"normalizer is cut short":            edited(tinyUnigram, "null", `{"type": "Precompiled", "precompiled_charsmap": "////////////"}`),
		`"Digits" is not supported`:          edited(tinyBPE, "ByteLevel", "Digits"),
		`"byte_fallback" is not supported`:   edited(tinyBPE, `"merges"`, `"byte_fallback": true, "merges"`),
		`post-processor "ByteLevel"`:         edited(tinyBPE, "RobertaProcessing", "ByteLevel"),
	} {
		if _, err := Load(files.read); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestAFileThatCannotBeFetchedDoesNotPassForAbsent(t *testing.T) {
	files, broken := folder{robertaFile: tinyBPEVocab, mergesFile: tinyBPEMerges}, errors.New("unreachable")
	for _, failing := range []string{tokenizerFile, configFile, bertFile, addedFile, robertaFile, mergesFile} {
		_, err := Load(func(name string) ([]byte, error) {
			if name == failing {
				return nil, broken
			}
			return files.read(name)
		})
		if !errors.Is(err, broken) {
			t.Errorf("when %s fails, the error is %v", failing, err)
		}
	}
}

func TestADamagedFileIsRefusedOrGivesIDsInRange(t *testing.T) {
	for _, content := range []string{tinyBPE, tinyUnigram} {
		for at := range len(content) {
			for _, damage := range []string{"", `"`, `\`, "[", "}", "9", "-"} {
				tokenizer, err := Load(folder{tokenizerFile: content[:at] + damage + content[at+1:]}.read)
				if err != nil {
					continue
				}
				if ids := tokenizer.Append([]int32{tokenizer.First}, "aab x\"bb"); slices.Min(ids) < 0 || int(slices.Max(ids)) >= tokenizer.Size {
					t.Fatalf("with %q at byte %d, the ids are %v of %d", damage, at, ids, tokenizer.Size)
				}
			}
		}
	}
}

// A method that took quadratic time would not end.
func TestAGiantWordIsCutWhole(t *testing.T) {
	const n = 200_000
	for i, c := range []struct {
		repeated string
		pieces   int
	}{{"a,", 2 * n}, {"ab", n}, {"ab", n + 1}} {
		if got := len(tinyModels[i].load(t).Append(nil, strings.Repeat(c.repeated, n))); got != c.pieces {
			t.Errorf("model %d gives %d pieces, not %d", i, got, c.pieces)
		}
	}
}

func TestGoroutinesShareATokenizer(t *testing.T) {
	words := mixedWords(500)
	for _, files := range tinyModels {
		tokenizer := files.load(t)
		cutAll := func() (ids []int32) {
			for _, word := range words {
				ids = tokenizer.Append(ids, word)
			}
			return ids
		}
		var got [4][]int32
		var group sync.WaitGroup
		for i := range got {
			group.Go(func() { got[i] = cutAll() })
		}
		group.Wait()
		want := cutAll()
		if slices.ContainsFunc(got[:], func(ids []int32) bool { return !slices.Equal(ids, want) }) {
			t.Error("the ids depend on what else is being cut")
		}
	}
}

func TestNewWordsTakeNoMemory(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for i, files := range tinyModels {
		tokenizer, before := files.load(t), heap()
		for n := range 50_000 {
			tokenizer.Append(nil, "ab"+strconv.Itoa(n))
		}
		if grown := heap() - before; grown > 200<<10 {
			t.Errorf("model %d keeps %d bytes", i, grown)
		}
		runtime.KeepAlive(tokenizer)
	}
}

func TestATaggerOfSplitWordsMayHaveNoSpaceBeforeThem(t *testing.T) {
	const spaced, bare = 8, 6
	for want, cases := range map[int32][][2]string{ // add_prefix_space in tokenizer.json, and in tokenizer_config.json
		spaced: {{"false", "null"}, {"true", "true"}}, bare: {{"false", "false"}, {"false", "true"}},
	} {
		for _, c := range cases {
			files := edited(tinyBPE, `"ByteLevel"`, `"ByteLevel", "add_prefix_space": `+c[0])
			files[configFile] = `{"add_prefix_space": ` + c[1] + "}"
			tokenizer := files.load(t)
			if got := tokenizer.Append(tokenizer.AsFineTuned().Append(nil, "ab"), "ab"); !slices.Equal(got, []int32{want, spaced}) {
				t.Errorf("%v gives %v", c, got)
			}
		}
	}
}
