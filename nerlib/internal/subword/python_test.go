package subword

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/internal/hub"
)

var published = []struct {
	name, id string
	files    []string
}{
	{"uncased BERT", "distilbert/distilbert-base-uncased", []string{tokenizerFile, configFile}},
	{"cased BERT from vocab.txt", "dslim/bert-base-NER", []string{bertFile, configFile, addedFile}},
	{"RoBERTa", "FacebookAI/roberta-base", []string{tokenizerFile}},
	{"RoBERTa from vocab.json", "FacebookAI/roberta-base", []string{robertaFile, mergesFile}},
	{"XLM-R", "FacebookAI/xlm-roberta-base", []string{tokenizerFile}},
}

var hardWords = []string{
	"", " ", "  two  spaces ", "a\tb\nc\r\nd", "Zürich", "Zu\u0308rich", "İstanbul", "ΟΔΟΣ", "Straße", "ǅungla", "ﬁnance", "Ⅷ", "½", "x²", "™",
	"don't", "DON'T", "we'll've", "'s", "l’été", "U.S.-led", "3.14e-10", "$5,000", "#tag", "@name", "https://example.org/a?b=c&d", "...", "…",
	"北京大学", "東京タワー", "ﾊﾟﾘ", "Ｔｏｋｙｏ", "서울특별시", "\u1109\u1165\u110B\u116E\u11AF", "กรุงเทพมหานคร", "น้ำ", "नई\u00A0दिल्ली", "क्\u200Dष", "क़्षि",
	"القَاهِرَة", "ﷺ", "می\u200Cخواهم", "יְרוּשָׁלַיִם", "Tiếng", "Москва", "Ելք", "ኢትዮጵያ", "𝐁𝐨𝐥𝐝", "𠮷野家", "\uF900", "\U0002F800",
	"😀", "👩\u200D👩\u200D👧", "👍🏽", "🇸🇪", "1\uFE0F\u20E3", "❤\uFE0F", "🫨🫨",
	"\u200B", "a\u200Bb", "\uFEFFstart", "soft\u00ADhyphen", "\u202Eright", "a\u2028b", "a\u0085b", "a\u3000b", "a\u180Eb", "a\x1Cb",
	"\x00", "a\x00b", "\x7F", "\uFFFD", "a\uFFFDb", "\uE000", "\uFFFF", "\U0010FFFF", "\u0301", "´", "a\u0315\u0300\u0316",
	"▁", "▁a▁▁b", "Ġ", "##ing", "a" + strings.Repeat("\u0301\u0316", 40) + "b",
	"a\u166Db", "a\u1734b", "a\u1885b", "a\uA9BDb", "a\U000111C9b", "a\U0001171Eb", "\u1C89's", "\U0002EBF0's", "\U00010D40's", "\u088F's",
	strings.Repeat("a", 100), strings.Repeat("a", 101), strings.Repeat("é", 100), strings.Repeat("ab", 3000), strings.Repeat("=", 300),
}

// mixedWords splices the characters of hard words with each other, and with any at all.
func mixedWords(n int) []string {
	rng := rand.New(rand.NewPCG(1, 2))
	words := make([]string, n)
	for i := range words {
		for range 1 + rng.IntN(4) {
			from := []rune(hardWords[1+rng.IntN(len(hardWords)-1)])
			if rng.IntN(5) == 0 {
				from = []rune{rng.Int32N(0x20000)}
			}
			from = from[rng.IntN(len(from)):]
			words[i] += string(from[:min(len(from), 1+rng.IntN(5))])
		}
	}
	return words
}

func TestPublishedTokenizersAgreeWithPython(t *testing.T) {
	words := slices.Concat(hardWords, mixedWords(3000))
	for _, model := range published {
		t.Run(model.name, func(t *testing.T) {
			needPython(t)
			agreeWithPython(t, fetch(t, model.id, model.files), words)
		})
	}
}

