package workspace_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

const tinyEncoder = "../testdata/encoder"

func TestStatesAreComputedOnceAndOnlyCorporaAreKept(t *testing.T) {
	w, computed := fresh(t), 0
	ctx, count := t.Context(), func(nerlib.EncoderProgress) { computed++ }
	var m *nerlib.Model
	for _, kind := range append(nerlib.Kinds(), nerlib.HierPlus) {
		w, opts := (*workspace.Workspace)(files(reopened(w)).Reporting(count)), tiny(1)
		opts.Recase = new(false)
		opts.Kind, opts.Seed, opts.Encoder = kind, int64(len(kind)), must(w.Encoder(ctx, tinyEncoder))
		m = must(w.Train(ctx, "m", opts, notes("notes", "Ilsa"))).Models[0]
	}
	same(t, "the sentences that were read", computed, "2")

	before, other := must(files(w).Cache()).Bytes, notes("other", "Odo")
	must(m.Tag(ctx, "Una left", nerlib.Options{}))
	must(m.Redact(ctx, "Una left", nerlib.Options{}))
	must(m.Marginals(ctx, "Una left", nerlib.Options{}))
	must(m.EvaluateRedaction(ctx, other, nerlib.Options{}))
	if after := must(files(w).Cache()).Bytes; before == 0 || after != before {
		t.Errorf("tagging took the cache from %d to %d bytes", before, after)
	}
	must(m.Evaluate(ctx, other, nerlib.Options{}))
	same(t, "the sentences that were read, with those of a test", computed, "4")
	third := notes("third", "Ebba")
	must(m.Predict(ctx, third, nerlib.Options{Like: third}))
	same(t, "and with those of a corpus that is predicted", computed, "6")

	for _, path := range append(must(filepath.Glob(filepath.Join(w.Dir(), "states", "*.states1"))), filepath.Join(w.Dir(), "states")) {
		if mode := must(os.Stat(path)).Mode(); mode&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, mode)
		}
	}
	check(files(w).SetCacheLimit(0))
	must(m.Evaluate(ctx, other, nerlib.Options{}))
	same(t, "a cache that is off", must(files(reopened(w)).Cache()).Bytes, "0")
}

func TestAnImportedFileBringsItsEncoder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "encoder")
	check(os.CopyFS(dir, os.DirFS(tinyEncoder)))
	opts := tiny(1)
	opts.Encoder = must(nerlib.OpenEncoder(t.Context(), dir))
	file := exported(must(fresh(t).Train(t.Context(), "m", opts, notes("notes", "Ilsa"))).Models[0])
	check(os.RemoveAll(dir))

	w := fresh(t)
	for _, name := range []string{"a", "b"} {
		check(w.PutModel(name, must(nerlib.Load(file, nerlib.LoadOptions{}))))
	}
	check(w.Remove(workspace.Model, "a"))
	m := must(reopened(w).Model("b"))
	must(m.Tag(context.Background(), "Ilsa left", nerlib.Options{}))
	if string(exported(m)) != string(file) {
		t.Error("it exports as another file")
	}
	check(w.Remove(workspace.Model, "b"))
	same(t, "the copies that are left", must(filepath.Glob(filepath.Join(w.Dir(), "encoders", "[0-9a-f]*"))), "[]")
}

func TestRemovingACorpusRemovesItsStates(t *testing.T) {
	w, opts := fresh(t), tiny(1)
	opts.Encoder = must(w.Encoder(t.Context(), tinyEncoder))
	c := notes("notes", "Ilsa")
	must(0, w.PutCorpus(c))
	must(w.Train(t.Context(), "m", opts, c))
	before := must(files(w).Cache()).Bytes
	must(0, w.Remove(workspace.Corpus, "notes"))
	if after := must(files(w).Cache()).Bytes; before == 0 || after != 0 {
		t.Errorf("the cache went from %d to %d bytes", before, after)
	}
}
