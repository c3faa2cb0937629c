package nerlib_test

import (
	"bytes"
	"crypto/sha256"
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

var update = flag.Bool("update-bits", false, "write the bits of this build as the golden ones")

func ok[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fixedCorpus reads a synthetic corpus with a document on each line: its split, and then sentences of word/LABEL.
func fixedCorpus(name string) *data.Corpus {
	c := &data.Corpus{Name: name, Synthetic: true}
	for line := range strings.Lines(string(ok(os.ReadFile("testdata/bits/" + name + ".txt")))) {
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
	ctx, t1, t2 := t.Context(), fixedCorpus("T1"), fixedCorpus("T2")
	note := func(what string, content []byte) {
		lines = append(lines, fmt.Sprintf("%s %s %.8x", name, what, sha256.Sum256(content)))
	}
	var checkpoints, file bytes.Buffer
	config.Checkpoint = func(state io.WriterTo) error { _, err := state.WriteTo(&checkpoints); return err }
	m := ok(nerlib.Train(ctx, config, t1, t2))
	note("key", []byte(ok(nerlib.Fingerprint(config, t1, t2))))
	ok(0, m.Save(&file, nerlib.SaveOptions{}))
	note("checkpoints", checkpoints.Bytes())
	note("file", file.Bytes())

	m = ok(m.WithDev(ctx, []*data.Corpus{t1, t2}, nerlib.Options{}))
	opts := nerlib.Options{TagSet: "T3", Calibrated: true}
	if config.Kind != nerlib.MaxEnt {
		note("explain", ok(json.Marshal(ok(m.Explain(ctx, t2, 3, nerlib.Options{})))))
		opts.NBest = 3
	}
	tagging := ok(m.Tag(ctx, text, opts))
	note("tag", ok(json.Marshal([]any{tagging.Entities, tagging.Readings})))
	note("marginals", ok(json.Marshal(ok(m.Marginals(ctx, text, nerlib.Options{Fine: true})))))
	note("calibration", ok(json.Marshal(ok(m.Calibration(ctx, t1, nerlib.Options{TagSet: "T3", Calibrated: true})))))
	note("collisions", ok(json.Marshal(ok(m.Collisions(ctx, t2, nerlib.Options{Decode: nerlib.Summed})))))
	note("errors", ok(json.Marshal(ok(m.Errors(ctx, t1, nerlib.Options{Consolidate: nerlib.ByRandom})).Cases)))
	return lines
}

// A change that alters a training's weights must raise that kind's algorithm in internal/model/kind.go, so that workspaces
// train anew. Then write the hashes again with -update-bits, under TAGLOOM_SIMD=avx512, avx2 and plain.
func TestTrainingAndAnswersKeepTheirBits(t *testing.T) {
	path := filepath.Join("testdata/bits", runtime.GOARCH+"-"+simd.Name()+".bits")
	want, err := os.ReadFile(path)
	if err != nil && !*update {
		t.Skip("no bits were recorded with these kernels")
	}
	var indexed bytes.Buffer
	ok(vectors.Convert(t.Context(), "testdata/bits/vectors.txt", &indexed))
	tags := ok(hierarchy.Read(bytes.NewReader(ok(os.ReadFile("testdata/bits/hierarchy.yaml"))), "hierarchy.yaml"))
	config := nerlib.Config{Hierarchy: tags, Epochs: 6, Patience: 2, Hidden: 17, Batch: 4, Rate: 0.02, Dropout: 0.2, Seed: 7, Threads: 1}
	var got []string
	for _, config.Kind = range append(nerlib.Kinds(), nerlib.HierPlus, nerlib.MaxEnt) {
		got = append(got, bitsOf(t, string(config.Kind), config)...)
	}
	config.Kind, config.Context, config.Vectors = nerlib.Hier, nerlib.Document, ok(vectors.FromBytes(indexed.Bytes()))
	got = append(got, bitsOf(t, "documents+vectors", config)...)
	if *update {
		ok(0, os.WriteFile(path, []byte(strings.Join(got, "\n")+"\n"), 0o644))
		return
	}
	for i, line := range strings.Split(strings.TrimSpace(string(want)), "\n") {
		if got[i] != line {
			t.Errorf("got %s, want %s", got[i], line)
		}
	}
}
