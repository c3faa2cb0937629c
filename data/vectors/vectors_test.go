package vectors

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// sample is the content of testdata/v1.vectors.
const sample = "the 0.5 -1\nÅre 0.25 2\nx\u00a0y 3 0.125\n"

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// convert saves content in a new current folder, under src up to any colon, and converts src.
func convert(t *testing.T, src, content string) ([]byte, Info, error) {
	t.Chdir(t.TempDir())
	name, _, _ := strings.Cut(src, ":")
	check(t, os.WriteFile(name, []byte(content), 0o600))
	var out bytes.Buffer
	info, err := Convert(t.Context(), src, &out)
	return out.Bytes(), info, err
}

func table(t *testing.T, content string) (*Table, Info) {
	file, info, err := convert(t, "v.txt", content)
	check(t, err)
	table, err := FromBytes(file)
	check(t, err)
	return table, info
}

func stored(t testing.TB) []byte {
	file, err := os.ReadFile("testdata/v1.vectors")
	check(t, err)
	return file
}

func floats(xs ...float32) string {
	b, _ := binary.Append(nil, binary.LittleEndian, xs)
	return string(b)
}

func binarySample(end string) string {
	return "3 2\nthe " + floats(0.5, -1) + end + "Åre " + floats(0.25, 2) + end + "x\u00a0y " + floats(3, 0.125) + end
}

func gzipped(content string) string {
	var b strings.Builder
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, content)
	w.Close()
	return b.String()
}

func zipped(namesAndContents ...string) string {
	var b strings.Builder
	archive := zip.NewWriter(&b)
	for file := range slices.Chunk(namesAndContents, 2) {
		w, _ := archive.Create(file[0])
		_, _ = io.WriteString(w, file[1])
	}
	archive.Close()
	return b.String()
}

func TestVersion1StillOpens(t *testing.T) {
	v, err := Open("testdata/v1.vectors")
	check(t, err)
	check(t, v.Verify())
	if v.Words != 3 || v.Dim != 2 {
		t.Errorf("got %d words of %d dimensions", v.Words, v.Dim)
	}
	for word, want := range map[string][]float32{"the": {0.5, -1}, "Åre": {0.25, 2}, "x\u00a0y": {3, 0.125}, "The": nil, "x": nil, "": nil} {
		if got := v.Lookup(word); !slices.Equal(got, want) {
			t.Errorf("Lookup(%q) = %v, want %v", word, got, want)
		}
	}
	if n := testing.AllocsPerRun(10, func() { v.Lookup("the"); v.Lookup("absent") }); n != 0 {
		t.Errorf("Lookup allocates %v times", n)
	}
	check(t, v.Close())
	check(t, v.Close())
	if _, err := v.WriteTo(io.Discard); v.Lookup("the") != nil || !errors.Is(err, os.ErrClosed) {
		t.Error("a closed table still has words")
	}
}

func TestEveryFormGivesTheSameFile(t *testing.T) {
	want := stored(t)
	bzipped, err := os.ReadFile("testdata/sample.txt.bz2")
	check(t, err)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	for src, content := range map[string]string{
		"glove":         sample,
		"word2vec":      "3 2\n" + sample,
		"fasttext":      "3 2\n" + strings.ReplaceAll(sample, "\n", " \n"),
		"binary":        binarySample(""),
		"binary-lines":  binarySample("\n"),
		"bom":           "\ufeff3 2\n" + sample,
		"utf16":         utf16,
		"crlf":          strings.ReplaceAll("3 2\n"+sample, "\n", "\r\n"),
		"tabs":          strings.ReplaceAll(sample, " ", "\t"),
		"blank-rows":    strings.ReplaceAll("\n3 2\n"+sample, "\n", "\n\n"),
		"no-last-break": strings.TrimSpace(sample),
		"gzip":          gzipped(binarySample("\n")),
		"bzip2":         string(bzipped),
		"one.zip":       zipped("v/", "", "v/a.txt", sample, "__MACOSX/v/._a.txt", "junk"),
		"two.zip:b.gz":  zipped("a.txt", "a 1", "b.gz", gzipped(sample)),
		"indexed":       string(want),
	} {
		got, info, err := convert(t, src, content)
		if err != nil || !bytes.Equal(got, want) || info.Words != 3 || info.Dim != 2 || info.Hash != fmt.Sprintf("%x", want[24:56]) {
			t.Errorf("%s: got another file: %+v, %v", src, info, err)
		}
	}
}

