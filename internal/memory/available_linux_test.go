package memory

import (
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"
	"testing/fstest"
)

func TestTheTightestControlGroupCounts(t *testing.T) {
	files := fstest.MapFS{}
	for name, content := range map[string]string{
		"second": "0::/job/step\n", "first": "5:cpu:/job\n4:memory:/job\n", "free": "0::/\n",
		"job/step/memory.max": "max\n", "job/memory.max": "1000\n", "job/memory.stat": "anon_thp 7\nanon 300\nfile 600\n",
		"memory/job/memory.limit_in_bytes": "500\n", "memory/job/memory.stat": "rss 1\ntotal_rss 100\n",
	} {
		files[name] = &fstest.MapFile{Data: []byte(content)}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]float64{"second": 700, "first": 400, "free": math.Inf(1), "missing": math.Inf(1)} {
		if got := groupRoom(filepath.Join(dir, name), dir); got != want {
			t.Errorf("%s: got %g, want %g", name, got, want)
		}
	}
}

func TestCheckRefusesOnlyWhatCannotFit(t *testing.T) {
	if Check(20<<20, "a little") != nil || Check(1e15, "a petabyte") == nil {
		t.Errorf("it takes %g bytes to be available", available())
	}
}

func TestTheSoftLimitIsBelowWhatTheProcessCanHave(t *testing.T) {
	before := debug.SetMemoryLimit(-1)
	room := available()
	if err := Check(room/2, "work"); err != nil {
		t.Error(err)
	}
	if limit := float64(SoftLimit()); limit < room/2 || limit > room {
		t.Errorf("with %s available, the limit is %s", size(room), size(limit))
	}
	if debug.SetMemoryLimit(-1) != before {
		t.Error("the package changed the runtime's limit")
	}
}