// No model that the tests fetch has these components.
func TestOtherComponentsAgreeWithPython(t *testing.T) {
	needPython(t)
	dir := t.TempDir()
	content := strings.NewReplacer(
		`"normalizer": null`, `"normalizer": {"type": "Sequence", "normalizers": [{"type": "NFKC"}, {"type": "Lowercase"},
			{"type": "Strip", "strip_left": true, "strip_right": true}, {"type": "Replace", "pattern": {"String": "c"}, "content": "b"},
			{"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "},
			{"type": "Replace", "pattern": {"Regex": "\\s{2,}|[\\n\\r\\t]"}, "content": " "}]}`,
		`{"type": "Metaspace", "replacement": "▁"}`, `{"type": "Sequence", "pretokenizers": [
			{"type": "Punctuation", "behavior": "Isolated"}, {"type": "Metaspace", "replacement": "▁"}]}`,
		`"added_tokens": [`, `"added_tokens": [
			{"id": 9, "content": "AAB", "special": false, "normalized": true, "single_word": false, "lstrip": false, "rstrip": false},
			{"id": 10, "content": "BA", "special": false, "normalized": false, "single_word": false, "lstrip": true, "rstrip": true},`,
	).Replace(tinyUnigram)
	if err := os.WriteFile(filepath.Join(dir, tokenizerFile), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	rng := rand.New(rand.NewPCG(3, 4))
	words := make([]string, 2000)
	for i := range words {
		for range rng.IntN(9) {
			words[i] += string([]rune("aabbcABＡ  x▁,\t\u2028")[rng.IntN(15)])
		}
	}
	agreeWithPython(t, dir, words)
}

func agreeWithPython(t *testing.T, dir string, words []string) {
	t.Helper()
	tokenizer, err := Load(from(dir))
	if err != nil {
		t.Fatal(err)
	}
	input, _ := json.Marshal(words)
	peer := exec.Command(needPython(t), filepath.Join("testdata", "piece_ids.py"), dir)
	peer.Stdin, peer.Stderr = bytes.NewReader(input), os.Stderr
	output, err := peer.Output()
	var want [][]int32
	if err := errors.Join(err, json.Unmarshal(output, &want)); err != nil || len(want) != len(words) {
		t.Fatalf("Python cut %d of %d words: %v", len(want), len(words), err)
	}
	wrong := 0
	for i, word := range words {
		if got := tokenizer.Append(nil, word); !slices.Equal(got, want[i]) {
			t.Errorf("%+q is cut into %v, and by Python into %v", word, got, want[i])
			wrong++
		}
		if wrong == 10 {
			return
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, model := range published {
		b.Run(model.name, func(b *testing.B) {
			read := from(fetch(b, model.id, model.files))
			for b.Loop() {
				if _, err := Load(read); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// The bytes a second are about the same at each length.
func BenchmarkGiantWord(b *testing.B) {
	for _, model := range published {
		tokenizer, err := Load(from(fetch(b, model.id, model.files)))
		if err != nil {
			b.Fatal(err)
		}
		for _, size := range []struct {
			name    string
			repeats int
		}{{"10kB", 1e3}, {"1MB", 1e5}} {
			b.Run(model.name+"/"+size.name, func(b *testing.B) {
				word := strings.Repeat("théorying", size.repeats)
				b.SetBytes(int64(len(word)))
				for b.Loop() {
					tokenizer.Append(nil, word)
				}
			})
		}
	}
}

func from(dir string) func(string) ([]byte, error) {
	return func(name string) ([]byte, error) { return fs.ReadFile(os.DirFS(dir), name) }
}

// fetch returns a folder with just these files of a model on the hub.
func fetch(t testing.TB, id string, files []string) string {
	t.Helper()
	snapshot, err := hub.Open(context.Background(), id, "", hub.Options{})
	if err != nil {
		lacking(t, err.Error())
	}
	dir := t.TempDir()
	for _, name := range files {
		path, err := snapshot.File(context.Background(), name)
		if err != nil {
			lacking(t, err.Error())
		}
		content, err := os.ReadFile(path)
		if err := errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func needPython(t *testing.T) string {
	t.Helper()
	if testing.Short() {
		t.Skip("it runs Python")
	}
	python := os.Getenv("TAGLOOM_PEER_PYTHON")
	if python == "" {
		lacking(t, "TAGLOOM_PEER_PYTHON names no Python that has tokenizers")
	}
	return python
}

func lacking(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
