package workspace

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/tagloom/tagloom/nerlib"
)

const tinyEncoder = "../testdata/encoder"

func TestStatesAreComputedOnceAndOnlyCorporaAreKept(t *testing.T) {
	w, computed := fresh(t), 0
	ctx, count := t.Context(), func(nerlib.EncoderProgress) { computed++ }
	var m *nerlib.Model
	for _, kind := range append(nerlib.Kinds(), nerlib.HierPlus) {
		w, opts := reopened(w).Reporting(count), tiny(1)
		opts.Recase = new(false)
		opts.Kind, opts.Seed, opts.Encoder = kind, int64(len(kind)), must(w.Encoder(ctx, tinyEncoder))
		m = must(w.Train(ctx, "m", opts, notes("notes", "Ilsa"))).Models[0]
	}
	same(t, "the sentences that were read", computed, "2")

	before, other := must(w.Cache()).Bytes, notes("other", "Odo")
	must(m.Tag(ctx, "Una left", nerlib.Options{}))
	must(m.Redact(ctx, "Una left", nerlib.Options{}))
	must(m.Marginals(ctx, "Una left", nerlib.Options{}))
	must(m.Predict(ctx, other.Documents, nerlib.Options{}))
	must(m.Predict(ctx, other.Documents, nerlib.Options{Like: notes("like", "Una")}))
	must(m.EvaluateRedaction(ctx, other, nerlib.Options{}))
	if after := must(w.Cache()).Bytes; before == 0 || after != before {
		t.Errorf("tagging took the cache from %d to %d bytes", before, after)
	}
	must(m.Evaluate(ctx, other, nerlib.Options{}))
	same(t, "the sentences that were read, with those of a test", computed, "4")
	third := notes("third", "Ebba")
	must(m.Predict(ctx, third.Documents, nerlib.Options{Like: third}))
	same(t, "and with those of a corpus that is predicted", computed, "6")

	for _, path := range append(must(filepath.Glob(filepath.Join(w.dir, statesFolder, "*.states1"))), filepath.Join(w.dir, statesFolder)) {
		if mode := must(os.Stat(path)).Mode(); mode&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, mode)
		}
	}
	check(w.SetCacheLimit(0))
	must(m.Evaluate(ctx, other, nerlib.Options{}))
	same(t, "a cache that is off", must(reopened(w).Cache()).Bytes, "0")
}

func TestAnImportedFileBringsItsEncoder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "encoder")
	check(os.CopyFS(dir, os.DirFS(tinyEncoder)))
	opts := tiny(1)
	opts.Encoder = must(nerlib.OpenEncoder(t.Context(), dir))
	file := exported(train(t, fresh(t), "m", opts).Models[0])
	check(os.RemoveAll(dir))

	w := fresh(t)
	for _, name := range []string{"a", "b"} {
		check(w.PutModel(name, must(nerlib.Load(file, nerlib.LoadOptions{}))))
	}
	check(w.Remove(Model, "a"))
	m := must(reopened(w).Model("b"))
	must(m.Tag(context.Background(), "Ilsa left", nerlib.Options{}))
	if string(exported(m)) != string(file) {
		t.Error("it exports as another file")
	}
	check(w.Remove(Model, "b"))
	same(t, "the copies that are left", must(filepath.Glob(filepath.Join(w.dir, encodersFolder, "[0-9a-f]*"))), "[]")
}

func TestPreferencesOfVersion1Open(t *testing.T) {
	w := fresh(t)
	check(w.SetDefault("hidden", "4"))
	const stored = `{"format":1,"defaults":{"encoder":"english"},"cache_limit":5,"told":["encoder"]}`
	check(os.WriteFile(filepath.Join(w.dir, stateFolder, preferencesFile), []byte(stored), 0o600))
	same(t, "the defaults", must(w.Defaults()), "map[encoder:english]")
	same(t, "the limit", must(w.Cache()).Limit, "5")
	same(t, "first times", []bool{w.FirstTime("encoder"), w.FirstTime("other"), w.FirstTime("other")}, "[false true false]")
}

func TestRemovingACorpusRemovesItsStates(t *testing.T) {
	w, opts := fresh(t), tiny(1)
	opts.Encoder = must(w.Encoder(t.Context(), tinyEncoder))
	c := notes("notes", "Ilsa")
	must(0, w.PutCorpus(c))
	must(w.Train(t.Context(), "m", opts, c))
	before := must(w.Cache()).Bytes
	must(0, w.Remove(Corpus, "notes"))
	if after := must(w.Cache()).Bytes; before == 0 || after != 0 {
		t.Errorf("the cache went from %d to %d bytes", before, after)
	}
}
