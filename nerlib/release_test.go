package nerlib_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

var record = flag.Bool("record", false, "record the bits of this build; only for a release's own checkout")

func ok[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// releaseCorpus reads a synthetic corpus with a document on each line: its split, and then sentences of word/LABEL.
func releaseCorpus(name string) *data.Corpus {
	c := &data.Corpus{Name: name, Synthetic: true}
	for line := range strings.Lines(string(ok(os.ReadFile("testdata/release1/" + name + ".txt")))) {
		parts := strings.Split(line, "|")
		sentences := make([]data.Words, len(parts)-1)
		for i := range sentences {
			s := &sentences[i]
			for field := range strings.FieldsSeq(parts[i+1]) {
				phrase, label, marked := strings.Cut(field, "/")
				start := len(s.Words)
				s.Words = append(s.Words, strings.Split(phrase, "_")...)
				if marked {
					s.Spans = append(s.Spans, data.Span{Start: start, End: len(s.Words), Label: label})
				}
			}
		}
		d := data.FromWords(sentences...)
		d.Split = data.Split(parts[0])
		c.Documents = append(c.Documents, d)
	}
	return c
}

// bitsOf trains a model, and returns a line with a hash for its key, its checkpoints, its file and each of its answers.
func bitsOf(t *testing.T, name string, config nerlib.Config) (lines []string) {
	const text = "Dr. Ilsa Novak left Tolvik for Mercy. We saw Odo Varn, 93, at 4 Elm Road."
	ctx, t1, t2 := t.Context(), releaseCorpus("T1"), releaseCorpus("T2")
	note := func(what string, content []byte) {
		lines = append(lines, fmt.Sprintf("%s %s %.8x", name, what, sha256.Sum256(content)))
	}
	var checkpoints, file bytes.Buffer
	config.Checkpoint = func(state io.WriterTo) error { _, err := state.WriteTo(&checkpoints); return err }
	m := ok(nerlib.Train(ctx, config, t1, t2))
	note("key", []byte(ok(nerlib.Fingerprint(config, t1, t2))))
	ok(0, m.WithFirstCutting().Save(&file, nerlib.SaveOptions{}))
	if config.Kind == nerlib.Indep { // its header has the curve of the epochs that are kept, and the release's that of the latest
		note("weights", file.Bytes()[8+binary.LittleEndian.Uint64(file.Bytes()):])
	} else {
		note("checkpoints", checkpoints.Bytes())
		note("file", file.Bytes())
	}

	m = ok(m.WithDev(ctx, []*data.Corpus{t1, t2}, nerlib.Options{}))
	opts := nerlib.Options{TagSet: "T3", Calibrated: true}
	if config.Kind != nerlib.MaxEnt {
		note("explain", ok(json.Marshal(ok(m.Explain(ctx, t2, 3, nerlib.Options{})))))
		opts.NBest = 3
	}
	tagging := ok(m.Tag(ctx, text, opts))
	note("tag", ok(json.Marshal([]any{tagging.Entities, tagging.Readings})))
	note("marginals", ok(json.Marshal(ok(m.Marginals(ctx, text, nerlib.Options{Fine: true})))))
	note("calibration", ok(json.Marshal(ok(m.Calibration(ctx, t1, opts)))))
	note("collisions", ok(json.Marshal(ok(m.Collisions(ctx, t2, nerlib.Options{Decode: nerlib.Summed})))))
	note("errors", ok(json.Marshal(ok(m.Errors(ctx, t1, nerlib.Options{Consolidate: nerlib.ByRandom})).Cases)))
	return lines
}

// The hashes were recorded by the first release, with each set of kernels. Its HierPlus trains by another method.
func TestThePapersModelsHaveTheBitsOfTheRelease(t *testing.T) {
	path := filepath.Join("testdata/release1", runtime.GOARCH+"-"+simd.Name()+".bits")
	want, err := os.ReadFile(path)
	if err != nil && !*record {
		t.Skip("no bits were recorded with these kernels")
	}
	var indexed bytes.Buffer
	ok(vectors.Convert(t.Context(), "testdata/release1/vectors.txt", &indexed))
	tags := ok(hierarchy.Read(bytes.NewReader(ok(os.ReadFile("testdata/release1/hierarchy.yaml"))), "hierarchy.yaml"))
	config := nerlib.Config{Hierarchy: tags, Epochs: 6, Patience: 2, Hidden: 17, Batch: 4, Rate: 0.02, Dropout: 0.2, Seed: 7, Threads: 1}
	var got []string
	for _, config.Kind = range append(nerlib.Kinds(), nerlib.MaxEnt) {
		got = append(got, bitsOf(t, string(config.Kind), config)...)
	}
	config.Kind, config.Context, config.Vectors = nerlib.Hier, nerlib.Document, ok(vectors.FromBytes(indexed.Bytes()))
	got = append(got, bitsOf(t, "documents+vectors", config)...)
	if *record {
		ok(0, os.WriteFile(path, []byte(strings.Join(got, "\n")+"\n"), 0o644))
		return
	}
	for i, line := range strings.Split(strings.TrimSpace(string(want)), "\n") {
		if got[i] != line {
			t.Errorf("got %s, and the release has %s", got[i], line)
		}
	}
}