func TestOddRows(t *testing.T) {
	v, info := table(t, "New York 1 2\n. . . 3 4\n7 5 6\n7 0 0\n  0.5 0.5\n\xe5r 1 1\nnan 7 8\n")
	for word, want := range map[string][]float32{"New York": {1, 2}, ". . .": {3, 4}, "7": {5, 6}, "nan": {7, 8}} {
		if got := v.Lookup(word); !slices.Equal(got, want) {
			t.Errorf("Lookup(%q) = %v, want %v", word, got, want)
		}
	}
	if info.Words != 4 || info.Duplicates != 1 || info.Unusable != 2 {
		t.Errorf("got %+v", info)
	}
}

func TestRandomTablesAsTextAndBinary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		want := make([][]float32, 1+random.IntN(500))
		dim := 1 + random.IntN(20)
		text := fmt.Sprintln(len(want), dim)
		raw := text
		for i := range want {
			for range dim {
				want[i] = append(want[i], float32(random.NormFloat64()))
			}
			text += fmt.Sprintf("w%d %s\n", i, strings.Trim(fmt.Sprint(want[i]), "[]"))
			raw += fmt.Sprintf("w%d %s", i, floats(want[i]...))
		}
		for _, content := range []string{text, raw} {
			v, info := table(t, content)
			for i := range want {
				if got := v.Lookup(fmt.Sprint("w", i)); !slices.Equal(got, want[i]) || v.Lookup(fmt.Sprint("x", i)) != nil {
					t.Fatalf("%s: word %d is %v, want %v", info.Format, i, got, want[i])
				}
			}
		}
	}
}

func TestBadInput(t *testing.T) {
	long := gzipped(strings.Repeat(sample, 50))
	for _, c := range []struct{ src, content, want string }{
		{"v", "", "v: the file holds no word vectors"},
		{"v", "a 1 2\n\nb 1 2x\n", `v:3: in the vector of "b", "2x" is not a number`},
		{"v", "a 0,5 2\n", `v:1: in the vector of "a", "0,5" is not a number`},
		{"v", "1 2\na NaN 2\n", `v:2: in the vector of "a", "NaN" is not a finite`},
		{"v", "a -inf 2\n", `v:1: in the vector of "a", "-inf" is not a finite`},
		{"v", "a 1 1e39\n", `v:1: in the vector of "a", "1e39" is not a finite`},
		{"v", "a 1 2\nb 1\n", `v:2: expected 2 numbers after "b", and found 1`},
		{"v", "a 1 2\n1.5 1\n", `v:2: expected 2 numbers after "1.5", and found 1`},
		{"v", "a 1 2\nb 1 2 3\n", `v:2: expected 2 numbers after "b", and found 3`},
		{"v", "a,1,2\n", "v:1: expected a word and its numbers"},
		{"v", "4 2\n" + sample, "v: the file is cut off: its header promises 4 words, and it has 3"},
		{"v", "2 2\n" + sample, "v: its header promises 2 words, but it has 3"},
		{"v", binarySample("")[:20], "v: the file is cut off"},
		{"v", "1 2\na " + floats(1, float32(math.Inf(1))), `v: word 1: in the vector of "a", +Inf is not a finite`},
		{"v", long[:len(long)-6], "the file is cut off"},
		{"v", gzipped("3 2\n" + sample)[:50], "the file is cut off"},
		{"v.bin", fastTextMagic + "\x0c\x00\x00\x00", "v.bin: this is a fastText model (.bin); use the .vec"},
		{"v.bin.gz", gzipped(fastTextMagic + "\x0c\x00\x00\x00"), "use the .vec"},
		{"v.zip", zipped("a.txt", sample, "b.txt", sample), `holds 2 files: ["a.txt" "b.txt"]; pick one, as in "v.zip:a.txt"`},
		{"v.zip:100d", zipped("50d.txt", sample, "100d.txt", sample), `no file "100d"; did you mean "100d.txt"?`},
		{"v.zip", zipped("a.txt", sample)[:40], "v.zip: the archive is damaged or cut off"},
		{"v", "1 99999999999999999999\n", "v:1: a vector may have at most 16384 dimensions"},
		{"v", "a" + strings.Repeat(" 1", maxDim+1), "v:1: a vector may have at most 16384 dimensions"},
		{"v", "20000001 2\n", "v:1: a file may have at most 20000000 words"},
		{"v", strings.Repeat("a", maxWord+1) + " 1", "v:1: a word may have at most 4096 bytes"},
		{"v", strings.Repeat("a", maxLine+1), "v:1: a line may have at most 1 MiB"},
	} {
		if out, _, err := convert(t, c.src, c.content); err == nil || !strings.Contains(err.Error(), c.want) || len(out) > 0 {
			t.Errorf("%.30q: wrote %d bytes, and got %v; want %s", c.content, len(out), err, c.want)
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Convert(ctx, "testdata/sample.txt.bz2", io.Discard); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestDamageIsNamed(t *testing.T) {
	file := stored(t)
	for length := len(magic); length < len(file); length++ {
		if _, err := FromBytes(file[:length]); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("cut to %d bytes: got %v", length, err)
		}
	}
	for at := range file {
		changed := slices.Clone(file)
		changed[at] ^= 0x81
		v, err := FromBytes(changed)
		if err == nil {
			v.Lookup("the")
			v.Lookup("Åre")
			err = v.Verify()
		}
		if padding := at >= 56 && at < headerSize; err == nil && !padding {
			t.Errorf("a change at byte %d went unnoticed", at)
		}
	}
	file[len(magic)]++
	if _, err := FromBytes(file); err == nil || !strings.Contains(err.Error(), "use a newer tagloom") {
		t.Errorf("version 2: got %v", err)
	}
	for _, path := range []string{"testdata", "testdata/sample.txt.bz2"} {
		if _, err := Open(path); !errors.Is(err, errNotIndexed) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestUnalignedBytes(t *testing.T) {
	v, err := FromBytes(append([]byte{0}, stored(t)...)[1:])
	check(t, err)
	if got := v.Lookup("the"); !slices.Equal(got, []float32{0.5, -1}) {
		t.Errorf("got %v", got)
	}
}

// Whatever parses makes a table that opens and has every word, with finite numbers.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{sample, "3 2\n" + sample, binarySample(""), binarySample("\n")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		var body bytes.Buffer
		b := newBuilder(&body)
		if err := parse(t.Context(), "v", strings.NewReader(content), b); err != nil {
			t.Skip(err)
		}
		h, err := b.finish()
		check(t, err)
		file, _ := binary.Append(nil, binary.LittleEndian, h)
		v, err := FromBytes(append(file, body.Bytes()...))
		check(t, err)
		for word := range b.seen {
			vector := v.Lookup(word)
			if len(vector) != b.Dim || slices.ContainsFunc(vector, func(x float32) bool { return !finite(float64(x)) }) {
				t.Fatalf("%q has the vector %v", word, vector)
			}
		}
	})
}

func FuzzFromBytes(f *testing.F) {
	f.Add(stored(f), "the")
	f.Fuzz(func(t *testing.T, file []byte, word string) {
		if v, err := FromBytes(file); err == nil && v.Lookup(word) != nil && len(v.Lookup(word)) != v.Dim {
			t.Fatalf("%q has the vector %v", word, v.Lookup(word))
		}
	})
}
